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
    /// The least variance of a sampled value, however steady its samples were.
    pub unseen_variance: f64,
}

impl Estimate {
    /// All zero, with no error.
    pub fn zeros(features: usize) -> Self {
        let zeros = vec![0.0; features];
        Self {
            values: zeros.clone(),
            variances: zeros,
            freedom: vec![f64::INFINITY; features],
            unseen_variance: 0.0,
        }
    }

    /// The largest standard error.
    pub fn largest_error(&self) -> f64 {
        self.variances.iter().fold(0.0, |largest: f64, &v| largest.max(v)).sqrt()
    }

    /// Notes that one sample more or less of some rare event would move a value by `step`.
    ///
    /// An event that never came up may still be due three times, at 95%: the rule of three.
    pub fn allow_for_unseen(&mut self, step: f64) {
        self.unseen_variance = self.unseen_variance.max((3.0 * step / 1.96).powi(2));
    }

    /// Gives the `sampled` features whose samples never varied an error all the same. Nothing
    /// tells an unused feature from one that matters rarely.
    pub fn doubt_steady_values(&mut self, sampled: &[usize]) {
        for &feature in sampled {
            if self.variances[feature] < 1e-12 * self.unseen_variance {
                (self.variances[feature], self.freedom[feature]) =
                    (self.unseen_variance, f64::INFINITY);
            }
        }
    }

    /// Makes the values sum to `total`, moving each in proportion to its variance. Returns each
    /// one's share of the move.
    ///
    /// If the sum is further off than the variances account for, the samples missed something. It
    /// could belong to any of the `sampled` features, so it counts as error in each.
    pub fn close_gap(&mut self, total: f64, sampled: &[usize]) -> Vec<f64> {
        let gap = total - self.values.iter().sum::<f64>();
        let rounding = 1e-12 * self.values.iter().map(|value| value.abs()).sum::<f64>();
        if gap.abs() > rounding + 3.0 * self.variances.iter().sum::<f64>().sqrt() {
            sampled.iter().for_each(|&feature| self.variances[feature] += gap * gap);
        }
        let variance = self.variances.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let shares: Vec<f64> = self.variances.iter().map(|own| own / variance).collect();
        self.values.iter_mut().zip(&shares).for_each(|(value, share)| *value += share * gap);
        shares
    }

    /// Writes values, standard errors and 95% margins into an attribution.
    pub fn write_to(&self, attribution: &mut Attribution) {
        // Samples that differ only in their last bits, as those of a line do, show no error.
        let rounding = 1e-14 * self.values.iter().map(|value| value.abs()).sum::<f64>();
        for (index, feature) in attribution.features.iter_mut().enumerate() {
            let error = Some(self.variances[index].sqrt())
                .filter(|&e| e > rounding || e.is_nan())
                .unwrap_or(0.0);
            feature.attribution = self.values[index] + 0.0;
            feature.std_error = Some(error);
            feature.margin_of_error =
                Some(if error > 0.0 { error * t_95(self.freedom[index]) } else { 0.0 });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Scale, Schema};

    #[test]
    fn margins_follow_students_t_and_the_rule_of_three() {
        let mut estimate = Estimate::zeros(3);
        (estimate.variances[0], estimate.freedom[0]) = (4.0, 5.0);
        estimate.allow_for_unseen(0.01);
        estimate.doubt_steady_values(&[0, 1]);
        let schema = Schema::continuous(["varied", "steady", "not sampled"]).unwrap();
        let mut written =
            Attribution::new(&schema, [0.0; 3], "y", Scale::Value, 0.0, &[0.0; 3]).unwrap();
        estimate.write_to(&mut written);
        for (feature, margin) in written.features.iter().zip([2.0 * 2.5706, 0.03, 0.0]) {
            assert!((feature.margin_of_error.unwrap() - margin).abs() < 1e-4, "{feature:?}");
        }
    }
}
