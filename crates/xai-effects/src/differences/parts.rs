//! The means of the parts of a total, from all the rows of a set or from a sample of them.

use std::{collections::BTreeMap, sync::Arc};

use xai_core::review::{FeatureMeasure, Measure};

use crate::{
    estimate::{self, Estimate},
    sample::Sample,
};

/// One part of one row's total.
#[derive(Clone, Copy)]
pub struct Part {
    pub value: f64,
    /// The standard error of a value that was itself sampled.
    pub error: f64,
}

/// The mean of each of `count` parts, which `part` gives for a row of the `sample` and an index.
///
/// `total` is the mean of their sum on all the rows. Where the sample's differs from it, each part takes
/// as much of the difference as it goes along with the sum. The means then add up to the total, and are
/// steadier than the sample's own.
///
/// Rows of one `entry` are equal, and so share the errors of their values.
pub fn means(
    sample: &Sample,
    total: Estimate,
    count: usize,
    part: impl Fn(usize, usize) -> Part,
    entry: impl Fn(usize) -> (usize, usize),
) -> Vec<Estimate> {
    let Sample { rows, weights, .. } = sample;
    let sums = Vec::from_iter(
        rows.iter().map(|&row| (0..count).map(|at| part(row, at).value).sum::<f64>()),
    );
    let mean_sum = estimate::mean(sums.iter().copied(), weights);
    let along = |values: &[f64]| {
        let centre = estimate::mean(values.iter().copied(), weights);
        estimate::mean(
            values.iter().zip(&sums).map(|(x, sum)| (x - centre) * (sum - mean_sum)),
            weights,
        )
    };
    let (spread, repeated) = (along(&sums), repeated_rows(sample, entry));
    // A sum that varies only by rounding says nothing about which part a difference is due to.
    let has_spread = spread.sqrt() > 1e-9 * mean_sum.abs();

    let mean_of = |index: usize| {
        let values = Vec::from_iter(rows.iter().map(|&row| part(row, index).value));
        let mut mean = if sample.is_whole {
            Estimate::mean(values.iter().copied(), weights)
        } else {
            let slope = if has_spread { along(&values) / spread } else { 1.0 / count as f64 };
            let rests = values.iter().zip(&sums).map(|(value, sum)| value - slope * sum);
            Estimate::mean(rests, weights).widened(sample.to_population).plus(slope, total)
        };
        let shared = repeated.iter().map(|&(row, share)| share * part(row, index).error.powi(2));
        mean.variance = mean.variance.map(|variance| variance + shared.sum::<f64>());
        mean
    };
    (0..count).map(mean_of).collect()
}

/// The spread among rows shows the errors of sampled values only as far as those are independent. So
/// for each row that is repeated, this gives how much of its error's variance is still to be added.
fn repeated_rows(sample: &Sample, entry: impl Fn(usize) -> (usize, usize)) -> Vec<(usize, f64)> {
    let (total, mut entries) = (sample.weights.iter().sum::<f64>(), BTreeMap::new());
    for (&row, weight) in sample.rows.iter().zip(&sample.weights) {
        let (_, sum, squares) = entries.entry(entry(row)).or_insert((row, 0.0, 0.0));
        (*sum, *squares) = (*sum + weight / total, *squares + (weight / total) * (weight / total));
    }
    let each = entries.into_values().map(|(row, sum, squares)| (row, sum * sum - squares));
    each.filter(|&(_, share)| share > 0.0).collect()
}

/// Each feature with its measure, the largest in size first.
pub fn ranked(
    features: &[Arc<str>],
    measures: impl Iterator<Item = Measure>,
) -> Vec<FeatureMeasure> {
    let named = features.iter().zip(measures);
    let mut parts =
        Vec::from_iter(named.map(|(name, own)| FeatureMeasure::from_parts(name.clone(), own)));
    parts.sort_by(|a, b| b.measure.value.abs().total_cmp(&a.measure.value.abs()));
    parts
}
