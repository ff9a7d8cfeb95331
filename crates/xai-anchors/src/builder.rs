//! Anchors' settings.

use serde::{Deserialize, Serialize};
use xai_core::{
    Model, Result, Table,
    internal::settings::{names, require, require_between},
};

use crate::{Anchors, screening::WIDEST_UNSCREENED, space::Population};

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

/// The rows on which a rule's precision is measured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sampling {
    /// Reference rows in which each feature that breaks the rule is redrawn on its own. A rule must
    /// then hold for combinations that never occur, so on correlated data it is long and narrow.
    #[default]
    Independent,
    /// Real rows that played no part in choosing the rule. Where too few of those meet it, rows from a
    /// generator that is fitted to the reference data take their place, and the status is
    /// [`CertifiedOnGeneratedRows`](xai_core::Status::CertifiedOnGeneratedRows).
    ///
    /// Half of the budget is spent when the explainer is built, on rows that serve every explanation.
    /// A rule has at most 8 conditions, or 12 if no shorter one can be certified, and `epsilon`, `beam_width` and `bins` play no part.
    Realistic,
}

impl Sampling {
    fn is_independent(&self) -> bool {
        *self == Self::Independent
    }
}

xai_core::settings! {
    /// Settings for [`Anchors`], checked by [`AnchorsBuilder::build`].
    pub struct AnchorsBuilder {
        /// What is done with the rule that the search finds.
        procedure(Procedure): Procedure = Procedure::Certified;
        /// The share of cases in which a rule must be right, which the paper calls τ.
        precision(f64): f64 = 0.95, allowed [above 0 and below 1];
        /// The greatest chance of certifying a rule that is less precise than was asked for.
        delta(f64): f64 = 0.05, allowed [above 0 and below 1];
        /// How much less precise than the best a rule that the search keeps may be.
        epsilon(f64): f64 = 0.15, allowed [above 0 and below 1];
        /// How many of the most precise rules the search extends at each step.
        ///
        /// The default procedure also extends the one that gains most precision for the coverage
        /// that it gives up.
        beam_width(usize): usize = 1, allowed [from 1 to 100];
        /// How many samples of a rule are drawn at a time.
        batch_size(usize): usize = 100, allowed [from 10 to 10_000];
        /// How many bins of equal size give the search its thresholds on a numeric column.
        bins(usize): usize = 4, allowed [from 2 to 100];
        /// The most rows that the model is asked about for one explanation.
        ///
        /// It must be from 10 batches to 10⁹.
        budget(u64): Option<u64> = None, meaning "5,000 per column, but from 200,000 to 640,000";
        /// The probability of the second of two classes at or above which that class is decided on.
        cutoff(f64): Option<f64> = None, meaning "the class with the highest score",
            allowed [above 0 and below 1], omitted_if "Option::is_none";
        /// Whether a rule must hold with features redrawn independently, or on rows like the real ones.
        sampling(Sampling): Sampling = Sampling::Independent, omitted_if "Sampling::is_independent";
        /// The most conditions in a rule.
        ///
        /// An interval counts as two, and a set of levels as one.
        max_conditions(usize): Option<usize> = None, meaning "no limit", allowed [from 1 to 10_000],
            omitted_if "Option::is_none";
        /// The least share of the reference rows that a rule must cover.
        min_coverage(f64): Option<f64> = None, meaning "no limit", allowed [above 0 and below 1],
            omitted_if "Option::is_none";
        /// The columns or groups that no rule may name.
        ///
        /// The model still reads them, and another feature may stand in for them.
        exclude(impl IntoIterator<Item: AsRef<str>>): Vec<String> = Vec::new(), by names,
            omitted_if "Vec::is_empty";
        /// Lets a condition be a set of levels or "not missing", as realistic sampling always does.
        level_sets(bool): bool = false, omitted_if "std::ops::Not::not";
    }
}

impl AnchorsBuilder {
    /// The settings of Skluzáček (2020), which are the `anchor-exp` package's defaults:
    /// [`Procedure::Thesis`], a `delta` of 0.1 and a budget of a million.
    pub fn thesis() -> Self {
        Self::default().procedure(Procedure::Thesis).delta(0.1).budget(1_000_000)
    }

    /// About the most bytes of work that rows share: half for the classes of rules' samples, and half
    /// for the reference rows that meet each condition. It changes no result, and is not saved.
    /// The default is 256 MiB.
    pub fn cache_memory(mut self, bytes: usize) -> Self {
        self.resources.cache_memory = bytes;
        self
    }

    /// Checks the settings, and classifies the reference `data` once.
    ///
    /// # Errors
    /// If a setting is out of range, `data` has no rows, or the model is not a classifier or fails.
    pub fn build<M: Model>(mut self, model: M, data: &Table) -> Result<Anchors<M>> {
        // The search of a wider table is kept to the features that matter, so it needs no more.
        let searched = data.schema().columns().len().min(WIDEST_UNSCREENED);
        self.complete(200_000.max(5000 * searched as u64))?;
        Anchors::fit(self, model, data, Population::Reference)
    }

    /// Fills in the budget and returns it, and checks every range.
    pub(crate) fn complete(&mut self, default_budget: u64) -> Result<u64> {
        self.check_ranges()?;
        let is_plain = self.sampling.is_independent() && !self.level_sets;
        let allowed = "certified under realistic sampling or with level_sets";
        require(
            is_plain || self.procedure == Procedure::Certified,
            "procedure",
            "thesis",
            allowed,
        )?;
        let budget = *self.budget.get_or_insert(default_budget.min(1_000_000_000));
        require_between("budget", budget, 10 * self.batch_size as u64, 1_000_000_000)
            .map(|()| budget)
    }
}
