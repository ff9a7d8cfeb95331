//! Populations and models whose true figures are known.

use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;
use xai_core::internal::random::{Stream, StreamKey};
use xai_effects::{FnModel, Model, Outputs, Table, review::FeatureMeasure, review::Measure};

pub fn stream(seed: u64) -> Stream {
    StreamKey::new(seed, "test").stream()
}

pub fn normal(stream: &mut Stream) -> f64 {
    stream.sample(StandardNormal)
}

/// Three standard normal columns. The first two have this `correlation`.
pub fn normals(rows: usize, correlation: f64, stream: &mut Stream) -> Table {
    let mut cells = Array2::from_shape_simple_fn((rows, 3), || normal(stream));
    for mut row in cells.rows_mut() {
        row[1] = correlation * row[0] + (1.0 - correlation * correlation).sqrt() * row[1];
    }
    Table::from_array(cells).unwrap()
}

pub fn of_rows(outputs: Outputs, score: fn(&[f64]) -> f64) -> impl Model + Send + Sync + Clone {
    std::sync::Arc::new(
        FnModel::new(outputs, move |rows| {
            rows.map_axis(ndarray::Axis(1), |row| score(row.as_slice().unwrap()))
        })
        .parallel(),
    )
}

pub fn regression(score: fn(&[f64]) -> f64) -> impl Model + Send + Sync + Clone {
    of_rows(Outputs::regression("y"), score)
}

pub fn classifier(probability: fn(&[f64]) -> f64) -> impl Model + Send + Sync + Clone {
    of_rows(Outputs::probabilities(["no", "yes"]), probability)
}

pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub fn named(features: &[FeatureMeasure], name: &str) -> Measure {
    features.iter().find(|own| &*own.feature == name).unwrap().measure
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, slack: f64) {
    assert!((found - expected).abs() <= slack, "{found} is not within {slack} of {expected}");
}

#[track_caller]
pub fn assert_fails<T>(result: xai_effects::Result<T>, words: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(words), "{message}");
}
