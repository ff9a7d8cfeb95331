//! Rows that store only some of their cells.

use std::ops::Range;

use rand::RngExt;
use xai_core::{
    Error, Result, Table,
    internal::{random::StreamKey, settings::require, weights::counted},
    ndarray::Array2,
};

/// How many mixtures of rows check a model that was read.
const MIXTURES: usize = 256;

/// A stored cell, after the position of its column.
pub(super) type Entry = (u32, f64);

/// One column's cell in each of two rows. At least one of the rows stores it.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub column: u32,
    pub own: Option<f64>,
    pub other: Option<f64>,
}

/// A matrix in compressed rows. A cell that is not stored is *absent*, which need not mean zero.
#[derive(Debug, Clone)]
pub struct SparseRows {
    width: usize,
    /// Where each row's entries start, followed by where the last row's end.
    starts: Vec<usize>,
    columns: Vec<u32>,
    cells: Vec<f64>,
    /// How much each row counts as reference data, unless all count alike.
    weights: Option<Vec<f64>>,
}

impl SparseRows {
    /// Takes the three arrays of the compressed sparse row format.
    ///
    /// # Errors
    /// If the arrays do not fit each other, or a row's columns do not ascend within the width.
    pub fn new(
        width: usize,
        starts: Vec<usize>,
        columns: Vec<u32>,
        cells: Vec<f64>,
    ) -> Result<Self> {
        let is_row = |ends: &[usize]| {
            columns.get(ends[0]..ends[1]).is_some_and(|row| {
                row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&c| (c as usize) < width)
            })
        };
        let are_ends_right = (starts.first(), starts.last()) == (Some(&0), Some(&cells.len()));
        if !(are_ends_right && columns.len() == cells.len() && starts.windows(2).all(is_row)) {
            return Err(Error::Schema("the sparse matrix's indices are damaged".into()));
        }
        Ok(Self { width, starts, columns, cells, weights: None })
    }

    /// The same rows, each standing for its weight's share of a population.
    ///
    /// # Errors
    /// Unless each row has one weight, which is finite and above 0.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self> {
        require(!weights.contains(&0.0), "a sparse row's weight", 0, "above 0")?;
        let rows = Table::from_array(Array2::zeros((self.len(), 1)))?.with_weights(weights)?;
        Ok(Self { weights: counted(&rows)?.weights().map(<[f64]>::to_vec), ..self })
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The share of the population that some rows stand for.
    pub(super) fn share(&self, rows: impl IntoIterator<Item = usize>) -> f64 {
        let own = rows.into_iter().fold(0.0, |sum, row| sum + self.weight(row));
        own / (0..self.len()).map(|row| self.weight(row)).sum::<f64>()
    }

    /// A `table` that stands for some of the rows, with their weights.
    pub(super) fn weigh(&self, rows: Range<usize>, table: Table) -> Result<Table> {
        match &self.weights {
            Some(weights) => table.with_weights(weights[rows].iter().copied()),
            None => Ok(table),
        }
    }

    pub(super) fn without_rows(width: usize) -> Self {
        Self { width, starts: vec![0], columns: Vec::new(), cells: Vec::new(), weights: None }
    }

    /// The arrays that [`SparseRows::new`] takes.
    pub fn into_arrays(self) -> (Vec<usize>, Vec<u32>, Vec<f64>) {
        (self.starts, self.columns, self.cells)
    }

    /// Rows that each take some cells from one of these rows, and the rest from a `reference` row.
    /// Shapley values rest on such mixtures, so a model that was read must be right for them too.
    #[must_use]
    pub fn mixtures(&self, reference: &Self) -> Self {
        let mut stream = StreamKey::new(0, "mixtures").stream();
        let mut mixtures = Self::without_rows(self.width);
        for mixture in (0..MIXTURES).filter(|_| self.len() > 0 && reference.len() > 0) {
            let donor = stream.random_range(0..reference.len());
            let pairs = self.paired(mixture * self.len() / MIXTURES, reference, donor);
            mixtures.push(pairs.into_iter().filter_map(|Pair { column, own, other }| {
                Some((column, if stream.random() { own } else { other }?))
            }));
        }
        mixtures
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    /// The memory that the entries take.
    pub(super) fn bytes(&self) -> usize {
        self.cells.len() * (size_of::<u32>() + size_of::<f64>())
    }

    /// The most entries in one row.
    pub(super) fn longest(&self) -> usize {
        self.starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
    }

    pub(super) fn columns(&self, row: usize) -> &[u32] {
        &self.columns[self.starts[row]..self.starts[row + 1]]
    }

    pub(super) fn entries(&self, row: usize) -> impl Iterator<Item = Entry> {
        self.columns(row).iter().copied().zip(self.cells[self.starts[row]..].iter().copied())
    }

    /// Adds a row, whose columns must ascend.
    pub(super) fn push(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for (column, cell) in entries {
            self.columns.push(column);
            self.cells.push(cell);
        }
        self.starts.push(self.cells.len());
    }

    /// A child of `key` for one row's entries.
    pub(super) fn keyed(&self, row: usize, key: StreamKey) -> StreamKey {
        key.with_all(self.entries(row).flat_map(|(column, cell)| [column.into(), cell.to_bits()]))
    }

    /// The columns that `row` or a row of `others` stores, in ascending order.
    pub(super) fn paired(&self, row: usize, others: &Self, other_row: usize) -> Vec<Pair> {
        let mut own = self.entries(row).peekable();
        let mut other = others.entries(other_row).peekable();
        let mut pairs = Vec::new();
        while let Some(column) = own.peek().into_iter().chain(other.peek()).map(|e| e.0).min() {
            let [own, other] = [&mut own, &mut other]
                .map(|entries| entries.next_if(|entry| entry.0 == column).map(|entry| entry.1));
            pairs.push(Pair { column, own, other });
        }
        pairs
    }

    /// Some rows with every cell of these ascending `columns`, and no other column.
    pub(super) fn written_out(
        &self,
        rows: Range<usize>,
        columns: &[u32],
        absent: f64,
    ) -> Array2<f64> {
        let mut cells = Array2::from_elem((rows.len(), columns.len()), absent);
        for (row, mut written) in rows.zip(cells.rows_mut()) {
            for (column, cell) in self.entries(row) {
                if let Ok(place) = columns.binary_search(&column) {
                    written[place] = cell;
                }
            }
        }
        cells
    }
}
