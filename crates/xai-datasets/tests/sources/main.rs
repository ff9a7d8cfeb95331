//! `Source`, on the files that `tests/make_fixtures.py` wrote.

#![cfg(all(feature = "encodings", feature = "gzip", feature = "parquet", feature = "xlsx"))]

mod bad_rows;
mod damage;
mod formats;
mod parquet;
mod workbooks;

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use xai_datasets::{Batch, CsvReader, Error, Note, ReadError, Result, Source, SourceOptions};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[track_caller]
fn open(name: &str) -> Source {
    Source::open(fixture(name)).unwrap()
}

fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Source> {
    SourceOptions::new().open_from("t", Cursor::new(bytes.into()))
}

fn read(source: Source, columns: &[&str]) -> Result<(Batch, Vec<Note>)> {
    source.read(&CsvReader::new().only(columns))
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(outcome: Result<T>) -> ReadError {
    match outcome {
        Err(Error::Read(error)) => error,
        other => panic!("expected a refusal, got {other:?}"),
    }
}

/// The first column's cells as people read them.
fn shown(batch: &Batch) -> Vec<String> {
    let column = &batch.table.schema().columns()[0];
    batch.table.rows().map(|row| column.value(row[0]).to_string()).collect()
}
