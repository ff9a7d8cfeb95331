//! A vote among the nearest training rows.

use ndarray::{Array2, ArrayView2};
use xai_core::{Model, ModelError, Result, Table, internal::settings::require_between};

use super::{
    kd_tree::KdTree,
    signature::{Signature, declared_by_signature},
    training::Training,
};

/// k nearest neighbours by Euclidean distance. A class's probability is its share of them.
///
/// Columns are not rescaled. Of rows at one distance, the earlier in the training table is nearer.
#[derive(Debug, Clone)]
pub struct NearestNeighbours {
    signature: Signature,
    tree: KdTree,
    labels: Vec<usize>,
    neighbours: usize,
}

impl NearestNeighbours {
    /// The default settings: 5 neighbours.
    pub fn builder() -> NearestNeighboursBuilder {
        NearestNeighboursBuilder::default()
    }
}

impl Model for NearestNeighbours {
    declared_by_signature!();

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let mut search = self.tree.search(self.neighbours);
        self.signature.predict_each(rows, |row, votes| {
            search.nearest(row).iter().for_each(|&(_, near)| votes[self.labels[near]] += 1.0);
            votes.iter_mut().for_each(|share| *share /= self.neighbours as f64);
        })
    }
}

/// The settings of a [`NearestNeighbours`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct NearestNeighboursBuilder {
    neighbours: usize,
}

impl Default for NearestNeighboursBuilder {
    fn default() -> Self {
        Self { neighbours: 5 }
    }
}

impl NearestNeighboursBuilder {
    /// How many rows vote. From 1 to the number of training rows; default 5.
    pub fn neighbours(mut self, neighbours: usize) -> Self {
        self.neighbours = neighbours;
        self
    }

    /// Fits to `table`, each of whose rows has a label that is an index into `classes`.
    ///
    /// # Errors
    /// As [`DecisionTreeBuilder::fit`](crate::DecisionTreeBuilder::fit), and if a cell is missing
    /// or beyond ±1e100, or a column has more than two categories.
    pub fn fit(
        &self,
        table: &Table,
        labels: &[usize],
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<NearestNeighbours> {
        let training = Training::new(table, labels, classes)?;
        require_between("neighbours", self.neighbours, 1, table.len())?;
        Ok(NearestNeighbours {
            signature: training.numeric_signature("nearest neighbours")?,
            tree: KdTree::new(table),
            labels: labels.to_vec(),
            neighbours: self.neighbours,
        })
    }
}
