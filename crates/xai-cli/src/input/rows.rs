//! The rows to explain, a chunk at a time.

use std::{io::Read, ops::ControlFlow, path::PathBuf};

use anyhow::{Result, ensure};
use xai_core::Table;
use xai_datasets::{CsvChunks, CsvReader, Note};
use xai_methods::EmptyColumns;

use super::{
    csv_flags::worded,
    source::open,
    unknown_levels::{RowWarnings, Watch},
};
use crate::console::Console;

pub enum Rows {
    Table(Table, RowWarnings),
    File(Box<RowsFile>),
}

pub struct RowsFile {
    pub path: PathBuf,
    pub reader: CsvReader,
    /// All of `--data`, whose columns the rows must have.
    pub data: Table,
    pub takes_unknown_levels: bool,
}

pub struct Chunk {
    /// The position of its first row among all, from 0.
    pub start: u64,
    pub table: Table,
    /// What reading its rows gave cause for.
    pub warnings: RowWarnings,
}

impl Rows {
    /// Their number, if it is known before they are read.
    pub fn count(&self) -> Option<u64> {
        if let Self::Table(table, _) = self { Some(table.len() as u64) } else { None }
    }

    /// Hands chunks of up to `size` rows to `visit`, until it breaks or they end.
    pub fn for_each_chunk(
        &self,
        size: usize,
        console: &mut Console,
        mut visit: impl FnMut(Chunk, &Console) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (all, warnings) = match self {
            Self::Table(all, warnings) => (all, warnings),
            Self::File(file) => return file.for_each_chunk(size, console, visit),
        };
        for start in (0..all.len()).step_by(size) {
            let table = all.select(start..all.len().min(start + size))?;
            let numbers = start as u64..(start + size) as u64;
            let warnings = warnings.range(numbers).map(|(&row, own)| (row, own.clone())).collect();
            if visit(Chunk { start: start as u64, table, warnings }, console)?.is_break() {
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
        mut visit: impl FnMut(Chunk, &Console) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (name, source) = open(&self.path)?;
        let mut watch = self.takes_unknown_levels.then(Watch::default);
        let step = if watch.is_some() { 1 } else { size };
        let mut chunks = self
            .reader
            .stream_from(&name, source, self.data.schema(), step)
            .map_err(worded("--rows-"))?;
        let (mut start, mut told) = (0, Vec::<Note>::new());
        let mut empty_columns = EmptyColumns::new(&self.data);
        while let Some((table, warnings)) =
            self.next(&mut chunks, watch.as_mut(), size).map_err(worded("--rows-"))?
        {
            // A note comes before the results that it bears on.
            for mut note in chunks.notes() {
                if !told.iter().any(|old| (old.kind, &old.column) == (note.kind, &note.column)) {
                    // The count is not known until the file ends.
                    note.count = if table.len() < size { note.count } else { 1 };
                    console.note(format_args!("{name}: {note}"));
                    told.push(note);
                }
            }
            empty_columns.watch(&table);
            let chunk = Chunk { start, table, warnings };
            start += chunk.table.len() as u64;
            if visit(chunk, console)?.is_break() {
                break;
            }
        }
        ensure!(start > 0, "{name} has no rows");
        for note in chunks.notes().iter().filter(|note| !told.contains(note)) {
            console.note(format_args!("{name}, in all the rows read: {note}"));
        }
        for warning in empty_columns.warnings(&self.data) {
            console.warn(format_args!("{name}: {warning}"));
        }
        Ok(())
    }

    fn next(
        &self,
        chunks: &mut CsvChunks<impl Read>,
        watch: Option<&mut Watch>,
        size: usize,
    ) -> xai_datasets::Result<Option<(Table, RowWarnings)>> {
        let (mut rows, mut warnings) = (Vec::new(), RowWarnings::new());
        let Some(watch) = watch else {
            return Ok(chunks.next().transpose()?.map(|table| (table, warnings)));
        };
        while rows.len() < size
            && let Some(row) = watch.next_row(chunks, &mut warnings)?
        {
            rows.push(row.row(0).to_vec());
        }
        if rows.is_empty() {
            return Ok(None);
        }
        Ok(Some((Table::from_rows(self.data.schema().clone(), rows)?, warnings)))
    }
}
