//! Anchors' settings.

use serde::{Deserialize, Serialize};
use xai_core::{
    Model, Result, Table,
    internal::{
        evaluator::Resources,
        settings::{require_between, require_fraction},
    },
};

use crate::{Anchors, space::Population};

/// What is done with the rule that the beam search finds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Procedure {
    /// Its conditions are dropped and its thresholds moved while it stays precise, and it is then
    /// certified on fresh samples.
    #[default]
    Certified,
    /// As the `anchor-exp` package does it. A longer rule inherits those samples of its parent that
    /// happen to meet it, and is accepted once its samples give a mean of at least τ and a lower
    /// bound above τ − 0.05. Both steps overstate precision, often by far where columns are
    /// correlated, so such a rule is only [`Accepted`](xai_core::Status::Accepted).
    Thesis,
}

/// Settings for [`Anchors`], checked by [`AnchorsBuilder::build`].
///
/// | setting | default | [`thesis`](Self::thesis) | range |
/// |---|---|---|---|
/// | [`precision`](Self::precision), τ | 0.95 | 0.95 | between 0 and 1 |
/// | [`delta`](Self::delta), δ | 0.05 | 0.1 | between 0 and 1 |
/// | [`epsilon`](Self::epsilon), ε | 0.15 | 0.15 | between 0 and 1 |
/// | [`beam_width`](Self::beam_width) | 1 | 1 | 1 to 100 |
/// | [`batch_size`](Self::batch_size) | 100 | 100 | 10 to 10,000 |
/// | [`bins`](Self::bins) | 4 | 4 | 2 to 100 |
/// | [`budget`](Self::budget) | 200,000, or 5,000 per column if more | 1,000,000 | 10 batches to 10⁹ |
/// | [`procedure`](Self::procedure) | `Certified` | `Thesis` | |
/// | [`cache_memory`](Self::cache_memory) | 256 MiB | 256 MiB | any |
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct AnchorsBuilder {
    pub(crate) seed: u64,
    pub(crate) procedure: Procedure,
    pub(crate) precision: f64,
    pub(crate) delta: f64,
    pub(crate) epsilon: f64,
    pub(crate) beam_width: usize,
    pub(crate) batch_size: usize,
    pub(crate) bins: usize,
    pub(crate) budget: Option<u64>,
    #[serde(skip)]
    pub(crate) resources: Resources,
    #[serde(skip)]
    pub(crate) cache_memory: usize,
}

impl Default for AnchorsBuilder {
    fn default() -> Self {
        Self {
            seed: 0,
            procedure: Procedure::default(),
            precision: 0.95,
            delta: 0.05,
            epsilon: 0.15,
            beam_width: 1,
            batch_size: 100,
            bins: 4,
            budget: None,
            resources: Resources::default(),
            cache_memory: 256 << 20,
        }
    }
}

impl AnchorsBuilder {
    xai_core::common_setters!();

    /// The settings of Skluzáček (2020), which are the `anchor-exp` package's defaults.
    pub fn thesis() -> Self {
        Self::default().procedure(Procedure::Thesis).delta(0.1).budget(1_000_000)
    }

    /// What is done after the search.
    pub fn procedure(mut self, procedure: Procedure) -> Self {
        self.procedure = procedure;
        self
    }

    /// The precision τ that a rule must have.
    pub fn precision(mut self, tau: f64) -> Self {
        self.precision = tau;
        self
    }

    /// The greatest chance δ of certifying a rule whose precision is below τ.
    pub fn delta(mut self, delta: f64) -> Self {
        self.delta = delta;
        self
    }

    /// How much less precise than the best a rule that the search keeps may be.
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.epsilon = epsilon;
        self
    }

    /// How many of the most precise rules the search extends at each step. The default procedure
    /// also extends the one that gains most precision for the coverage that it gives up.
    pub fn beam_width(mut self, rules: usize) -> Self {
        self.beam_width = rules;
        self
    }

    /// How many samples of a rule are drawn at a time.
    pub fn batch_size(mut self, samples: usize) -> Self {
        self.batch_size = samples;
        self
    }

    /// How many bins of equal size give the search its thresholds on a numeric column.
    pub fn bins(mut self, bins: usize) -> Self {
        self.bins = bins;
        self
    }

    /// The most model rows that one explanation may use.
    pub fn budget(mut self, model_rows: u64) -> Self {
        self.budget = Some(model_rows);
        self
    }

    /// About the most bytes of work that rows share: half for the classes of rules' samples, and half
    /// for the reference rows that meet each condition. It changes no result, and is not saved.
    pub fn cache_memory(mut self, bytes: usize) -> Self {
        self.cache_memory = bytes;
        self
    }

    /// Checks the settings, and classifies the reference `data` once.
    ///
    /// # Errors
    /// If a setting is out of range, `data` has no rows, or the model is not a classifier or fails.
    pub fn build<M: Model>(mut self, model: M, data: &Table) -> Result<Anchors<M>> {
        self.complete(200_000.max(5000 * data.schema().columns().len() as u64))?;
        Anchors::fit(self, model, data, Population::Reference)
    }

    /// Fills in the budget and returns it, and checks every range.
    pub(crate) fn complete(&mut self, default_budget: u64) -> Result<u64> {
        require_fraction("precision", self.precision)?;
        require_fraction("delta", self.delta)?;
        require_fraction("epsilon", self.epsilon)?;
        require_between("beam_width", self.beam_width, 1, 100)?;
        require_between("batch_size", self.batch_size, 10, 10_000)?;
        require_between("bins", self.bins, 2, 100)?;
        let budget = *self.budget.get_or_insert(default_budget.min(1_000_000_000));
        require_between("budget", budget, 10 * self.batch_size as u64, 1_000_000_000)
            .map(|()| budget)
    }
}
