//! Turning the divorce file into a data set.

use std::{fs, path::Path};

use xai_core::{Column, Schema, Table};

use crate::{Dataset, Error, Result};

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
    let text = fs::read_to_string(path).map_err(|cause| Error::io(path, cause))?;
    let from_uci = text.contains(';');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(if from_uci { b';' } else { b',' })
        .has_headers(from_uci)
        .from_reader(text.as_bytes());
    let rows: Result<Vec<Vec<u8>>, _> = reader.deserialize().collect();
    let rows = rows.map_err(|cause| wrong(cause.to_string()))?;
    let valid = |row: &Vec<u8>| {
        row.len() == QUESTIONS + 1 && row.iter().all(|&cell| cell <= 4) && row[QUESTIONS] <= 1
    };
    if rows.len() != ROWS || !rows.iter().all(valid) {
        return Err(wrong("it does not hold 170 rows of 54 answers and a class".into()));
    }

    let schema = Schema::new(topics().map(|(name, _)| Column::integer(name)))?;
    let centred = |row: &Vec<u8>| Vec::from_iter(row[..QUESTIONS].iter().map(|&a| a as f64 - 2.0));
    let table = Table::from_rows(schema, rows.iter().map(centred))?;
    let labels = rows.iter().map(|row| row[QUESTIONS].into()).collect();
    Dataset::new("divorce", table, labels, ["married", "divorced"])?
        .with_descriptions(topics().map(|(_, topic)| topic))
}

/// Each question's column and model-written label.
fn topics() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("topics.csv").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(','))
}
