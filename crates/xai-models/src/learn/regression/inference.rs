//! From weights and their covariance to intervals and p-values.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use xai_core::{Error, Estimate, Result};

use super::design::Fit;

/// From here on the series for Student's quantile is good to 1e-9, and inverting loses digits.
const SERIES_FREEDOM: f64 = 1000.0;

/// The distribution of a weight's error over its standard error.
#[derive(Clone, Copy)]
pub(super) enum Sampling {
    Student { freedom: f64 },
    Normal,
}

impl Sampling {
    /// The intercept's estimate, and the terms'.
    pub fn estimates(self, fit: &Fit, confidence: f64) -> Result<(Estimate, Vec<Estimate>)> {
        let reach = self.quantile(0.5 + confidence / 2.0);
        let estimate = |(&value, variance): (&f64, &f64)| {
            if !(value.is_finite() && variance.is_normal() && *variance > 0.0) {
                let cause = "a weight or its error is out of range; rescale the columns";
                return Err(Error::Numeric(cause.into()));
            }
            let std_error = variance.sqrt();
            Ok(Estimate::new(value, std_error, reach, 2.0 * self.tail(value.abs() / std_error)))
        };
        let pairs = fit.weights.iter().zip(fit.covariance.diag());
        let mut estimates = pairs.map(estimate).collect::<Result<Vec<_>>>()?;
        Ok((estimates.remove(0), estimates))
    }

    fn quantile(self, level: f64) -> f64 {
        let z = Normal::standard().inverse_cdf(level);
        match self {
            Self::Normal => z,
            Self::Student { freedom } if freedom < SERIES_FREEDOM => {
                student(freedom).inverse_cdf(level)
            }
            // The Cornish-Fisher series.
            Self::Student { freedom } => {
                let first = (z.powi(3) + z) / 4.0;
                let second = (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0;
                let third =
                    (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0;
                z + (first + (second + third / freedom) / freedom) / freedom
            }
        }
    }

    fn tail(self, statistic: f64) -> f64 {
        match self {
            Self::Normal => Normal::standard().sf(statistic),
            Self::Student { freedom } => student(freedom).sf(statistic),
        }
    }
}

fn student(freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, freedom).expect("there are more rows than weights")
}
