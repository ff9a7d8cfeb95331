//! A single classification tree.

use xai_core::{Result, Table, TreeEnsemble, internal::random::StreamKey};

use super::{
    cart::{Grower, Limits, sum_of, wraps_ensemble},
    training::Training,
};

/// A classification tree grown by Gini impurity. A class's probability is its share of the
/// training rows in the leaf.
///
/// Numbers are cut halfway between neighbouring values, and categories into two sets. Missing
/// cells go to the side that suits them best or, if training had none, to the larger side.
#[derive(Debug, Clone, PartialEq)]
pub struct DecisionTree(TreeEnsemble);

wraps_ensemble!(DecisionTree);

impl DecisionTree {
    /// The default settings: the tree grows until its leaves are pure.
    pub fn builder() -> DecisionTreeBuilder {
        DecisionTreeBuilder::default()
    }
}

/// The settings of a [`DecisionTree`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct DecisionTreeBuilder {
    limits: Limits,
    seed: u64,
}

impl DecisionTreeBuilder {
    /// The most splits on the way to a leaf. At least 1; by default there is no limit.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.limits.max_depth = depth;
        self
    }

    /// The fewest training rows in a leaf. At least 1, which is the default.
    pub fn min_leaf_rows(mut self, rows: usize) -> Self {
        self.limits.min_leaf_rows = rows;
        self
    }

    /// The seed that decides between equally good columns. Default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Fits to `table`, each of whose rows has a label that is an index into `classes`.
    ///
    /// # Errors
    /// If a setting is out of range, the labels do not fit the rows or the classes, there are
    /// fewer than two classes, or a class has no row.
    pub fn fit(
        &self,
        table: &Table,
        labels: &[usize],
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<DecisionTree> {
        self.limits.check()?;
        let training = Training::new(table, labels, classes)?;
        let grower = Grower {
            training: &training,
            limits: self.limits,
            weights: vec![1.0; table.len()],
            columns_per_split: training.width(),
            trees: 1,
        };
        let tree = grower.grow(&mut StreamKey::new(self.seed, "decision tree").stream())?;
        sum_of(vec![tree], training).map(DecisionTree)
    }
}
