//! LIME's settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xai_core::{
    Model, Result, Run, Table, Target,
    internal::{
        evaluator::Resources,
        settings::{describe_run, require, require_between, require_positive},
    },
};

use crate::{Kernel, Lime, Selection};

/// One more sample is held out for every this many that are fitted.
const FITTED_PER_HELD_OUT: usize = 5;

/// How samples are drawn, and what a linear surrogate's weights multiply.
///
/// All but `Gaussian` draw each feature independently from the reference data's own values, so
/// whole numbers stay whole and missing values come at their rate. A weight is then the effect of
/// being in the explained row's bin, or of having its level. Missing is a bin of its own.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sampling {
    /// Four bins of equal size.
    #[default]
    Quartiles,
    /// Ten bins of equal size.
    Deciles,
    /// Up to eight bins that best separate the classes: those given to
    /// [`LimeBuilder::training_labels`], or else those that the model predicts.
    Entropy,
    /// Ascending bin edges by column name. A value on an edge belongs to the bin below. Other
    /// columns get quartiles.
    Edges(BTreeMap<String, Vec<f64>>),
    /// Each numeric column is drawn from a normal distribution with its mean and standard
    /// deviation, so the model sees fractions and values out of range. A weight is a slope per
    /// standard deviation. Categories, groups and a row's missing cells are treated as above.
    Gaussian,
}

/// The family of the surrogate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SurrogateKind {
    /// Weighted ridge regression on the selected features.
    #[default]
    Linear,
    /// A weighted regression tree, which can follow thresholds and interactions. It finds its own
    /// thresholds, so bins play no part, and distances are in standard deviations.
    Tree,
}

/// Settings for [`Lime`], checked by [`LimeBuilder::build`].
///
/// | setting | default | range |
/// |---|---|---|
/// | [`surrogate`](Self::surrogate) | [`SurrogateKind::Linear`] | |
/// | [`sampling`](Self::sampling) | [`Sampling::Quartiles`] | |
/// | [`samples`](Self::samples) | 5,000 | 50 to 10 million; at most 2²⁸ cells |
/// | [`kernel`](Self::kernel) | [`Kernel::RootGaussian`] | |
/// | [`kernel_width`](Self::kernel_width) | 0.75 √features | above 0 |
/// | [`max_features`](Self::max_features) | 10 | at least 1 |
/// | [`selection`](Self::selection) | [`Selection::Auto`] | |
/// | [`ridge`](Self::ridge) | 1 | 0 or more |
/// | [`max_leaves`](Self::max_leaves) | 16 | 2 to 256 |
/// | [`fresh_samples`](Self::fresh_samples) | `false` | |
/// | [`target`](Self::target) | [`Target::Auto`] | |
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct LimeBuilder {
    pub(crate) seed: u64,
    pub(crate) surrogate: SurrogateKind,
    pub(crate) sampling: Sampling,
    pub(crate) training_labels: Option<Vec<usize>>,
    pub(crate) samples: usize,
    pub(crate) budget: Option<u64>,
    pub(crate) fresh_samples: bool,
    pub(crate) kernel: Kernel,
    pub(crate) kernel_width: Option<f64>,
    pub(crate) max_features: usize,
    pub(crate) selection: Selection,
    pub(crate) ridge: Option<f64>,
    pub(crate) max_leaves: usize,
    pub(crate) target: Target,
    #[serde(skip)]
    pub(crate) resources: Resources,
}

impl Default for LimeBuilder {
    fn default() -> Self {
        Self {
            seed: 0,
            surrogate: SurrogateKind::default(),
            sampling: Sampling::default(),
            training_labels: None,
            samples: 5000,
            budget: None,
            fresh_samples: false,
            kernel: Kernel::default(),
            kernel_width: None,
            max_features: 10,
            selection: Selection::default(),
            ridge: None,
            max_leaves: 16,
            target: Target::default(),
            resources: Resources::default(),
        }
    }
}

impl LimeBuilder {
    xai_core::common_setters!();

    /// The settings of Skluzáček (2020): Gaussian sampling, with fresh samples for each row.
    pub fn thesis() -> Self {
        Self::default().sampling(Sampling::Gaussian).fresh_samples(true)
    }

