//! Reading a file whole, or in chunks.

use std::{fmt, fs::File, io::Read, iter::FusedIterator, path::Path};

use xai_core::{Schema, Table, internal::settings::require};

use super::{
    CsvReader, Note, layout::Layout, note::Notes, records::Head, rows::CsvRows,
    selection::usual_names,
};
use crate::{Error, Result};

/// A whole file's rows.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CsvTable {
    /// The rows.
    pub table: Table,
    /// What the reader decided on the way. Show these to the user.
    pub notes: Vec<Note>,
}

impl CsvReader {
    /// Reads a whole file.
    ///
    /// # Errors
    /// [`Error::Read`] if the file is not a table, has no row, lacks a column that an option
    /// names, is ambiguous or is past a limit. [`Error::Io`] if it cannot be read, and
    /// [`Error::Core`] if an option is out of range.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<CsvTable> {
        let (name, file) = open(path.as_ref())?;
        self.read_from(&name, file)
    }

    /// As [`CsvReader::read`], from any source. Errors call it `name`.
    ///
    /// # Errors
    /// As [`CsvReader::read`].
    pub fn read_from(&self, name: &str, source: impl Read) -> Result<CsvTable> {
        let mut rows = CsvRows::open(source, self).map_err(|error| error.in_file(name))?;
        let (table, _) = rows.read_table().map_err(|error| error.in_file(name))?;
        Ok(CsvTable { table, notes: rows.notes() })
    }

    /// Reads a file of any length in bounded memory, as tables of `chunk_rows` rows under
    /// `schema`. The last may be shorter, and a file with only a header gives none.
    ///
    /// Columns and levels are matched by name. `schema` takes the place of the options
    /// [`only`](CsvReader::only) and [`kind`](CsvReader::kind).
    ///
    /// # Errors
    /// As [`CsvReader::read`]. A fault in a row may come here or with that row's chunk.
    pub fn stream(
        &self,
        path: impl AsRef<Path>,
        schema: &Schema,
        chunk_rows: usize,
    ) -> Result<CsvChunks<File>> {
        let (name, file) = open(path.as_ref())?;
        self.stream_from(&name, file, schema, chunk_rows)
    }

    /// As [`CsvReader::stream`], from any source. Errors call it `name`. It waits for the
    /// source's first 4 MiB, or for its end.
    ///
    /// # Errors
    /// As [`CsvReader::stream`].
    pub fn stream_from<R: Read>(
        &self,
        name: &str,
        source: R,
        schema: &Schema,
        chunk_rows: usize,
    ) -> Result<CsvChunks<R>> {
        require(chunk_rows > 0, "chunk_rows", chunk_rows, "at least 1")?;
        let options = self.under(schema);
        let rows = CsvRows::open(source, &options).map_err(|error| error.in_file(name))?;
        Ok(CsvChunks { rows, name: name.into(), schema: schema.clone(), chunk_rows, ended: false })
    }

    /// One column's text for each row that [`CsvReader::read`] or [`CsvReader::stream`] gives, in
    /// bounded memory. It is for identifiers: only padding is removed, and the column may be one
    /// that the options leave out. It ends after its first error.
    ///
    /// # Errors
    /// As [`CsvReader::stream`].
    pub fn texts<P: AsRef<Path>>(
        &self,
        path: P,
        column: &str,
    ) -> Result<impl Iterator<Item = Result<String>> + Send + use<P>> {
        let (name, file) = open(path.as_ref())?;
        let texts = CsvRows::open(file, self).and_then(|rows| rows.into_texts(column));
        let texts = texts.map_err(|error| error.in_file(&name))?;
        Ok(texts.map(move |text| text.map_err(|error| error.in_file(&name))))
    }

    /// The names of a file's columns in their order, for a model that knows its inputs by position.
    /// Columns without a name are left out, and so are those to [`ignore`](CsvReader::ignore).
    ///
    /// # Errors
    /// As [`CsvReader::read`], for faults in the shape of the first rows.
    pub fn header(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let (name, file) = open(path.as_ref())?;
        self.header_from(&name, file)
    }

    /// As [`CsvReader::header`], from any source. Errors call it `name`.
    ///
    /// # Errors
    /// As [`CsvReader::header`].
    pub fn header_from(&self, name: &str, mut source: impl Read) -> Result<Vec<String>> {
        self.check()?;
        let found =
            Head::read(&mut source).and_then(|h| Layout::find(&h, self, &mut Notes::default()));
        let (layout, _) = found.map_err(|error| error.in_file(name))?;
        usual_names(&layout, self).map_err(|error| Error::from(error).in_file(name))
    }
}

/// A file's rows, a table at a time. It ends after its first error. Made by
/// [`CsvReader::stream`].
pub struct CsvChunks<R> {
    rows: CsvRows<R>,
    name: String,
    schema: Schema,
    chunk_rows: usize,
    ended: bool,
}

impl<R> CsvChunks<R> {
    /// What the reader has decided so far. The list is complete after the last chunk.
    pub fn notes(&self) -> Vec<Note> {
        self.rows.notes()
    }
}

impl<R: Read> Iterator for CsvChunks<R> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Result<Table>> {
        if self.ended {
            return None;
        }
        let values = self.rows.read(self.chunk_rows).map_err(|error| error.in_file(&self.name));
        let chunk = values.and_then(|(values, _)| Ok(Table::new(self.schema.clone(), values)?));
        self.ended = !chunk.as_ref().is_ok_and(|table| table.len() == self.chunk_rows);
        Some(chunk).filter(|chunk| !chunk.as_ref().is_ok_and(Table::is_empty))
    }
}

impl<R: Read> FusedIterator for CsvChunks<R> {}

impl<R> fmt::Debug for CsvChunks<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CsvChunks").field("name", &self.name).finish_non_exhaustive()
    }
}

fn open(path: &Path) -> Result<(String, File)> {
    Ok((path.display().to_string(), File::open(path).map_err(|cause| Error::io(path, cause))?))
}
