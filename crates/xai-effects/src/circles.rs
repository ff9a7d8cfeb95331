//! Shuffling features among rows, in a way whose error can be measured.
//!
//! In one shuffle of a whole table, a row is both a taker and a giver of values, so the rows' results
//! are not independent. Here the rows are dealt into small *circles*, and each takes a value from every
//! other row of its circle. That is as efficient, and the circles are independent of each other.

use std::ops::Range;

use rand::seq::SliceRandom;
use xai_core::{Error, Result, Table};

use crate::{
    estimate::Estimate,
    sample::Sample,
    study::{FEW_ROWS, Study},
};

/// One row that takes values from another.
pub struct Swap {
    pub taker: usize,
    pub giver: usize,
    /// The place of the swap in which the two change roles.
    pub reverse: usize,
    pub weight: f64,
}

pub struct Circles {
    pub swaps: Vec<Swap>,
    /// The swaps of each circle.
    circles: Vec<Range<usize>>,
    weights: Vec<f64>,
    pub sample: Sample,
    /// From how many rows a row takes values, at most.
    pub repeats: usize,
}

impl Circles {
    /// Circles whose swaps the budget allows to be scored `passes` times.
    pub fn new(study: &Study<'_>, passes: usize, purpose: &str) -> Result<Self> {
        let (shared, key) = (study.shared, study.key(purpose));
        let rows = shared.data.len();
        if rows < 2 {
            return Err(Error::Unsupported("shuffling a feature needs at least two rows".into()));
        }
        let affordable = study.affordable_rows(passes, rows.min(FEW_ROWS as usize))?;
        // More rows tell more than more repeats do, and an interval needs enough circles.
        let most_repeats = (affordable / rows).min((rows / FEW_ROWS as usize).saturating_sub(1));
        let repeats = study.settings.repeats.min(most_repeats).max(1);
        let sample = Sample::of(&shared.all_rows(), &shared.weights, affordable / repeats, key);

        let mut dealt = Vec::from_iter(sample.rows.iter().zip(&sample.weights));
        dealt.shuffle(&mut key.with(1).stream());
        let (mut swaps, mut circles) = (Vec::new(), Vec::new());
        for circle in dealt.chunks(repeats + 1).filter(|circle| circle.len() > 1) {
            let start = swaps.len();
            for (place, &(&first, first_weight)) in circle.iter().enumerate() {
                for &(&second, second_weight) in &circle[..place] {
                    let weight = first_weight * second_weight / (circle.len() - 1) as f64;
                    let at = swaps.len();
                    swaps.push(Swap { taker: first, giver: second, reverse: at + 1, weight });
                    swaps.push(Swap { taker: second, giver: first, reverse: at, weight });
                }
            }
            circles.push(start..swaps.len());
        }
        let weigh = |own: &Range<usize>| swaps[own.clone()].iter().map(|swap| swap.weight).sum();
        let weights = circles.iter().map(weigh).collect();
        Ok(Self { swaps, circles, weights, sample, repeats })
    }

    /// Writes the row of the swap at `index`, in which the taker has the giver's `columns`.
    #[inline]
    pub fn write(&self, data: &Table, columns: &[usize], index: usize, row: &mut [f64]) {
        let Swap { taker, giver, .. } = self.swaps[index];
        row.copy_from_slice(&data.row(taker));
        let giver = data.row(giver);
        columns.iter().for_each(|&column| row[column] = giver[column]);
    }

    /// The mean of a `number` that each swap has, given its place.
    pub fn mean(&self, number: impl Fn(usize, &Swap) -> f64) -> Estimate {
        let of_circle = |(own, weight): (&Range<usize>, &f64)| {
            let terms = own.clone().map(|at| self.swaps[at].weight * number(at, &self.swaps[at]));
            terms.sum::<f64>() / weight
        };
        let means = Vec::from_iter(self.circles.iter().zip(&self.weights).map(of_circle));
        Estimate::mean(means.iter().copied(), &self.weights).widened(self.sample.to_population)
    }
}
