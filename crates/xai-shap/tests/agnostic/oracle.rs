//! Shapley values straight from their definition, and small helpers.

use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use xai_core::internal::random::StreamKey;
use xai_shap::{Attribution, Estimator, FnModel, Model, Outputs, Shap, ShapBuilder, Table};

pub const ESTIMATORS: [Estimator; 4] =
    [Estimator::Auto, Estimator::Exact, Estimator::Sampling, Estimator::Kernel];

pub fn regression(f: impl Fn(&[f64]) -> f64 + Sync) -> impl Model + Sync {
    let predict = move |rows: ArrayView2<'_, f64>| {
        rows.rows().into_iter().map(|row| f(row.as_slice().unwrap())).collect::<Vec<_>>()
    };
    FnModel::new(Outputs::regression("y"), predict).parallel()
}

pub fn uniform(rows: usize, columns: usize, seed: u64) -> Table {
    let mut stream = StreamKey::new(seed, "test data").stream();
    Table::from_array(Array2::from_shape_fn((rows, columns), |_| stream.random_range(-1.0..1.0)))
        .unwrap()
}

pub fn with(estimator: Estimator) -> ShapBuilder {
    Shap::builder().estimator(estimator)
}

pub fn explain(
    settings: ShapBuilder,
    f: impl Fn(&[f64]) -> f64 + Sync,
    data: &Table,
    row: &[f64],
) -> Attribution {
    settings.build(regression(f), data).unwrap().explain(row).unwrap()
}

/// Equation 1.10 of the thesis, with one column per player.
pub fn brute_force(f: impl Fn(&[f64]) -> f64, data: &Table, row: &[f64]) -> Vec<f64> {
    let players = row.len();
    let payout = |coalition: usize| {
        let hybrid = |other: &[f64]| -> Vec<f64> {
            (0..players).map(|i| if coalition >> i & 1 == 1 { row[i] } else { other[i] }).collect()
        };
        data.rows().map(|other| f(&hybrid(other.cells()))).sum::<f64>() / data.len() as f64
    };
    let payouts: Vec<f64> = (0..1 << players).map(payout).collect();
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let value = |player: usize| {
        let without = (0..payouts.len()).filter(|coalition| coalition >> player & 1 == 0);
        let term = |coalition: usize| {
            let size = coalition.count_ones() as usize;
            let weight = factorial(size) * factorial(players - size - 1) / factorial(players);
            weight * (payouts[coalition | 1 << player] - payouts[coalition])
        };
        without.map(term).sum()
    };
    (0..players).map(value).collect()
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64]) {
    assert!(distance(found, expected) < 1e-9, "{found:?} is not {expected:?}");
}
