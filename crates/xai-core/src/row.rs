//! One row, with or without the schema that gives its cells their meaning.

use std::ops::Deref;

use crate::Schema;

/// One row of a [`Table`](crate::Table). It reads as a slice of its cells.
///
/// It keeps its table's schema, so an explainer matches its columns and levels by name.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) cells: &'a [f64],
}

impl<'a> Row<'a> {
    /// Its table's schema.
    pub fn schema(self) -> &'a Schema {
        self.schema
    }

    /// The cells, in its table's order and coding.
    pub fn cells(self) -> &'a [f64] {
        self.cells
    }
}

impl Deref for Row<'_> {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        self.cells
    }
}

impl<'a> IntoIterator for Row<'a> {
    type Item = &'a f64;
    type IntoIter = std::slice::Iter<'a, f64>;

    fn into_iter(self) -> Self::IntoIter {
        self.cells.iter()
    }
}

impl<const N: usize> PartialEq<[f64; N]> for Row<'_> {
    fn eq(&self, cells: &[f64; N]) -> bool {
        self.cells == cells
    }
}

/// A row to explain: a [`Row`], whose columns and levels are matched by name, or bare numbers,
/// which must be in the explainer's own order and coding.
pub trait AsRow {
    /// The cells, and their schema if they have one.
    fn as_row(&self) -> (&[f64], Option<&Schema>);
}

impl AsRow for Row<'_> {
    fn as_row(&self) -> (&[f64], Option<&Schema>) {
        (self.cells, Some(self.schema))
    }
}

impl AsRow for [f64] {
    fn as_row(&self) -> (&[f64], Option<&Schema>) {
        (self, None)
    }
}

impl<const N: usize> AsRow for [f64; N] {
    fn as_row(&self) -> (&[f64], Option<&Schema>) {
        (self, None)
    }
}

impl AsRow for Vec<f64> {
    fn as_row(&self) -> (&[f64], Option<&Schema>) {
        (self, None)
    }
}

impl<T: AsRow + ?Sized> AsRow for &T {
    fn as_row(&self) -> (&[f64], Option<&Schema>) {
        (**self).as_row()
    }
}
