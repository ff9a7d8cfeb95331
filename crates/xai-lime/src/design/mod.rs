//! Samples as a linear surrogate sees them, and the sums over them that a regression needs.
//!
//! A sum runs over as many of the first samples as it is given weights for.

mod flags;
#[cfg(test)]
mod tests;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use xai_core::internal::simd::Instructions;

pub(crate) use self::flags::Flags;
use crate::{
    encoding::{Encoding, rows_of},
    samples::Samples,
};

/// Samples × features.
pub(crate) enum Design {
    Dense(Array2<f64>),
    /// Every cell is 0 or 1, which is many times quicker.
    Flags(Flags),
}

impl Design {
    pub fn new(encodings: &[Encoding], samples: &Samples) -> Self {
        match encodings.iter().map(Encoding::predicates).collect::<Option<Vec<_>>>() {
            Some(tests) => Self::Flags(Flags::new(Instructions::Widest, &tests, samples.columns())),
            None => Self::dense(encodings, samples.points()),
        }
    }

    pub fn dense(encodings: &[Encoding], points: ArrayView2<'_, f64>) -> Self {
        let mut cells = Vec::with_capacity(points.nrows() * encodings.len());
        for point in rows_of(&points) {
            cells.extend(encodings.iter().map(|encoding| encoding.of(point)));
        }
        let shape = (points.nrows(), encodings.len());
        Self::Dense(Array2::from_shape_vec(shape, cells).expect("whole rows"))
    }

    /// The design of these features alone.
    pub fn select(&self, features: &[usize]) -> Self {
        match self {
            Self::Dense(cells) => {
                let shape = (cells.nrows(), features.len());
                Self::Dense(Array2::from_shape_fn(shape, |(row, at)| cells[[row, features[at]]]))
            }
            Self::Flags(flags) => Self::Flags(flags.select(features)),
        }
    }

    /// Each feature's weighted mean, and the scatter about those. A constant feature's mean is exact.
    pub fn means_and_scatter(&self, weights: &[f64]) -> (Array1<f64>, Array2<f64>) {
        match self {
            Self::Dense(cells) => {
                let first = cells.row(0);
                let means = self.moments(weights, first) / ArrayView1::from(weights).sum() + first;
                let scatter = self.scatter(weights, means.view());
                (means, scatter)
            }
            Self::Flags(flags) => flags.means_and_scatter(weights),
        }
    }

    /// Σ weight · (x − centre).
    pub fn moments(&self, weights: &[f64], centre: ArrayView1<'_, f64>) -> Array1<f64> {
        match self {
            Self::Dense(cells) => {
                ArrayView1::from(weights).dot(&(&cells.slice(s![..weights.len(), ..]) - &centre))
            }
            Self::Flags(flags) => flags.moments(weights, centre),
        }
    }

    /// Σ weight · (x − centre)(x − centre)ᵀ. No weight may be negative.
    pub fn scatter(&self, weights: &[f64], centre: ArrayView1<'_, f64>) -> Array2<f64> {
        match self {
            Self::Dense(cells) => {
                let roots = ArrayView1::from(weights).sqrt().insert_axis(Axis(1));
                let scaled = (&cells.slice(s![..weights.len(), ..]) - &centre) * roots;
                scaled.t().dot(&scaled)
            }
            Self::Flags(flags) => flags.scatter(weights, centre),
        }
    }

    /// slopes · (x − centre), for every sample.
    pub fn combine(&self, slopes: ArrayView1<'_, f64>, centre: ArrayView1<'_, f64>) -> Vec<f64> {
        match self {
            Self::Dense(cells) => (cells - &centre).dot(&slopes).to_vec(),
            Self::Flags(flags) => flags.combine(slopes, centre),
        }
    }
}
