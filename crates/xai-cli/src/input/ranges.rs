//! Values far from any in `--data`, as a code for "unknown" or a wrong unit would be.

use xai_core::{Table, Value, Warning, WarningKind};

/// The range of fewer values says little about new rows.
const FEWEST_VALUES: usize = 10;

pub struct Ranges(Vec<Range>);

struct Range {
    column: usize,
    name: String,
    least: f64,
    most: f64,
}

impl Ranges {
    pub fn of(data: &Table) -> Self {
        let columns = data.schema().columns().iter().enumerate();
        let ranges = columns.filter(|(_, c)| c.levels().is_none()).filter_map(|(column, c)| {
            let values = data.rows().map(|row| row[column]).filter(|x| !x.is_nan());
            let (count, least, most) = values
                .fold((0, f64::INFINITY, f64::NEG_INFINITY), |(count, least, most), x| {
                    (count + 1, x.min(least), x.max(most))
                });
            (count >= FEWEST_VALUES).then(|| Range { column, name: c.name().into(), least, most })
        });
        Self(ranges.collect())
    }

    /// New rows often pass the ends of a range, but seldom by its whole width.
    pub fn warnings(&self, row: &[f64]) -> Vec<Warning> {
        let warning = |range: &Range| {
            let (x, width) = (row[range.column], range.most - range.least);
            (x < range.least - width || x > range.most + width).then(|| {
                let [x, least, most] = [x, range.least, range.most].map(Value::from);
                let message = format!(
                    "{} is {x}, far outside the data's range of {least} to {most}; check its unit, and whether it stands for a missing value",
                    range.name
                );
                Warning::new(WarningKind::UnseenValue, message)
            })
        };
        self.0.iter().filter_map(warning).collect()
    }
}
