//! A source's rows, a batch at a time, and where each came from.

use std::{fmt, iter::FusedIterator};

use xai_core::{Schema, Table};

use super::AnyRecords;
use crate::{
    CsvOption, Error, Note, ReadError, Result,
    delimited::{
        records::NOT_TEXT,
        rows::{Origins, Rows},
    },
};

/// Rows that a [`Source`](crate::Source) has read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// The rows. In a stream there may be none, if all of a batch were skipped.
    pub table: Table,
    /// Each row's number in the file, counted from 0. Skipped rows keep theirs.
    pub numbers: Vec<u64>,
    /// Each row's identifier. Empty unless [`id_columns`](crate::Source::id_columns) are set.
    pub ids: Vec<String>,
    /// The row's number and the column's position of each unknown level that was read as missing.
    pub unknown_levels: Vec<(u64, usize)>,
    /// The rows that [`skip_bad_rows`](crate::Source::skip_bad_rows) left out, and why.
    pub skipped: Vec<ReadError>,
}

/// A file's rows, a batch at a time. It ends after its first error. Made by
/// [`Source::stream`](crate::Source::stream).
pub struct Batches {
    rows: Rows<AnyRecords>,
    naming: Naming,
    schema: Schema,
    batch_rows: usize,
    ended: bool,
}

impl Batches {
    pub(super) fn new(
        rows: Rows<AnyRecords>,
        naming: Naming,
        schema: Schema,
        batch_rows: usize,
    ) -> Self {
        Self { rows, naming, schema, batch_rows, ended: false }
    }

    /// What the reader has decided so far. The list is complete after the last batch.
    pub fn notes(&self) -> Vec<Note> {
        self.naming.notes(self.rows.notes())
    }

    fn read(&mut self) -> Result<Option<Batch>> {
        let (values, origins) = self.rows.read(self.batch_rows)?;
        let count = origins.numbers.len() + origins.skipped.len();
        let table = Table::new(self.schema.clone(), values)?;
        self.ended = count < self.batch_rows;
        Ok((count > 0).then(|| self.naming.batch(table, origins)))
    }
}

impl Iterator for Batches {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        if std::mem::replace(&mut self.ended, true) {
            return None;
        }
        self.read().map_err(|error| self.naming.error(error)).transpose()
    }
}

impl FusedIterator for Batches {}

impl fmt::Debug for Batches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batches").field("name", &self.naming.name).finish_non_exhaustive()
    }
}

/// Puts errors and notes in the terms of one file, which the parts of the reader do not know.
pub(super) struct Naming {
    pub name: String,
    /// False for Parquet, where what the reader takes for a record's line is its row's number.
    pub has_lines: bool,
}

impl Naming {
    pub fn error(&self, error: Error) -> Error {
        match error {
            Error::Read(error) => self.read_error(error).into(),
            other => other.in_file(&self.name),
        }
    }

    pub fn notes(&self, mut notes: Vec<Note>) -> Vec<Note> {
        if !self.has_lines {
            notes.iter_mut().for_each(|note| note.row = note.line.take());
        }
        notes
    }

    pub fn batch(&self, table: Table, origins: Origins) -> Batch {
        let Origins { numbers, ids, unknown_levels, skipped } = origins;
        let skipped = skipped.into_iter().map(|fault| self.read_error(fault)).collect();
        Batch { table, numbers, ids, unknown_levels, skipped }
    }

    fn read_error(&self, mut error: ReadError) -> ReadError {
        error.file = self.name.clone();
        if let Some(row) = error.line.take_if(|_| !self.has_lines) {
            let id = error.id().map(Into::into);
            error = error.in_row(row, id);
        }
        // The CSV reader's own advice is to convert the file, which a source has no need of.
        if error.cause == NOT_TEXT {
            error.cause = "this is not UTF-8 text; name the encoding of other text, such as \
                           windows-1252, and unpack an archive"
                .into();
            error.options = &[CsvOption::Encoding];
        }
        error
    }
}
