//! The game of one explained row against one background row, played on the leaves that they can reach.
//!
//! Against one background row, a tree matters only where the two rows part. What is left of it is a few
//! leaves, each of which is reached by the coalitions that have some features and lack some others. Along
//! a walk, a leaf is entered when the last of the first kind joins, and left when the first of the second
//! kind does. That is worked out for many walks at once, with one walk in each vector lane.

use super::{Compiled, Fork, LEAF, MOST_FEATURES, Sum};
use crate::internal::simd::Instructions;

const LANES: usize = 16;

/// A node, and the features that a coalition must have and must lack to reach it.
#[derive(Clone, Copy, Default)]
struct Reach {
    node: u32,
    present: u64,
    absent: u64,
}

/// The game of one explained row against one background row at a time.
pub(in crate::internal::shapley) struct Pair<'a> {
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
pub(in crate::internal::shapley) struct Scored {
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

impl<'a> Pair<'a> {
    pub(super) fn new(trees: &'a Compiled, row: &[f64]) -> Self {
        let largest = trees.sums.iter().map(|sum| sum.nodes.len()).max().unwrap_or(0);
        Self {
            trees,
            own: trees.answers_of(row),
            queue: vec![Reach::default(); largest + 2],
            unsorted: vec![Reach::default(); largest + 1],
            leaves: trees.sums.iter().map(|_| Vec::new()).collect(),
            ranks: Vec::new(),
            gains: Vec::new(),
        }
    }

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
        (1..count - 1).for_each(|coalition: usize| {
            self.trees.score(|sum| tables[sum][coalition], &mut scored.scores);
            scored.same_as.push(
                [0, used].iter().position(|&own| own == coalition & used).map(|own| own == 1),
            );
        });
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
