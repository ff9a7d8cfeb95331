//! Any method's explainer of tables. Exact values stay in arrays until a record is asked for.

use std::collections::HashMap;

use numpy::{IntoPyArray, PyArray3, PyArray4};
use pyo3::prelude::*;
use xai_core::{Attribution, Error, ExplainOptions, Explainer as _, Outputs, Run};
use xai_methods::Prepared;

use crate::{
    errors::Raises, host::Host, json, model::Model, packed::Records, request::Request, table::Table,
};

/// Against no more reference rows than this, one row is done too soon for Ctrl-C to matter.
const BRIEF_BACKGROUND: usize = 1000;

/// Rows × features × outputs, each output's base, and the run of each row that has notes.
type Exact<'py> = (Bound<'py, PyArray3<f64>>, Vec<f64>, HashMap<usize, String>);

/// An explainer that is ready for rows.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Explainer {
    prepared: Prepared,
    /// The run that every row shares, if the values are read from trees or a line.
    exact_run: Option<Run>,
    /// Whether one row is explained without threads, which would take longer to start.
    is_brief: bool,
}

#[pymethods]
impl Explainer {
    #[new]
    fn new(
        py: Python<'_>,
        host: Host,
        request: &Request,
        model: &Model,
        data: &Table,
    ) -> Raises<Self> {
        let (request, data) = (&request.0, &data.0);
        let is_small = !request.method().uses_reference() || data.len() <= BRIEF_BACKGROUND;
        host.run(py, |monitor| {
            let prepared = request.prepare(&model.subject, data.into(), monitor.clone())?;
            let (is_brief, mut exact_run) = (is_small && !prepared.has_cutoff(), None);
            if let Some(exact) = prepared.exact() {
                let first = data.select([0])?;
                exact_run = Some(exact.shared_run(&first)?);
                prepared.state_scale(&mut exact_run);
                if is_brief {
                    // Tree SHAP's tables are built here, where there are threads.
                    exact.values(&first, monitor)?;
                }
            }
            Ok(Self { prepared, exact_run, is_brief })
        })
    }

    #[getter]
    fn exact_run(&self) -> Option<String> {
        self.exact_run.as_ref().map(json::write)
    }

    #[getter]
    fn medians(&self) -> Vec<Option<f64>> {
        self.prepared.medians().to_vec()
    }

    /// Each row's records: one for every output, or that of the target alone.
    fn explain(
        &self,
        py: Python<'_>,
        host: Host,
        rows: &Table,
        all_outputs: bool,
        check: bool,
    ) -> Raises<Vec<Records>> {
        // Each run has a monitor of its own, as one that is cancelled stays so.
        host.run(py, |monitor| {
            let options =
                ExplainOptions::default().all_outputs(all_outputs).check(check).monitor(monitor);
            Ok(Records::of_rows(self.prepared.explain_rows(&rows.0, &options)?))
        })
    }

    /// Raises unless it has interaction values.
    fn require_interactions(&self) -> Raises<()> {
        Ok(self.prepared.interacting().map(drop)?)
    }

    /// Rows × features × features × outputs.
    fn interactions<'py>(
        &self,
        py: Python<'py>,
        host: Host,
        rows: &Table,
    ) -> Raises<Bound<'py, PyArray4<f64>>> {
        let explainer = self.prepared.interacting()?;
        Ok(host.run(py, |monitor| explainer.interactions(&rows.0, monitor))?.into_pyarray(py))
    }

    /// The record of a user's own rule.
    fn score(&self, py: Python<'_>, host: Host, rule: &str, label: &str) -> Raises<String> {
        let (anchors, rule) = (self.prepared.anchors()?, json::read(rule)?);
        host.run(py, |monitor| {
            let mut scored = anchors.clone().with_monitor(monitor).score(&rule, label)?;
            scored.run.warnings.extend(self.prepared.reference_warning());
            Ok(json::record(scored))
        })
    }

    /// A set of rules, as JSON.
    fn rule_set(
        &self,
        py: Python<'_>,
        host: Host,
        label: &str,
        max_rules: usize,
    ) -> Raises<String> {
        let anchors = self.prepared.anchors()?;
        host.run(py, |monitor| {
            let mut set = anchors.clone().with_monitor(monitor).rule_set(label, max_rules)?;
            set.run.warnings.extend(self.prepared.reference_warning());
            Ok(json::write(&set))
        })
    }

    /// The values of an explainer that has an `exact_run`.
    fn explain_exactly<'py>(
        &self,
        py: Python<'py>,
        host: Host,
        rows: &Table,
    ) -> Raises<Exact<'py>> {
        let (exact, run) = (self.prepared.exact().zip(self.exact_run.as_ref()))
            .ok_or_else(|| Error::Unsupported("this explainer has no exact values".into()))?;
        let is_brief = self.is_brief && rows.0.len() == 1;
        let runs = || {
            let noted = self.prepared.row_notes(&rows.0)?.into_iter().enumerate();
            let runs = noted.filter(|(_, notes)| !notes.is_empty()).map(|(row, notes)| {
                let mut run = run.clone();
                notes.add_to(&mut run);
                (row, json::write(&run))
            });
            Ok::<_, Error>(runs.collect())
        };
        let work = |monitor| {
            let values = || exact.values(&rows.0, monitor);
            // The notes may call the host, so they come first, which keeps them on this thread.
            let (runs, values) =
                if is_brief { (runs(), values()) } else { rayon::join(runs, values) };
            let (values, bases) = values?;
            Ok((values, bases, runs?))
        };
        let (values, bases, runs) =
            if is_brief { host.run_here(py, work) } else { host.run(py, work) }?;
        Ok((values.into_pyarray(py), bases, runs))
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
    medians: Vec<Option<f64>>,
) -> Raises<Vec<String>> {
    let (run, outputs): (Run, Outputs) = (json::read(run)?, json::read(outputs)?);
    let cells = row.0.rows().next().ok_or(Error::NoRows { what: "the table of a record" })?;
    let mut records = Vec::new();
    for (name, (prediction, base, values)) in outputs.names().iter().skip(first).zip(numbers) {
        let mut shares =
            Attribution::new(row.0.schema(), cells, name, outputs.scale(), base, &values)?;
        (shares.prediction, shares.run) = (prediction, run.clone());
        for (index, feature) in shares.features.iter_mut().enumerate() {
            feature.reference_median = medians.get(index).copied().flatten();
            (feature.std_error, feature.margin_of_error) = (Some(0.0), Some(0.0));
        }
        records.push(json::record(shares));
    }
    Ok(records)
}
