//! The columns that identify each explained row.

use xai_datasets::{CsvReader, Result, Source};

use crate::flag_values::List;

/// `source` with the columns that the `--id` flags name. `reader` lists the model's inputs.
///
/// A flag may name several columns with commas between them, unless a column has that whole name.
pub fn identified(source: Source, flags: &[String], reader: &CsvReader) -> Result<Source> {
    let mut columns = Vec::new();
    for flag in flags {
        let list = flag.parse::<List>().ok().filter(|list| list.0.len() > 1);
        let is_whole = |name: &String| name.trim().eq_ignore_ascii_case(flag.trim());
        match list {
            Some(list) if !source.header(reader)?.iter().any(is_whole) => columns.extend(list.0),
            _ => columns.push(flag.clone()),
        }
    }
    Ok(source.id_columns(columns))
}
