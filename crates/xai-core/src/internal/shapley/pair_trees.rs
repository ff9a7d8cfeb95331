//! Scoring all of one background row's coalitions from the model's trees, without asking the model.
//!
//! Against one background row, a tree matters only where the two rows part. What is left of it is a few
//! leaves, each of which is reached by the coalitions that have some features and lack some others. Along
//! a walk, a leaf is entered when the last of the first kind joins, and left when the first of the second
//! kind does. That is worked out for many walks at once, with one walk in each vector lane.

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, OnceLock},
};

use crate::{
    Node, Outputs, Scale, Schema, Split, SplitTest,
    internal::{
        construct,
        form::{Form, Rising, Score, Source, Summand},
        simd::Instructions,
    },
};

/// A coalition is the bits of one word.
const MOST_FEATURES: usize = 64;
/// The most nodes, and the most answers of background rows that are kept.
const MOST_NODES: usize = 1 << 20;
const MOST_ANSWERS: usize = 1 << 26;
const LANES: usize = 16;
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

/// A node, and the features that a coalition must have and must lack to reach it.
#[derive(Clone, Copy, Default)]
struct Reach {
    node: u32,
    present: u64,
    absent: u64,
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
        let largest = self.0.sums.iter().map(|sum| sum.nodes.len()).max().unwrap_or(0);
        Pair {
            trees: &self.0,
            own: self.0.answers_of(row),
            queue: vec![Reach::default(); largest + 2],
            unsorted: vec![Reach::default(); largest + 1],
            leaves: self.0.sums.iter().map(|_| Vec::new()).collect(),
            ranks: Vec::new(),
            gains: Vec::new(),
        }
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

/// The game of one explained row against one background row at a time.
pub(super) struct Pair<'a> {
    trees: &'a Compiled,
    own: Vec<bool>,
    queue: Vec<Reach>,
    unsorted: Vec<Reach>,
    /// For each sum, the leaves that some coalition reaches, those with like numbers of features together.
    leaves: Vec<Vec<Reach>>,
    /// For each feature, its place in each walk. Both hold all of one feature's blocks of lanes together.
    ranks: Vec<[i32; LANES]>,
    gains: Vec<[i32; LANES]>,
}

/// The scores of a game's inputs, and for each input whether it scores as one of the two rows does.
#[derive(Default)]
pub(super) struct Scored {
    pub scores: Vec<f64>,
    /// `Some(false)` is the background row, and `Some(true)` the explained one. Their own scores are
    /// then used, so that a feature which changes nothing gets exactly nothing.
    pub same_as: Vec<Option<bool>>,
}

fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

