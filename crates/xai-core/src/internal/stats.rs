//! Small statistical tools.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The index of the largest number, the first on a tie; 0 if there is none.
pub fn argmax(numbers: impl IntoIterator<Item = f64>) -> usize {
    let mut best = (0, f64::NEG_INFINITY);
    for (index, number) in numbers.into_iter().enumerate() {
        if number > best.1 {
            best = (index, number);
        }
    }
    best.0
}

/// How many standard errors a two-sided 95% interval reaches, by Student's t.
pub fn t_95(degrees_of_freedom: f64) -> f64 {
    const Z: f64 = 1.959_963_984_540_054;
    let freedom = degrees_of_freedom.max(1.0);
    if freedom >= 30.0 {
        // The Cornish-Fisher series is good to 1e-4 here, and far quicker than inverting.
        let first = (Z.powi(3) + Z) / 4.0;
        let second = (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / 96.0;
        return Z + first / freedom + second / freedom.powi(2);
    }
    StudentsT::new(0.0, 1.0, freedom).expect("freedom is at least 1").inverse_cdf(0.975)
}

/// A running mean and variance, by Welford's method.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moments {
    count: usize,
    mean: f64,
    squares: f64,
}

impl Moments {
    /// Adds one observation.
    #[inline]
    pub fn push(&mut self, x: f64) {
        self.count += 1;
        let step = x - self.mean;
        self.mean += step / self.count as f64;
        self.squares += step * (x - self.mean);
    }

    /// The number of observations.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Their mean; 0 if there are none.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Their unbiased variance; 0 if there are fewer than two.
    pub fn variance(&self) -> f64 {
        if self.count < 2 { 0.0 } else { self.squares / (self.count - 1) as f64 }
    }

    /// The variance of their mean.
    pub fn variance_of_mean(&self) -> f64 {
        self.variance() / self.count.max(1) as f64
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(observations: I) -> Self {
        let mut moments = Self::default();
        observations.into_iter().for_each(|x| moments.push(x));
        moments
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_quantiles_match_the_printed_tables() {
        let table =
            [(1.0, 12.7062), (5.0, 2.5706), (29.0, 2.0452), (30.0, 2.0423), (120.0, 1.9799)];
        for (freedom, expected) in table {
            assert!((t_95(freedom) - expected).abs() < 2e-4, "{freedom}: {}", t_95(freedom));
        }
        assert!((t_95(f64::INFINITY) - 1.96).abs() < 1e-4);
    }

    #[test]
    fn moments_survive_a_large_offset() {
        let moments: Moments = [4.0, 7.0, 13.0, 16.0].into_iter().map(|x| 1e9 + x).collect();
        assert_eq!((moments.mean(), moments.variance()), (1e9 + 10.0, 30.0));
        assert_eq!(moments.variance_of_mean(), 7.5);
    }

    #[test]
    fn argmax_takes_the_first_of_a_tie() {
        assert_eq!(argmax([1.0, 3.0, 3.0, 2.0]), 1);
    }
}
