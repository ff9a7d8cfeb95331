//! The rows to explain, a chunk at a time.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use xai_core::{Schema, Table};
use xai_datasets::{CsvReader, Note};

use super::{csv_flags::worded, source::open};
use crate::console::Console;

pub enum Rows {
    Table(Table),
    File { path: PathBuf, reader: CsvReader, schema: Schema },
}

pub struct Chunk {
    /// The position of its first row among all, from 0.
    pub start: u64,
    pub table: Table,
}

impl Rows {
    pub fn file(path: &Path, reader: CsvReader, like: &Table) -> Self {
        Self::File { path: path.into(), reader, schema: like.schema().clone() }
    }

    /// Their number, if it is known before they are read.
    pub fn count(&self) -> Option<u64> {
        if let Self::Table(table) = self { Some(table.len() as u64) } else { None }
    }

    /// Hands chunks of up to `size` rows to `visit`, until it breaks or they end.
    pub fn for_each_chunk(
        &self,
        size: usize,
        console: &mut Console,
        mut visit: impl FnMut(Chunk, &Console) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        match self {
            Self::Table(all) => {
                for start in (0..all.len()).step_by(size) {
                    let table = all.select(start..all.len().min(start + size))?;
                    if visit(Chunk { start: start as u64, table }, console)?.is_break() {
                        break;
                    }
                }
                Ok(())
            }
            Self::File { path, reader, schema } => {
                let (name, source) = open(path)?;
                let mut chunks =
                    reader.stream_from(&name, source, schema, size).map_err(worded("--rows-"))?;
                let (mut start, mut told) = (0, Vec::<Note>::new());
                while let Some(table) = chunks.next() {
                    let table = table.map_err(worded("--rows-"))?;
                    // A note comes before the results that it bears on.
                    for mut note in chunks.notes() {
                        if !told
                            .iter()
                            .any(|old| (old.kind, &old.column) == (note.kind, &note.column))
                        {
                            // The count is not known until the file ends.
                            note.count = if table.len() < size { note.count } else { 1 };
                            console.note(format_args!("{name}: {note}"));
                            told.push(note);
                        }
                    }
                    let chunk = Chunk { start, table };
                    start += chunk.table.len() as u64;
                    if visit(chunk, console)?.is_break() {
                        break;
                    }
                }
                ensure!(start > 0, "{name} has no rows");
                for note in chunks.notes().iter().filter(|note| !told.contains(note)) {
                    console.note(format_args!("{name}, in all: {note}"));
                }
                Ok(())
            }
        }
    }
}