impl Pair<'_> {
    /// Turns to the background row at this `position`, which has these `cells`.
    pub fn meet(&mut self, position: usize, cells: &[f64]) {
        let other = self.trees.answers[position].get_or_init(|| self.trees.answers_of(cells));
        for (sum, leaves) in self.trees.sums.iter().zip(&mut self.leaves) {
            let reached = Instructions::Widest.run(
                #[inline(always)]
                || descend(sum, [&self.own, other], &mut self.queue, &mut self.unsorted),
            );
            // Leaves of one shape follow each other, so that the loops over their features are predictable.
            let shape = |leaf: &Reach| {
                (leaf.present.count_ones().min(7) * 8 + leaf.absent.count_ones().min(7)) as usize
            };
            let mut starts = [0; 65];
            self.unsorted[..reached].iter().for_each(|leaf| starts[shape(leaf) + 1] += 1);
            (0..64).for_each(|shape| starts[shape + 1] += starts[shape]);
            leaves.resize(reached, Reach::default());
            for leaf in &self.unsorted[..reached] {
                let place = &mut starts[shape(leaf)];
                leaves[*place] = *leaf;
                *place += 1;
            }
        }
    }

    /// Scores every coalition of the `players` but the empty and the full one, in binary order.
    pub fn enumerate(&self, players: &[usize]) -> Scored {
        let mut bit_of = [0; MOST_FEATURES];
        players.iter().enumerate().for_each(|(bit, &feature)| bit_of[feature] = 1_usize << bit);
        let packed = |features: u64| bits(features).map(|feature| bit_of[feature]).sum::<usize>();
        let (count, mut used) = (1 << players.len(), 0);
        let mut table_of = |(sum, leaves): (&Sum, &Vec<Reach>)| {
            // Each leaf is written as sums over subsets, and one pass for each player adds those up.
            let mut table = vec![0.0; count];
            table[0] = sum.constant;
            for leaf in leaves {
                let (present, absent, value) =
                    (packed(leaf.present), packed(leaf.absent), sum.values[leaf.node as usize]);
                used |= present | absent;
                let subsets = std::iter::successors(Some(absent), |&own| {
                    (own != 0).then(|| (own - 1) & absent)
                });
                subsets.for_each(|own| {
                    table[present | own] += if own.count_ones() % 2 == 0 { value } else { -value }
                });
            }
            for bit in 0..players.len() {
                for block in table.chunks_exact_mut(2 << bit) {
                    let (without, with) = block.split_at_mut(1 << bit);
                    with.iter_mut().zip(without).for_each(|(with, without)| *with += *without);
                }
            }
            table
        };
        let tables = Vec::from_iter(self.trees.sums.iter().zip(&self.leaves).map(&mut table_of));
        let mut scored = Scored::default();
        for coalition in 1..count.max(1) - 1 {
            self.trees.score(|sum| tables[sum][coalition], &mut scored.scores);
            scored.same_as.push(
                [0, used].iter().position(|&own| own == coalition & used).map(|own| own == 1),
            );
        }
        scored
    }

    /// Scores the inputs along each of these `orders` of the same players, forwards and then backwards.
    pub fn walk(&mut self, orders: &[&[usize]]) -> Scored {
        let (players, walks) = (orders[0].len(), 2 * orders.len());
        let blocks = walks.div_ceil(LANES);
        let features = orders[0].iter().max().map_or(0, |last| last + 1);
        let player = |walk: usize, place: usize| {
            orders[walk / 2][if walk.is_multiple_of(2) { place } else { players - 1 - place }]
        };
        self.ranks.clear();
        self.ranks.resize(features * blocks, [0; LANES]);
        for walk in 0..walks {
            (0..players).for_each(|place| {
                self.ranks[player(walk, place) * blocks + walk / LANES][walk % LANES] = place as i32
            });
        }

        // For each sum, its value after each step of each walk.
        let mut totals = vec![0.0; self.leaves.len() * walks * players];
        let mut moving = vec![0_u64; walks];
        for ((sum, leaves), totals) in self
            .trees
            .sums
            .iter()
            .zip(&self.leaves)
            .zip(totals.chunks_exact_mut((walks * players).max(1)))
        {
            self.gains.clear();
            self.gains.resize(features * blocks, [0; LANES]);
            let (start, alone) = Instructions::Widest.run(
                #[inline(always)]
                || add_gains(sum, leaves, blocks, &self.ranks, &mut self.gains),
            );
            for (walk, totals) in totals.chunks_exact_mut(players).enumerate() {
                let mut total = start;
                for (place, after) in totals.iter_mut().enumerate() {
                    let feature = player(walk, place);
                    let gain = alone[feature]
                        + sum.unit
                            * f64::from(self.gains[feature * blocks + walk / LANES][walk % LANES]);
                    moving[walk] |= u64::from(gain != 0.0) << place;
                    total += gain;
                    *after = total;
                }
            }
        }
        let inputs = walks * players.saturating_sub(1);
        let mut scored =
            Scored { scores: Vec::with_capacity(2 * inputs), same_as: Vec::with_capacity(inputs) };
        for (walk, &moving) in moving.iter().enumerate() {
            for place in 0..players.saturating_sub(1) {
                self.trees.score(
                    |sum| totals[(sum * walks + walk) * players + place],
                    &mut scored.scores,
                );
                let (has_moved, will_move) = (moving << (63 - place) != 0, moving >> place > 1);
                scored.same_as.push((!has_moved || !will_move).then_some(has_moved));
            }
        }
        scored
    }
}

