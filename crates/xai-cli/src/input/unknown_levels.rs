//! Which rows had a category read as missing. Such a row is not explained as it was given.

use std::{collections::BTreeMap, io::Read};

use xai_core::{Table, Warning, WarningKind};
use xai_datasets::{CsvChunks, NoteKind, Result};

/// The warnings of the rows that have any, by their numbers.
pub type RowWarnings = BTreeMap<u64, Vec<Warning>>;

/// The reader only counts such cells, so rows are read singly while its counts are watched.
#[derive(Default)]
pub struct Watch {
    counts: BTreeMap<String, u64>,
    rows: u64,
}

impl Watch {
    /// The next row of `single_rows`, whose warnings are added to `found`.
    pub fn next_row(
        &mut self,
        single_rows: &mut CsvChunks<impl Read>,
        found: &mut RowWarnings,
    ) -> Result<Option<Table>> {
        let row = single_rows.next().transpose()?;
        for note in single_rows.notes().into_iter().filter(|n| n.kind == NoteKind::UnknownLevel) {
            let column = note.column.unwrap_or_default();
            let message = format!("{column} has an unknown category, which was read as missing");
            if self.counts.insert(column, note.count) != Some(note.count) {
                let warning = Warning::new(WarningKind::UnseenValue, message);
                found.entry(self.rows).or_default().push(warning);
            }
        }
        self.rows += 1;
        Ok(row)
    }
}

pub fn in_all(mut single_rows: CsvChunks<impl Read>) -> Result<RowWarnings> {
    let (mut watch, mut found) = (Watch::default(), RowWarnings::new());
    while watch.next_row(&mut single_rows, &mut found)?.is_some() {}
    Ok(found)
}
