//! The function that is explained, be it Python's or ours.

use std::sync::Arc;

use numpy::{
    IntoPyArray, PyArray2, ToPyArray,
    ndarray::{Array2, ArrayView2},
};
use pyo3::prelude::*;
use xai_core::{
    Error, ModelError, Outputs, Result, Schema, TreeEnsemble, TreeLink,
    internal::evaluator::{Evaluator, Resources},
};

use crate::{
    errors::{Raised, Raises},
    host::{self, Host},
    json,
    table::Table,
};

/// Trees score fewer rows than this sooner than threads start.
const ROWS_WORTH_THREADS: usize = 64;

/// A model that an explainer can own.
pub type SharedModel = Arc<dyn xai_core::Model + Send + Sync>;

/// A model of tables.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Model {
    pub shared: SharedModel,
    trees: Option<TreeEnsemble>,
    is_hosted: bool,
}

impl Model {
    /// A model that is not made of trees.
    pub fn opaque(model: impl xai_core::Model + Send + Sync + 'static) -> Self {
        Self { shared: Arc::new(model), trees: None, is_hosted: false }
    }

    /// A model that is.
    pub fn of_trees(trees: TreeEnsemble) -> Self {
        Self { shared: Arc::new(trees.clone()), trees: Some(trees), is_hosted: false }
    }

    /// The trees behind it.
    pub fn trees(&self) -> Result<&TreeEnsemble> {
        let cause = "only a model that is made of trees has margins to read";
        self.trees.as_ref().ok_or_else(|| Error::Unsupported(cause.into()))
    }
}

#[pymethods]
impl Model {
    /// The model that the host of each run calls.
    #[staticmethod]
    fn hosted(outputs: &str) -> Raises<Self> {
        Ok(Self { is_hosted: true, ..Self::opaque(Hosted(json::read(outputs)?)) })
    }

    /// Whether its output is the sum of its trees, with no link.
    #[getter]
    fn is_sum_of_trees(&self) -> bool {
        self.trees.as_ref().is_some_and(|trees| trees.link() == TreeLink::Identity)
    }

    #[getter]
    fn outputs(&self) -> String {
        json::write(self.shared.outputs())
    }

    fn margins(&self) -> Raises<Self> {
        Ok(Self::of_trees(self.trees()?.margins()))
    }

    fn labels(&self, like: &Table) -> Self {
        let outputs = Outputs::labels(self.shared.outputs().names());
        Self::opaque(Winner {
            scores: self.shared.clone(),
            schema: like.0.schema().clone(),
            outputs,
        })
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        host: Host,
        rows: &Table,
    ) -> Raises<Bound<'py, PyArray2<f64>>> {
        let (outputs, rows) = (self.shared.outputs(), &rows.0);
        let scores = match &self.trees {
            _ if self.is_hosted => {
                let call = |batch: Batch<'_>| Ok(host.call_model(batch.to_pyarray(py).into_any())?);
                score(&Serial(outputs, call), rows, Resources::default()).map_err(as_raised)?
            }
            Some(trees) if rows.len() < ROWS_WORTH_THREADS => host.run_here(py, |monitor| {
                self.shared.check_schema(rows.schema())?;
                let call = |batch: Batch<'_>| xai_core::Model::predict(trees, batch);
                score(&Serial(outputs, call), rows, Resources { monitor, ..Resources::default() })
            })?,
            _ => host.run(py, |monitor| {
                score(&self.shared, rows, Resources { monitor, ..Resources::default() })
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
fn as_raised(error: Error) -> Raised {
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

/// The class to which a native model gives the highest score.
struct Winner {
    scores: SharedModel,
    schema: Schema,
    outputs: Outputs,
}

impl xai_core::Model for Winner {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let rows = xai_core::Table::new(self.schema.clone(), rows.to_owned())?;
        let labels = xai_core::predict(&self.scores, &rows)?.labels();
        Ok(Array2::from_shape_fn((labels.len(), 1), |(row, _)| labels[row] as f64))
    }

    fn as_sync(&self) -> Option<&(dyn xai_core::Model + Sync)> {
        self.scores.as_sync().map(|_| self as _)
    }
}
