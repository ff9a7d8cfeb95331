//! Moving the splits of trees from prepared columns onto the input columns that own them.
//!
//! The result is an ordinary ensemble, so every method then runs as it does on a bare booster. A
//! moved split sends each known value the right way. Between known values its threshold is a guess,
//! by a straight line, and so each new value is checked before it is let in.

use std::collections::HashMap;

use xai_core::{Model, Node, Result, Split, SplitTest, Tree, TreeEnsemble};

use super::{Preparation, cells::find, known::Known};

/// A split of a prepared column, and the split of its owner that stands for it.
#[derive(Clone)]
pub(super) struct Fold {
    prepared: Split,
    input: Split,
    /// Whether the cells that go left at `input` are those that went right at `prepared`.
    is_mirrored: bool,
}

/// One prepared column's cells at the keys of its owner.
struct Curve<'a> {
    /// The keys but for the missing one.
    keys: &'a [f64],
    values: Vec<f64>,
    if_missing: Option<f64>,
    /// Places among the keys, from the first to the last, between which the values run one way.
    turns: Vec<usize>,
}

impl Preparation {
    /// The same trees over the input columns. They keep their nodes, covers and leaves.
    pub(crate) fn fold(&self, ensemble: &TreeEnsemble) -> Result<TreeEnsemble> {
        let (mut curves, mut folds, mut places) = (HashMap::new(), Vec::new(), HashMap::new());
        let mut fold = |split: &Split, column_above: usize| {
            let Some(owner) = self.owners[split.column()] else {
                // Every row goes one way. Asking about the column above adds no feature to the path.
                let cell = find(&self.constants, split.column()).unwrap_or(self.absent);
                let always = Split::at_most(column_above, f64::MAX).with_missing_left(true);
                return (always, !split.goes_left(cell));
            };
            let place = *places.entry(identity(split)).or_insert_with(|| {
                let curve = curves.entry(split.column());
                let curve = curve.or_insert_with(|| self.curve(&self.known, split.column()));
                folds.push(curve.fold(
                    split,
                    owner,
                    self.schema.columns()[owner].levels().is_some(),
                ));
                folds.len() - 1
            });
            (folds[place].input.clone(), folds[place].is_mirrored)
        };
        let mut trees = Vec::with_capacity(ensemble.trees().len());
        for tree in ensemble.trees() {
            let (mut nodes, mut above) = (tree.nodes().to_vec(), vec![0; tree.nodes().len()]);
            for (index, node) in nodes.iter_mut().enumerate() {
                if let Node::Branch { split, left, right, .. } = node {
                    let is_mirrored;
                    (*split, is_mirrored) = fold(split, above[index]);
                    (above[*left], above[*right]) = (split.column(), split.column());
                    if is_mirrored {
                        std::mem::swap(left, right);
                    }
                }
            }
            trees.push(Tree::new(tree.outputs().start, nodes)?);
        }
        self.folds.lock().expect("nothing panics while holding it").extend(folds);
        let (outputs, base) = (ensemble.outputs().clone(), ensemble.base().to_vec());
        TreeEnsemble::new(self.schema.clone(), outputs, ensemble.link(), base, trees)
    }

    /// Whether every split of `ensemble` is on a prepared column whose owner is known.
    pub(crate) fn owns_splits(&self, ensemble: &TreeEnsemble) -> bool {
        let mut splits = ensemble.trees().iter().flat_map(Tree::splits);
        splits.all(|split| self.owners[split.column()].is_some())
    }

    fn curve<'a>(&self, known: &'a Known, target: usize) -> Curve<'a> {
        let owner = self.owners[target].expect("only a column with an owner has a curve");
        let all = &known.keys[owner];
        let value = |place| find(known.entries_at(owner, place), target).unwrap_or(self.absent);
        let keys = &all[..all.partition_point(|key| !key.is_nan())];
        let if_missing = (keys.len() < all.len()).then(|| value(keys.len()));
        Curve::new(keys, (0..keys.len()).map(value).collect(), if_missing)
    }
}

/// Whether the splits that were moved so far send these further `values` the right way.
pub(super) fn hold(preparation: &Preparation, values: &Known) -> bool {
    let folds = preparation.folds.lock().expect("nothing panics while holding it");
    let (mut curves, mut plain) = (HashMap::new(), HashMap::new());
    let is_new = |fold: &&Fold| !values.keys[fold.input.column()].is_empty();
    folds.iter().filter(is_new).all(|Fold { prepared, input, is_mirrored }| {
        let target = prepared.column();
        let curve = curves.entry(target).or_insert_with(|| preparation.curve(values, target));
        let own = plain.entry(input.column());
        let own = own.or_insert_with(|| Curve::new(curve.keys, curve.keys.to_vec(), None));
        let agrees = |cell, value| input.goes_left(cell) ^ is_mirrored == prepared.goes_left(value);
        curve.if_missing.is_none_or(|value| agrees(f64::NAN, value))
            && curve.keys.first().is_none_or(|&key| agrees(key, curve.values[0]))
            && curve.flips(prepared) == own.flips(input)
    })
}

