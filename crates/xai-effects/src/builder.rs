//! The settings of every result.

use std::sync::Arc;

use xai_core::{Model, Result, Table, TreeEnsemble, review::Loss};

use crate::Effects;

xai_core::settings! {
    /// Settings for [`Effects`], checked by [`EffectsBuilder::build`].
    pub struct EffectsBuilder {
        /// The most rows that the model is asked about for one result, such as one curve.
        ///
        /// A result that would need more is measured on a random sample of the rows. One pass over
        /// the data, which all results share, is not counted.
        budget(u64): u64 = 1_000_000, allowed [from 100 to 100_000_000];
        /// The most values of a feature in a curve.
        ///
        /// A missing value comes on top. A curve of two features takes half as many of each.
        grid_points(usize): usize = 20, allowed [from 2 to 1_000];
        /// How many single rows' curves come with a partial dependence.
        ///
        /// They take at most half of the budget.
        individual(usize): usize = 30, allowed [from 0 to 1_000_000];
        /// From how many other rows each row takes a feature, for importance and interactions.
        repeats(usize): usize = 5, allowed [from 1 to 100];
        /// The loss that importance is measured by.
        loss(Loss): Option<Loss> = None,
            meaning "log_loss for probabilities, error_rate for other classifiers, else squared_error";
        /// Among how many features, those that interact most, every pair is measured.
        interaction_features(usize): usize = 10, allowed [from 2 to 100];
        /// The one class or output to give figures for.
        target(impl Into<String>): Option<String> = None, meaning "all of them", via String;
        /// The probability of the second of two classes at or above which that class is decided on.
        cutoff(f64): Option<f64> = None, meaning "the class with the highest score",
            allowed [above 0 and below 1];
    }
}

impl EffectsBuilder {
    /// Checks the settings, and the model on a few rows of `data`.
    ///
    /// # Errors
    /// If a setting is out of range, `data` has no rows, or the model fails on it.
    pub fn build<M: Model>(self, model: M, data: &Table) -> Result<Effects<M>> {
        Effects::fit(self, model, None, data)
    }

    /// The same for a model of trees. Its partial dependence is read from their structure, so it is
    /// exact on any number of rows, whatever the budget.
    ///
    /// # Errors
    /// As [`EffectsBuilder::build`].
    pub fn build_trees(
        self,
        trees: impl AsRef<TreeEnsemble>,
        data: &Table,
    ) -> Result<Effects<Arc<dyn Model + Send + Sync>>> {
        let trees = trees.as_ref();
        Effects::fit(self, Arc::new(trees.clone()), Some(trees.clone()), data)
    }
}
