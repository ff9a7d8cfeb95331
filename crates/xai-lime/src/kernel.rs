//! Weights from distances.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::{design::Design, encoding::rows_of};

/// A sample's weight at distance D from the row, for width ℓ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kernel {
    /// √exp(−D²/ℓ²), as the `lime` package has it.
    #[default]
    RootGaussian,
    /// exp(−D²/ℓ²), as the papers print it.
    Gaussian,
    /// exp(−D/ℓ).
    Laplace,
    /// 1 at any distance.
    Uniform,
}

/// How far a sample is from the row, once both are encoded.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Distance {
    Euclidean,
    /// One minus the cosine of their angle, and 1 for a sample that is all zeros.
    Cosine,
}

impl Distance {
    #[inline]
    pub fn squared(self, sample: &[f64], row: &[f64]) -> f64 {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        match self {
            Self::Euclidean => sample.iter().zip(row).map(|(a, b)| (a - b).powi(2)).sum(),
            Self::Cosine => {
                let lengths = (dot(sample, sample) * dot(row, row)).sqrt();
                (1.0 - if lengths > 0.0 { dot(sample, row) / lengths } else { 0.0 }).powi(2)
            }
        }
    }

    /// The same for a row of `features` ones, and a sample of so many `ones` and otherwise zeros.
    fn squared_of_flags(self, ones: u32, features: usize) -> f64 {
        match self {
            Self::Euclidean => features as f64 - f64::from(ones),
            Self::Cosine => (1.0 - (f64::from(ones) / features as f64).sqrt()).powi(2),
        }
    }
}

/// Weights divided by the largest, so that they cannot all underflow for a far-off row.
pub(crate) struct Weights {
    pub relative: Vec<f64>,
    pub largest: f64,
    /// Of the relative weights, and of their squares.
    sums: [f64; 2],
}

impl Kernel {
    fn weights(self, width: f64, squared_distances: &[f64]) -> Weights {
        let decay = |&squared: &f64| match self {
            Self::RootGaussian => squared / width / width / 2.0,
            Self::Gaussian => squared / width / width,
            Self::Laplace => squared.sqrt() / width,
            Self::Uniform => 0.0,
        };
        let decays: Vec<f64> = squared_distances.iter().map(|d| decay(d).min(f64::MAX)).collect();
        let least = decays.iter().copied().fold(f64::MAX, f64::min);
        Weights::new(
            decays.into_iter().map(|decay| (least - decay).exp()).collect(),
            (-least).exp(),
        )
    }
}

impl Weights {
    fn new(relative: Vec<f64>, largest: f64) -> Self {
        let weights = ArrayView1::from(&relative);
        Self { sums: [weights.sum(), weights.dot(&weights)], relative, largest }
    }

    /// The weights of this many samples that all count alike.
    pub fn equal(samples: usize) -> Self {
        Self::new(vec![1.0; samples], 1.0)
    }

    /// The weights of the first `fitted` samples, and of the rest, around the encoded `row`.
    pub fn of_samples(
        design: &Design,
        row: &[f64],
        fitted: usize,
        distance: Distance,
        kernel: Kernel,
        width: f64,
    ) -> [Self; 2] {
        match design {
            Design::Dense(cells) => {
                let distances: Vec<f64> =
                    rows_of(&cells.view()).map(|sample| distance.squared(sample, row)).collect();
                <[_; 2]>::from(distances.split_at(fitted)).map(|part| kernel.weights(width, part))
            }
            // The row is in its own bins, so only a sample's number of ones matters.
            Design::Flags(flags) => <[_; 2]>::from(flags.ones().split_at(fitted)).map(|part| {
                let counts = 0..=part.iter().copied().max().unwrap_or(0);
                let distances = counts.map(|ones| distance.squared_of_flags(ones, row.len()));
                let of_count = kernel.weights(width, &Vec::from_iter(distances));
                let table = &of_count.relative[..];
                Self::new(part.iter().map(|&ones| table[ones as usize]).collect(), of_count.largest)
            }),
        }
    }

    /// Kish's effective sample size.
    pub fn effective_samples(&self) -> f64 {
        self.sums[0].powi(2) / self.sums[1]
    }

    pub fn total(&self) -> f64 {
        self.largest * self.sums[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_is_its_formula() {
        let expected = [
            (Kernel::RootGaussian, (-9.0_f64 / 4.0).exp().sqrt()),
            (Kernel::Gaussian, (-9.0_f64 / 4.0).exp()),
            (Kernel::Laplace, (-1.5_f64).exp()),
            (Kernel::Uniform, 1.0),
        ];
        for (kernel, weight) in expected {
            let weights = kernel.weights(2.0, &[1.0, 9.0]);
            assert!((weights.largest * weights.relative[1] - weight).abs() < 1e-15, "{kernel:?}");
        }
    }

    #[test]
    fn a_quarter_of_the_parts_is_at_a_cosine_distance_of_a_half() {
        assert_eq!(Distance::Cosine.squared(&[0.0, 1.0, 0.0, 0.0], &[1.0; 4]), 0.25);
        assert_eq!(Distance::Cosine.squared(&[0.0; 4], &[1.0; 4]), 1.0);
    }

    #[test]
    fn effective_samples_follow_kish() {
        let weights = Weights::new(vec![1.0, 0.5, 0.5], 0.1);
        assert!((weights.effective_samples() - 4.0 / 1.5).abs() < 1e-15);
    }
}
