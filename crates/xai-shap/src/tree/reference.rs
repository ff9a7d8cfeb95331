//! The reference rows, and ways to send them down a tree.

use std::sync::OnceLock;

use xai_core::{
    Table,
    internal::lottery::{Lottery, tickets},
};

use super::{
    question::asking,
    shape::{Fork, Shape, Term},
    tiles::Tiles,
};

/// The reference data, in the layouts that the methods read.
#[derive(Debug)]
pub(super) struct Reference {
    table: Table,
    /// Column after column.
    columns: Vec<f64>,
    /// Each row's weight, if the rows have any. Rows are summed in an order that depends on the batch
    /// and on the threads, so these are whole numbers, whose sums do not.
    weights: Option<Vec<u64>>,
    total_weight: f64,
    lottery: OnceLock<Lottery>,
}

impl Reference {
    pub fn new(table: &Table) -> Self {
        let mut columns = Vec::with_capacity(table.values().len());
        table.values().columns().into_iter().for_each(|column| columns.extend(column));
        let weights = table.weights().map(tickets);
        let total = weights.as_ref().map_or(table.len() as u64, |weights| weights.iter().sum());
        Self {
            table: table.clone(),
            columns,
            weights,
            total_weight: total as f64,
            lottery: OnceLock::new(),
        }
    }

    pub fn weights(&self) -> Option<&[u64]> {
        self.weights.as_deref()
    }

    pub fn lottery(&self) -> &Lottery {
        self.lottery.get_or_init(|| Lottery::new(self.rows(), self.table.weights()))
    }

    pub fn total_weight(&self) -> f64 {
        self.total_weight
    }

    /// The weight of these rows together, which without weights is their number.
    #[inline(always)]
    pub fn weight_of(&self, rows: &[u32]) -> f64 {
        match &self.weights {
            None => f64::from(rows.len() as u32),
            Some(weights) => rows.iter().map(|&row| weights[row as usize]).sum::<u64>() as f64,
        }
    }

    pub fn rows(&self) -> usize {
        self.table.len()
    }

    pub fn width(&self) -> usize {
        self.table.schema().columns().len()
    }

    /// Row after row.
    pub fn cells(&self) -> &[f64] {
        cells(&self.table)
    }

    pub fn column(&self, index: usize) -> &[f64] {
        &self.columns[index * self.rows()..][..self.rows()]
    }

    pub fn tiles(&self) -> Tiles {
        Tiles::from_rows(self.cells(), self.width())
    }

    /// Moves to the front those of `rows` that go to the stated side, and counts them. It does not
    /// branch on an answer, which a processor could not guess.
    #[inline(always)]
    pub fn partition(&self, rows: &mut [u32], fork: &Fork, left: bool) -> usize {
        let cells = self.column(fork.column as usize);
        let mut count = 0;
        asking!(&fork.question, |goes_left| for index in 0..rows.len() {
            let row = rows[index];
            rows.swap(index, count);
            count += usize::from(goes_left(cells[row as usize]) == left);
        });
        count
    }

    /// The mean of the leaves that the rows reach.
    pub fn mean(&self, term: Term<'_>) -> f64 {
        let mut mean = 0.0;
        self.by_leaf(term.shape, |place, rows| {
            mean += term.values[place] * (self.weight_of(rows) / self.total_weight);
        });
        mean
    }

    /// The rows in the order of the leaves that they reach. It shows each leaf's to `visit`.
    pub fn by_leaf(&self, shape: &Shape, mut visit: impl FnMut(usize, &[u32])) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.rows() as u32).collect();
        let mut waiting = vec![(0, &mut order[..])];
        while let Some((place, rows)) = waiting.pop() {
            match &shape.places[place].fork {
                _ if rows.is_empty() => {}
                Some(fork) => {
                    let count = self.partition(rows, fork, true);
                    let (left, right) = rows.split_at_mut(count);
                    waiting.extend([(fork.right as usize, right), (place + 1, left)]);
                }
                None => visit(place, rows),
            }
        }
        order
    }
}

/// A table's cells, row after row.
pub(super) fn cells(table: &Table) -> &[f64] {
    table.values().to_slice().expect("a table's rows are contiguous")
}
