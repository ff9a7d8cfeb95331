//! Growing one classification tree by Gini impurity (Breiman et al., 1984).
//!
//! smartcore's regression trees give probabilities for two classes only, and its forests stop at a
//! node whose drawn columns happen to be constant. So the trees are grown here.

use std::collections::{BTreeMap, VecDeque};

use rand::seq::SliceRandom;
use xai_core::{
    Node, Result, Split, Tree, TreeEnsemble, TreeLink,
    internal::{random::Stream, settings::require, stats::argmax},
};

use super::training::Training;

/// When a tree stops growing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Limits {
    pub max_depth: usize,
    pub min_leaf_rows: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_depth: usize::MAX, min_leaf_rows: 1 }
    }
}

impl Limits {
    pub fn check(self) -> Result<()> {
        require(self.max_depth >= 1, "max_depth", self.max_depth, "at least 1")?;
        require(self.min_leaf_rows >= 1, "min_leaf_rows", self.min_leaf_rows, "at least 1")
    }
}

pub(super) struct Grower<'a> {
    pub training: &'a Training<'a>,
    pub limits: Limits,
    /// How often each training row was drawn.
    pub weights: Vec<f64>,
    pub columns_per_split: usize,
    /// Leaves are divided by this, so that the trees' sum is their mean.
    pub trees: usize,
}

/// The rows on one side of a split.
#[derive(Clone)]
struct Tally {
    class_weights: Vec<f64>,
    rows: usize,
}

impl Tally {
    fn weight(&self) -> f64 {
        self.class_weights.iter().sum()
    }

    /// The weight times one less the Gini impurity.
    fn purity(&self) -> f64 {
        self.class_weights.iter().map(|weight| weight * weight).sum::<f64>() / self.weight()
    }
}

/// The best place found to cut a column's sorted rows.
struct Cut {
    purity: f64,
    /// How many of the sorted rows go left.
    position: usize,
    missing_left: bool,
}

