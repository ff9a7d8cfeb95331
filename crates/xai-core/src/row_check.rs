//! Warnings about a row's values, which hold whatever method explains the row.

use std::{collections::HashMap, sync::Arc};

use crate::{
    Column, Result, Schema, Table, Warning, WarningKind,
    internal::{text::short_value, weights::counted},
};

/// Fewer values than this say little about what is usual in a column.
const FEWEST_VALUES: usize = 10;

/// Finds values that are probably mistakes, by comparing rows with data that is known to be good.
///
/// It warns of a number far outside its column's range, of a missing value in a column that has
/// none, and of a level that is a known one but for its case or padding. The command line and the
/// Python package add these warnings to every explanation.
///
/// ```
/// use xai_core::{RowCheck, Table};
///
/// let data = Table::builder().integer("age", 18..80).build()?;
/// let rows = Table::builder().integer("age", [85, -999]).build()?;
/// let warnings = RowCheck::new(&data).warnings(&rows)?;
/// assert!(warnings[0].is_empty());
/// assert!(warnings[1][0].message.starts_with("age is -999, far outside"));
/// # Ok::<(), xai_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct RowCheck {
    schema: Schema,
    columns: Vec<Usual>,
}

/// What the data holds in one column.
#[derive(Debug, Clone)]
struct Usual {
    least: f64,
    most: f64,
    has_infinity: bool,
    is_never_missing: bool,
    /// By level: the level in the data that it resembles, if it does not occur there itself.
    lookalikes: Vec<Option<Arc<str>>>,
}

impl RowCheck {
    /// Learns what is usual from `data`, such as the training rows. Those of weight 0 are left out.
    pub fn new(data: &Table) -> Self {
        let data = counted(data).or_else(|_| data.select([])).expect("no row is out of range");
        let columns = data.schema().columns();
        let mut extents = vec![(0, f64::INFINITY, f64::NEG_INFINITY, false); columns.len()];
        let mut occurs =
            Vec::from_iter(columns.iter().map(|c| vec![false; c.levels().map_or(0, <[_]>::len)]));
        for row in data.rows() {
            for ((extent, occurs), &cell) in extents.iter_mut().zip(&mut occurs).zip(row) {
                if !cell.is_nan() {
                    // An infinity would make every number look usual.
                    let ends = if cell.is_finite() { (cell, cell) } else { (extent.1, extent.2) };
                    *extent = (
                        extent.0 + 1,
                        ends.0.min(extent.1),
                        ends.1.max(extent.2),
                        extent.3 | cell.is_infinite(),
                    );
                    if !occurs.is_empty() {
                        occurs[cell as usize] = true;
                    }
                }
            }
        }
        let usual =
            |((column, (count, least, most, has_infinity)), occurs): ((&Column, _), Vec<bool>)| {
                let has_range =
                    count >= FEWEST_VALUES && least <= most && column.levels().is_none();
                let (least, most) = if has_range { (least, most) } else { (f64::MIN, f64::MAX) };
                let is_never_missing = count >= FEWEST_VALUES && count == data.len();
                let lookalikes = lookalikes(column.levels().unwrap_or_default(), &occurs);
                Usual { least, most, has_infinity, is_never_missing, lookalikes }
            };
        let columns = columns.iter().zip(extents).zip(occurs).map(usual).collect();
        Self { schema: data.schema().clone(), columns }
    }

    /// The warnings of each row. Columns and levels are matched by name.
    ///
    /// # Errors
    /// As [`Table::aligned_to`].
    pub fn warnings(&self, rows: &Table) -> Result<Vec<Vec<Warning>>> {
        let of_row = |row: &[f64]| {
            let cells = self.columns.iter().zip(self.schema.columns()).zip(row);
            let doubts = cells.filter_map(|((usual, column), &cell)| usual.doubt(column, cell));
            doubts.map(|message| Warning::new(WarningKind::UnseenValue, message)).collect()
        };
        Ok(rows.aligned_to(&self.schema)?.rows().map(|row| of_row(row.cells())).collect())
    }
}

impl Usual {
    #[inline]
    fn doubt(&self, column: &Column, cell: f64) -> Option<String> {
        // New rows often pass the ends of a range, but seldom by its whole width.
        let (name, width) = (column.name(), self.most - self.least);
        if cell.is_nan() {
            self.is_never_missing.then(|| {
                format!(
                    "{name} is missing, as it never is in the reference data; check that it was \
                     read, and that the model was trained on missing values"
                )
            })
        } else if cell.is_infinite() && self.has_infinity {
            None
        } else if cell < self.least - width || cell > self.most + width {
            let [cell, least, most] =
                [cell, self.least, self.most].map(|x| short_value(&column.value(x)));
            Some(format!(
                "{name} is {cell}, far outside the data's range of {least} to {most}; check its \
                 unit, and whether it stands for a missing value"
            ))
        } else {
            // A model that ignores unknown levels gives no sign that it took this for another.
            let known = self.lookalikes.get(cell as usize)?.as_ref()?;
            let level = column.value(cell);
            Some(format!(
                "column '{name}' has '{level}', which is not the reference data's '{known}'"
            ))
        }
    }
}

fn lookalikes(levels: &[Arc<str>], occurs: &[bool]) -> Vec<Option<Arc<str>>> {
    if !occurs.contains(&false) {
        return Vec::new();
    }
    // Quotes are dropped too, as they are all that tells the text "1" from the number.
    let loosely = |level: &str| level.trim_matches(['\'', '"']).trim().to_uppercase();
    let levels = levels.iter().zip(occurs);
    let known: HashMap<_, _> =
        levels.clone().filter(|(_, occurs)| **occurs).map(|(l, _)| (loosely(l), l)).collect();
    let lookalike = |level| known.get(&loosely(level)).map(|&known| known.clone());
    levels.map(|(level, &occurs)| if occurs { None } else { lookalike(level) }).collect()
}
