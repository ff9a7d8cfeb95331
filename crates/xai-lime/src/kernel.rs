//! Weights from distances.

use serde::{Deserialize, Serialize};

/// A sample's weight at distance D from the row, for width ℓ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}

/// Weights divided by the largest, so that they cannot all underflow for a far-off row.
pub(crate) struct Weights {
    pub relative: Vec<f64>,
    pub largest: f64,
}

impl Kernel {
    pub(crate) fn weights(self, width: f64, squared_distances: &[f64]) -> Weights {
        let decay = |&squared: &f64| match self {
            Self::RootGaussian => squared / width / width / 2.0,
            Self::Gaussian => squared / width / width,
            Self::Laplace => squared.sqrt() / width,
            Self::Uniform => 0.0,
        };
        let decays: Vec<f64> = squared_distances.iter().map(|d| decay(d).min(f64::MAX)).collect();
        let least = decays.iter().copied().fold(f64::MAX, f64::min);
        Weights {
            relative: decays.into_iter().map(|decay| (least - decay).exp()).collect(),
            largest: (-least).exp(),
        }
    }
}

impl Weights {
    /// Kish's effective sample size.
    pub fn effective_samples(&self) -> f64 {
        self.relative.iter().sum::<f64>().powi(2) / self.relative.iter().map(|w| w * w).sum::<f64>()
    }

    pub fn total(&self) -> f64 {
        self.largest * self.relative.iter().sum::<f64>()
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
        let weights = Weights { relative: vec![1.0, 0.5, 0.5], largest: 0.1 };
        assert!((weights.effective_samples() - 4.0 / 1.5).abs() < 1e-15);
    }
}
