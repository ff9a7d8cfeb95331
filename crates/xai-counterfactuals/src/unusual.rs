//! Whether a changed row is unlike every real one.
//!
//! The distance to the nearest real row hardly moves when one of twenty columns does. So each changed
//! value is looked at alone, and then beside each other column. That also gives a reason to print.

use xai_core::{
    Table,
    internal::{
        construct,
        text::{printable, short_value},
    },
};

/// A pair of values is unusual if no row has both, though this many would if they were independent.
const EXPECTED_ROWS: f64 = 12.0;
/// A number is near those that are within at least this share of the rows on either side of it.
const NEAR_SHARE: f64 = 0.05;

#[derive(Debug, Clone)]
pub(crate) struct RealRows {
    data: Table,
    /// Each column's values that are not missing, in ascending order.
    sorted: Vec<Vec<f64>>,
    feature_of_columns: Vec<usize>,
}

/// The values of a column that count as near one value, and the share of the rows that have them.
struct Window {
    low: f64,
    high: f64,
    share: f64,
}

impl RealRows {
    pub fn new(data: &Table) -> Self {
        let sorted =
            |column| xai_core::internal::bins::sorted_values(data.rows().map(|row| row[column]));
        Self {
            data: data.clone(),
            sorted: (0..data.schema().columns().len()).map(sorted).collect(),
            feature_of_columns: construct::feature_of_columns(data.schema()),
        }
    }

    /// How the row with these `cells` is unlike every reference row, in a column where it is not `row`.
    pub fn oddity(&self, row: &[f64], cells: &[f64]) -> Option<String> {
        let mut changed = (0..row.len()).filter(|&own| row[own].to_bits() != cells[own].to_bits());
        let windows = Vec::from_iter((0..row.len()).map(|own| self.window(own, cells[own])));
        changed.find_map(|column| {
            self.unseen(column, cells).or_else(|| self.unpaired(column, cells, &windows))
        })
    }

    fn unseen(&self, column: usize, cells: &[f64]) -> Option<String> {
        let (described, sorted, cell) =
            (&self.data.schema().columns()[column], &self.sorted[column], cells[column]);
        let (name, value) = (printable(described.name()), described.value(cell));
        if described.levels().is_some() {
            let is_absent = sorted.binary_search_by(|own| own.total_cmp(&cell)).is_err();
            return is_absent.then(|| format!("no reference row has {name} = {value}"));
        }
        let (least, most) = (*sorted.first()?, *sorted.last()?);
        // The ends of the data may have been stored in 32 bits.
        let is_inside = |cell: f64| (least..=most).contains(&cell);
        (!is_inside(cell) && !is_inside(f64::from(cell as f32))).then(|| {
            let [least, most] = [least, most].map(|end| short_value(&described.value(end)));
            format!("{name} = {value} is outside the reference data's range of {least} to {most}")
        })
    }

    fn unpaired(&self, column: usize, cells: &[f64], windows: &[Window]) -> Option<String> {
        let own = &windows[column];
        let expected = |other: usize| self.data.len() as f64 * own.share * windows[other].share;
        let mut unmet = Vec::from_iter((0..cells.len()).filter(|&other| {
            self.feature_of_columns[other] != self.feature_of_columns[column]
                && expected(other) >= EXPECTED_ROWS
        }));
        for row in self.data.rows().filter(|row| own.holds(row[column])) {
            unmet.retain(|&other| !windows[other].holds(row[other]));
            if unmet.is_empty() {
                break;
            }
        }
        let other = unmet.into_iter().max_by(|&a, &b| expected(a).total_cmp(&expected(b)))?;
        let [own, other] = [column, other].map(|column| {
            let described = &self.data.schema().columns()[column];
            let word = if windows[column].low == windows[column].high { "=" } else { "near" };
            format!(
                "{} {word} {}",
                printable(described.name()),
                short_value(&described.value(cells[column]))
            )
        });
        Some(format!("no reference row has {own} together with {other}"))
    }

    fn window(&self, column: usize, cell: f64) -> Window {
        let (sorted, rows) = (&self.sorted[column], self.data.len() as f64);
        let count = |low: f64, high: f64| {
            [sorted.partition_point(|&own| own < low), sorted.partition_point(|&own| own <= high)]
        };
        let (mut low, mut high) = (cell, cell);
        let is_number = self.data.schema().columns()[column].levels().is_none();
        if is_number && !cell.is_nan() && !sorted.is_empty() {
            // In a small table the window is wider, so that two of them are expected to share enough rows.
            let wanted = (2.0 * NEAR_SHARE).max(1.1 * (EXPECTED_ROWS / rows).sqrt()) * rows;
            let [start, end] = count(cell, cell);
            let lacking = (wanted.ceil() as usize).min(sorted.len()).saturating_sub(end - start);
            let below =
                lacking.div_ceil(2).max(lacking.saturating_sub(sorted.len() - end)).min(start);
            if lacking > 0 {
                low = low.min(sorted[(start - below).min(sorted.len() - 1)]);
                high = high.max(sorted[(end + lacking - below).clamp(1, sorted.len()) - 1]);
            }
        }
        let [start, end] = count(low, high);
        Window { low, high, share: (end - start) as f64 / rows }
    }
}

impl Window {
    fn holds(&self, cell: f64) -> bool {
        (self.low..=self.high).contains(&cell)
    }
}
