//! Adding up what the leaves say, for all rows together or for each row apart.

use ndarray::ArrayView2;
use xai_core::{
    TreeLink,
    internal::simd::{exp_of_negative, from_fn},
};

use super::route::Edge;
use crate::bits::{self, BLOCK_ROWS, Block};

/// One number for each row of a block.
type Lanes = [f64; BLOCK_ROWS];

/// From this many rows on, it is quicker to add to every row of a block, be it 0, than to find them.
const MANY_ROWS: usize = 96;

/// For each four bits, 1 where one is set and 0 elsewhere.
const ONES: [[f64; 4]; 16] = {
    let (mut table, mut index) = ([[0.0; 4]; 16], 0);
    while index < 64 {
        table[index / 4][index % 4] = ((index / 4) >> (index % 4) & 1) as f64;
        index += 1;
    }
    table
};

pub trait Tally {
    /// Starts a block of rows that have these raw `sums` and `weights`.
    fn begin(&mut self, sums: ArrayView2<'_, f64>, weights: Option<&[f64]>);

    /// Adds a leaf's `values` at these `edges`, to the sums of `rows` from `first_sum` on.
    fn add(&mut self, rows: &Block, edges: &[Edge], first_sum: usize, values: &[f64]);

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
    fn add(&mut self, rows: &Block, edges: &[Edge], first_sum: usize, values: &[f64]) {
        let weight = bits::weigh(rows, self.weights.as_deref());
        for &(slot, sign) in edges {
            for (sum, value) in values.iter().enumerate() {
                self.changes[slot * self.sums + first_sum + sum] += sign * weight * value;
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

/// The tally of a model whose link must be applied to each row.
pub struct ByRow {
    sums: usize,
    link: TreeLink,
    /// Slots × sums, each less the slot before it.
    changes: Vec<Lanes>,
    /// The rows past the end of the table have a weight of 0.
    weights: Lanes,
    /// Room for the places of some rows.
    found: [u16; MANY_ROWS],
    totals: Vec<f64>,
}

impl ByRow {
    pub fn new(slots: usize, sums: usize, link: TreeLink) -> Self {
        let (changes, totals) = (vec![[0.0; BLOCK_ROWS]; slots * sums], vec![0.0; slots * sums]);
        Self { sums, link, changes, weights: [0.0; BLOCK_ROWS], found: [0; MANY_ROWS], totals }
    }
}

impl Tally for ByRow {
    fn begin(&mut self, sums: ArrayView2<'_, f64>, weights: Option<&[f64]>) {
        self.changes.as_flattened_mut().fill(0.0);
        for (lanes, own) in self.changes.iter_mut().zip(sums.columns()) {
            lanes.iter_mut().zip(own).for_each(|(lane, sum)| *lane = *sum);
        }
        self.weights.fill(0.0);
        match weights {
            Some(weights) => self.weights[..weights.len()].copy_from_slice(weights),
            None => self.weights[..sums.nrows()].fill(1.0),
        }
    }

    #[inline(always)]
    fn add(&mut self, rows: &Block, edges: &[Edge], first_sum: usize, values: &[f64]) {
        let count = bits::count(rows);
        if (1..MANY_ROWS).contains(&count) {
            let mut next = 0;
            bits::for_each(rows, |row| (self.found[next], next) = (row as u16, next + 1));
        }
        for (sum, value) in values.iter().enumerate() {
            for &(slot, sign) in edges {
                let lanes = &mut self.changes[slot * self.sums + first_sum + sum];
                if count >= MANY_ROWS {
                    add_to_many(lanes, rows, sign * value);
                    continue;
                }
                for &row in &self.found[..count] {
                    lanes[usize::from(row) % BLOCK_ROWS] += sign * value;
                }
            }
        }
    }

    #[inline(always)]
    fn end(&mut self) {
        let mut running = vec![[0.0; BLOCK_ROWS]; self.sums];
        let mut outputs = running.clone();
        let slots =
            self.changes.chunks_exact(self.sums).zip(self.totals.chunks_exact_mut(self.sums));
        for (changes, totals) in slots {
            for (sum, change) in running.as_flattened_mut().iter_mut().zip(changes.as_flattened()) {
                *sum += change;
            }
            apply(self.link, &running, &mut outputs);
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
fn add_to_many(lanes: &mut Lanes, rows: &Block, value: f64) {
    for (lanes, &word) in lanes.as_chunks_mut::<64>().0.iter_mut().zip(rows) {
        for (place, four) in lanes.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let ones = ONES[(word >> (4 * place)) as usize % 16];
            *four = from_fn(|lane| four[lane] + ones[lane] * value);
        }
    }
}

#[inline(always)]
fn apply(link: TreeLink, sums: &[Lanes], outputs: &mut [Lanes]) {
    if let TreeLink::Sigmoid { scale } = link {
        for (output, sum) in outputs.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            let small = exp_of_negative(-(scale * sum).abs());
            *output = if *sum < 0.0 { small } else { 1.0 } / (1.0 + small);
        }
        return;
    }
    let mut own = vec![0.0; sums.len()];
    for row in 0..BLOCK_ROWS {
        own.iter_mut().zip(sums).for_each(|(own, lanes)| *own = lanes[row]);
        link.apply(&mut own);
        outputs.iter_mut().zip(&own).for_each(|(lanes, own)| lanes[row] = *own);
    }
}

/// Eight running sums let the additions go side by side.
#[inline(always)]
fn dot(first: &Lanes, second: &Lanes) -> f64 {
    let mut sums = [0.0; 8];
    for (first, second) in first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0) {
        sums = from_fn(|lane| sums[lane] + first[lane] * second[lane]);
    }
    sums.iter().sum()
}
