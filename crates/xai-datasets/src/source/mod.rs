//! A table in any format, as a source of rows.
//!
//! `open` tells the format from a file's first bytes. Each [`Format`] turns the file into records of
//! cells. The CSV reader's own steps then read those, so every format follows the same rules.

mod batches;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
mod calendar;
#[cfg(any(feature = "gzip", feature = "xlsx"))]
mod expansion;
#[cfg(feature = "gzip")]
mod gzip;
mod open;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
mod panics;
#[cfg(feature = "parquet")]
mod parquet;
mod text;
#[cfg(feature = "xlsx")]
mod workbook;

use std::{fmt, path::Path};

use xai_core::{Schema, Table, internal::settings::require};

use self::batches::Naming;
pub use self::{
    batches::{Batch, Batches},
    open::SourceOptions,
};
use crate::{
    CsvReader, Error, Note, Result,
    delimited::{
        layout::Layout,
        note::Notes,
        records::{Record, RecordReader},
        rows::{Plan, Rows},
        selection::usual_names,
    },
};

/// About how many cells [`Source::preview`] reads.
const PREVIEW_CELLS: usize = 2_000_000;

type AnyRecords = Box<dyn RecordReader + Send>;

/// A kind of file that holds a table.
trait Format: Send {
    /// The columns, and those of the first rows that had to be read to find them.
    fn layout(&self, options: &CsvReader, notes: &mut Notes) -> Result<(Layout, Vec<Record>)>;

    /// The records below the header. Only the fields that the `plan` reads need be filled.
    fn records(&mut self, plan: &Plan, options: &CsvReader, extent: Extent) -> Result<AnyRecords>;
}

/// How much of a file is going to be read.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// Some of its first rows, after which it must be possible to start again.
    Start,
    All,
}

/// An open table: CSV or TSV, or with the features of those names `gzip`, `parquet` or `xlsx`.
///
/// The format is told from the content, and not from the name. A [`CsvReader`] holds the settings
/// for every format: which columns to read, their kinds, and what stands for a missing value.
///
/// ```
/// use xai_datasets::{CsvReader, SourceOptions};
///
/// let file = "case,income\nA-1,21.5\nA-2,unknown\nA-3,48\n";
/// let source = SourceOptions::new().open_from("loans.csv", file.as_bytes())?;
/// let reader = CsvReader::new().only(["income"]);
/// let (rows, _notes) = source.id_columns(["case"]).skip_bad_rows(true).read(&reader)?;
/// assert_eq!(rows.numbers, [0, 2]);
/// assert_eq!(rows.ids, ["A-1", "A-3"]);
/// assert_eq!(rows.skipped[0].id(), Some("A-2"));
/// # Ok::<(), xai_datasets::Error>(())
/// ```
#[must_use]
pub struct Source {
    format: Box<dyn Format>,
    naming: Naming,
    id_columns: Vec<String>,
    skips_bad_rows: bool,
}

impl Source {
    /// Opens a file with the default [`SourceOptions`].
    ///
    /// # Errors
    /// As [`SourceOptions::open`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        SourceOptions::new().open(path)
    }

    /// The columns whose text identifies each row. They need not be among those that are read.
    ///
    /// Several values are joined as in a line of CSV. The name `index`, if no column has it, stands
    /// for the row labels that pandas stored.
    pub fn id_columns(mut self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.id_columns = columns.into_iter().map(|name| name.as_ref().into()).collect();
        self
    }

    /// Whether a row that cannot be read is listed in [`Batch::skipped`], rather than refused.
    /// Default `false`. Broken quoting, a damaged file and a passed limit are refused either way.
    pub fn skip_bad_rows(mut self, skip: bool) -> Self {
        self.skips_bad_rows = skip;
        self
    }

    /// The names of the columns, as [`CsvReader::header`] gives them. A stored index is left out.
    ///
    /// # Errors
    /// As [`CsvReader::header`].
    pub fn header(&self, reader: &CsvReader) -> Result<Vec<String>> {
        let options = self.options(reader)?;
        let found = self.format.layout(&options, &mut Notes::default());
        let names = found.and_then(|(layout, _)| Ok(usual_names(&layout, &options)?));
        names.map_err(|error| self.naming.error(error))
    }

    /// The first rows, up to about two million cells or 8 MiB of text. They can be read again.
    ///
    /// # Errors
    /// As [`Source::read`].
    pub fn preview(&mut self, reader: &CsvReader) -> Result<Table> {
        let columns = reader.only.clone().map_or_else(|| self.header(reader), Ok)?.len();
        let read = self.rows(reader, Extent::Start)?.read_as_table(PREVIEW_CELLS / columns.max(1));
        read.map(|(table, _)| table).map_err(|error| self.naming.error(error))
    }

    /// Reads the whole table. The notes say what was decided on the way; show them to the user.
    ///
    /// # Errors
    /// As [`CsvReader::read`]. Also if the file is damaged, or a column that is needed is nested.
    pub fn read(mut self, reader: &CsvReader) -> Result<(Batch, Vec<Note>)> {
        let mut rows = self.rows(reader, Extent::All)?;
        let (table, origins) = rows.read_table().map_err(|error| self.naming.error(error))?;
        Ok((self.naming.batch(table, origins), self.naming.notes(rows.notes())))
    }

    /// Reads the table under `schema`, `batch_rows` rows at a time, as [`CsvReader::stream`] does.
    /// Memory does not grow with the length of the file, unless that is a workbook.
    ///
    /// # Errors
    /// As [`Source::read`]. A fault in a row may come here or with that row's batch.
    pub fn stream(
        mut self,
        reader: &CsvReader,
        schema: &Schema,
        batch_rows: usize,
    ) -> Result<Batches> {
        require(batch_rows > 0, "batch_rows", batch_rows, "at least 1")?;
        let rows = self.rows(&reader.under(schema), Extent::All)?;
        Ok(Batches::new(rows, self.naming, schema.clone(), batch_rows))
    }

    fn options(&self, reader: &CsvReader) -> Result<CsvReader> {
        reader.check()?;
        Ok(CsvReader { skips_bad_rows: self.skips_bad_rows, ..reader.clone() })
    }

    fn rows(&mut self, reader: &CsvReader, extent: Extent) -> Result<Rows<AnyRecords>> {
        let options = &self.options(reader)?;
        let mut start = || -> Result<_, Error> {
            let mut notes = Notes::default();
            let found = self.format.layout(options, &mut notes)?;
            let mut plan = Plan::new(found, options, &self.id_columns, notes)?;
            // A file that states its columns has not yet had to read any row.
            if plan.layout.stated_rows.is_some() {
                plan.sample = self.format.records(&plan, options, Extent::Start)?.sample()?;
            }
            let records = self.format.records(&plan, options, extent)?;
            Ok(Rows::new(plan, records, options))
        };
        start().map_err(|error| self.naming.error(error))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.naming.name).finish_non_exhaustive()
    }
}
