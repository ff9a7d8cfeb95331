//! Scoring all of one background row's coalitions from the model's trees, without asking the model.
//!
//! This file compiles the trees, and `pair` plays a game on them.

mod pair;

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, OnceLock},
};

pub(super) use self::pair::{Pair, Scored};
use crate::{
    Node, Outputs, Scale, Schema, Split, SplitTest,
    internal::{
        construct,
        form::{Form, Rising, Score, Source, Summand},
    },
};

/// A coalition is the bits of one word.
const MOST_FEATURES: usize = 64;
/// The most nodes, and the most answers of background rows that are kept.
const MOST_NODES: usize = 1 << 20;
const MOST_ANSWERS: usize = 1 << 26;
const LEAF: u32 = u32::MAX;

/// A model's one score as curves of sums of trees.
#[derive(Clone)]
pub struct PairTrees(Arc<Compiled>);

struct Compiled {
    sums: Vec<Sum>,
    /// The score is this plus the curved sums. Of two probabilities, it is the second.
    constant: f64,
    is_second_of_two: bool,
    splits: Vec<Split>,
    /// For each background row, whether each split sends it right.
    answers: Vec<OnceLock<Vec<bool>>>,
}

struct Sum {
    constant: f64,
    curve: Option<Rising>,
    nodes: Vec<Fork>,
    values: Vec<f64>,
    roots: Vec<u32>,
    /// What a step of 1 in a walk's whole-number gains stands for.
    unit: f64,
}

#[derive(Clone, Copy)]
struct Fork {
    split: u32,
    feature: u32,
    children: [u32; 2],
}

impl fmt::Debug for PairTrees {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PairTrees").finish_non_exhaustive()
    }
}

impl PairTrees {
    /// It is `None` unless the form is one score of trees, and neither they nor the data are too large.
    pub fn new(
        form: &Form,
        outputs: &Outputs,
        schema: &Schema,
        background_rows: usize,
    ) -> Option<Self> {
        if form.only_ranks || schema.features().len() > MOST_FEATURES {
            return None;
        }
        let is_second_of_two = (outputs.scale(), form.scores.len()) == (Scale::Probability, 2);
        // With several scores, rounding would give a feature a tiny part in one that it does not move.
        let [Score { constant, summands }] = &form.scores[usize::from(is_second_of_two)..] else {
            return None;
        };
        let mut compiled = Compiled {
            sums: Vec::new(),
            constant: *constant,
            is_second_of_two,
            splits: Vec::new(),
            answers: Vec::new(),
        };
        let (owners, mut known) = (construct::feature_of_columns(schema), HashMap::new());
        summands.iter().try_for_each(|summand| compiled.add(summand, &owners, &mut known))?;
        compiled.answers.resize_with(background_rows, OnceLock::new);
        (compiled.splits.len().saturating_mul(background_rows) <= MOST_ANSWERS)
            .then(|| Self(compiled.into()))
    }

    /// The work space for the games of one explained row.
    pub(super) fn against(&self, row: &[f64]) -> Pair<'_> {
        Pair::new(&self.0, row)
    }
}

impl Compiled {
    fn add(
        &mut self,
        summand: &Summand,
        owners: &[usize],
        known: &mut HashMap<(usize, u64, bool), u32>,
    ) -> Option<()> {
        let (Source::Trees(trees), mix) = (&summand.source, &summand.mix) else { return None };
        let mixed = |values: &[f64], first: usize| {
            values.iter().zip(&mix[first..]).map(|(a, b)| a * b).sum::<f64>()
        };
        let mut sum = Sum {
            constant: mixed(trees.base(), 0),
            curve: summand.curve.clone(),
            nodes: Vec::new(),
            values: Vec::new(),
            roots: Vec::new(),
            unit: 0.0,
        };
        let mut room = MOST_NODES - self.sums.iter().map(|own| own.nodes.len()).sum::<usize>();
        for tree in
            trees.trees().iter().filter(|tree| mix[tree.outputs()].iter().any(|&own| own != 0.0))
        {
            room = room.checked_sub(tree.nodes().len())?;
            let (first, mut largest) = (sum.nodes.len(), 0.0_f64);
            sum.roots.push(first as u32);
            for node in tree.nodes() {
                let (fork, value) = match node {
                    Node::Leaf { values, .. } => (
                        Fork { split: LEAF, feature: 0, children: [0; 2] },
                        mixed(values, tree.outputs().start),
                    ),
                    Node::Branch { split, left, right, .. } => {
                        let children = [left, right].map(|child| (first + child) as u32);
                        (
                            Fork {
                                split: self.number(split, known),
                                feature: owners[split.column()] as u32,
                                children,
                            },
                            0.0,
                        )
                    }
                };
                largest = largest.max(value.abs());
                sum.nodes.push(fork);
                sum.values.push(value);
            }
            // One step can take every tree from its lowest leaf to its highest.
            sum.unit += 2.0 * largest / f64::from(1 << 30);
        }
        sum.unit = sum.unit.max(f64::MIN_POSITIVE);
        self.sums.push(sum);
        Some(())
    }

    fn number(&mut self, split: &Split, known: &mut HashMap<(usize, u64, bool), u32>) -> u32 {
        let mut new = || {
            self.splits.push(split.clone());
            self.splits.len() as u32 - 1
        };
        match split.test() {
            SplitTest::AtMost(threshold) if !split.zero_is_missing() => *known
                .entry((split.column(), threshold.to_bits(), split.missing_left()))
                .or_insert_with(new),
            _ => new(),
        }
    }

    fn answers_of(&self, row: &[f64]) -> Vec<bool> {
        // A leaf asks about the further answer, and ignores it.
        self.splits
            .iter()
            .map(|split| !split.goes_left(row[split.column()]))
            .chain([false])
            .collect()
    }

    /// Appends every output's score, given each sum.
    #[inline]
    fn score(&self, sum: impl Fn(usize) -> f64, scores: &mut Vec<f64>) {
        let curved = |(index, own): (usize, &Sum)| {
            own.curve.as_ref().map_or(sum(index), |curve| curve(sum(index)))
        };
        let score = self.constant + self.sums.iter().enumerate().map(curved).sum::<f64>();
        if self.is_second_of_two {
            scores.push(1.0 - score);
        }
        scores.push(score);
    }
}
