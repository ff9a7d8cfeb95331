//! One column of a row group, a cell at a time.

use parquet::{
    column::{
        page::PageReader,
        reader::{ColumnReader, ColumnReaderImpl, get_column_reader},
    },
    data_type::DataType,
    schema::types::ColumnDescPtr,
};

use super::{
    part::{contradiction, damaged},
    values::{Meaning, Spell},
};
use crate::{Result, delimited::records::Stored};

/// How many cells are decoded at once. A string holds on to its page, so this bounds memory.
const DECODED_CELLS: usize = 128;

pub trait Cells: Send {
    /// Adds the next cell's spelling to `text`, and says what it is.
    fn next(&mut self, text: &mut String) -> Result<Stored>;
}

pub fn open(column: ColumnDescPtr, pages: Box<dyn PageReader>) -> Box<dyn Cells> {
    let (meaning, is_optional) = (Meaning::of(&column), column.max_def_level() > 0);
    match get_column_reader(column, pages) {
        ColumnReader::BoolColumnReader(reader) => decoded(reader, meaning, is_optional),
        ColumnReader::Int32ColumnReader(reader) => decoded(reader, meaning, is_optional),
        ColumnReader::Int64ColumnReader(reader) => decoded(reader, meaning, is_optional),
        ColumnReader::Int96ColumnReader(reader) => decoded(reader, meaning, is_optional),
        ColumnReader::FloatColumnReader(reader) => decoded(reader, meaning, is_optional),
        ColumnReader::DoubleColumnReader(reader) => decoded(reader, meaning, is_optional),
        ColumnReader::ByteArrayColumnReader(reader) => decoded(reader, meaning, is_optional),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            decoded(reader, meaning, is_optional)
        }
    }
}

fn decoded<T: DataType<T: Spell>>(
    reader: ColumnReaderImpl<T>,
    meaning: Meaning,
    is_optional: bool,
) -> Box<dyn Cells> {
    Box::new(Decoded { reader, meaning, is_optional, presence: Vec::new(), values: Vec::new() })
}

/// The cells that have been decoded and not yet asked for are kept with the next one last.
struct Decoded<T: DataType> {
    reader: ColumnReaderImpl<T>,
    meaning: Meaning,
    is_optional: bool,
    /// Parquet's definition levels: 1 for a cell with a value, and 0 for a null.
    presence: Vec<i16>,
    values: Vec<T::T>,
}

impl<T: DataType<T: Spell>> Cells for Decoded<T> {
    fn next(&mut self, text: &mut String) -> Result<Stored> {
        if self.presence.is_empty() {
            let presence = self.is_optional.then_some(&mut self.presence);
            let read = self.reader.read_records(DECODED_CELLS, presence, None, &mut self.values);
            let (cells, ..) = read.map_err(damaged)?;
            self.presence.resize(cells, 1);
            self.presence.reverse();
            self.values.reverse();
        }
        let stored = match self.presence.pop() {
            Some(0) => Some(Stored::Missing),
            Some(1) => self.values.pop().map(|value| value.spell(self.meaning, text)),
            _ => None,
        };
        stored.ok_or_else(|| contradiction("a column has fewer values than rows"))
    }
}
