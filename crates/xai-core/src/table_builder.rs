//! Building a table column by column.

use std::{borrow::Cow, collections::BTreeSet, sync::Arc};

use ndarray::Array2;

use crate::{Column, Error, Result, Schema, Table};

/// Collects columns for a [`Table`]. Made by [`Table::builder`].
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct TableBuilder {
    columns: Vec<(Column, Vec<f64>)>,
}

impl TableBuilder {
    /// Adds a column of numbers, or of `Option`s of them. NaN and `None` are missing.
    pub fn continuous(self, name: &str, cells: impl IntoIterator<Item: NumericCell>) -> Self {
        self.with(Column::continuous(name), cells.into_iter().map(|cell| cell.number()).collect())
    }

    /// Adds a column of whole numbers, or of `Option`s of them. NaN and `None` are missing.
    pub fn integer(self, name: &str, cells: impl IntoIterator<Item: NumericCell>) -> Self {
        self.with(Column::integer(name), cells.into_iter().map(|cell| cell.number()).collect())
    }

    /// Adds a column of categories, as strings or as `Option`s of them with `None` for missing.
    ///
    /// The levels are the distinct strings in sorted order, and a model receives their indices.
    /// So two tables may code a level differently. Explainers match levels by name, but for
    /// [`predict`](crate::predict) and for reference data, [`Table::aligned_to`] must first give
    /// them the model's codes.
    pub fn categorical(self, name: &str, cells: impl IntoIterator<Item: CategoricalCell>) -> Self {
        let cells = Vec::from_iter(cells);
        let cells: Vec<Option<&str>> = cells.iter().map(CategoricalCell::level).collect();
        let levels = Vec::from_iter(BTreeSet::from_iter(cells.iter().flatten().copied()));
        let code = |cell: &str| levels.partition_point(|&level| level < cell) as f64;
        let codes = cells.iter().map(|cell| cell.map_or(f64::NAN, code)).collect();
        self.with(Column::categorical(name, &levels), codes)
    }

    /// The table.
    ///
    /// # Errors
    /// If the columns differ in length, and as [`Schema::new`] and [`Table::new`].
    pub fn build(self) -> Result<Table> {
        let schema = Schema::new(self.columns.iter().map(|(column, _)| column.clone()))?;
        let (first, rows) = (self.columns[0].0.name(), self.columns[0].1.len());
        if let Some((column, cells)) = self.columns.iter().find(|(_, cells)| cells.len() != rows) {
            let (name, found) = (column.name(), cells.len());
            let cause = format!("column {name:?} has {found} rows, but {first:?} has {rows}");
            return Err(Error::Schema(cause));
        }
        let cell = |(row, column): (usize, usize)| self.columns[column].1[row];
        Table::new(schema, Array2::from_shape_fn((rows, self.columns.len()), cell))
    }

    fn with(mut self, column: Column, cells: Vec<f64>) -> Self {
        self.columns.push((column, cells));
        self
    }
}

/// A cell for [`TableBuilder::continuous`] or [`TableBuilder::integer`].
pub trait NumericCell {
    /// The nearest `f64`, which is exact for integers up to 2⁵³ in size. NaN if the cell is missing.
    fn number(&self) -> f64;
}

macro_rules! numbers_are_cells {
    ($($number:ty),*) => {$(
        impl NumericCell for $number {
            fn number(&self) -> f64 {
                *self as f64
            }
        }
    )*};
}

numbers_are_cells!(f64, f32, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl NumericCell for bool {
    fn number(&self) -> f64 {
        f64::from(*self)
    }
}

impl<T: NumericCell + ?Sized> NumericCell for &T {
    fn number(&self) -> f64 {
        (**self).number()
    }
}

impl<T: NumericCell> NumericCell for Option<T> {
    fn number(&self) -> f64 {
        self.as_ref().map_or(f64::NAN, T::number)
    }
}

/// A cell for [`TableBuilder::categorical`]. Implement it to pass an enum of your own.
pub trait CategoricalCell {
    /// The level's name, or `None` if the cell is missing.
    fn level(&self) -> Option<&str>;
}

macro_rules! strings_are_cells {
    ($($string:ty),*) => {$(
        impl CategoricalCell for $string {
            fn level(&self) -> Option<&str> {
                Some(self)
            }
        }
    )*};
}

strings_are_cells!(str, String, Arc<str>, Cow<'_, str>);

impl<T: CategoricalCell + ?Sized> CategoricalCell for &T {
    fn level(&self) -> Option<&str> {
        (**self).level()
    }
}

impl<T: CategoricalCell> CategoricalCell for Option<T> {
    fn level(&self) -> Option<&str> {
        self.as_ref()?.level()
    }
}
