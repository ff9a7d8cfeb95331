//! LIME's settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xai_core::{
    Error, Model, Result, Run, Table, Target,
    internal::settings::{describe_run, require_between},
};

use crate::{Kernel, Lime, Selection};

/// One more sample is held out for every this many that are fitted.
const FITTED_PER_HELD_OUT: usize = 5;
/// An additive surrogate has a bin for this many samples. That leaves enough for the steps of the
/// row's own values and of missing ones, so that no warning of too few samples is due.
const SAMPLES_PER_BIN: usize = 13;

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
    /// A sum of one curve for each feature, with a step for each bin or common level and one for
    /// the row's own value. It explains tables only.
    ///
    /// Its samples are near the row from the start: each feature keeps the row's value with a
    /// chance of ½. So it has no kernel, and the model scores every row's samples anew. A feature's
    /// attribution is the mean effect on those samples of the row's value in place of a reference
    /// row's. Where the others have quartiles it has up to 16 bins, as the samples allow.
    Additive,
}

xai_core::settings! {
    /// Settings for [`Lime`], checked by [`LimeBuilder::build`].
    pub struct LimeBuilder {
        /// The family of the surrogate, which is the simple model that is fitted near the row.
        surrogate(SurrogateKind): SurrogateKind = SurrogateKind::Linear;
        /// How numbers are drawn and described.
        sampling(Sampling): Sampling = Sampling::Quartiles;
        /// Each reference row's true class, for entropy bins.
        training_labels(impl Into<Vec<usize>>): Option<Vec<usize>> = None,
            meaning "the classes that the model predicts", via Vec<usize>;
        /// The number of samples to fit. A fifth as many more are held out to measure the fit.
        ///
        /// It must be from 50 to 10 million, and the samples may have at most 2²⁸ cells.
        samples(usize): usize = 5000, clears budget;
        /// The most rows that the model is asked about for one explanation.
        ///
        /// It sets the number of [`samples`](Self::samples).
        budget(u64): Option<u64> = None, allowed [from 61 to 12_000_001];
        /// Draw new samples for each row, in place of one set for all.
        ///
        /// Samples do not depend on the explained row, so by default one set is scored when the
        /// explainer is built and serves all rows. That saves nearly every model call, but the rows
        /// share their sampling noise: it does not average out over many explanations. An additive
        /// surrogate shares only the draws, so for it this costs no further model call.
        fresh_samples(bool): bool = false;
        /// How a sample's weight falls with its distance from the row.
        kernel(Kernel): Kernel = Kernel::RootGaussian;
        /// How far "near the row" reaches.
        ///
        /// A different bin or level, or one standard deviation, is a distance of 1.
        kernel_width(f64): Option<f64> = None, meaning "0.75 √features",
            allowed [a finite number above 0];
        /// The most features in a linear surrogate.
        max_features(usize): usize = 10, allowed [at least 1];
        /// How a linear surrogate's features are chosen.
        selection(Selection): Selection = Selection::Auto;
        /// The penalty on a linear surrogate's squared weights. 0 is plain least squares.
        ridge(f64): Option<f64> = None, meaning "1 for a table", allowed [at least 0];
        /// The most leaves in a tree surrogate.
        max_leaves(usize): usize = 16, allowed [from 2 to 256];
        /// The class or output to explain.
        target(impl Into<Target>): Target = Target::Auto;
    }
}

impl LimeBuilder {
    /// The settings of Skluzáček (2020): Gaussian sampling, with fresh samples for each row.
    pub fn thesis() -> Self {
        Self::default().sampling(Sampling::Gaussian).fresh_samples(true)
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
        self.check_ranges()?;
        if let Some(budget) = self.budget {
            self.samples = (budget as usize - 1) * FITTED_PER_HELD_OUT / (FITTED_PER_HELD_OUT + 1);
        }
        self.ridge.get_or_insert(ridge);
        if self.surrogate == SurrogateKind::Additive {
            self.require_additive_settings()?;
        } else {
            self.kernel_width.get_or_insert(width);
        }
        require_between("samples", self.samples, 50, ((1 << 28) / columns).min(10_000_000))
    }

    fn require_additive_settings(&self) -> Result<()> {
        let refuse = |cause| Err(Error::Unsupported(format!("an additive surrogate {cause}")));
        let plain = Self::default();
        if self.sampling == Sampling::Gaussian {
            refuse("needs bins, and Gaussian sampling has none")
        } else if self.kernel_width.is_some() || self.kernel != Kernel::default() {
            refuse("draws its samples near the row, so it takes no kernel and no kernel_width")
        } else if (self.max_features, self.selection) != (plain.max_features, plain.selection) {
            refuse(
                "has a curve for every feature, so it takes no max_features and no selection; its views show the largest and sum the rest",
            )
        } else {
            Ok(())
        }
    }

    /// How many bins a number gets if [`Sampling`] names none.
    pub(crate) fn usual_bins(&self, features: usize) -> usize {
        match self.surrogate {
            SurrogateKind::Linear | SurrogateKind::Tree => 4,
            SurrogateKind::Additive => (self.samples / features / SAMPLES_PER_BIN).clamp(2, 16),
        }
    }

    pub(crate) fn all_samples(&self) -> usize {
        self.samples + self.samples / FITTED_PER_HELD_OUT
    }

    pub(crate) fn describe(&self) -> Run {
        let method = match self.surrogate {
            SurrogateKind::Linear => "lime",
            SurrogateKind::Tree => "lime-tree",
            SurrogateKind::Additive => "lime-additive",
        };
        let mut run =
            describe_run(method, self.seed, &Self { training_labels: None, ..self.clone() });
        run.model_rows = 1 + self.all_samples() as u64;
        run
    }
}
