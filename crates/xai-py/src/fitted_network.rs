//! A dense network from scikit-learn's arrays.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use xai_core::{Column, Layer, Network, Schema};
use xai_methods::Subject;

use crate::{errors::Raises, json, model::Model, table::Table};

/// The model of tables like `data`. Each of the `layers` has its weights, as inputs × units, its
/// biases, and the name of its activation. `numbers` has what each level stands for, in the columns
/// that have levels.
#[pyfunction]
pub fn fitted_network(
    data: &Table,
    numbers: Vec<Option<Vec<f64>>>,
    outputs: &str,
    link: &str,
    layers: Vec<(PyReadonlyArray2<'_, f64>, Vec<f64>, String)>,
) -> Raises<Model> {
    let mut stack = Vec::new();
    for (weights, biases, activation) in layers {
        stack.push(Layer::new(weights.as_array().to_owned(), biases, json::word(&activation)?)?);
    }
    // A prepared column may have fractions, even if the few rows in `data` show none.
    let any_number = |column: &Column| match column.levels() {
        Some(_) => column.clone(),
        None => Column::continuous(column.name()),
    };
    let columns = data.0.schema().columns();
    let schema = Schema::new(columns.iter().map(any_number))?;
    let mut network = Network::new(schema, json::read(outputs)?, json::read(link)?, stack)?;
    for (column, numbers) in columns.iter().zip(numbers) {
        if let Some(numbers) = numbers {
            network = network.with_level_values(column.name(), numbers)?;
        }
    }
    Ok(Subject::of_network(network).into())
}
