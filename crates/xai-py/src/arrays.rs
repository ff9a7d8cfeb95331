//! The numbers and the features' values of attributions, as arrays. Python's own parser would take
//! longer over the records than LIME takes to make them.

use std::collections::HashMap;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3, ndarray::Array3};
use pyo3::prelude::*;
use xai_core::{Error, Explanation, FeatureAttribution, Result, Value};

use crate::{errors::Raises, json, packed::Records};

/// One row's explanations.
#[derive(FromPyObject)]
pub enum Source {
    Packed(Py<Records>),
    Lines(Vec<String>),
}

impl Source {
    fn explanations(&self) -> Result<Vec<Explanation>> {
        match self {
            Self::Packed(records) => Ok(records.get().explanations().collect()),
            Self::Lines(lines) => json::explanations(lines),
        }
    }
}

type Arrays<'py> = (Bound<'py, PyArray3<f64>>, Bound<'py, PyArray2<f64>>);

/// Records × features × (value, standard error, weight), and records × (base, prediction, a
/// surrogate's prediction, its held-out R²). What is not known is NaN.
#[pyfunction]
pub fn attribution_arrays(
    py: Python<'_>,
    rows: Vec<Source>,
    features: usize,
) -> Raises<Arrays<'_>> {
    let (of_features, totals) = py.detach(|| read(&rows, features))?;
    Ok((of_features.into_pyarray(py), numpy::ndarray::Array2::from(totals).into_pyarray(py)))
}

fn read(rows: &[Source], features: usize) -> Result<(Array3<f64>, Vec<[f64; 4]>)> {
    let unlike = || Error::Format(format!("not every record has {features} features"));
    let (mut of_features, mut totals) = (Vec::new(), Vec::new());
    for row in rows {
        for explanation in row.explanations()? {
            let shares = explanation.attribution().ok_or_else(unlike)?;
            let fitted =
                if let Explanation::Surrogate(own) = &explanation { Some(own) } else { None };
            let line = fitted.and_then(|fitted| fitted.model.as_linear());
            let numbers = |own: &FeatureAttribution| {
                let weight = line.map_or(f64::NAN, |line| {
                    let term = line.terms.iter().find(|term| term.feature == own.name);
                    term.map_or(0.0, |term| term.weight)
                });
                [own.attribution, own.std_error.unwrap_or(f64::NAN), weight]
            };
            of_features.extend(shares.features.iter().flat_map(numbers));
            let [local, r2] =
                fitted.map_or([f64::NAN; 2], |f| [f.local_prediction, f.fidelity.held_out_r2]);
            totals.push([shares.base, shares.prediction, local, r2]);
        }
    }
    let of_features = Array3::from_shape_vec((totals.len(), features, 3), of_features);
    Ok((of_features.map_err(|_| unlike())?, totals))
}

/// Each value as a finite number or else NaN, its place among the levels or else -1, and the levels.
pub type ValueArrays<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<i32>>, Vec<String>);

/// Features' values, split into numbers and levels as their records spell them.
#[derive(Default)]
pub struct Values {
    numbers: Vec<f64>,
    places: Vec<i32>,
    levels: Vec<String>,
    known: HashMap<String, i32>,
}

impl Values {
    pub fn push(&mut self, value: &Value) {
        let (number, place) = match value {
            Value::Number(x) if x.is_finite() => (*x, -1),
            Value::Text(level) => (f64::NAN, self.place(level)),
            other => match serde_json::to_value(other) {
                Ok(serde_json::Value::String(spelled)) => (f64::NAN, self.place(&spelled)),
                _ => (f64::NAN, -1),
            },
        };
        self.numbers.push(number);
        self.places.push(place);
    }

    fn place(&mut self, level: &str) -> i32 {
        if let Some(&place) = self.known.get(level) {
            return place;
        }
        self.levels.push(level.into());
        *self.known.entry(level.into()).or_insert(self.levels.len() as i32 - 1)
    }

    pub fn into_arrays(self, py: Python<'_>) -> ValueArrays<'_> {
        (self.numbers.into_pyarray(py), self.places.into_pyarray(py), self.levels)
    }
}

/// The values of the rows' features, one row after another.
#[pyfunction]
pub fn value_arrays(py: Python<'_>, rows: Vec<Source>) -> Raises<ValueArrays<'_>> {
    let mut values = Values::default();
    for row in &rows {
        if let Source::Packed(records) = row {
            records.get().values().iter().for_each(|value| values.push(value));
        } else if let Some(shares) = row.explanations()?.first().and_then(Explanation::attribution)
        {
            shares.features.iter().for_each(|feature| values.push(&feature.value));
        }
    }
    Ok(values.into_arrays(py))
}
