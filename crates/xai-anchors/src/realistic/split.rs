//! Which reference rows help to choose rules, and which are held out to test them.

use rand::{RngExt, seq::SliceRandom};
use xai_core::{
    Result, Table,
    internal::{lottery::Lottery, random::StreamKey},
};

use super::{copies::originals, grid::Grid};

/// The search gets a third of the rows, as the test needs them more. If that is fewer than this, it gets
/// up to half.
const FEW_SEARCHED: usize = 300;
/// More rows than this add little to the search, so the rest of a large table is held out.
const MOST_SEARCHED: usize = 16_384;

pub(crate) struct Split {
    /// The rows that the thresholds and the generator are fitted to, with their weights.
    pub(super) fitted: Table,
    /// The positions of those rows. If they have weights, these are drawn from them by weight.
    pub(super) searched: Vec<usize>,
    /// The positions of other rows, each of which counts once.
    pub(super) held_out: Vec<usize>,
    pub(super) grid: Grid,
    /// How many rows are in neither part, because they are copies of others.
    pub copies: usize,
}

impl Split {
    pub fn new(data: &Table, seed: u64) -> Result<Self> {
        let stream = &mut StreamKey::new(seed, "split").stream();
        let mut searched = originals(data);
        let (rows, copies) = (searched.len(), data.len() - searched.len());
        searched.shuffle(stream);
        let count = (rows / 3).max(rows.div_ceil(2).min(FEW_SEARCHED));
        let mut held_out = searched.split_off(count.min(MOST_SEARCHED));
        let fitted = data.select(searched.iter().copied())?;
        if let Some(weights) = data.weights() {
            // A row is kept with a chance in proportion to its weight. What is left is a plain sample of
            // the weighted population, on which the binomial test is exact.
            let heaviest = weights.iter().copied().fold(0.0, f64::max);
            held_out.retain(|&row| stream.random::<f64>() * heaviest < weights[row]);
            let lottery = Lottery::new(fitted.len(), fitted.weights());
            searched = searched.iter().map(|_| searched[lottery.draw(stream)]).collect();
        }
        Ok(Self { grid: Grid::new(&fitted), fitted, searched, held_out, copies })
    }

    /// The thresholds that rules may have on a column.
    pub fn edges(&self, column: usize) -> &[f64] {
        self.grid.edges(column)
    }
}
