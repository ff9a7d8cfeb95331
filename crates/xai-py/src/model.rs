//! The function that is explained, be it Python's or ours.

use std::sync::Arc;

use numpy::{
    IntoPyArray, PyArray2, ToPyArray,
    ndarray::{Array2, ArrayView2},
};
use pyo3::prelude::*;
use xai_core::{
    Error, ModelError, Outputs, Result,
    internal::evaluator::{Evaluator, Resources},
};
use xai_methods::Subject;

use crate::{
    errors::{Raised, Raises},
    host::{self, Host},
    json,
    preparation::Preparation,
    table::Table,
};

/// Trees score fewer rows than this sooner than threads start.
const ROWS_WORTH_THREADS: usize = 64;

/// A model of tables.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Model {
    pub subject: Subject,
    is_hosted: bool,
}

impl From<Subject> for Model {
    fn from(subject: Subject) -> Self {
        Self { subject, is_hosted: false }
    }
}

#[pymethods]
impl Model {
    /// The model that the host of each run calls.
    #[staticmethod]
    fn hosted(outputs: &str) -> Raises<Self> {
        Ok(Self { subject: Subject::new(Hosted(json::read(outputs)?), None), is_hosted: true })
    }

    /// A part of a model that Rust cannot read. `predict` takes and returns a matrix.
    #[staticmethod]
    fn called(outputs: &str, predict: Py<PyAny>) -> Raises<Self> {
        Ok(Subject::new(Called(json::read(outputs)?, predict.into()), None).into())
    }

    /// The weighted mean of models that have the same outputs.
    #[staticmethod]
    fn mean(parts: Vec<(f64, PyRef<'_, Self>)>) -> Raises<Self> {
        let parts = parts.iter().map(|(weight, part)| (*weight, part.subject.clone()));
        Ok(Subject::mean(&Vec::from_iter(parts))?.into())
    }

    /// The last score of each model, side by side.
    #[staticmethod]
    fn side_by_side(parts: Vec<PyRef<'_, Self>>, outputs: &str) -> Raises<Self> {
        let parts = Vec::from_iter(parts.iter().map(|part| part.subject.clone()));
        Ok(Subject::side_by_side(&parts, json::read(outputs)?)?.into())
    }

    /// This model of prepared columns, as one of the input columns.
    fn behind(&self, py: Python<'_>, preparation: &Preparation) -> Raises<Self> {
        Ok(py.detach(|| self.subject.behind(&preparation.learnt))?.into())
    }

    /// This model's scores, passed through `steps` in JSON.
    fn through(&self, steps: &str, outputs: &str) -> Raises<Self> {
        Ok(self.subject.through(json::read(steps)?, json::read(outputs)?)?.into())
    }

    /// The model that gives this one's scores to `next`.
    fn then(&self, next: &Self) -> Self {
        self.subject.then(next.subject.model()).into()
    }

    /// This model, which is called, with the trees or the line of the same model as it was `read`.
    fn with_form_of(&self, read: &Self) -> Self {
        self.subject.with_form_of(&read.subject).into()
    }

    /// The same model, deciding by its own `labels`.
    fn with_labels(&self, labels: &Self) -> Self {
        self.subject.clone().with_decision(Some(labels.subject.model())).into()
    }

    /// The same model, deciding at `cutoff` on its `probabilities`.
    fn with_cutoff(&self, cutoff: f64, probabilities: &Self) -> Raises<Self> {
        let subject = self.subject.clone().with_cutoff(cutoff, &probabilities.subject)?;
        Ok(Self { subject, is_hosted: self.is_hosted })
    }

    /// The same model, having seen its last class's `margins` and `probabilities` for some rows.
    fn with_link_seen(&self, margins: Vec<f64>, probabilities: Vec<f64>) -> Self {
        let subject = self.subject.clone().with_link_seen(&margins, &probabilities);
        Self { subject, is_hosted: self.is_hosted }
    }

    #[getter]
    fn may_be_log_odds(&self) -> bool {
        self.subject.may_be_log_odds()
    }

    #[getter]
    fn is_exact(&self) -> bool {
        self.subject.is_exact()
    }

    #[getter]
    fn outputs(&self) -> String {
        json::write(self.subject.outputs())
    }

    /// The same model on another scale.
    fn on(&self, scale: &str) -> Raises<Self> {
        Ok(self.subject.on(json::word(scale)?)?.into())
    }

    /// The raw sums of a graph that is a network.
    fn network_margins(&self, py: Python<'_>) -> Raises<Self> {
        Ok(py.detach(|| self.subject.network_margins())?.into())
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        host: Host,
        rows: &Table,
    ) -> Raises<Bound<'py, PyArray2<f64>>> {
        let (outputs, rows) = (self.subject.outputs(), &rows.0);
        let scores = match self.subject.trees() {
            _ if self.is_hosted => {
                let call = |batch: Batch<'_>| Ok(host.call_model(batch.to_pyarray(py).into_any())?);
                score(&Serial(outputs, call), rows, Resources::default()).map_err(as_raised)?
            }
            Some(trees) if rows.len() < ROWS_WORTH_THREADS => host.run_here(py, |monitor| {
                xai_core::Model::check_schema(trees, rows.schema())?;
                let call = |batch: Batch<'_>| xai_core::Model::predict(trees, batch);
                score(&Serial(outputs, call), rows, Resources { monitor, ..Resources::default() })
            })?,
            _ => host.run(py, |monitor| {
                score(&self.subject.model(), rows, Resources { monitor, ..Resources::default() })
            })?,
        };
        Ok(scores.into_pyarray(py))
    }
}

type Batch<'a> = ArrayView2<'a, f64>;

fn score(
    model: &dyn xai_core::Model,
    rows: &xai_core::Table,
    resources: Resources,
) -> Result<Array2<f64>> {
    Evaluator::new(model, rows.schema(), &resources)?.score(rows.values())
}

/// A model's own exception comes back as it was raised.
pub fn as_raised(error: Error) -> Raised {
    match error {
        Error::Model(cause) => cause
            .downcast::<PyErr>()
            .map_or_else(|other| Error::Model(other).into(), |e| (*e).into()),
        other => other.into(),
    }
}

/// A function that the evaluator calls on this thread alone.
struct Serial<'a, F>(&'a Outputs, F);

impl<F: Fn(Batch<'_>) -> Result<Array2<f64>, ModelError>> xai_core::Model for Serial<'_, F> {
    fn outputs(&self) -> &Outputs {
        self.0
    }

    fn predict(&self, rows: Batch<'_>) -> Result<Array2<f64>, ModelError> {
        self.1(rows)
    }
}

/// A Python callable, with what it is declared to return.
pub struct Hosted(pub Outputs);

impl xai_core::Model for Hosted {
    fn outputs(&self) -> &Outputs {
        &self.0
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let rows = rows.to_owned();
        host::predict(|py| rows.into_pyarray(py))
    }
}

/// A Python function that is one part of a model.
struct Called(Outputs, Arc<Py<PyAny>>);

impl xai_core::Model for Called {
    fn outputs(&self) -> &Outputs {
        &self.0
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let rows = rows.to_owned();
        host::predict_with(Some(self.1.clone()), |py| rows.into_pyarray(py))
    }
}
