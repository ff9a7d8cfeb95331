//! The rows that a budget allows for.

use rand::seq::SliceRandom;
use xai_core::internal::{lottery::Lottery, random::StreamKey, weights::effective_rows};

/// Some rows, or a random sample of them.
pub struct Sample {
    pub rows: Vec<usize>,
    /// What each counts for. Rows that were drawn by weight count equally.
    pub weights: Vec<f64>,
    /// Whether it has all the rows that it was taken from.
    pub is_whole: bool,
    /// The factor on the variance of its mean, as an estimate of the mean of those rows.
    pub to_rows: f64,
    /// The same, as an estimate for the population behind those rows.
    pub to_population: f64,
}

impl Sample {
    /// At most `most` of `rows`. `all_weights` are those of the whole table.
    pub fn of(rows: &[usize], all_weights: &[f64], most: usize, key: StreamKey) -> Self {
        let own = weights_of(rows, all_weights);
        if rows.len() <= most {
            let rows = rows.into();
            return Self { rows, weights: own, is_whole: true, to_rows: 0.0, to_population: 1.0 };
        }
        let (stream, weights) = (&mut key.stream(), vec![1.0; most]);
        if own.iter().all(|&weight| weight == own[0]) {
            let mut drawn = rows.to_vec().partial_shuffle(stream, most).0.to_vec();
            drawn.sort_unstable();
            let to_rows = 1.0 - most as f64 / rows.len() as f64;
            return Self { rows: drawn, weights, is_whole: false, to_rows, to_population: 1.0 };
        }
        // An even sample could miss the few rows that hold most of the weight, and not know it.
        let lottery = Lottery::new(rows.len(), Some(&own));
        let mut drawn = Vec::from_iter((0..most).map(|_| rows[lottery.draw(stream)]));
        drawn.sort_unstable();
        let to_population = 1.0 + most as f64 / effective_rows(own.iter().copied());
        Self { rows: drawn, weights, is_whole: false, to_rows: 1.0, to_population }
    }

    /// The number of different rows in it.
    pub fn distinct_rows(&self) -> usize {
        self.rows.chunk_by(|a, b| a == b).count()
    }
}

pub fn weights_of(rows: &[usize], all_weights: &[f64]) -> Vec<f64> {
    rows.iter().map(|&row| all_weights[row]).collect()
}

/// How many rows of each set to take, so that all take at most `most`. Sets get equal numbers, and
/// what a small one leaves goes to the others.
pub fn allot(sizes: &[usize], mut most: usize) -> Vec<usize> {
    let (mut order, mut taken) = (Vec::from_iter(0..sizes.len()), vec![0; sizes.len()]);
    order.sort_by_key(|&set| sizes[set]);
    for (done, &set) in order.iter().enumerate() {
        taken[set] = sizes[set].min(most / (sizes.len() - done));
        most -= taken[set];
    }
    taken
}
