//! Rows stored column by column, as the loops over many rows want them.

/// A matrix of cells in which each column is contiguous.
#[derive(Debug)]
pub(super) struct Columns {
    cells: Vec<f64>,
    rows: usize,
}

impl Columns {
    /// From rows of `width` cells, one after another.
    pub fn new(cells: &[f64], width: usize) -> Self {
        let rows = cells.len() / width;
        let mut columns = Vec::with_capacity(cells.len());
        (0..width).for_each(|column| columns.extend(cells.iter().skip(column).step_by(width)));
        Self { cells: columns, rows }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn column(&self, index: u32) -> &[f64] {
        &self.cells[index as usize * self.rows..][..self.rows]
    }
}
