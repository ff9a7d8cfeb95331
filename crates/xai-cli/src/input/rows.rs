//! The rows to explain, a chunk at a time.

use std::{ops::ControlFlow, path::PathBuf, rc::Rc};

use anyhow::{Result, ensure};
use xai_core::{Column, Table};
use xai_datasets::{Batches, CsvReader, Note, SourceOptions};
use xai_methods::{EmptyColumns, OnError};

use super::{
    chunk::{BadRow, Chunk},
    ids::identified,
    source::open_table,
    table_role::Role,
};
use crate::console::Console;

pub enum Rows {
    /// Those of `--data`.
    Held(Rc<Chunk>),
    File(Box<RowsFile>),
}

pub struct RowsFile {
    pub path: PathBuf,
    pub options: SourceOptions,
    pub reader: CsvReader,
    /// The columns given to `--ignore`.
    pub ignored: Vec<String>,
    pub id_flags: Vec<String>,
    pub on_error: OnError,
    /// All of `--data`, whose columns the rows must have.
    pub data: Table,
}

impl Rows {
    /// Their number, if it is known before they are read.
    pub fn count(&self) -> Option<u64> {
        if let Self::Held(all) = self { Some(all.table.len() as u64) } else { None }
    }

    /// The rows that were skipped, and listed, when `--data` was read. No chunk has them.
    pub fn skipped_already(&self) -> &[BadRow] {
        if let Self::Held(all) = self { &all.skipped } else { &[] }
    }

    /// Hands chunks of up to `size` rows to `visit`, until it breaks or they end.
    pub fn for_each_chunk(
        &self,
        size: usize,
        console: &mut Console,
        mut visit: impl FnMut(Chunk, &mut Console) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let all = match self {
            Self::Held(all) => all,
            Self::File(file) => return file.for_each_chunk(size, console, visit),
        };
        for start in all.positions().step_by(size) {
            let positions = Vec::from_iter(start..all.table.len().min(start + size));
            if visit(all.select(&positions)?, console)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

impl RowsFile {
    fn for_each_chunk(
        &self,
        size: usize,
        console: &mut Console,
        mut visit: impl FnMut(Chunk, &mut Console) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let worded = |error| Role::Rows.worded(error);
        let (name, mut batches) = self.open(size).map_err(worded)?;
        let (mut has_rows, mut told) = (false, Vec::<Note>::new());
        let mut empty_columns = EmptyColumns::new(&self.data);
        while let Some(batch) = batches.next().transpose().map_err(worded)? {
            let is_last = batch.table.len() + batch.skipped.len() < size;
            // A note comes before the results that it bears on.
            for mut note in batches.notes() {
                if !told.iter().any(|old| (old.kind, &old.column) == (note.kind, &note.column)) {
                    // The count is not known until the file ends.
                    note.count = if is_last { note.count } else { 1 };
                    console.note(format_args!("{name}: {note}"));
                    told.push(note);
                }
            }
            empty_columns.watch(&batch.table);
            has_rows = true;
            if visit(Chunk::new(batch, Role::Rows, self.on_error), console)?.is_break() {
                break;
            }
        }
        ensure!(has_rows, "{name} has no rows");
        for note in batches.notes().iter().filter(|note| !told.contains(note)) {
            console.note(format_args!("{name}, in all the rows read: {note}"));
        }
        for warning in empty_columns.warnings(&self.data) {
            console.warn(format_args!("{name}: {warning}"));
        }
        Ok(())
    }

    fn open(&self, size: usize) -> xai_datasets::Result<(String, Batches)> {
        let (name, source) = open_table(&self.path, &self.options)?;
        let schema = self.data.schema();
        let reader = self.reader.clone().only(schema.columns().iter().map(Column::name));
        let source = source.skip_bad_rows(self.on_error == OnError::Skip);
        let source = identified(source, &self.id_flags, &reader)?;
        Ok((name, source.stream(&reader.ignore(&self.ignored), schema, size)?))
    }
}
