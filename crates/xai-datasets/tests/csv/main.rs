//! The CSV reader, through its public interface.

mod kinds;
mod layouts;
mod limits;
mod numbers;
mod properties;
mod real_files;
mod selection;
mod spellings;
mod streaming;

use xai_datasets::{CsvOption, CsvReader, CsvTable, Error, NoteKind, ReadError, Table};

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(CsvReader, CsvTable, Error, xai_datasets::CsvChunks<std::fs::File>)>();
};

#[track_caller]
fn read_with(reader: &CsvReader, text: &str) -> CsvTable {
    reader.read_from("t.csv", text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

#[track_caller]
fn read(text: &str) -> CsvTable {
    read_with(&CsvReader::new(), text)
}

#[track_caller]
fn refusal_with(reader: &CsvReader, bytes: impl AsRef<[u8]>) -> ReadError {
    match reader.read_from("t.csv", bytes.as_ref()) {
        Err(Error::Read(error)) => error,
        other => panic!("expected a refusal, got {other:?}"),
    }
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> ReadError {
    refusal_with(&CsvReader::new(), bytes)
}

#[track_caller]
fn assert_refused(text: &str, line: u64, cause: &str, option: CsvOption) {
    let error = refusal(text);
    assert!(error.cause.contains(cause) && error.options.contains(&option), "{text:?}: {error}");
    assert_eq!(error.line, Some(line), "{text:?}: {error}");
}

fn note_kinds(read: &CsvTable) -> Vec<NoteKind> {
    read.notes.iter().map(|note| note.kind).collect()
}

/// A column's cells as people read them.
fn shown(table: &Table, name: &str) -> Vec<String> {
    let index = table.schema().index_of(name).unwrap();
    table.rows().map(|row| table.schema().columns()[index].value(row[index]).to_string()).collect()
}
