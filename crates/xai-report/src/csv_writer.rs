//! Records as CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use xai_core::{Error, Record, Value, internal::text::printable};

use crate::{
    Reasons,
    lines::{Cell, Line, Lines},
};

/// Why a [`CsvWriter`] failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CsvError {
    /// The record is malformed, or does not fit the file's columns. Nothing of it was written.
    #[error(transparent)]
    Record(#[from] Error),
    /// The destination failed, as a closed pipe does.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Writes attributions, anchors or reasons as they come. The first settles the file's columns.
///
/// Text that a spreadsheet would take for a formula gets a leading `'`. Numbers keep every digit,
/// and what is missing or unknown is an empty cell. A later release may add columns at the end.
#[derive(Debug)]
pub struct CsvWriter<W: Write> {
    writer: csv::Writer<W>,
    lines: Lines,
    /// The last line's cells and their spellings. Most cells are repeated in the next line.
    last: Vec<(Cell, String)>,
}

impl<W: Write> CsvWriter<W> {
    /// A writer to `destination`, which needs no buffer of its own.
    pub fn new(destination: W) -> Self {
        Self {
            writer: csv::Writer::from_writer(destination),
            lines: Lines::default(),
            last: Vec::new(),
        }
    }

    /// Writes a line per feature of an attribution or a surrogate, or one line for an anchor.
    ///
    /// # Errors
    /// See [`CsvError`].
    pub fn write(&mut self, record: &Record) -> Result<(), CsvError> {
        self.write_with_id(record, None)
    }

    /// As [`CsvWriter::write`], with the text that identifies the row, such as an applicant's
    /// number. The file has a column `id` after `row` if its first line has one. Without
    /// one, the record's own [`id`](Record::id) is written.
    ///
    /// # Errors
    /// See [`CsvError`].
    pub fn write_with_id(&mut self, record: &Record, id: Option<&str>) -> Result<(), CsvError> {
        let lines = self.lines.of_record(record, id)?;
        self.write_lines(lines)
    }

    /// Writes a line per reason, or one line with no rank for a row that has none.
    ///
    /// # Errors
    /// See [`CsvError`].
    pub fn write_reasons(&mut self, row: u64, reasons: &Reasons) -> Result<(), CsvError> {
        self.write_reasons_with_id(row, reasons, None)
    }

    /// As [`CsvWriter::write_reasons`], with an identifier as in [`CsvWriter::write_with_id`].
    ///
    /// # Errors
    /// See [`CsvError`].
    pub fn write_reasons_with_id(
        &mut self,
        row: u64,
        reasons: &Reasons,
        id: Option<&str>,
    ) -> Result<(), CsvError> {
        let lines = self.lines.of_reasons(row, reasons, id)?;
        self.write_lines(lines)
    }

    /// Sends what is buffered to the destination.
    ///
    /// # Errors
    /// If the destination fails.
    pub fn flush(&mut self) -> Result<(), CsvError> {
        Ok(self.writer.flush()?)
    }

    /// Flushes what is buffered, and gives the destination back.
    ///
    /// # Errors
    /// If the destination fails. Dropping the writer instead would hide that.
    pub fn finish(self) -> Result<W, CsvError> {
        self.writer.into_inner().map_err(|failure| failure.into_error().into())
    }

    /// Writes lines that all have the same columns.
    #[doc(hidden)]
    pub fn write_lines(&mut self, lines: Vec<Line>) -> Result<(), CsvError> {
        for line in lines {
            if self.last.is_empty() {
                self.writer.write_record(line.iter().map(|cell| cell.0)).map_err(io_error)?;
                self.last.resize(line.len(), (Cell::Number(None), String::new()));
            }
            for ((_, cell), last) in line.into_iter().zip(&mut self.last) {
                if cell != last.0 {
                    *last = (cell.clone(), spelled(cell));
                }
            }
            self.writer.write_record(self.last.iter().map(|cell| &cell.1)).map_err(io_error)?;
        }
        Ok(())
    }
}

/// Keeps the error's kind, by which a caller knows a closed pipe.
pub(crate) fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

pub(crate) fn spelled(cell: Cell) -> String {
    match cell {
        Cell::Count(Some(count)) => count.to_string(),
        Cell::Number(Some(x)) | Cell::Value(Value::Number(x)) => Value::Number(x).to_string(),
        Cell::Text(words) | Cell::Value(Value::Text(words)) => text(&words),
        Cell::Count(None) | Cell::Number(None) | Cell::Value(_) => String::new(),
    }
}

/// What follows a semicolon is guarded too, for in many locales a spreadsheet splits cells there.
/// A leading `'` is doubled, so that a program can undo this.
fn text(text: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let acts = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠', '\'']);
        format!("{}{part}", if acts { "'" } else { "" })
    };
    printable(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}
