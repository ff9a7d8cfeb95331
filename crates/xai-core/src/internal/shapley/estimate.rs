//! Shapley values with their sampling error.

use crate::{Attribution, internal::stats::t_95};

/// One output's Shapley values, a number per feature in each field.
#[derive(Debug, Clone)]
pub struct Estimate {
    /// The estimates.
    pub values: Vec<f64>,
    /// Their variances.
    pub variances: Vec<f64>,
    /// The degrees of freedom behind each variance.
    pub freedom: Vec<f64>,
}

impl Estimate {
    /// All zero, with no error.
    pub fn zeros(features: usize) -> Self {
        let zeros = vec![0.0; features];
        Self { values: zeros.clone(), variances: zeros, freedom: vec![f64::INFINITY; features] }
    }

    /// The largest standard error.
    pub fn largest_error(&self) -> f64 {
        self.variances.iter().fold(0.0, |largest: f64, &v| largest.max(v)).sqrt()
    }

    /// Makes the values sum to `total`, moving each in proportion to its variance. Returns each
    /// one's share of the move.
    ///
    /// If no variance was seen and yet the sum is off, the samples missed something. The gap is
    /// then spread over the `candidates`, and all of it counts as error.
    pub fn close_gap(&mut self, total: f64, candidates: &[usize]) -> Vec<f64> {
        let gap = total - self.values.iter().sum::<f64>();
        let variance: f64 = self.variances.iter().sum();
        let mut shares = vec![0.0; self.values.len()];
        let size: f64 = self.values.iter().map(|value| value.abs()).sum();
        if variance > 0.0 {
            shares.iter_mut().zip(&self.variances).for_each(|(share, v)| *share = v / variance);
        } else if gap.abs() > 1e-12 * size {
            for &feature in candidates {
                shares[feature] = 1.0 / candidates.len() as f64;
                self.variances[feature] = gap * gap;
            }
        }
        self.values.iter_mut().zip(&shares).for_each(|(value, share)| *value += share * gap);
        shares
    }

    /// Writes values, standard errors and 95% margins into an attribution.
    pub fn write_to(&self, attribution: &mut Attribution) {
        for (index, feature) in attribution.features.iter_mut().enumerate() {
            let error = self.variances[index].sqrt();
            feature.attribution = self.values[index] + 0.0;
            feature.std_error = Some(error);
            feature.margin_of_error =
                Some(if error > 0.0 { error * t_95(self.freedom[index]) } else { 0.0 });
        }
    }
}
