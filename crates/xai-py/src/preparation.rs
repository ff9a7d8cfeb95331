//! A Pipeline's steps, which Rust learns by having Python run them.

use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2, ToPyArray, ndarray::ArrayView2};
use pyo3::prelude::*;
use xai_core::ModelError;
use xai_methods::PreparedCells;

use crate::{errors::Raises, model::as_raised, table::Table};

/// Column-wise steps, as tables of what they make of each value.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Preparation {
    pub learnt: Arc<xai_methods::Preparation>,
}

/// While this is kept, models behind a preparation take the values of some further rows.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Admission {
    _kept: xai_methods::Admission,
}

/// What the steps return: a matrix, or the width, row starts, columns and values of a sparse one.
#[derive(FromPyObject)]
enum Answer<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    Sparse(
        usize,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, f64>,
    ),
}

#[pymethods]
impl Preparation {
    /// None if the steps that `transform` runs are not column-wise.
    #[staticmethod]
    fn learn(data: &Table, absent: f64, transform: &Bound<'_, PyAny>) -> Raises<Option<Self>> {
        let learnt = xai_methods::Preparation::learn(&data.0, absent, &mut |c| run(transform, c));
        Ok(learnt.map_err(as_raised)?.map(|learnt| Self { learnt: learnt.into() }))
    }

    /// None if the steps must be learnt anew for these rows.
    fn admit(&self, rows: &Table, transform: &Bound<'_, PyAny>) -> Raises<Option<Admission>> {
        let admission = self.learnt.admit(&rows.0, &mut |cells| run(transform, cells));
        Ok(admission.map_err(as_raised)?.map(|_kept| Admission { _kept }))
    }
}

fn run(
    transform: &Bound<'_, PyAny>,
    cells: ArrayView2<'_, f64>,
) -> Result<PreparedCells, ModelError> {
    Ok(match transform.call1((cells.to_pyarray(transform.py()),))?.extract()? {
        Answer::Dense(cells) => PreparedCells::dense(cells.as_array()),
        Answer::Sparse(width, starts, columns, values) => {
            let (columns, values) = (columns.as_array(), values.as_array());
            let entries = columns.iter().copied().zip(values.iter().copied()).collect();
            PreparedCells::sparse(width, starts.as_array().to_vec(), entries)?
        }
    })
}
