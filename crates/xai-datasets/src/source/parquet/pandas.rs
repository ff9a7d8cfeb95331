//! The row labels of the data frame that pandas wrote a Parquet file from.

use serde_json::Value;

use super::part::Part;

#[derive(Default)]
pub struct Index {
    /// The stored columns that hold the labels.
    pub fields: Vec<usize>,
    /// Evenly spaced labels, which pandas describes and does not store.
    pub range: Option<Range>,
}

#[derive(Clone)]
pub struct Range {
    /// Empty if the index has no name.
    pub name: String,
    start: i128,
    step: i128,
}

impl Index {
    /// The index in the file's metadata. A file from another writer has none.
    pub fn of(part: &Part) -> Self {
        let entries = part.footer.file_metadata().key_value_metadata().into_iter().flatten();
        let json = entries.filter(|entry| entry.key == "pandas").find_map(|e| e.value.as_deref());
        let described: Value =
            json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        let mut index = Self::default();
        for level in described["index_columns"].as_array().into_iter().flatten() {
            match level.as_str() {
                Some(name) => index.fields.extend(part.names().position(|own| own == name)),
                None => index.range = Range::described(level, part),
            }
        }
        index
    }
}

impl Range {
    fn described(level: &Value, part: &Part) -> Option<Self> {
        let number = |key| level[key].as_i64().map(i128::from);
        let (start, stop, step) = (number("start")?, number("stop")?, number("step")?);
        // Other tools keep the metadata when they filter rows, and the labels are then others'.
        let length = (stop - start + step - step.signum()).checked_div(step)?.max(0);
        let name = level["name"].as_str().filter(|&name| part.names().all(|own| own != name));
        let name = name.unwrap_or_default().into();
        (length == part.rows.into()).then_some(Self { name, start, step })
    }

    pub fn label(&self, row: u64) -> i128 {
        self.start + self.step * i128::from(row)
    }
}
