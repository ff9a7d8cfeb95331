//! Tree SHAP, whose values stay in arrays until a record is asked for.

use numpy::{IntoPyArray, PyArray3};
use pyo3::prelude::*;
use xai_core::{Attribution, Error, Model as _, Outputs, Run, Target};
use xai_shap::{DenseValues, TreeShap};

use crate::{errors::Raises, host::Host, json, model::Model, table::Table};

/// Against no more reference rows than this, one row is done too soon for Ctrl-C to matter.
const BRIEF_BACKGROUND: usize = 1000;

/// An explainer that reads a model's trees.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct TreeExplainer {
    shap: TreeShap,
    /// The one output to explain, or `None` for all.
    #[pyo3(get)]
    output: Option<usize>,
    /// The run that every explanation states.
    #[pyo3(get)]
    run: String,
    /// Whether one row is explained without threads, which would take longer to start.
    is_brief: bool,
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
        output: Option<usize>,
    ) -> Raises<Self> {
        let (trees, data) = (model.trees()?, &data.0);
        host.run(py, |monitor| {
            // Building them costs about as much as reading and checking the trees has.
            let builder = TreeShap::builder().always_tables(true).monitor(monitor);
            let name = output.map(|output| &*trees.outputs().names()[output]);
            let builder = builder.target(name.map_or(Target::Auto, Target::from));
            let shap = if path_dependent {
                builder.build_path_dependent(trees, data.schema())?
            } else {
                builder.build(trees, data)?
            };
            let first = data.select([0])?;
            let run = json::write(&shap.explain_batch(&first)?[0].run);
            let is_brief = path_dependent || data.len() <= BRIEF_BACKGROUND;
            if is_brief {
                // The tables are built here, where there are threads.
                shap.explain_dense(&first)?;
            }
            Ok(Self { shap, output, run, is_brief })
        })
    }

    /// Rows × features × outputs, and each output's base.
    fn explain<'py>(
        &self,
        py: Python<'py>,
        host: Host,
        rows: &Table,
    ) -> Raises<(Bound<'py, PyArray3<f64>>, Vec<f64>)> {
        let work = |monitor| self.shap.clone().with_monitor(monitor).explain_dense(&rows.0);
        let DenseValues { values, base_values, .. } = if self.is_brief && rows.0.len() == 1 {
            host.run_here(py, work)?
        } else {
            host.run(py, work)?
        };
        Ok((values.into_pyarray(py), base_values.to_vec()))
    }
}

/// The records of a table's one row, given the prediction, base and exact values of each output
/// from the `first` on.
#[pyfunction]
pub fn exact_records(
    row: &Table,
    run: &str,
    outputs: &str,
    first: usize,
    numbers: Vec<(f64, f64, Vec<f64>)>,
) -> Raises<Vec<String>> {
    let (run, outputs): (Run, Outputs) = (json::read(run)?, json::read(outputs)?);
    let cells = row.0.rows().next().ok_or(Error::NoRows { what: "the table of a record" })?;
    let mut records = Vec::new();
    for (name, (prediction, base, values)) in outputs.names().iter().skip(first).zip(numbers) {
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
