//! Columns that are missing in every row to explain, as after a failed join or export.

use xai_core::{Table, internal::weights};

/// So many gaps are put down to chance only if they are at least this likely.
const LEAST_CHANCE: f64 = 1e-3;
/// One row with a gap is an ordinary row, however rare gaps are.
const FEWEST_ROWS: i32 = 10;

/// Follows the rows to explain, which may come in chunks.
pub struct EmptyColumns {
    rows: i32,
    /// The positions of the columns that have had no value so far.
    empty: Vec<usize>,
}

impl EmptyColumns {
    /// Starts with no rows, under the columns of `data`.
    pub fn new(data: &Table) -> Self {
        Self { rows: 0, empty: (0..data.schema().columns().len()).collect() }
    }

    /// Adds rows that have those columns.
    pub fn watch(&mut self, chunk: &Table) {
        self.rows = self.rows.saturating_add(chunk.len() as i32);
        self.empty.retain(|&column| chunk.rows().all(|row| row[column].is_nan()));
    }

    /// A warning for each column whose gaps would be a rare chance among rows like those of `data`.
    /// If `data` has no gap in it at all, each row has a warning of its own instead.
    pub fn warnings(&self, data: &Table) -> Vec<String> {
        if self.rows < FEWEST_ROWS || self.empty.is_empty() {
            return Vec::new();
        }
        let Ok(data) = &weights::counted(data) else { return Vec::new() };
        let warning = |&column: &usize| {
            let is_gap = data.rows().map(|row| row[column].is_nan());
            let gaps = is_gap.clone().filter(|&is_gap| is_gap).count();
            let share = weights::mean(data, is_gap.map(f64::from));
            (gaps > 0 && share.powi(self.rows) < LEAST_CHANCE).then(|| {
                let how_many = match data.weights() {
                    Some(_) => format!("{:.1}% by weight", 100.0 * share),
                    None => gaps.to_string(),
                };
                format!(
                    "{} is missing in every row that was read, but in only {how_many} of the {} \
                     rows of the data; its attributions describe that gap",
                    data.schema().columns()[column].name(),
                    data.len()
                )
            })
        };
        self.empty.iter().filter_map(warning).collect()
    }
}
