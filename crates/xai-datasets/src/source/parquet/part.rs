//! One Parquet file: its footer, and its row groups in turn.

use std::{fs::File, path::Path, sync::Arc};

use parquet::{
    basic::Compression,
    errors::ParquetError,
    file::metadata::{ParquetMetaData, ParquetMetaDataReader},
    schema::types::TypePtr,
};
use xai_core::internal::text::printable;

use super::{
    FORMAT,
    cells::{self, Cells},
    pages::{self, PageMemory},
};
use crate::{
    CsvOption, Error, ReadError, Result, delimited::spelling::quoted,
    source::panics::refusing_on_panic,
};

pub struct Part {
    file: Arc<File>,
    pub footer: ParquetMetaData,
    pub rows: u64,
}

impl Part {
    pub fn open(file: File) -> Result<Self> {
        let read = || ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged);
        let footer = refusing_on_panic(FORMAT, read)?;
        let mut counts = footer.row_groups().iter().map(|group| u64::try_from(group.num_rows()));
        let rows = counts.try_fold(0, |sum: u64, count| sum.checked_add(count.ok()?));
        match rows.filter(|&rows| Ok(rows) == footer.file_metadata().num_rows().try_into()) {
            Some(rows) => Ok(Self { file: Arc::new(file), footer, rows }),
            None => Err(contradiction("its counts of rows disagree")),
        }
    }

    /// One of the files in a folder.
    pub fn at(path: &Path) -> Result<Self> {
        let opened = File::open(path).map_err(|cause| Error::io(path, cause)).and_then(Self::open);
        opened.map_err(|error| {
            let cause = match error {
                Error::Read(error) => error.cause,
                Error::Io { cause, .. } => cause.to_string(),
                other => other.to_string(),
            };
            ReadError::new(format!("in {}: {cause}", quoted_name(path)), &[]).into()
        })
    }

    /// Another file of the table that `first` begins.
    pub fn beside(first: &Self, path: &Path) -> Result<Self> {
        let part = Self::at(path)?;
        if part.names().eq(first.names()) {
            return Ok(part);
        }
        let cause = format!("{} has other columns than the files before it", quoted_name(path));
        Err(ReadError::new(cause, &[]).into())
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.fields().iter().map(|field| field.name())
    }

    fn fields(&self) -> &[TypePtr] {
        self.footer.file_metadata().schema().get_fields()
    }
}

/// A row group's number of rows, and its cells for each column that is needed.
type RowGroup = (u64, Vec<Option<Box<dyn Cells>>>);

pub struct RowGroups {
    part: Arc<Part>,
    /// For each column that is needed, its position among the leaves of the file's schema.
    leaves: Vec<Option<usize>>,
    next: usize,
}

impl RowGroups {
    pub fn new(part: Arc<Part>, is_needed: Vec<bool>) -> Result<Self> {
        let schema = part.footer.file_metadata().schema_descr();
        let mut leaves = vec![None; is_needed.len()];
        for (leaf, column) in schema.columns().iter().enumerate() {
            let field = schema.get_column_root_idx(leaf);
            let is_flat = part.fields()[field].is_primitive() && column.max_rep_level() == 0;
            leaves[field] = (is_flat && is_needed[field]).then_some(leaf);
        }
        if let Some(nested) = (0..leaves.len()).find(|&f| is_needed[f] && leaves[f].is_none()) {
            let cause = "it is nested, with a list, a map or a struct in each row; give each of its \
                         values a column of its own";
            let error = ReadError::new(cause, &[CsvOption::Ignore]);
            return Err(error.in_column(part.fields()[nested].name()).into());
        }
        Ok(Self { part, leaves, next: 0 })
    }

    /// The same columns in the next file of a folder.
    pub fn continued_in(&self, path: &Path) -> Result<Self> {
        let is_needed = self.leaves.iter().map(Option::is_some).collect();
        Self::new(Arc::new(Part::beside(&self.part, path)?), is_needed)
    }

    pub fn next(&mut self) -> Result<Option<RowGroup>> {
        let Some(group) = self.part.footer.row_groups().get(self.next) else { return Ok(None) };
        self.next += 1;
        let (rows, memory) = (group.num_rows() as u64, PageMemory::default());
        let open = |leaf: usize| {
            let chunk = group.column(leaf);
            require_known(chunk.compression())?;
            if chunk.num_values() != group.num_rows() {
                return Err(contradiction("its counts of rows disagree"));
            }
            let pages = pages::open(&self.part.file, chunk, &memory).map_err(damaged)?;
            Ok(cells::open(chunk.column_descr_ptr(), pages))
        };
        let columns = self.leaves.iter().map(|leaf| leaf.map(open).transpose());
        Ok(Some((rows, columns.collect::<Result<_>>()?)))
    }
}

fn require_known(compression: Compression) -> Result<(), ReadError> {
    let name = match compression {
        Compression::BROTLI(_) => "Brotli",
        Compression::LZ4 | Compression::LZ4_RAW => "LZ4",
        Compression::LZO => "LZO",
        _ => return Ok(()),
    };
    let cause = format!(
        "it is compressed with {name}, which is not read; write it with snappy, zstd or gzip"
    );
    Err(ReadError::new(cause, &[]))
}

/// The refusal for an error of the parquet crate, which may have carried one of ours.
pub fn damaged(error: ParquetError) -> Error {
    let cause = match error {
        ParquetError::External(cause) => match cause.downcast::<ReadError>() {
            Ok(refusal) => return (*refusal).into(),
            Err(cause) => cause.to_string(),
        },
        ParquetError::General(cause) | ParquetError::EOF(cause) => cause,
        other => other.to_string(),
    };
    contradiction(&printable(&cause))
}

pub fn contradiction(cause: &str) -> Error {
    ReadError::new(format!("the {FORMAT} is damaged or cut short: {cause}"), &[]).into()
}

fn quoted_name(path: &Path) -> String {
    quoted(&path.file_name().unwrap_or_default().to_string_lossy())
}
