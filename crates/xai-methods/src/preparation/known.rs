//! The prepared cells of each of some input values.

use xai_core::{Column, Table, ndarray::ArrayView1};

use super::cells::{Entry, PreparedCells};

/// Each column's distinct cells in ascending order, with a missing one last.
pub(super) type Keys = Vec<Vec<f64>>;

pub(super) struct Known {
    pub keys: Keys,
    /// By column, where each key's entries start, and then where the last one's end.
    starts: Vec<Vec<usize>>,
    entries: Vec<Vec<Entry>>,
}

/// A table's keys. Its cells have one NaN and one zero, so their bits tell them apart.
pub(super) fn keys_of(table: &Table) -> Keys {
    let distinct = |(column, cells): (&Column, ArrayView1<'_, f64>)| {
        let mut keys = match column.levels() {
            // There are far fewer levels than rows to sort.
            Some(levels) => {
                let mut seen = vec![false; levels.len() + 1];
                let is_new = |cell: &f64| {
                    let slot = if cell.is_nan() { levels.len() } else { *cell as usize };
                    !std::mem::replace(&mut seen[slot], true)
                };
                Vec::from_iter(cells.iter().copied().filter(is_new))
            }
            None => cells.to_vec(),
        };
        keys.sort_unstable_by(f64::total_cmp);
        keys.dedup_by_key(|key| key.to_bits());
        keys
    };
    table.schema().columns().iter().zip(table.values().columns()).map(distinct).collect()
}

impl Known {
    /// Row i of `prepared` must come from the i-th of each column's `keys`, as far as those go.
    pub fn new(keys: Keys, prepared: &PreparedCells, owners: &[Option<usize>]) -> Self {
        let mut starts = vec![vec![0]; keys.len()];
        let mut entries = vec![Vec::new(); keys.len()];
        let mut unfinished = Vec::from_iter(0..keys.len());
        for row in 0..keys.iter().map(Vec::len).max().unwrap_or(0) {
            for &entry in prepared.row(row) {
                if let Some(owner) = owners[entry.0].filter(|&owner| row < keys[owner].len()) {
                    entries[owner].push(entry);
                }
            }
            unfinished.retain(|&column| row < keys[column].len());
            unfinished.iter().for_each(|&column| starts[column].push(entries[column].len()));
        }
        Self { keys, starts, entries }
    }

    #[inline]
    pub fn entries(&self, column: usize, cell: f64) -> Option<&[Entry]> {
        let keys = &self.keys[column];
        // A level's index is its place, unless an earlier level never occurs.
        let place = match keys.get(cell as usize) {
            Some(&key) if key == cell => cell as usize,
            _ => keys.binary_search_by(|key| key.total_cmp(&cell)).ok()?,
        };
        Some(self.entries_at(column, place))
    }

    /// The entries of the key at this `place` among a column's.
    #[inline]
    pub fn entries_at(&self, column: usize, place: usize) -> &[Entry] {
        let starts = &self.starts[column];
        &self.entries[column][starts[place]..starts[place + 1]]
    }
}
