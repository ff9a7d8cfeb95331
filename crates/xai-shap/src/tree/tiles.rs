//! Rows in the layout that vector instructions want.

/// The rows in a tile.
pub(super) const TILE: usize = 32;

/// A matrix cut into tiles of rows, each stored column by column. The last is padded.
#[derive(Debug)]
pub(super) struct Tiles {
    strips: Vec<[f64; TILE]>,
    width: usize,
    rows: usize,
}

impl Tiles {
    pub fn zeros(rows: usize, width: usize) -> Self {
        Self { strips: vec![[0.0; TILE]; rows.div_ceil(TILE) * width], width, rows }
    }

    /// From rows of `width` cells, one after another.
    pub fn from_rows(cells: &[f64], width: usize) -> Self {
        let mut tiles = Self::zeros(cells.len() / width, width);
        for (tile, cells) in tiles.iter_mut().zip(cells.chunks(TILE * width)) {
            for (row, cells) in cells.chunks_exact(width).enumerate() {
                tile.iter_mut().zip(cells).for_each(|(strip, &cell)| strip[row] = cell);
            }
        }
        tiles
    }

    /// The rows, one after another.
    pub fn to_rows(&self) -> Vec<f64> {
        let mut cells = vec![0.0; self.rows * self.width];
        for (tile, cells) in self.iter().zip(cells.chunks_mut(TILE * self.width)) {
            for (row, cells) in cells.chunks_exact_mut(self.width).enumerate() {
                cells.iter_mut().zip(tile).for_each(|(cell, strip)| *cell = strip[row]);
            }
        }
        cells
    }

    /// Not counting the padding.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of tiles.
    pub fn count(&self) -> usize {
        self.rows.div_ceil(TILE)
    }

    /// Each tile's columns.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[[f64; TILE]]> {
        self.strips.chunks_exact(self.width)
    }

    #[inline(always)]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [[f64; TILE]]> {
        self.strips.chunks_exact_mut(self.width)
    }
}
