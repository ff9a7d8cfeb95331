//! Cells under a schema.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use xai_core::{Column, Schema};

use crate::{errors::Raises, json};

/// A checked table.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Table(pub xai_core::Table);

#[pymethods]
impl Table {
    #[new]
    fn new(
        columns: &str,
        groups: Vec<(String, Vec<String>)>,
        cells: PyReadonlyArray2<'_, f64>,
    ) -> Raises<Self> {
        let schema = Schema::new(json::read::<Vec<Column>>(columns)?)?;
        let schema = groups.into_iter().try_fold(schema, |s, (name, of)| s.with_group(name, of))?;
        Ok(Self(xai_core::Table::new(schema, cells.as_array().to_owned())?))
    }
}
