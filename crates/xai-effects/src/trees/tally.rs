//! Adding up what the leaves say, for all rows together or for each row apart.

use ndarray::ArrayView2;
use xai_core::{TreeLink, internal::simd::from_fn};

use super::{
    form::{Form, Lanes},
    route::{Amount, Edge},
};
use crate::bits::{self, BLOCK_ROWS, Block};

/// From this many rows on, it is quicker to go through every row of a block than to find them.
const MANY_ROWS: usize = 96;

/// For each four bits, a word of ones where one is set and of zeros elsewhere.
const MASKS: [[u64; 4]; 16] = {
    let (mut table, mut index) = ([[0; 4]; 16], 0);
    while index < 64 {
        table[index / 4][index % 4] =
            if (index / 4) >> (index % 4) & 1 == 1 { u64::MAX } else { 0 };
        index += 1;
    }
    table
};

pub trait Tally {
    /// Starts a block of rows that have these raw `sums` and `weights`.
    fn begin(&mut self, sums: ArrayView2<'_, f64>, weights: Option<&[f64]>);

    /// Applies a leaf's `amounts` at these `edges`, to the sums of `rows` from `first_sum` on.
    fn add(&mut self, rows: &Block, edges: &[Edge], first_sum: usize, amounts: &[Amount]);

    /// Finishes the block.
    fn end(&mut self);

    /// The weighted sum of each output over the rows of all blocks, as slots × sums.
    fn totals(self) -> Vec<f64>;
}

/// The tally of a model without a link, whose mean is the mean of its leaves.
pub struct Overall {
    sums: usize,
    /// Slots × sums, each less the slot before it.
    changes: Vec<f64>,
    weights: Option<Vec<f64>>,
}

impl Overall {
    pub fn new(slots: usize, sums: usize) -> Self {
        Self { sums, changes: vec![0.0; slots * sums], weights: None }
    }
}

impl Tally for Overall {
    fn begin(&mut self, sums: ArrayView2<'_, f64>, weights: Option<&[f64]>) {
        for (first, own) in self.changes.iter_mut().zip(sums.columns()) {
            let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
            *first += own.iter().enumerate().map(|(row, sum)| weight(row) * sum).sum::<f64>();
        }
        self.weights = weights.map(Into::into);
    }

    #[inline(always)]
    fn add(&mut self, rows: &Block, edges: &[Edge], first_sum: usize, amounts: &[Amount]) {
        let weight = bits::weigh(rows, self.weights.as_deref());
        for (sum, amount) in amounts.iter().enumerate() {
            for &Edge { slot, ends } in edges {
                self.changes[slot * self.sums + first_sum + sum] +=
                    weight * amount[usize::from(ends)];
            }
        }
    }

    fn end(&mut self) {}

    fn totals(mut self) -> Vec<f64> {
        for index in self.sums..self.changes.len() {
            self.changes[index] += self.changes[index - self.sums];
        }
        self.changes
    }
}

/// The tally of a model whose link must be applied to each row. It keeps sums in the form `F`.
pub struct ByRow<F> {
    form: F,
    sums: usize,
    link: TreeLink,
    /// Slots × sums, each as the change from the slot before it.
    changes: Vec<Lanes>,
    /// The rows past the end of the table have a weight of 0.
    weights: Lanes,
    /// Room for the places of some rows.
    found: [u16; BLOCK_ROWS],
    totals: Vec<f64>,
}

impl<F: Form> ByRow<F> {
    pub fn new(form: F, slots: usize, sums: usize, link: TreeLink) -> Self {
        let (changes, totals) =
            (vec![[F::NOTHING; BLOCK_ROWS]; slots * sums], vec![0.0; slots * sums]);
        Self {
            form,
            sums,
            link,
            changes,
            weights: [0.0; BLOCK_ROWS],
            found: [0; BLOCK_ROWS],
            totals,
        }
    }
}

impl<F: Form> Tally for ByRow<F> {
    fn begin(&mut self, sums: ArrayView2<'_, f64>, weights: Option<&[f64]>) {
        for (lanes, own) in self.changes.iter_mut().zip(sums.columns()) {
            lanes.iter_mut().zip(own).for_each(|(lane, &sum)| *lane = self.form.of(sum));
        }
        self.weights.fill(0.0);
        match weights {
            Some(weights) => self.weights[..weights.len()].copy_from_slice(weights),
            None => self.weights[..sums.nrows()].fill(1.0),
        }
    }

    #[inline(always)]
    fn add(&mut self, rows: &Block, edges: &[Edge], first_sum: usize, amounts: &[Amount]) {
        let count = bits::count(rows);
        if count == 0 {
            return;
        }
        if count < MANY_ROWS {
            bits::list(rows, &mut self.found);
        }
        for (sum, amount) in amounts.iter().enumerate() {
            for &Edge { slot, ends } in edges {
                let lanes = &mut self.changes[slot * self.sums + first_sum + sum];
                let amount = amount[usize::from(ends)];
                if count >= MANY_ROWS {
                    apply_to_many::<F>(lanes, rows, amount);
                    continue;
                }
                for &row in &self.found[..count] {
                    let lane = &mut lanes[usize::from(row) % BLOCK_ROWS];
                    *lane = F::join(*lane, amount);
                }
            }
        }
    }

    #[inline(always)]
    fn end(&mut self) {
        let mut running = vec![[F::NOTHING; BLOCK_ROWS]; self.sums];
        let mut outputs = running.clone();
        let totals = self.totals.chunks_exact_mut(self.sums);
        for (changes, totals) in self.changes.chunks_exact_mut(self.sums).zip(totals) {
            for (sum, change) in
                running.as_flattened_mut().iter_mut().zip(changes.as_flattened_mut())
            {
                // The next block starts from nothing.
                (*sum, *change) = (F::join(*sum, *change), F::NOTHING);
            }
            F::outputs(self.link, &running, &mut outputs);
            for (total, outputs) in totals.iter_mut().zip(&outputs) {
                *total += dot(outputs, &self.weights);
            }
        }
    }

    fn totals(self) -> Vec<f64> {
        self.totals
    }
}

#[inline(always)]
fn apply_to_many<F: Form>(lanes: &mut Lanes, rows: &Block, amount: f64) {
    let (nothing, difference) = (F::NOTHING.to_bits(), F::NOTHING.to_bits() ^ amount.to_bits());
    for (lanes, &word) in lanes.as_chunks_mut::<64>().0.iter_mut().zip(rows) {
        // Stopping at the last row also keeps the compiler from vectorising across the fours, which is slow.
        let mut left = word;
        for four in lanes.as_chunks_mut::<4>().0 {
            if left == 0 {
                break;
            }
            let masks = MASKS[left as usize % 16];
            left >>= 4;
            *four = from_fn(|lane| {
                F::join(four[lane], f64::from_bits(nothing ^ (difference & masks[lane])))
            });
        }
    }
}

/// Sixteen running sums let the additions go side by side.
#[inline(always)]
fn dot(first: &Lanes, second: &Lanes) -> f64 {
    let mut sums = [0.0; 16];
    for (first, second) in first.as_chunks::<16>().0.iter().zip(second.as_chunks::<16>().0) {
        sums = from_fn(|lane| sums[lane] + first[lane] * second[lane]);
    }
    sums.iter().sum()
}
