//! The text that identifies each explained row.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xai_core::{Schema, Table};
use xai_datasets::{CsvReader, Kind};

use super::csv_flags::{without_options, worded};
use crate::failure::require_usage;

pub struct Ids(Table);

impl Ids {
    /// Reads `column` in a pass of its own, since a stream of rows holds only known levels.
    /// `reader` is that of the rows, and `prefix` starts its flags.
    pub fn read(
        path: &Path,
        column: &str,
        reader: CsvReader,
        prefix: &'static str,
        inputs: &Schema,
    ) -> Result<Self> {
        let is_stream = path == Path::new("-") || (path.exists() && !path.is_file());
        require_usage(!is_stream, "--id needs the rows in a file, which it reads twice")?;
        let of_inputs = reader.clone().only(inputs.columns().iter().map(|input| input.name()));
        let reader = reader
            .only([column])
            .kind(column, Kind::Categorical)
            .missing_markers([""; 0])
            .match_case(true);
        // Under another header line, every row would get somebody else's identifier.
        let header = |reader: &CsvReader| reader.header(path).map_err(worded(prefix));
        ensure!(
            header(&of_inputs)? == header(&reader).context("--id")?,
            "--id: {column:?} is not in the header that names the model's columns (see {prefix}header-line)"
        );
        let read = reader.read(path).map_err(without_options);
        Ok(Self(read.context("--id, which takes up to 10,000 identifiers in a file")?.table))
    }

    /// Empty if the row's cell is.
    pub fn of(&self, row: u64) -> Result<&str> {
        let row = usize::try_from(row).ok().filter(|&row| row < self.0.len());
        let code = self.0.row(row.context("--id: the file grew while it was read")?)[0];
        let levels = self.0.schema().columns()[0].levels().filter(|_| !code.is_nan());
        Ok(levels.and_then(|levels| levels.get(code as usize)).map_or("", |id| id))
    }
}
