//! The output of a Pipeline's steps. It is kept sparse, as encoders make mostly zeros.

use xai_core::{Error, Result, ndarray::ArrayView2};

/// A prepared column and its value.
pub(crate) type Entry = (usize, f64);

/// Rows of prepared cells.
pub struct PreparedCells {
    pub(super) width: usize,
    pub(super) is_sparse: bool,
    /// Where each row's entries start, and then where the last row's end.
    starts: Vec<usize>,
    /// Within a row they are in the order of their columns.
    entries: Vec<Entry>,
}

impl PreparedCells {
    /// The cells of a matrix. Its zeros get no entries.
    pub fn dense(cells: ArrayView2<'_, f64>) -> Self {
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for row in cells.rows() {
            entries.extend(row.iter().copied().enumerate().filter(|&(_, cell)| cell != 0.0));
            starts.push(entries.len());
        }
        Self { width: cells.ncols(), is_sparse: false, starts, entries }
    }

    /// The cells of a matrix in compressed sparse rows. A zero that is stored keeps its entry.
    ///
    /// # Errors
    /// Unless the rows' ranges are in order, and each row's columns ascend below `width`.
    pub fn sparse(width: usize, starts: Vec<usize>, entries: Vec<(usize, f64)>) -> Result<Self> {
        let has_ranges = starts.is_sorted() && starts.last() == Some(&entries.len());
        let cells = Self { width, is_sparse: true, starts, entries };
        let is_sound = |row: &[Entry]| {
            row.is_sorted_by(|a, b| a.0 < b.0) && row.last().is_none_or(|last| last.0 < width)
        };
        if has_ranges && (0..cells.len()).all(|row| is_sound(cells.row(row))) {
            return Ok(cells);
        }
        Err(Error::Format("the sparse matrix is not in canonical form".into()))
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

/// The value of one prepared column among `entries`, which are in the order of their columns.
pub(super) fn find(entries: &[Entry], target: usize) -> Option<f64> {
    entries.binary_search_by_key(&target, |entry| entry.0).ok().map(|place| entries[place].1)
}
