//! Rows of numbers under a schema.

use std::{collections::HashMap, sync::Arc};

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::{
    AsRow, Column, Error, Result, Row, Schema, TableBuilder, Value,
    internal::{settings::out_of_range, weights},
};

/// The most levels that an error lists.
const LEVELS_LISTED: usize = 10;

/// Rows whose cells have been checked against a [`Schema`]. Cheap to clone.
///
/// A missing cell is NaN, and a categorical cell is the index of its level.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "StoredTable", into = "StoredTable")]
pub struct Table {
    schema: Schema,
    values: Arc<Array2<f64>>,
    weights: Option<Arc<[f64]>>,
}

impl Table {
    /// A table of these rows.
    ///
    /// # Errors
    /// If the width is not the schema's, or a cell is infinite or does not fit its column's kind.
    pub fn new(schema: Schema, values: Array2<f64>) -> Result<Self> {
        let expected = schema.columns().len();
        if values.ncols() != expected {
            return Err(Error::WrongWidth { expected, found: values.ncols() });
        }
        let mut values = if values.is_standard_layout() {
            values
        } else {
            values.as_standard_layout().to_owned()
        };
        // One NaN and one zero, so that equal rows have equal bits and get equal random streams.
        values.mapv_inplace(|cell| if cell.is_nan() { f64::NAN } else { cell + 0.0 });
        let table = Self { schema, values: Arc::new(values), weights: None };
        table
            .rows()
            .enumerate()
            .try_for_each(|(index, row)| table.schema.check_row(index, &row))?;
        Ok(table)
    }

    /// A table of continuous columns named `x0`, `x1` and so on.
    ///
    /// # Errors
    /// If there is no column, or a cell is infinite.
    pub fn from_array(values: Array2<f64>) -> Result<Self> {
        Self::new(Schema::continuous((0..values.ncols()).map(|index| format!("x{index}")))?, values)
    }

    /// A table from rows given as slices, vectors or arrays, or from other tables' [`Row`]s, whose
    /// columns and levels are matched by name.
    ///
    /// # Errors
    /// As [`Table::new`] and [`Table::aligned_to`].
    pub fn from_rows(schema: Schema, rows: impl IntoIterator<Item: AsRow>) -> Result<Self> {
        let expected = schema.columns().len();
        let mut values = Array2::zeros((0, expected));
        for row in rows {
            let aligned;
            let row = match row.as_row() {
                (cells, Some(own)) if own.columns() != schema.columns() => {
                    let alone = Self::from_cells(own, cells)?.aligned_to(&schema);
                    aligned = alone.map_err(|error| in_row(values.nrows(), error))?;
                    aligned.cells()
                }
                (cells, _) => cells,
            };
            let wrong_width = |_| Error::WrongWidth { expected, found: row.len() };
            values.push_row(row.into()).map_err(wrong_width)?;
        }
        Self::new(schema, values)
    }

    /// Builds a table column by column, with categories given as strings.
    pub fn builder() -> TableBuilder {
        TableBuilder::default()
    }

    /// The same rows with `columns` as one feature. See [`Schema::with_group`].
    ///
    /// # Errors
    /// As [`Schema::with_group`].
    pub fn with_group(
        self,
        name: impl AsRef<str>,
        columns: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        Ok(Self { schema: self.schema.with_group(name, columns)?, ..self })
    }

    /// The same rows, each standing for its weight's share of a population, as in a survey.
    ///
    /// As reference data, a row of weight 3 counts as three such rows of weight 1. Only the ratios
    /// matter, and a row of weight 0 plays no part. The weights of rows that are explained, or that
    /// a model is fitted to, are not used.
    ///
    /// ```
    /// let data = xai_core::Table::builder().integer("age", [20, 40, 60]).build()?;
    /// let data = data.with_weights([9.0, 1.0, 0.5])?;
    /// assert_eq!(data.select([2, 0])?.weights(), Some(&[0.5, 9.0][..]));
    /// # Ok::<(), xai_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless each row has one weight, which is finite and not negative, and some are above 0.
    pub fn with_weights(self, weights: impl IntoIterator<Item: Into<f64>>) -> Result<Self> {
        let weights: Arc<[f64]> = weights.into_iter().map(Into::into).collect();
        weights::require_valid(&weights, self.len())?;
        weights::require_one_above_zero(&weights)?;
        Ok(self.weighted(Some(weights)))
    }

    /// Each row's weight as it was given, if the rows have weights.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The same rows with `weights` that are known to be valid.
    pub(crate) fn weighted(self, weights: Option<Arc<[f64]>>) -> Self {
        Self { weights, ..self }
    }

