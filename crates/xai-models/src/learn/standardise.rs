//! Columns with mean 0 and variance 1, on which arithmetic is well conditioned.

use ndarray::Array2;
use xai_core::{Table, internal::stats::Moments};

pub(super) struct Standardised {
    pub values: Array2<f64>,
    pub means: Vec<f64>,
    /// Standard deviations, dividing by the number of rows. A constant column has 0, and its
    /// values are 0.
    pub spreads: Vec<f64>,
}

impl Standardised {
    pub fn new(table: &Table) -> Self {
        let mut values = table.values().to_owned();
        let (mut means, mut spreads) = (Vec::new(), Vec::new());
        let count = table.len() as f64;
        for mut cells in values.columns_mut() {
            let moments: Moments = cells.iter().copied().collect();
            let (mean, spread) =
                (moments.mean(), (moments.variance() * (1.0 - 1.0 / count)).sqrt());
            cells.mapv_inplace(|cell| if spread > 0.0 { (cell - mean) / spread } else { 0.0 });
            means.push(mean);
            spreads.push(spread);
        }
        Self { values, means, spreads }
    }
}
