//! Tree SHAP, whose values stay in arrays until a record is asked for.

use numpy::{IntoPyArray, PyArray3};
use pyo3::prelude::*;
use xai_core::{Attribution, Error, Outputs, Run};
use xai_shap::TreeShap;

use crate::{errors::Raises, host::Host, json, model::Model, table::Table};

/// An explainer that reads a model's trees.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct TreeExplainer {
    shap: TreeShap,
    /// The run that every explanation states.
    #[pyo3(get)]
    run: String,
}

#[pymethods]
impl TreeExplainer {
    #[new]
    fn new(
        py: Python<'_>,
        host: Host,
        model: &Model,
        data: &Table,
        path_dependent: bool,
    ) -> Raises<Self> {
        let (trees, data) = (model.trees()?, &data.0);
        host.run(py, |monitor| {
            let builder = TreeShap::builder().monitor(monitor);
            let shap = if path_dependent {
                builder.build_path_dependent(trees, data.schema())?
            } else {
                builder.build(trees, data)?
            };
            let run = json::write(&shap.explain_batch(&data.select([0])?)?[0].run);
            Ok(Self { shap, run })
        })
    }

    /// Rows × features × outputs, and each output's base.
    fn explain<'py>(
        &self,
        py: Python<'py>,
        host: Host,
        rows: &Table,
    ) -> Raises<(Bound<'py, PyArray3<f64>>, Vec<f64>)> {
        let dense =
            host.run(py, |monitor| self.shap.clone().with_monitor(monitor).explain_dense(&rows.0))?;
        Ok((dense.values.into_pyarray(py), dense.base_values.to_vec()))
    }
}

/// The records of a table's one row, given each output's prediction, base and exact values.
#[pyfunction]
pub fn exact_records(
    row: &Table,
    run: &str,
    outputs: &str,
    numbers: Vec<(f64, f64, Vec<f64>)>,
) -> Raises<Vec<String>> {
    let (run, outputs): (Run, Outputs) = (json::read(run)?, json::read(outputs)?);
    let cells = row.0.rows().next().ok_or(Error::NoRows { what: "the table of a record" })?;
    let mut records = Vec::new();
    for (name, (prediction, base, values)) in outputs.names().iter().zip(numbers) {
        let mut shares =
            Attribution::new(row.0.schema(), cells, name, outputs.scale(), base, &values)?;
        (shares.prediction, shares.run) = (prediction, run.clone());
        for feature in &mut shares.features {
            (feature.std_error, feature.margin_of_error) = (Some(0.0), Some(0.0));
        }
        records.push(json::record(shares));
    }
    Ok(records)
}
