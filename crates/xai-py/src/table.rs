//! Cells under a schema.

use numpy::{
    IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2,
    ndarray::{Array2, Axis},
};
use pyo3::prelude::*;
use xai_core::{
    ChangeSet, Column, Rule, Schema,
    internal::{construct, weights},
};

use crate::{
    arrays::{ValueArrays, Values},
    errors::Raises,
    json,
};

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
        Ok(Self(xai_core::Table::new(schema, by_rows(&cells))?))
    }

    /// Other cells under the same schema.
    fn with_cells(&self, cells: PyReadonlyArray2<'_, f64>) -> Raises<Self> {
        Ok(Self(xai_core::Table::new(self.0.schema().clone(), by_rows(&cells))?))
    }

    /// Fails unless `weights` could be those of some rows.
    #[staticmethod]
    fn require_weights(weights: PyReadonlyArray1<'_, f64>) -> Raises<()> {
        let weights = weights.as_array().to_vec();
        weights::require_valid(&weights, weights.len())?;
        Ok(weights::require_one_above_zero(&weights)?)
    }

    /// The reference data with these `weights`, of which this table has the rows above 0. A copy of
    /// another row holds the place of each of the rest, so that positions are those of the user's data.
    fn as_reference(&self, weights: PyReadonlyArray1<'_, f64>) -> Raises<Self> {
        let (weights, mut own_rows) = (weights.as_array(), 0..);
        let rows = weights.iter().flat_map(|&w| if w > 0.0 { own_rows.next() } else { Some(0) });
        Ok(Self(self.0.select(rows)?.with_weights(weights.iter().copied())?))
    }

    /// A warning for each column that is missing in all these rows, and seldom in `reference`.
    fn empty_columns(&self, reference: &Self) -> Vec<String> {
        let mut columns = xai_methods::EmptyColumns::new(&reference.0);
        columns.watch(&self.0);
        columns.warnings(&reference.0)
    }

    /// For each row, whether it meets a rule.
    fn meet(&self, rule: &str) -> Raises<Vec<bool>> {
        Ok(json::read::<Rule>(rule)?.covers(&self.0)?)
    }

    /// The cells of each row after the changes of its answer, if it has one.
    fn changed_by<'py>(
        &self,
        py: Python<'py>,
        answers: Vec<Option<String>>,
    ) -> Raises<Bound<'py, PyArray2<f64>>> {
        let mut cells = self.0.values().to_owned();
        for ((row, mut cells), answer) in self.0.rows().zip(cells.rows_mut()).zip(answers) {
            if let Some(answer) = answer {
                cells.assign(&json::read::<ChangeSet>(&answer)?.applied_to(row)?.values().row(0));
            }
        }
        Ok(cells.into_pyarray(py))
    }

    /// These rows, followed by some that mix them with `reference` rows.
    fn with_mixtures(&self, reference: &Self, has_steps: bool) -> Raises<Self> {
        Ok(Self(xai_methods::with_mixtures(&self.0, &reference.0, has_steps)?))
    }

    /// The same rows in one table or two, of which the first starts with all of these.
    fn trials(&self, reference: &Self, has_steps: bool) -> Raises<Vec<Self>> {
        Ok(xai_methods::trials(&self.0, &reference.0, has_steps)?.into_iter().map(Self).collect())
    }

    /// Each row's value of each feature as an explanation shows it, in JSON.
    fn feature_values<'py>(&self, py: Python<'py>) -> Raises<ValueArrays<'py>> {
        let (schema, mut values) = (self.0.schema(), Values::default());
        py.detach(|| {
            for row in self.0.rows() {
                construct::feature_values(schema, row.cells())
                    .for_each(|value| values.push(&value));
            }
        });
        Ok(values.into_arrays(py))
    }
}

/// Cells that are stored by column are turned a few rows at a time, which stay in the cache.
fn by_rows(cells: &PyReadonlyArray2<'_, f64>) -> Array2<f64> {
    let cells = cells.as_array();
    let mut rows = Array2::zeros(cells.dim());
    let blocks = rows.axis_chunks_iter_mut(Axis(0), 256).zip(cells.axis_chunks_iter(Axis(0), 256));
    blocks.for_each(|(mut rows, cells)| rows.assign(&cells));
    rows
}
