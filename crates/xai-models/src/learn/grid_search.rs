//! Choosing settings by cross-validation.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use xai_core::{
    Error, Model, Result, Table,
    internal::{
        random::StreamKey,
        settings::{require, require_between},
        stats::argmax,
    },
    predict,
};

use super::training::require_a_label_each;

/// Picks the candidate with the best accuracy under stratified cross-validation.
///
/// ```
/// use xai_models::{GridSearch, RandomForest, Table};
///
/// let table = Table::builder().continuous("x", (0..60).map(f64::from)).build()?;
/// let labels: Vec<usize> = (0..60).map(|x| usize::from((20..40).contains(&x))).collect();
///
/// let found = GridSearch::new().run([1, 4], &table, &labels, |&depth, table, labels| {
///     RandomForest::builder().trees(20).max_depth(depth).fit(table, labels, ["out", "in"])
/// })?;
/// assert_eq!(found.best, 4);
/// # Ok::<(), xai_models::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct GridSearch {
    folds: usize,
    seed: u64,
}

/// What a [`GridSearch`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GridResult<C, M> {
    /// The most accurate candidate, the first on a tie.
    pub best: C,
    /// The model that it gives on all rows.
    pub model: M,
    /// For each candidate, the share of rows that were predicted right while held out. The best of
    /// these flatters the winner, because it was chosen for it.
    pub accuracies: Vec<f64>,
}

impl Default for GridSearch {
    fn default() -> Self {
        Self { folds: 5, seed: 0 }
    }
}

impl GridSearch {
    /// The default settings: 5 folds.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of folds. From 2 to the number of rows; default 5.
    pub fn folds(mut self, folds: usize) -> Self {
        self.folds = folds;
        self
    }

    /// The seed that deals rows to folds. Default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Tries every candidate on the same folds. `fit` makes a classifier of a candidate, rows and
    /// their labels.
    ///
    /// # Errors
    /// If there is no candidate, `folds` is out of range, a class has a single row, or `fit` or
    /// its model fails.
    pub fn run<C: Sync, M: Model>(
        &self,
        candidates: impl IntoIterator<Item = C>,
        table: &Table,
        labels: &[usize],
        fit: impl Fn(&C, &Table, &[usize]) -> Result<M> + Sync,
    ) -> Result<GridResult<C, M>> {
        let mut candidates = Vec::from_iter(candidates);
        require(!candidates.is_empty(), "the number of candidates", 0, "at least 1")?;
        require_a_label_each(table, labels)?;
        require_between("folds", self.folds, 2, table.len())?;
        let fold_of = self.deal(labels)?;

        let count_right = |candidate: &C, fold: usize| -> Result<usize> {
            let (held_out, kept): (Vec<usize>, Vec<usize>) =
                (0..table.len()).partition(|&row| fold_of[row] == fold);
            let kept_labels: Vec<usize> = kept.iter().map(|&row| labels[row]).collect();
            let model = fit(candidate, &table.select(kept)?, &kept_labels)?;
            if !model.outputs().is_classifier() {
                return Err(Error::Unsupported("a grid search compares classifiers only".into()));
            }
            let predicted = predict(&model, &table.select(held_out.iter().copied())?)?.labels();
            Ok(held_out.iter().zip(predicted).filter(|&(&row, label)| labels[row] == label).count())
        };
        let accuracy = |candidate: &C| -> Result<f64> {
            let counts = (0..self.folds).map(|fold| count_right(candidate, fold));
            Ok(counts.sum::<Result<usize>>()? as f64 / table.len() as f64)
        };
        // Collected first, so that the error is the first candidate's on any number of threads.
        let accuracies: Vec<Result<f64>> = candidates.par_iter().map(accuracy).collect();
        let accuracies: Vec<f64> = accuracies.into_iter().collect::<Result<_>>()?;
        let best = candidates.swap_remove(argmax(accuracies.iter().copied()));
        Ok(GridResult { model: fit(&best, table, labels)?, best, accuracies })
    }

    /// Each row's fold. Class after class is shuffled and dealt round, like cards.
    fn deal(&self, labels: &[usize]) -> Result<Vec<usize>> {
        let mut classes = BTreeMap::<usize, Vec<usize>>::new();
        labels.iter().enumerate().for_each(|(row, &l)| classes.entry(l).or_default().push(row));
        let mut stream = StreamKey::new(self.seed, "folds").stream();
        let (mut fold_of, mut folds) = (vec![0; labels.len()], (0..self.folds).cycle());
        for (class, mut rows) in classes {
            if rows.len() < 2 {
                let cause = format!("class {class} has one row, and cross-validation needs two");
                return Err(Error::Unsupported(cause));
            }
            rows.shuffle(&mut stream);
            rows.into_iter().zip(&mut folds).for_each(|(row, fold)| fold_of[row] = fold);
        }
        Ok(fold_of)
    }
}
