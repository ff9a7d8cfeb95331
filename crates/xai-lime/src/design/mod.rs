//! Samples as a linear surrogate sees them, and the sums over them that a regression needs.
//!
//! A sum runs over as many of the first samples as it is given weights for.

mod flags;
#[cfg(test)]
mod tests;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, aview1, s};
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

    /// The same means, and only the diagonal of that scatter.
    pub fn means_and_spreads(&self, weights: &[f64]) -> (Array1<f64>, Array1<f64>) {
        match self {
            Self::Dense(cells) => {
                let first = cells.row(0);
                let means = self.moments(weights, first) / ArrayView1::from(weights).sum() + first;
                let mut spreads = Array1::zeros(means.len());
                for (sample, &weight) in cells.rows().into_iter().zip(weights) {
                    spreads.scaled_add(weight, &(&sample - &means).pow2());
                }
                (means, spreads)
            }
            Self::Flags(flags) => flags.means_and_spreads(weights),
        }
    }

    /// The product of [`Design::scatter`] with `slopes`, without that matrix.
    pub fn scatter_times(
        &self,
        weights: &[f64],
        centre: ArrayView1<'_, f64>,
        slopes: ArrayView1<'_, f64>,
    ) -> Array1<f64> {
        match self {
            Self::Dense(cells) => {
                let (mut product, mut total) = (Array1::zeros(centre.len()), 0.0);
                let at_centre = centre.dot(&slopes);
                for (sample, weight) in cells.rows().into_iter().zip(weights) {
                    let pull = weight * (sample.dot(&slopes) - at_centre);
                    product.scaled_add(pull, &sample);
                    total += pull;
                }
                product - &centre * total
            }
            Self::Flags(flags) => flags.scatter_times(weights, centre, slopes),
        }
    }

    /// One column of [`Design::scatter`].
    pub fn scatter_column(
        &self,
        weights: &[f64],
        centre: ArrayView1<'_, f64>,
        feature: usize,
    ) -> Array1<f64> {
        let own = self.select(&[feature]).combine(aview1(&[1.0]), aview1(&[centre[feature]]));
        self.moments(&Vec::from_iter(own.iter().zip(weights).map(|(x, weight)| x * weight)), centre)
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Dense(cells) => cells.ncols(),
            Self::Flags(flags) => flags.width(),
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
