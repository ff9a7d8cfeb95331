//! The reference rows as sets of bits, in which any fork is answered for many rows at once.

use std::sync::OnceLock;

use super::{
    question::Question,
    reference::Reference,
    shape::{Fork, Shape},
};

/// The words of bits that are worked on together.
pub(super) const WORDS: usize = if cfg!(test) { 2 } else { 16 };

/// A set has a bit for each row of a slab.
pub(super) type Block = [u64; WORDS];

/// The most rows in a slab. The sets along one path then fit the first-level cache.
const SLAB_ROWS: usize = if cfg!(test) { 300 } else { 1 << 14 };

/// A run of reference rows.
#[derive(Debug)]
pub(super) struct Slab {
    rows: Vec<u32>,
    /// The set of all its rows.
    pub all: Vec<Block>,
    /// By bit, if the rows have any.
    pub weights: Option<Vec<u64>>,
    /// Each is made when a fork first asks about it.
    columns: Vec<OnceLock<Ranks>>,
}

/// One column of a slab. A row's rank is its value's position among the distinct values, and has three
/// digits. A set for each rank would take too much memory, but one for each value of a digit does not.
#[derive(Debug)]
struct Ranks {
    /// In ascending order, with a missing value last.
    distinct: Vec<f64>,
    base: usize,
    /// For each digit, and each bound from 0 to the base, the rows whose digit is below that bound.
    sets: Vec<Block>,
}

impl Slab {
    /// Rows that reach the same leaves of the `guide` stand together. Other trees tend to treat them
    /// alike too, so that one word's rows can often be counted at once.
    pub fn cut(reference: &Reference, guide: &Shape) -> Vec<Self> {
        let slab = |rows: &[u32]| {
            let mut all = vec![[0; WORDS]; rows.len().div_ceil(64 * WORDS)];
            (0..rows.len()).for_each(|bit| insert(&mut all, bit));
            let own = |weights: &[u64]| rows.iter().map(|&row| weights[row as usize]).collect();
            let columns = (0..reference.width()).map(|_| OnceLock::new()).collect();
            Self { rows: rows.to_vec(), all, weights: reference.weights().map(own), columns }
        };
        reference.by_leaf(guide, |_, _| ()).chunks(SLAB_ROWS).map(slab).collect()
    }

    /// Makes `left` the set of the rows that go left at a fork.
    #[inline(always)]
    pub fn answer(&self, reference: &Reference, fork: &Fork, left: &mut [Block]) {
        let column = fork.column as usize;
        let ranks = self.columns[column].get_or_init(|| Ranks::new(self, reference.column(column)));
        let (distinct, question) = (&ranks.distinct[..], &fork.question);
        let last = distinct.len() - 1;
        // The last value's answer holds down to the first rank at which the answer changes, and so on.
        let mut goes_left = question.goes_left(distinct[last]);
        if goes_left {
            left.copy_from_slice(&self.all)
        } else {
            left.fill([0; WORDS])
        }
        if let Question::AtMost { threshold, .. } = *question {
            let bound = distinct[..last].partition_point(|&value| value <= threshold);
            // If the last value is missing, it may go left while those just below it do not.
            if goes_left && bound < last {
                ranks.flip_below(last, left);
            }
            if !goes_left || bound < last {
                ranks.flip_below(bound, left);
            }
            return;
        }
        for rank in (0..last).rev() {
            if question.goes_left(distinct[rank]) != goes_left {
                ranks.flip_below(rank + 1, left);
                goes_left = !goes_left;
            }
        }
    }
}

impl Ranks {
    fn new(slab: &Slab, column: &[f64]) -> Self {
        // A table has one NaN and one zero, and that NaN sorts last.
        let mut cells: Vec<_> =
            slab.rows.iter().map(|&row| column[row as usize]).zip(0..).collect();
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let runs = || cells.chunk_by(|a, b| a.0.to_bits() == b.0.to_bits());
        let distinct: Vec<f64> = runs().map(|run| run[0].0).collect();
        let base = (1..).find(|base: &usize| base.pow(3) >= distinct.len()).expect("cubes grow");
        let blocks = slab.all.len();
        let mut sets = vec![[0; WORDS]; 3 * (base + 1) * blocks];
        for (place, sets) in sets.chunks_exact_mut((base + 1) * blocks).enumerate() {
            for (rank, run) in runs().enumerate() {
                let set = &mut sets[(digits(rank, base)[place] + 1) * blocks..];
                run.iter().for_each(|&(_, bit)| insert(set, bit));
            }
            for index in blocks..sets.len() {
                sets[index] =
                    std::array::from_fn(|word| sets[index][word] | sets[index - blocks][word]);
            }
        }
        Self { distinct, base, sets }
    }

    /// Flips the bits of the rows whose ranks are below `rank`, which some value has.
    #[inline(always)]
    fn flip_below(&self, rank: usize, set: &mut [Block]) {
        let blocks = set.len();
        let below = |place: usize, bound: usize| {
            &self.sets[(place * (self.base + 1) + bound) * blocks..][..blocks]
        };
        let [high, middle, low] = digits(rank, self.base);
        let (below_high, up_to_high) = (below(0, high), below(0, high + 1));
        let (below_middle, up_to_middle) = (below(1, middle), below(1, middle + 1));
        let below_low = below(2, low);
        for (index, block) in set.iter_mut().enumerate() {
            let lower = either(below_middle[index], both(up_to_middle[index], below_low[index]));
            *block = differing(*block, either(below_high[index], both(up_to_high[index], lower)));
        }
    }
}

/// The highest first.
#[inline(always)]
fn digits(rank: usize, base: usize) -> [usize; 3] {
    [rank / base / base, rank / base % base, rank % base]
}

fn insert(set: &mut [Block], bit: usize) {
    set.as_flattened_mut()[bit / 64] |= 1 << (bit % 64);
}

#[inline(always)]
pub(super) fn both(first: Block, second: Block) -> Block {
    combine(first, second, |a, b| a & b)
}

#[inline(always)]
fn either(first: Block, second: Block) -> Block {
    combine(first, second, |a, b| a | b)
}

#[inline(always)]
pub(super) fn differing(first: Block, second: Block) -> Block {
    combine(first, second, |a, b| a ^ b)
}

#[inline(always)]
fn combine(mut first: Block, second: Block, operation: impl Fn(u64, u64) -> u64) -> Block {
    for (first, second) in first.iter_mut().zip(&second) {
        *first = operation(*first, *second);
    }
    first
}
