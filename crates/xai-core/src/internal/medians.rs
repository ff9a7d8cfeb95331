//! The middle value of each feature among the reference rows, against which a value is high or low.

use rayon::prelude::*;

use crate::{ColumnKind, Table};

/// Weights whose sums differ by less than this share of the total differ by rounding.
const ROUNDING: f64 = 1e-12;

/// Each feature's weighted median over the rows that have a value for it.
///
/// Only a single column of numbers has one, and only if it is finite. Where the weight splits evenly
/// between two values, the median is halfway between them.
pub fn medians(rows: &Table) -> Vec<Option<f64>> {
    let (schema, cells) = (rows.schema(), rows.values());
    let of_feature = schema.features().par_iter().map(|feature| {
        let &[column] = feature.columns() else { return None };
        if !matches!(schema.columns()[column].kind(), ColumnKind::Continuous | ColumnKind::Integer)
        {
            return None;
        }
        let values = cells.column(column).into_iter().copied();
        let (lower, upper) = match rows.weights() {
            None => middle(values.filter(|value| !value.is_nan()).collect())?,
            Some(weights) => {
                let pairs = values.zip(weights.iter().copied());
                weighted_middle(pairs.filter(|(x, weight)| !x.is_nan() && *weight > 0.0).collect())?
            }
        };
        Some(lower.midpoint(upper)).filter(|median| median.is_finite())
    });
    of_feature.collect()
}

fn middle(mut values: Vec<f64>) -> Option<(f64, f64)> {
    let (position, is_even) = (values.len().checked_sub(1)? / 2, values.len().is_multiple_of(2));
    let (_, &mut lower, above) = values.select_nth_unstable_by(position, f64::total_cmp);
    let upper = if is_even { above.iter().copied().fold(f64::INFINITY, f64::min) } else { lower };
    Some((lower, upper))
}

fn weighted_middle(mut pairs: Vec<(f64, f64)>) -> Option<(f64, f64)> {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Dividing by the largest weight keeps the sums finite.
    let largest = pairs.iter().map(|pair| pair.1).fold(0.0, f64::max);
    let total: f64 = pairs.iter().map(|pair| pair.1 / largest).sum();
    let reaching = |share: f64| {
        let mut sum = 0.0;
        pairs.iter().find_map(|&(value, weight)| {
            sum += weight / largest;
            (sum >= share * total).then_some(value)
        })
    };
    reaching(0.5 - ROUNDING).zip(reaching(0.5 + ROUNDING))
}
