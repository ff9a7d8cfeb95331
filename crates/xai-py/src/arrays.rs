//! The numbers of attributions as arrays. Python's own parser would take longer over the records
//! than LIME takes to make them.

use std::borrow::Cow;

use numpy::{
    IntoPyArray, PyArray2, PyArray3,
    ndarray::{Array2, Array3},
};
use pyo3::{prelude::*, pybacked::PyBackedStr};
use serde::Deserialize;
use xai_core::{Error, Result};

use crate::errors::Raises;

#[derive(Deserialize)]
struct Record<'a> {
    base: f64,
    prediction: f64,
    #[serde(borrow)]
    features: Vec<Feature<'a>>,
    #[serde(borrow)]
    surrogate: Option<Surrogate<'a>>,
}

#[derive(Deserialize)]
struct Feature<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    attribution: f64,
    std_error: Option<f64>,
}

#[derive(Deserialize)]
struct Surrogate<'a> {
    #[serde(borrow)]
    linear: Option<Line<'a>>,
}

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    terms: Vec<Term<'a>>,
}

#[derive(Deserialize)]
struct Term<'a> {
    #[serde(borrow)]
    feature: Cow<'a, str>,
    weight: f64,
}

impl Record<'_> {
    /// A feature's value, standard error and weight. What is not known is NaN.
    fn numbers(&self, feature: &Feature<'_>) -> [f64; 3] {
        let line = self.surrogate.as_ref().and_then(|surrogate| surrogate.linear.as_ref());
        let weight = line.map_or(f64::NAN, |line| {
            let term = line.terms.iter().find(|term| term.feature == feature.name);
            term.map_or(0.0, |term| term.weight)
        });
        [feature.attribution, feature.std_error.unwrap_or(f64::NAN), weight]
    }
}

type Arrays<'py> = (Bound<'py, PyArray3<f64>>, Bound<'py, PyArray2<f64>>);

/// Records × features × (value, standard error, weight), and records × (base, prediction).
#[pyfunction]
pub fn attribution_arrays(
    py: Python<'_>,
    records: Vec<PyBackedStr>,
    features: usize,
) -> Raises<Arrays<'_>> {
    let (of_features, totals) = py.detach(|| read(&records, features))?;
    Ok((of_features.into_pyarray(py), totals.into_pyarray(py)))
}

fn read(records: &[PyBackedStr], features: usize) -> Result<(Array3<f64>, Array2<f64>)> {
    let (mut of_features, mut totals) = (Vec::new(), Vec::new());
    for json in records {
        let record: Record<'_> = crate::json::read(json)?;
        of_features.extend(record.features.iter().flat_map(|feature| record.numbers(feature)));
        totals.push([record.base, record.prediction]);
    }
    let of_features = Array3::from_shape_vec((records.len(), features, 3), of_features)
        .map_err(|_| Error::Format(format!("not every record has {features} features")))?;
    Ok((of_features, totals.into()))
}
