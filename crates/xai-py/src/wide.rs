//! Explainers of sparse matrices that are too wide to be written out.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, ndarray::Array2};
use pyo3::{prelude::*, types::PyDict};
use xai_core::{Explanation, ModelError, Outputs, Run, internal::evaluator::Resources};
use xai_methods::wide::{self, Listing, SparseSubject, Wide};
use xai_report::internal::FEATURES_SETTING;

use crate::{
    errors::Raises,
    host::{self, Host},
    json,
    model::Model,
    request::Request,
    table::Table,
};

/// The arrays of a matrix in compressed rows: its cells, their columns, and where each row starts.
type Arrays<'py> =
    (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<usize>>);

fn arrays(py: Python<'_>, rows: wide::SparseRows) -> Arrays<'_> {
    let (starts, columns, cells) = rows.into_arrays();
    (cells.into_pyarray(py), columns.into_pyarray(py), starts.into_pyarray(py))
}

/// A checked sparse matrix.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct SparseRows(wide::SparseRows);

#[pymethods]
impl SparseRows {
    #[new]
    fn new(
        width: usize,
        cells: PyReadonlyArray1<'_, f64>,
        columns: PyReadonlyArray1<'_, u32>,
        starts: PyReadonlyArray1<'_, usize>,
    ) -> Raises<Self> {
        let (starts, columns) = (starts.as_array().to_vec(), columns.as_array().to_vec());
        Ok(Self(wide::SparseRows::new(width, starts, columns, cells.as_array().to_vec())?))
    }

    /// The same rows with weights, which must all be above 0.
    fn with_weights(&self, weights: PyReadonlyArray1<'_, f64>) -> Raises<Self> {
        Ok(Self(self.0.clone().with_weights(weights.as_array().to_vec())?))
    }

    /// Some rows that mix these with `reference` rows.
    fn mixtures(&self, reference: &Self) -> Self {
        Self(self.0.mixtures(&reference.0))
    }
}

/// A model of sparse rows.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct SparseModel(SparseSubject);

#[pymethods]
impl SparseModel {
    /// `predict` takes the arrays of a matrix in compressed rows, and returns a matrix.
    #[staticmethod]
    fn called(outputs: &str, predict: Py<PyAny>) -> Raises<Self> {
        Ok(Self(SparseSubject::called(Called(json::read(outputs)?, predict.into()))))
    }

    /// A model of tables, which takes an absent entry for the cell `absent`.
    #[staticmethod]
    fn read(model: &Model, absent: f64) -> Self {
        Self(SparseSubject::read(model.subject.clone(), absent))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        host: Host,
        rows: &SparseRows,
    ) -> Raises<Bound<'py, PyArray2<f64>>> {
        let score = |monitor| self.0.score(&rows.0, &Resources { monitor, ..Resources::default() });
        Ok(host.run(py, score)?.into_pyarray(py))
    }
}

struct Called(Outputs, Arc<Py<PyAny>>);

impl wide::SparseModel for Called {
    fn outputs(&self) -> &Outputs {
        &self.0
    }

    fn predict(&self, rows: wide::SparseRows) -> Result<Array2<f64>, ModelError> {
        host::predict_with(Some(self.1.clone()), |py| {
            arrays(py, rows).into_pyobject(py).expect("arrays make a tuple")
        })
    }
}

/// Each output's listing, each row's run for Shapley values, and else each row's records.
type Explained<'py> = (Vec<Bound<'py, PyDict>>, Vec<String>, Vec<Vec<String>>);

/// An explainer that is ready for wide sparse rows.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct WideExplainer {
    wide: Wide,
    width: usize,
}

#[pymethods]
impl WideExplainer {
    /// `columns` is any table that has the matrix's columns.
    #[new]
    fn new(
        py: Python<'_>,
        host: Host,
        request: &Request,
        model: &SparseModel,
        cutoff: Option<(f64, PyRef<'_, SparseModel>)>,
        columns: &Table,
        data: &SparseRows,
    ) -> Raises<Self> {
        let (cutoff, schema) = (cutoff.map(|(at, of)| (at, of.0.clone())), columns.0.schema());
        let wide = host.run(py, |monitor| {
            request.0.prepare_wide(model.0.clone(), cutoff, schema, data.0.clone(), monitor)
        })?;
        Ok(Self { wide, width: schema.columns().len() })
    }

    #[getter]
    fn scale(&self) -> String {
        json::write(&self.wide.scale())
    }

    #[getter]
    fn advice(&self) -> Option<String> {
        self.wide.advice()
    }

    #[getter]
    fn passes(&self) -> usize {
        self.wide.passes()
    }

    fn explain<'py>(
        &self,
        py: Python<'py>,
        host: Host,
        rows: &SparseRows,
        check: bool,
    ) -> Raises<Explained<'py>> {
        let found = host.run(py, |monitor| self.wide.explain(&rows.0, check, monitor))?;
        let mark = |run: &mut Run| {
            Arc::make_mut(&mut run.settings)
                .insert(FEATURES_SETTING.into(), self.width.to_string());
        };
        let runs = found.runs.into_iter().map(|mut run| {
            mark(&mut run);
            json::write(&run)
        });
        let record = |mut explanation: Explanation| {
            mark(explanation.run_mut());
            json::record(explanation)
        };
        let records =
            found.explanations.into_iter().map(|row| row.into_iter().map(record).collect());
        let listings = found.listings.into_iter().map(|listing| fields(py, listing));
        Ok((listings.collect::<PyResult<_>>()?, runs.collect(), records.collect()))
    }
}

fn fields(py: Python<'_>, listing: Listing) -> PyResult<Bound<'_, PyDict>> {
    let fields = PyDict::new(py);
    let starts = Vec::from_iter(listing.starts.iter().map(|&start| start as i64));
    fields.set_item("output", listing.output)?;
    fields.set_item("starts", starts.into_pyarray(py))?;
    fields.set_item("columns", listing.columns.into_pyarray(py))?;
    fields.set_item("values", listing.values.into_pyarray(py))?;
    fields.set_item("errors", listing.errors.map(|all| Array2::from(all).into_pyarray(py)))?;
    fields.set_item("shared", listing.shared.map(|all| all.into_pyarray(py)))?;
    fields.set_item("totals", Array2::from(listing.totals).into_pyarray(py))?;
    fields.set_item("are_whole", listing.are_whole.into_pyarray(py))?;
    Ok(fields)
}