/// Lists the leaves that some mixture of two rows reaches, and returns their number. It takes all trees
/// level by level and has no branch, since which way a row goes cannot be predicted.
#[inline(always)]
fn descend(
    sum: &Sum,
    [own, other]: [&[bool]; 2],
    queue: &mut [Reach],
    leaves: &mut [Reach],
) -> usize {
    for (place, &node) in queue.iter_mut().zip(&sum.roots) {
        *place = Reach { node, present: 0, absent: 0 };
    }
    let (mut next, mut end, mut reached) = (0, sum.roots.len(), 0);
    while next < end {
        let Reach { node, present, absent } = queue[next];
        let Fork { split, feature, children } = sum.nodes[node as usize];
        let (is_leaf, split, bit) =
            (split == LEAF, (split as usize).min(own.len() - 1), 1_u64 << (feature % 64));
        leaves[reached] = queue[next];
        let (own, other) = (own[split], other[split]);
        let parts = (own != other) & ((present | absent) & bit == 0);
        let side = std::hint::select_unpredictable(absent & bit == 0, own, other);
        queue[end] = Reach {
            node: children[usize::from(side)],
            present: present | (u64::from(parts) << (feature % 64)),
            absent,
        };
        queue[end + 1] =
            Reach { node: children[usize::from(other)], present, absent: absent | bit };
        (next, end, reached) = (
            next + 1,
            end + usize::from(!is_leaf) + usize::from(parts),
            reached + usize::from(is_leaf),
        );
    }
    reached
}

/// Adds what each feature gains in each walk, in whole units so that a lane is narrow and a sum is exact.
/// It returns the sum at the background row, and what each feature gains whatever the order.
#[inline(always)]
fn add_gains(
    sum: &Sum,
    leaves: &[Reach],
    blocks: usize,
    ranks: &[[i32; LANES]],
    gains: &mut [[i32; LANES]],
) -> (f64, [f64; MOST_FEATURES]) {
    let (mut start, mut alone, per_unit) = (sum.constant, [0.0; MOST_FEATURES], 1.0 / sum.unit);
    for &Reach { node, present, absent } in leaves {
        let value = sum.values[node as usize];
        start += if present == 0 { value } else { 0.0 };
        match (present | absent).count_ones() {
            0 => continue,
            1 => {
                alone[(present | absent).trailing_zeros() as usize] +=
                    if present == 0 { -value } else { value };
                continue;
            }
            _ => {}
        }
        let units = (value * per_unit).round_ties_even() as i32;
        for block in 0..blocks {
            let (mut enters, mut leaves) = ([-1; LANES], [i32::MAX; LANES]);
            for feature in bits(present) {
                let ranks = &ranks[feature * blocks + block];
                (0..LANES).for_each(|lane| enters[lane] = enters[lane].max(ranks[lane]));
            }
            for feature in bits(absent) {
                let ranks = &ranks[feature * blocks + block];
                (0..LANES).for_each(|lane| leaves[lane] = leaves[lane].min(ranks[lane]));
            }
            let mut held = [0; LANES];
            (0..LANES)
                .for_each(|lane| held[lane] = if enters[lane] < leaves[lane] { units } else { 0 });
            for feature in bits(present) {
                let (ranks, gains) =
                    (ranks[feature * blocks + block], &mut gains[feature * blocks + block]);
                (0..LANES).for_each(|lane| {
                    gains[lane] = gains[lane]
                        .wrapping_add(held[lane] & -i32::from(ranks[lane] == enters[lane]))
                });
            }
            for feature in bits(absent) {
                let (ranks, gains) =
                    (ranks[feature * blocks + block], &mut gains[feature * blocks + block]);
                (0..LANES).for_each(|lane| {
                    gains[lane] = gains[lane]
                        .wrapping_sub(held[lane] & -i32::from(ranks[lane] == leaves[lane]))
                });
            }
        }
    }
    (start, alone)
}
