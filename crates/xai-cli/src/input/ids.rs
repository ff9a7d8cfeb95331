//! The text that identifies each explained row.

use std::path::Path;

use anyhow::{Context, Result};
use xai_core::Schema;
use xai_datasets::CsvReader;

use super::csv_flags::worded;
use crate::failure::require_usage;

pub struct Ids {
    texts: Box<dyn Iterator<Item = xai_datasets::Result<String>>>,
    prefix: &'static str,
    rows_read: u64,
    last: String,
}

impl Ids {
    /// Reads `column` in a pass of its own, since a stream of rows holds only the model's inputs.
    /// `reader` is that of the rows, and `prefix` starts its flags.
    pub fn open(
        path: &Path,
        column: &str,
        reader: CsvReader,
        prefix: &'static str,
        inputs: &Schema,
    ) -> Result<Self> {
        let is_stream = path == Path::new("-") || (path.exists() && !path.is_file());
        require_usage(!is_stream, "--id needs the rows in a file, which it reads twice")?;
        // The inputs decide the header's line. Under another, every row would get somebody else's
        // identifier.
        let reader = reader.only(inputs.columns().iter().map(|input| input.name()));
        let texts =
            reader.texts(path.to_owned(), column).map_err(worded(prefix)).context("--id")?;
        Ok(Self { texts: Box::new(texts), prefix, rows_read: 0, last: String::new() })
    }

    /// Rows must be asked for in their order. Empty if the row's cell is.
    pub fn of(&mut self, row: u64) -> Result<&str> {
        assert!(self.rows_read <= row + 1, "row {row} has been passed");
        while self.rows_read <= row {
            let text = self.texts.next().context("--id: the file changed while it was read")?;
            self.last = text.map_err(worded(self.prefix))?;
            self.rows_read += 1;
        }
        Ok(&self.last)
    }
}
