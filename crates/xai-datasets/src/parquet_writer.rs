//! Writing a flat table as Parquet, in memory that does not grow with its rows.

use std::{
    fmt,
    io::{self, Write},
    sync::Arc,
};

use bytes::Bytes;
use parquet::{
    basic::{Compression, LogicalType, Repetition, Type as Physical},
    data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type},
    errors::ParquetError,
    file::{
        properties::{EnabledStatistics, WriterProperties},
        writer::{SerializedColumnWriter, SerializedFileWriter},
    },
    schema::types::Type,
};

/// The rows that are held, and then written as one row group.
const GROUP_ROWS: usize = 1 << 15;

/// One cell for a [`ParquetWriter`]. `None` is written as a null.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum ParquetCell<'a> {
    /// In a column of 64-bit integers.
    Integer(Option<i64>),
    /// In a column of 64-bit floats.
    Number(Option<f64>),
    /// In a column of strings.
    Text(Option<&'a str>),
}

/// Writes rows as they come, compressed with Snappy. The first row settles the file's columns.
///
/// ```
/// use xai_datasets::internal::{ParquetCell, ParquetWriter};
///
/// let mut writer = ParquetWriter::new(Vec::new());
/// writer.write(&[("case", ParquetCell::Text(Some("A-1"))), ("debt", ParquetCell::Number(None))])?;
/// assert!(writer.finish()?.starts_with(b"PAR1"));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct ParquetWriter<W: Write> {
    destination: W,
    /// Made once the columns are known. It writes each row group to memory, so that the
    /// destination's errors do not pass through it and lose their kind.
    file: Option<SerializedFileWriter<Vec<u8>>>,
    columns: Vec<Column>,
    held_rows: usize,
}

/// The cells of one column that have not been written yet.
struct Column {
    name: String,
    /// Parquet's definition levels: 1 for a cell with a value, and 0 for a null.
    presence: Vec<i16>,
    values: Values,
}

enum Values {
    Integers(Vec<i64>),
    Numbers(Vec<f64>),
    /// The texts one after another, and where each ends.
    Texts(Vec<u8>, Vec<usize>),
}

impl<W: Write> ParquetWriter<W> {
    /// A writer to `destination`, which needs no buffer of its own and may be a pipe.
    pub fn new(destination: W) -> Self {
        Self { destination, file: None, columns: Vec::new(), held_rows: 0 }
    }

    /// Adds a row, given as each cell with its column's name.
    ///
    /// # Errors
    /// If the destination fails, or the row has other columns or types than the first.
    pub fn write(&mut self, row: &[(&str, ParquetCell<'_>)]) -> io::Result<()> {
        if self.columns.is_empty() {
            self.columns = row.iter().map(|&(name, cell)| Column::new(name, cell)).collect();
        }
        let fits = |(column, &(name, cell)): (&Column, _)| column.takes(name, cell);
        if row.len() != self.columns.len() || !self.columns.iter().zip(row).all(fits) {
            let cause = "a row has other columns or types than the file's first row";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        self.columns.iter_mut().zip(row).for_each(|(column, &(_, cell))| column.push(cell));
        self.held_rows += 1;
        if self.held_rows == GROUP_ROWS { self.write_held() } else { Ok(()) }
    }

    /// Writes the last rows and the footer, without which the file cannot be read.
    ///
    /// # Errors
    /// If the destination fails.
    pub fn finish(mut self) -> io::Result<W> {
        self.write_held()?;
        let footer = self.file.expect("writing started the file").into_inner()?;
        self.destination.write_all(&footer)?;
        Ok(self.destination)
    }

    fn write_held(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            unstarted => unstarted.insert(start(&self.columns)?),
        };
        if std::mem::take(&mut self.held_rows) > 0 {
            let mut group = file.next_row_group()?;
            for column in &mut self.columns {
                column.write(group.next_column()?.expect("the schema has these columns"))?;
            }
            group.close()?;
        }
        file.flush()?;
        self.destination.write_all(&std::mem::take(file.inner_mut()))
    }
}

impl<W: Write> fmt::Debug for ParquetWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParquetWriter").finish_non_exhaustive()
    }
}

impl Column {
    fn new(name: &str, first: ParquetCell<'_>) -> Self {
        let values = match first {
            ParquetCell::Integer(_) => Values::Integers(Vec::new()),
            ParquetCell::Number(_) => Values::Numbers(Vec::new()),
            ParquetCell::Text(_) => Values::Texts(Vec::new(), Vec::new()),
        };
        Self { name: name.into(), presence: Vec::new(), values }
    }

    fn takes(&self, name: &str, cell: ParquetCell<'_>) -> bool {
        name == self.name
            && matches!(
                (&self.values, cell),
                (Values::Integers(_), ParquetCell::Integer(_))
                    | (Values::Numbers(_), ParquetCell::Number(_))
                    | (Values::Texts(..), ParquetCell::Text(_))
            )
    }

    fn push(&mut self, cell: ParquetCell<'_>) {
        match (&mut self.values, cell) {
            (Values::Integers(all), ParquetCell::Integer(Some(value))) => all.push(value),
            (Values::Numbers(all), ParquetCell::Number(Some(value))) => all.push(value),
            (Values::Texts(bytes, ends), ParquetCell::Text(Some(text))) => {
                bytes.extend_from_slice(text.as_bytes());
                ends.push(bytes.len());
            }
            _ => return self.presence.push(0),
        }
        self.presence.push(1);
    }

    fn write(&mut self, mut out: SerializedColumnWriter<'_>) -> Result<(), ParquetError> {
        use std::mem::take;

        let presence = take(&mut self.presence);
        let presence = Some(&presence[..]);
        match &mut self.values {
            Values::Integers(all) => {
                out.typed::<Int64Type>().write_batch(&take(all), presence, None)
            }
            Values::Numbers(all) => {
                out.typed::<DoubleType>().write_batch(&take(all), presence, None)
            }
            Values::Texts(bytes, ends) => {
                let (bytes, mut start) = (Bytes::from(take(bytes)), 0);
                let text =
                    |end| ByteArray::from(bytes.slice(std::mem::replace(&mut start, end)..end));
                let texts = Vec::from_iter(take(ends).into_iter().map(text));
                out.typed::<ByteArrayType>().write_batch(&texts, presence, None)
            }
        }?;
        out.close()
    }

    fn field(&self) -> Result<Arc<Type>, ParquetError> {
        let (physical, logical) = match self.values {
            Values::Integers(_) => (Physical::INT64, None),
            Values::Numbers(_) => (Physical::DOUBLE, None),
            Values::Texts(..) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let field = Type::primitive_type_builder(&self.name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    }
}

fn start(columns: &[Column]) -> Result<SerializedFileWriter<Vec<u8>>, ParquetError> {
    let fields = columns.iter().map(Column::field).collect::<Result<_, _>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    // Statistics and offsets of single pages would be held in memory until the file ends.
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true);
    SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build()))
}