impl<'a> Curve<'a> {
    fn new(keys: &'a [f64], values: Vec<f64>, if_missing: Option<f64>) -> Self {
        let (mut turns, mut direction) = (vec![0], 0.0);
        for (place, pair) in values.windows(2).enumerate() {
            let rise = pair[1] - pair[0];
            if pair[0].is_nan() != pair[1].is_nan() {
                turns.extend([place, place + 1]);
            } else if rise.abs() > 0.0 && rise.signum() != direction {
                turns.push(place);
                direction = rise.signum();
            }
        }
        turns.push(values.len().saturating_sub(1));
        turns.dedup();
        Self { keys, values, if_missing, turns }
    }

    /// The places of the keys that `split` sends the other way than the next key.
    fn flips(&self, split: &Split) -> Vec<usize> {
        let side = |place: usize| split.goes_left(self.values[place]);
        if threshold(split).is_none() {
            return (1..self.keys.len())
                .filter(|&p| side(p - 1) != side(p))
                .map(|p| p - 1)
                .collect();
        }
        let crossed = self.turns.windows(2).filter(|run| side(run[0]) != side(run[1]));
        let flip = |run: &[usize]| {
            let (values, first) = (&self.values[run[0]..=run[1]], side(run[0]));
            run[0] + values.partition_point(|&value| split.goes_left(value) == first) - 1
        };
        crossed.map(flip).collect()
    }

    fn fold(&self, split: &Split, owner: usize, has_levels: bool) -> Fold {
        let (input, is_mirrored) = if has_levels {
            let left = self.keys.iter().zip(&self.values).filter(|(_, v)| split.goes_left(**v));
            (Split::levels(owner, left.map(|(&level, _)| level as u32)), false)
        } else {
            let (edges, ends_left) = self.edges(split);
            match edges.is_empty() {
                true => (Split::at_most(owner, f64::MAX), !ends_left),
                false => (Split::alternating(owner, edges), ends_left),
            }
        };
        let missing_left = split.goes_left(self.if_missing.unwrap_or(f64::NAN));
        let input = input.with_missing_left(missing_left != is_mirrored);
        Fold { prepared: split.clone(), input, is_mirrored }
    }

    /// The numbers just above which `split` changes sides, and whether those above them all go left.
    fn edges(&self, split: &Split) -> (Vec<f64>, bool) {
        let Some(&last) = self.values.last() else { return (Vec::new(), false) };
        let (keys, mut ends_left) = (self.keys, split.goes_left(last));
        // Where the line through the values at `place` and after it meets the threshold.
        let crossing = |place: usize| {
            let (low, high) = (self.values[place], *self.values.get(place + 1)?);
            let share = (threshold(split)? - low) / (high - low);
            Some(keys[place] + share * (keys[place + 1] - keys[place])).filter(|x| x.is_finite())
        };
        let between = |place: usize| {
            // A threshold must be finite, though a key need not be.
            let (low, high) = (keys[place].max(f64::MIN), keys[place + 1].min(f64::MAX));
            crossing(place).unwrap_or(low.midpoint(high)).min(high.next_down()).max(low)
        };
        let mut edges = Vec::from_iter(self.flips(split).into_iter().map(between));
        // A small reference may lie wholly on one side of a threshold that later rows will cross.
        if edges.is_empty() && keys.len() > 1 {
            let above = crossing(keys.len() - 2).filter(|&edge| edge >= keys[keys.len() - 1]);
            ends_left ^= above.is_some();
            edges.extend(above.or_else(|| crossing(0).filter(|&edge| edge < keys[0])));
        }
        (edges, ends_left)
    }
}

/// The threshold of a split that has nothing else to it.
fn threshold(split: &Split) -> Option<f64> {
    let &SplitTest::AtMost(threshold) = split.test() else { return None };
    (!split.zero_is_missing()).then_some(threshold)
}

/// What tells one split from another, in a form that can be hashed.
fn identity(split: &Split) -> (usize, bool, Result<u64, String>) {
    let test = threshold(split).map(f64::to_bits).ok_or_else(|| format!("{split:?}"));
    (split.column(), split.missing_left(), test)
}
