//! The bins and levels by which the search counts rows.
//!
//! Each column has a run of *slots*: one for each bin or level, and a last one for missing values.

use std::ops::Range;

use xai_core::{
    Table,
    internal::bins::{readable_edges, summarise_columns},
};

const BINS: usize = 48;

#[derive(Debug)]
pub(super) struct Grid {
    columns: Vec<ColumnGrid>,
}

#[derive(Debug)]
struct ColumnGrid {
    edges: Vec<f64>,
    is_categorical: bool,
    slots: Range<usize>,
}

impl Grid {
    pub fn new(rows: &Table) -> Self {
        let described = rows.schema().columns();
        let edges = summarise_columns(rows, |column, sorted| {
            readable_edges(&described[column], &sorted.values, sorted.quantile_edges(BINS))
        });
        let mut end = 0;
        let columns = edges.into_iter().zip(described).map(|(edges, column)| {
            let start = end;
            end += column.levels().map_or(edges.len() + 1, <[_]>::len) + 1;
            ColumnGrid { edges, is_categorical: column.levels().is_some(), slots: start..end }
        });
        Self { columns: columns.collect() }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn slot_count(&self) -> usize {
        self.columns.last().map_or(0, |column| column.slots.end)
    }

    pub fn slots(&self, column: usize) -> Range<usize> {
        self.columns[column].slots.clone()
    }

    pub fn edges(&self, column: usize) -> &[f64] {
        &self.columns[column].edges
    }

    pub fn is_categorical(&self, column: usize) -> bool {
        self.columns[column].is_categorical
    }

    pub fn slot_of(&self, column: usize, cell: f64) -> usize {
        let ColumnGrid { edges, is_categorical, slots } = &self.columns[column];
        match cell {
            _ if cell.is_nan() => slots.end - 1,
            _ if *is_categorical => slots.start + cell as usize,
            _ => slots.start + edges.partition_point(|&edge| edge < cell),
        }
    }

    /// The slot of each cell, row after row.
    pub fn slots_of(&self, rows: &Table) -> Vec<u32> {
        let cells = rows.rows().flat_map(|row| row.cells().iter().enumerate());
        cells.map(|(column, &cell)| self.slot_of(column, cell) as u32).collect()
    }
}
