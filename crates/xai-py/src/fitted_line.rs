//! A linear model from scikit-learn's arrays.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use xai_methods::{Line, Subject};

use crate::{errors::Raises, json, model::Model, table::Table};

/// The model of tables like `data` with these `weights`, which are its columns × the sums. `numbers`
/// has what each level stands for, in the columns that have levels.
#[pyfunction]
pub fn fitted_line(
    data: &Table,
    numbers: Vec<Option<Vec<f64>>>,
    outputs: &str,
    intercepts: Vec<f64>,
    weights: PyReadonlyArray2<'_, f64>,
) -> Raises<Model> {
    let (schema, weights) = (data.0.schema().clone(), weights.as_array().to_owned());
    let line = Line::new(schema, json::read(outputs)?, intercepts.into(), weights, numbers)?;
    Ok(Subject::of_line(line).into())
}
