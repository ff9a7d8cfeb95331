//! Prints what the reader makes of a file.
//!
//! `read_table FILE` prints its columns and first rows. `read_table FILE ROWS` streams `ROWS` under
//! the columns of `FILE`, as a program that explains rows against reference data would.

use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
};

use xai_datasets::{CsvReader, Note, Result, Table};

const ROWS_SHOWN: usize = 20;

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let outcome = match &paths[..] {
        [file] => show_whole(file),
        [reference, rows] => show_streamed(reference, rows),
        _ => {
            eprintln!("usage: read_table FILE [ROWS]");
            return ExitCode::from(2);
        }
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn show_whole(file: &Path) -> Result<()> {
    let read = CsvReader::new().read(file)?;
    for column in read.table.schema().columns() {
        println!("{:?}: {:?}", column.name(), column.kind());
    }
    show_first_rows(&read.table);
    show_summary(read.table.len(), &read.notes);
    Ok(())
}

fn show_streamed(reference: &Path, rows: &Path) -> Result<()> {
    let reader = CsvReader::new();
    let reference = reader.read(reference)?.table;
    let mut chunks = reader.stream(rows, reference.schema(), 4096)?;
    let mut count = 0;
    for chunk in &mut chunks {
        let chunk = chunk?;
        if count == 0 {
            show_first_rows(&chunk);
        }
        count += chunk.len();
    }
    show_summary(count, &chunks.notes());
    Ok(())
}

fn show_first_rows(table: &Table) {
    for row in table.rows().take(ROWS_SHOWN) {
        let cells = table.schema().columns().iter().zip(row);
        let values: Vec<_> = cells.map(|(column, &cell)| column.value(cell).to_string()).collect();
        println!("{}", values.join(" | "));
    }
}

fn show_summary(rows: usize, notes: &[Note]) {
    println!("{rows} rows");
    notes.iter().for_each(|note| eprintln!("note: {note}"));
}