    /// The family of the surrogate.
    pub fn surrogate(mut self, kind: SurrogateKind) -> Self {
        self.surrogate = kind;
        self
    }

    /// How samples are drawn and encoded.
    pub fn sampling(mut self, sampling: Sampling) -> Self {
        self.sampling = sampling;
        self
    }

    /// Each reference row's true class, for [`Sampling::Entropy`].
    pub fn training_labels(mut self, labels: impl Into<Vec<usize>>) -> Self {
        self.training_labels = Some(labels.into());
        self
    }

    /// The number of samples to fit. A fifth as many more are held out to measure the fit.
    pub fn samples(mut self, samples: usize) -> Self {
        (self.samples, self.budget) = (samples, None);
        self
    }

    /// Sets [`samples`](Self::samples) so that an explanation rests on this many model rows.
    pub fn budget(mut self, model_rows: u64) -> Self {
        self.budget = Some(model_rows);
        self
    }

    /// Draws and scores new samples for every row.
    ///
    /// Samples do not depend on the explained row, so by default one set is scored when the
    /// explainer is built and serves all rows. That saves nearly every model call, but the rows
    /// share their sampling noise: it does not average out over many explanations.
    pub fn fresh_samples(mut self, fresh: bool) -> Self {
        self.fresh_samples = fresh;
        self
    }

    /// How a sample's weight falls with its distance from the row.
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.kernel = kernel;
        self
    }

    /// The kernel's width ℓ. A different bin or level, or one standard deviation, is a distance of 1.
    pub fn kernel_width(mut self, width: f64) -> Self {
        self.kernel_width = Some(width);
        self
    }

    /// The most features in a linear surrogate.
    pub fn max_features(mut self, features: usize) -> Self {
        self.max_features = features;
        self
    }

    /// How a linear surrogate's features are chosen.
    pub fn selection(mut self, selection: Selection) -> Self {
        self.selection = selection;
        self
    }

    /// The penalty on a linear surrogate's squared weights. 0 is plain least squares.
    pub fn ridge(mut self, penalty: f64) -> Self {
        self.ridge = Some(penalty);
        self
    }

    /// The most leaves in a tree surrogate.
    pub fn max_leaves(mut self, leaves: usize) -> Self {
        self.max_leaves = leaves;
        self
    }

    /// The class or output to explain: a [`Target`], or a name.
    pub fn target(mut self, target: impl Into<Target>) -> Self {
        self.target = target.into();
        self
    }

    /// Checks the settings, reads the reference `data`, and scores the shared samples.
    ///
    /// # Errors
    /// If a setting is out of range, `data` has no rows, or the model fails.
    pub fn build<M: Model>(mut self, model: M, data: &Table) -> Result<Lime<M>> {
        let default_width = 0.75 * (data.schema().features().len() as f64).sqrt();
        self.complete(data.schema().columns().len(), default_width, 1.0)?;
        Lime::fit(self, model, data)
    }

    /// Fills in the defaults that depend on the kind of data, and checks every range.
    pub(crate) fn complete(&mut self, columns: usize, width: f64, ridge: f64) -> Result<()> {
        if let Some(budget) = self.budget {
            require_between("budget", budget, 61, 12_000_001)?;
            self.samples = (budget as usize - 1) * FITTED_PER_HELD_OUT / (FITTED_PER_HELD_OUT + 1);
        }
        require_between("samples", self.samples, 50, ((1 << 28) / columns).min(10_000_000))?;
        require(self.max_features > 0, "max_features", self.max_features, "at least 1")?;
        require_between("max_leaves", self.max_leaves, 2, 256)?;
        let ridge = *self.ridge.get_or_insert(ridge);
        require(ridge.is_finite() && ridge >= 0.0, "ridge", ridge, "0 or more")?;
        require_positive("kernel_width", *self.kernel_width.get_or_insert(width))
    }

    pub(crate) fn all_samples(&self) -> usize {
        self.samples + self.samples / FITTED_PER_HELD_OUT
    }

    pub(crate) fn describe(&self) -> Run {
        let method = if self.surrogate == SurrogateKind::Tree { "lime-tree" } else { "lime" };
        let mut run =
            describe_run(method, self.seed, &Self { training_labels: None, ..self.clone() });
        run.model_rows = 1 + self.all_samples() as u64;
        run
    }
}
