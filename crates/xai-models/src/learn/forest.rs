//! The mean of trees grown on bootstrap samples.

use rand::RngExt;
use rayon::prelude::*;
use xai_core::{
    Result, Table, TreeEnsemble,
    internal::{random::StreamKey, settings::require_between},
};

use super::{
    cart::{Grower, Limits, sum_of, wraps_ensemble},
    training::Training,
};

/// A random forest (Breiman, 2001) with scikit-learn's defaults: each tree is a
/// [`DecisionTree`](crate::DecisionTree) on a bootstrap sample that tries a few columns at each
/// split, and the forest's probability is the mean of the trees'.
#[derive(Debug, Clone, PartialEq)]
pub struct RandomForest(TreeEnsemble);

wraps_ensemble!(RandomForest);

impl RandomForest {
    /// The default settings: 100 trees that grow until their leaves are pure.
    pub fn builder() -> RandomForestBuilder {
        RandomForestBuilder::default()
    }
}

/// The settings of a [`RandomForest`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct RandomForestBuilder {
    trees: usize,
    limits: Limits,
    columns_per_split: Option<usize>,
    seed: u64,
}

impl Default for RandomForestBuilder {
    fn default() -> Self {
        Self { trees: 100, limits: Limits::default(), columns_per_split: None, seed: 0 }
    }
}

impl RandomForestBuilder {
    /// The number of trees. From 1 to 100,000; default 100.
    pub fn trees(mut self, trees: usize) -> Self {
        self.trees = trees;
        self
    }

    /// The most splits on the way to a leaf. At least 1; by default there is no limit.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.limits.max_depth = depth;
        self
    }

    /// The fewest distinct training rows in a leaf. At least 1, which is the default.
    pub fn min_leaf_rows(mut self, rows: usize) -> Self {
        self.limits.min_leaf_rows = rows;
        self
    }

    /// How many columns each split tries. By default the square root of their number, rounded down.
    pub fn columns_per_split(mut self, columns: usize) -> Self {
        self.columns_per_split = Some(columns);
        self
    }

    /// The seed of the samples of rows and columns. Default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Fits to `table`, each of whose rows has a label that is an index into `classes`.
    ///
    /// # Errors
    /// As [`DecisionTreeBuilder::fit`](crate::DecisionTreeBuilder::fit).
    pub fn fit(
        &self,
        table: &Table,
        labels: &[usize],
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<RandomForest> {
        let Self { trees, limits, .. } = *self;
        limits.check()?;
        require_between("trees", trees, 1, 100_000)?;
        let training = Training::new(table, labels, classes)?;
        let columns_per_split = self.columns_per_split.unwrap_or(training.width().isqrt());
        require_between("columns_per_split", columns_per_split, 1, training.width())?;
        let grow = |index: usize| {
            let mut stream = StreamKey::new(self.seed, "random forest").with(index as u64).stream();
            let mut weights = vec![0.0; table.len()];
            (0..table.len()).for_each(|_| weights[stream.random_range(0..table.len())] += 1.0);
            Grower { training: &training, limits, weights, columns_per_split, trees }
                .grow(&mut stream)
        };
        let grown = (0..trees).into_par_iter().map(grow).collect::<Result<_>>()?;
        sum_of(grown, training).map(RandomForest)
    }
}
