//! Parquet files, read a page of each needed column at a time.

mod cells;
mod pages;
mod pandas;
mod part;
mod values;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
    vec,
};

use self::{
    cells::Cells,
    pandas::Index,
    part::{Part, RowGroups},
};
use super::{AnyRecords, Extent, Format, panics::refusing_on_panic};
use crate::{
    CsvReader, Error, ReadError, Result,
    delimited::{
        layout::Layout,
        limits,
        note::Notes,
        records::{Record, RecordReader, Stored},
        rows::Plan,
        spelling::{canonical, quoted},
    },
};

/// What refusals call the format.
const FORMAT: &str = "Parquet file";

/// A table in one file, or in several with the same columns.
pub struct Parquet {
    first: Arc<Part>,
    /// The other files, which are opened one at a time.
    others: Vec<PathBuf>,
    index: Index,
    rows: u64,
}

impl Parquet {
    pub fn new(file: File) -> Result<Self> {
        let first = Arc::new(Part::open(file)?);
        let index = Index::of(&first);
        Ok(Self { rows: first.rows, first, others: Vec::new(), index })
    }

    /// The files of a folder in the order of their names. Those that start with `_` or `.` are
    /// Spark's bookkeeping.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut paths = Vec::new();
        for entry in entries.map_err(|cause| Error::io(folder, cause))? {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(['_', '.']) {
                continue;
            }
            if entry.path().is_dir() || !name.to_lowercase().ends_with(".parquet") {
                let cause = format!(
                    "a folder is read only if it holds nothing but Parquet files, and this one has \
                     {}; write a partitioned table without its partitions",
                    quoted(&name)
                );
                return Err(ReadError::new(cause, &[]).into());
            }
            paths.push(entry.path());
        }
        paths.sort();
        let Some((first, others)) = paths.split_first() else {
            return Err(ReadError::new("the folder has no Parquet file", &[]).into());
        };
        let first = Arc::new(Part::at(first)?);
        let mut rows = first.rows;
        for path in others {
            rows = rows.saturating_add(Part::beside(&first, path)?.rows);
        }
        let mut index = Index::of(&first);
        // A range labels the rows of its own file alone.
        index.range = index.range.filter(|_| others.is_empty());
        Ok(Self { first, others: others.to_vec(), index, rows })
    }
}

impl Format for Parquet {
    fn layout(&self, options: &CsvReader, _: &mut Notes) -> Result<(Layout, Vec<Record>)> {
        if options.header_line.is_some() || !options.skip_lines.is_empty() {
            let cause = "a Parquet file has no lines to skip, and none that is its header";
            return Err(ReadError::new(cause, &[]).into());
        }
        let mut names = Vec::from_iter(self.first.names().map(canonical));
        if names.len() > limits::COLUMNS {
            let (found, most) = (names.len(), limits::COLUMNS);
            let cause = format!("{found} columns are more than the limit of {most}");
            return Err(ReadError::new(cause, &[]).into());
        }
        let mut index_fields = self.index.fields.clone();
        if let Some(range) = &self.index.range {
            index_fields.push(names.len());
            names.push(canonical(&range.name));
        }
        Ok((Layout::stated(names, index_fields, self.rows), Vec::new()))
    }

    fn records(&mut self, plan: &Plan, _: &CsvReader, _: Extent) -> Result<AnyRecords> {
        let mut is_needed = vec![false; self.first.names().len()];
        for field in plan.fields() {
            // The one field that is past the stored ones is the index that pandas only describes.
            if let Some(is_needed) = is_needed.get_mut(field) {
                *is_needed = true;
            }
        }
        Ok(Box::new(ParquetRecords {
            groups: RowGroups::new(self.first.clone(), is_needed)?,
            others: self.others.clone().into_iter(),
            range: self.index.range.clone(),
            columns: Vec::new(),
            left_in_group: 0,
            next_row: 0,
            text: String::new(),
        }))
    }
}

struct ParquetRecords {
    groups: RowGroups,
    others: vec::IntoIter<PathBuf>,
    range: Option<pandas::Range>,
    /// The present row group's cells, for each column that is needed.
    columns: Vec<Option<Box<dyn Cells>>>,
    left_in_group: u64,
    next_row: u64,
    /// Room to spell a cell in.
    text: String,
}

impl ParquetRecords {
    fn read_unguarded(&mut self, record: &mut Record) -> Result<bool> {
        while self.left_in_group == 0 {
            self.columns.clear();
            if let Some(group) = self.groups.next()? {
                (self.left_in_group, self.columns) = group;
            } else if let Some(path) = self.others.next() {
                self.groups = self.groups.continued_in(&path)?;
            } else {
                return Ok(false);
            }
        }
        record.start(self.next_row);
        for column in &mut self.columns {
            self.text.clear();
            let stored = column.as_mut().map_or(Ok(Stored::Missing), |c| c.next(&mut self.text))?;
            record.push(&self.text, stored);
        }
        if let Some(range) = &self.range {
            let label = range.label(self.next_row);
            record.push(&label.to_string(), Stored::Number(label as f64));
        }
        self.left_in_group -= 1;
        self.next_row += 1;
        Ok(true)
    }
}

impl RecordReader for ParquetRecords {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        refusing_on_panic(FORMAT, || self.read_unguarded(record))
    }
}
