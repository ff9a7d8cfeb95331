//! Scores of explanations against the model itself.

use pyo3::prelude::*;
use serde_json::json;
use xai_core::{Error, Explanation, Link, Monitor, Result};
use xai_eval::FaithfulnessBuilder;
use xai_methods::SharedModel;

use crate::{errors::Raises, host::Host, json, model::Model, table::Table};

/// A model with its reference data. Each method returns one JSON object for each row.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Faithfulness {
    settings: FaithfulnessBuilder,
    model: SharedModel,
    data: xai_core::Table,
}

impl Faithfulness {
    fn build(&self, monitor: Monitor) -> Result<xai_eval::Faithfulness<&SharedModel>> {
        self.settings.clone().monitor(monitor).build(&self.model, &self.data)
    }
}

#[pymethods]
impl Faithfulness {
    #[new]
    fn new(model: &Model, data: &Table, seed: u64, budget: Option<u64>, log_odds: bool) -> Self {
        let link = if log_odds { Link::Logit } else { Link::Identity };
        let settings = FaithfulnessBuilder::default().seed(seed).link(link);
        let settings = budget.into_iter().fold(settings, FaithfulnessBuilder::budget);
        Self { settings, model: model.subject.model(), data: data.0.clone() }
    }

    fn audit(
        &self,
        py: Python<'_>,
        host: Host,
        rows: &Table,
        records: Vec<String>,
    ) -> Raises<Vec<String>> {
        let shares = |explanation: &Explanation| {
            let cause = "an audit needs attributions, and an anchor has none";
            explanation.attribution().cloned().ok_or_else(|| Error::Unsupported(cause.into()))
        };
        host.run(py, |monitor| {
            let claims =
                json::explanations(&records)?.iter().map(shares).collect::<Result<Vec<_>>>();
            let audits = self.build(monitor)?.audit(&rows.0, &claims?)?;
            let describe = |audit: &xai_eval::Audit| {
                json!({
                    "squared_error": audit.squared_error,
                    "interval": audit.interval,
                    "relative_error": audit.relative_error(),
                })
            };
            Ok(audits.iter().map(|audit| describe(audit).to_string()).collect())
        })
    }

    /// The curves of these records' rankings, or without any, of random ones.
    fn curves(
        &self,
        py: Python<'_>,
        host: Host,
        rows: &Table,
        records: Option<Vec<String>>,
    ) -> Raises<Vec<String>> {
        host.run(py, |monitor| {
            let metric = self.build(monitor)?;
            let curves = match records {
                Some(records) => metric.curves(&rows.0, &json::explanations(&records)?)?,
                None => metric.random_curves(&rows.0)?,
            };
            let describe = |curves: &xai_eval::Curves| {
                json!({
                    "deletion": curves.deletion,
                    "insertion": curves.insertion,
                    "deletion_area": curves.deletion_area(),
                    "insertion_area": curves.insertion_area(),
                })
            };
            Ok(curves.iter().map(|curves| describe(curves).to_string()).collect())
        })
    }
}
