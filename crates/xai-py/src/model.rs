//! The function that is explained, be it Python's or ours.

use std::sync::Arc;

use numpy::{
    IntoPyArray, PyArray2,
    ndarray::{Array2, ArrayView2},
};
use pyo3::prelude::*;
use xai_core::{
    Error, ModelError, Outputs, Result, Schema, TreeEnsemble, TreeLink,
    internal::evaluator::{Evaluator, Resources},
};

use crate::{
    errors::Raises,
    host::{self, Host},
    json,
    table::Table,
};

/// A model that an explainer can own.
pub type SharedModel = Arc<dyn xai_core::Model + Send + Sync>;

/// A model of tables.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Model {
    pub shared: SharedModel,
    trees: Option<TreeEnsemble>,
}

impl Model {
    /// A model that is not made of trees.
    pub fn opaque(model: impl xai_core::Model + Send + Sync + 'static) -> Self {
        Self { shared: Arc::new(model), trees: None }
    }

    /// A model that is.
    pub fn of_trees(trees: TreeEnsemble) -> Self {
        Self { shared: Arc::new(trees.clone()), trees: Some(trees) }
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
        Ok(Self::opaque(Hosted(json::read(outputs)?)))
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
        let scores = host.run(py, |monitor| {
            let resources = Resources { monitor, ..Resources::default() };
            Evaluator::new(&self.shared, rows.0.schema(), &resources)?.score(rows.0.values())
        })?;
        Ok(scores.into_pyarray(py))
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
