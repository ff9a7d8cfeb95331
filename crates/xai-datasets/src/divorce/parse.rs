//! Turning the divorce file into a data set.

use std::path::Path;

use xai_core::{Column, Schema, Table, ndarray::Axis};

use crate::{CsvReader, Dataset, Error, Kind, Result};

const ROWS: usize = 170;
const QUESTIONS: usize = 54;

/// Reads the data from UCI's file (semicolons and a header), or from a copy with commas and no
/// header.
///
/// # Errors
/// If the file cannot be read, or does not hold 170 rows of 54 answers from 0 to 4 and a class.
pub fn read(path: impl AsRef<Path>) -> Result<Dataset> {
    let path = path.as_ref();
    let wrong = |cause: String| Error::WrongData {
        file: path.display().to_string(),
        dataset: "divorce",
        cause,
    };
    let questions = || topics().map(|(name, _)| name);
    let columns = || questions().chain(["Class"]);
    let reader = CsvReader::new().column_names(columns()).only(columns());
    let reader = columns().fold(reader, |reader, name| reader.kind(name, Kind::Integer));
    let file = match reader.read(path) {
        // The reader's options are not this function's, so they are not suggested.
        Err(Error::Read(fault)) => return Err(wrong(fault.message(|_| None))),
        outcome => outcome?.table,
    };
    if file.len() != ROWS {
        return Err(wrong(format!("it has {} rows, not {ROWS}", file.len())));
    }
    for ((row, index), &cell) in file.values().indexed_iter() {
        let most = if index == QUESTIONS { 1 } else { 4 };
        if !(0..=most).any(|allowed| cell == f64::from(allowed)) {
            let (row, column) = (row + 1, &file.schema().columns()[index]);
            let (name, value) = (column.name(), column.value(cell));
            return Err(wrong(format!("{name} of data row {row} is {value}, not 0 to {most}")));
        }
    }

    let schema = Schema::new(questions().map(Column::integer))?;
    let table = Table::new(schema, &file.values().split_at(Axis(1), QUESTIONS).0 - 2.0)?;
    let labels = file.rows().map(|row| row[QUESTIONS] as usize).collect();
    let data = Dataset::new("divorce", table, labels, ["married", "divorced"])?;
    Ok(data.with_descriptions(topics().map(|(_, topic)| topic.into()).collect()))
}

/// Each question's column and model-written label.
fn topics() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("topics.csv").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(','))
}