    /// The columns' names and kinds.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// All cells, rows × columns.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.nrows()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One row.
    ///
    /// # Panics
    /// If `index` is not below [`Table::len`], as indexing a slice does.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        let width = self.values.ncols();
        Row { schema: &self.schema, cells: &self.cells()[index * width..][..width] }
    }

    /// Every row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        let rows = self.cells().chunks_exact(self.values.ncols());
        rows.map(|cells| Row { schema: &self.schema, cells })
    }

    /// The rows at these positions, in this order.
    ///
    /// # Errors
    /// If a position is past the last row.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Result<Self> {
        let rows: Vec<usize> = rows.into_iter().collect();
        if let Some(row) = rows.iter().find(|&&row| row >= self.len()) {
            return Err(out_of_range("row", row, format!("below {}", self.len())));
        }
        let weights = self.weights().map(|all| rows.iter().map(|&row| all[row]).collect());
        Ok(Self::new(self.schema.clone(), self.values.select(Axis(0), &rows))?.weighted(weights))
    }

    /// These rows under another schema. Columns and levels are matched by name, and columns that
    /// `schema` lacks are left out.
    ///
    /// # Errors
    /// If a column is absent, is categorical on one side only, or holds a value that `schema`
    /// does not allow, such as an unknown level.
    pub fn aligned_to(&self, schema: &Schema) -> Result<Self> {
        if self.schema.columns() == schema.columns() {
            return Ok(Self { schema: schema.clone(), ..self.clone() });
        }
        let mut values = Array2::zeros((self.len(), schema.columns().len()));
        for (wanted, mut cells) in schema.columns().iter().zip(values.columns_mut()) {
            let source = self.schema.index_of(wanted.name())?;
            cells.assign(&self.values.column(source));
            recode(&self.schema.columns()[source], wanted, cells.iter_mut())?;
        }
        Ok(Self::new(schema.clone(), values)?.weighted(self.weights.clone()))
    }

    fn from_cells(schema: &Schema, cells: &[f64]) -> Result<Self> {
        Self::new(schema.clone(), Array1::from(cells.to_vec()).insert_axis(Axis(0)))
    }

    fn cells(&self) -> &[f64] {
        self.values.as_slice().expect("the constructor stores rows contiguously")
    }
}

impl PartialEq for Table {
    /// Missing cells equal each other.
    fn eq(&self, other: &Self) -> bool {
        let bits = |cell: &f64| cell.to_bits();
        self.schema == other.schema
            && self.weights == other.weights
            && self.values.iter().map(bits).eq(other.values.iter().map(bits))
    }
}

/// The stored form. JSON has no NaN, so a missing cell is `null`, and an infinite one is text.
#[derive(Serialize, Deserialize)]
struct StoredTable {
    schema: Schema,
    rows: Vec<Vec<Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weights: Option<Vec<f64>>,
}

impl From<Table> for StoredTable {
    fn from(table: Table) -> Self {
        let store = |row: Row<'_>| row.iter().map(|&cell| cell.into()).collect();
        let weights = table.weights().map(<[f64]>::to_vec);
        Self { rows: table.rows().map(store).collect(), schema: table.schema, weights }
    }
}

impl TryFrom<StoredTable> for Table {
    type Error = Error;

    fn try_from(stored: StoredTable) -> Result<Self> {
        let restore = |row: Vec<Value>| row.iter().map(Value::as_cell).collect::<Option<Vec<_>>>();
        let rows = stored.rows.into_iter().map(restore).collect::<Option<Vec<_>>>();
        let rows = rows.ok_or_else(|| Error::Format("a stored cell is not a number".into()))?;
        let table = Self::from_rows(stored.schema, rows)?;
        // A selection may have kept only rows of weight 0, so that is no fault here.
        stored.weights.iter().try_for_each(|own| weights::require_valid(own, table.len()))?;
        Ok(table.weighted(stored.weights.map(Into::into)))
    }
}

fn in_row(row: usize, error: Error) -> Error {
    match error {
        Error::Cell { column, cause, .. } => Error::Cell { row, column, cause },
        other => other,
    }
}

/// Turns indices of `from`'s levels into indices of the levels of `to` that have the same names.
fn recode<'a>(from: &Column, to: &Column, cells: impl Iterator<Item = &'a mut f64>) -> Result<()> {
    let column = to.name();
    let (old, new) = match (from.levels(), to.levels()) {
        (Some(old), Some(new)) => (old, new),
        (None, None) if from.time_kind() == to.time_kind() => return Ok(()),
        (None, None) => {
            let cause = format!("column {column:?} holds numbers or times of another kind");
            return Err(Error::Schema(cause));
        }
        (old, _) => {
            let kinds = ["numbers", "categories"];
            let (found, expected) = (kinds[old.is_some() as usize], kinds[old.is_none() as usize]);
            return Err(Error::Schema(format!("column {column:?} holds {found}, not {expected}")));
        }
    };
    let codes: HashMap<&str, usize> = new.iter().enumerate().map(|(i, l)| (&**l, i)).collect();
    for (row, cell) in cells.enumerate().filter(|(_, cell)| !cell.is_nan()) {
        let level = &*old[*cell as usize];
        *cell = *codes.get(level).ok_or_else(|| Error::Cell {
            row,
            column: column.into(),
            cause: match new.len() {
                ..=LEVELS_LISTED => format!("{level:?} is not one of its known levels, {new:?}"),
                count => format!("{level:?} is not one of its {count} known levels"),
            },
        })? as f64;
    }
    Ok(())
}