impl Grower<'_> {
    pub fn grow(&self, stream: &mut Stream) -> Result<Tree> {
        let drawn: Vec<usize> =
            (0..self.weights.len()).filter(|&r| self.weights[r] > 0.0).collect();
        let (mut nodes, mut waiting) = (Vec::new(), VecDeque::from([(drawn, 0)]));
        while let Some((rows, depth)) = waiting.pop_front() {
            let tally = self.tally(&rows);
            let cover = tally.weight();
            let grows = depth < self.limits.max_depth && !tally.class_weights.contains(&cover);
            let Some(split) = grows.then(|| self.best_split(&rows, &tally, stream)).flatten()
            else {
                let shares = tally.class_weights.iter().map(|w| w / (cover * self.trees as f64));
                nodes.push(Node::Leaf { values: shares.collect(), cover });
                continue;
            };
            let (left_rows, right_rows) =
                rows.iter().partition(|&&row| split.goes_left(self.cell(row, split.column())));
            let left = nodes.len() + waiting.len() + 1;
            nodes.push(Node::Branch { split, left, right: left + 1, cover });
            waiting.extend([(left_rows, depth + 1), (right_rows, depth + 1)]);
        }
        Tree::new(0, nodes)
    }

    /// A split that gains nothing is still made, as parity shows no gain until its last bit.
    fn best_split(&self, rows: &[usize], all: &Tally, stream: &mut Stream) -> Option<Split> {
        let mut columns: Vec<usize> = (0..self.training.width()).collect();
        columns.shuffle(stream);
        let mut best: Option<(f64, Split)> = None;
        let mut varying = 0;
        for (drawn, column) in columns.into_iter().enumerate() {
            // As in scikit-learn, a constant column counts as drawn, unless all so far were.
            if drawn >= self.columns_per_split && varying > 0 {
                break;
            }
            let bits = |row: usize| self.cell(row, column).to_bits();
            if rows.iter().all(|&row| bits(row) == bits(rows[0])) {
                continue;
            }
            varying += 1;
            if let Some((purity, split)) = self.best_split_on(column, rows, all)
                && best.as_ref().is_none_or(|(highest, _)| purity > *highest)
            {
                best = Some((purity, split));
            }
        }
        best.map(|(_, split)| split)
    }

    fn best_split_on(&self, column: usize, rows: &[usize], all: &Tally) -> Option<(f64, Split)> {
        let (missing, present): (Vec<usize>, Vec<usize>) =
            rows.iter().partition(|&&row| self.cell(row, column).is_nan());
        let mut sorted: Vec<(f64, usize)> =
            present.into_iter().map(|row| (self.cell(row, column), row)).collect();
        let categorical = self.training.table.schema().columns()[column].levels().is_some();
        if categorical {
            self.sort_by_class_share(&mut sorted, argmax(all.class_weights.iter().copied()));
        } else {
            sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let cut = self.best_cut(&sorted, &missing, all)?;
        let (left, right) = sorted.split_at(cut.position);
        let split = match (left.last(), right.first()) {
            _ if categorical => Split::levels(column, left.iter().map(|&(cell, _)| cell as u32)),
            (Some(&(below, _)), Some(&(above, _))) => {
                let middle = below.midpoint(above);
                Split::at_most(column, if middle < above { middle } else { below })
            }
            _ => Split::at_most(column, f64::MAX),
        };
        Some((cut.purity, split.with_missing_left(cut.missing_left)))
    }

    /// With two classes, the best set of levels is a prefix of this order.
    fn sort_by_class_share(&self, cells: &mut [(f64, usize)], class: usize) {
        let mut weights = BTreeMap::<u32, (f64, f64)>::new();
        for &(level, row) in &*cells {
            let (of_class, total) = weights.entry(level as u32).or_default();
            *of_class += self.weights[row] * f64::from(self.training.labels[row] == class);
            *total += self.weights[row];
        }
        let share = |level: f64| weights[&(level as u32)].0 / weights[&(level as u32)].1;
        cells.sort_by(|a, b| share(a.0).total_cmp(&share(b.0)).then(a.0.total_cmp(&b.0)));
    }

    fn best_cut(&self, sorted: &[(f64, usize)], missing: &[usize], all: &Tally) -> Option<Cut> {
        let mut best: Option<Cut> = None;
        let starts = if missing.is_empty() { &[false][..] } else { &[false, true] };
        for &missing_left in starts {
            let (mut left, mut right) = (self.tally(&[]), all.clone());
            if missing_left {
                missing.iter().for_each(|&row| self.shift(row, &mut right, &mut left));
            }
            for (index, &(cell, row)) in sorted.iter().enumerate() {
                self.shift(row, &mut right, &mut left);
                let tied = sorted.get(index + 1).is_some_and(|next| next.0 == cell);
                if tied || left.rows.min(right.rows) < self.limits.min_leaf_rows {
                    continue;
                }
                let purity = left.purity() + right.purity();
                if best.as_ref().is_none_or(|cut| purity > cut.purity) {
                    // Where training saw no missing cell, one follows the majority.
                    let majority_left = missing.is_empty() && left.rows > right.rows;
                    let missing_left = missing_left || majority_left;
                    best = Some(Cut { purity, position: index + 1, missing_left });
                }
            }
        }
        best
    }

    fn tally(&self, rows: &[usize]) -> Tally {
        let mut class_weights = vec![0.0; self.training.classes()];
        rows.iter().for_each(|&row| class_weights[self.training.labels[row]] += self.weights[row]);
        Tally { class_weights, rows: rows.len() }
    }

    fn shift(&self, row: usize, from: &mut Tally, to: &mut Tally) {
        let (class, weight) = (self.training.labels[row], self.weights[row]);
        from.class_weights[class] -= weight;
        from.rows -= 1;
        to.class_weights[class] += weight;
        to.rows += 1;
    }

    fn cell(&self, row: usize, column: usize) -> f64 {
        self.training.table.row(row)[column]
    }
}

/// The model whose probabilities are the sums of these trees' leaves.
pub(super) fn sum_of(trees: Vec<Tree>, training: Training<'_>) -> Result<TreeEnsemble> {
    let (schema, base) = (training.table.schema().clone(), vec![0.0; training.classes()]);
    TreeEnsemble::new(schema, training.outputs, TreeLink::Identity, base, trees)
}

/// Makes a wrapper of a [`TreeEnsemble`] a model, and convertible to what it wraps.
macro_rules! wraps_ensemble {
    ($wrapper:ty) => {
        impl $wrapper {
            /// The trees as plain data. A class's probability is the sum of its leaves, so Tree
            /// SHAP is exact on it.
            pub fn ensemble(&self) -> &xai_core::TreeEnsemble {
                &self.0
            }
        }

        impl AsRef<xai_core::TreeEnsemble> for $wrapper {
            fn as_ref(&self) -> &xai_core::TreeEnsemble {
                &self.0
            }
        }

        impl From<$wrapper> for xai_core::TreeEnsemble {
            fn from(model: $wrapper) -> Self {
                model.0
            }
        }

        impl xai_core::Model for $wrapper {
            fn outputs(&self) -> &xai_core::Outputs {
                self.0.outputs()
            }

            fn predict(
                &self,
                rows: ndarray::ArrayView2<'_, f64>,
            ) -> Result<ndarray::Array2<f64>, xai_core::ModelError> {
                self.0.predict(rows)
            }

            fn as_sync(&self) -> Option<&(dyn xai_core::Model + Sync)> {
                Some(self)
            }

            fn check_schema(&self, schema: &xai_core::Schema) -> xai_core::Result<()> {
                self.0.check_schema(schema)
            }

            fn form(&self) -> Option<xai_core::internal::form::Form> {
                self.0.form()
            }
        }
    };
}

pub(super) use wraps_ensemble;
