//! Loading the fixtures, and comparing with them.

use std::{fs, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;
use xai_models::{Model, ModelFile, Result, Schema, Table, ndarray::Array2};

#[derive(Deserialize)]
pub struct Expected {
    pub schema: Schema,
    rows: Vec<Vec<Option<f64>>>,
    pub predictions: Vec<Vec<f64>>,
    #[serde(default)]
    pub margins: Vec<Vec<f64>>,
    #[serde(default)]
    pub labels: Vec<Vec<f64>>,
    #[serde(default)]
    pub contributions: Vec<Vec<Vec<f64>>>,
}

impl Expected {
    pub fn of(case: &str) -> Self {
        serde_json::from_slice(&bytes(&format!("{case}/expected.json"))).unwrap()
    }

    pub fn table(&self) -> Table {
        let cells =
            |row: &Vec<_>| Vec::from_iter(row.iter().map(|c: &Option<f64>| c.unwrap_or(f64::NAN)));
        Table::from_rows(self.schema.clone(), self.rows.iter().map(cells)).unwrap()
    }
}

pub fn path(file: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", file].iter().collect()
}

pub fn bytes(file: &str) -> Vec<u8> {
    fs::read(path(file)).unwrap()
}

pub fn open(file: &str) -> ModelFile {
    ModelFile::open(path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

/// Each case whose name starts with `library`, with each of its model files.
pub fn models(library: &str) -> Vec<(String, String)> {
    let names = |directory: &str| {
        let entries = fs::read_dir(path(directory)).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap())
    };
    let mut models = Vec::new();
    for case in names("").filter(|case| case.starts_with(library)) {
        let files = names(&case).filter(|file| file.starts_with("model."));
        models.extend(files.map(|file| (case.clone(), format!("{case}/{file}"))));
    }
    assert!(!models.is_empty());
    models.sort();
    models
}

/// A text fixture with the first `from` replaced.
pub fn edited(file: &str, from: &str, to: &str) -> Result<ModelFile> {
    let text = String::from_utf8(bytes(file)).unwrap();
    assert!(text.contains(from), "{file} lacks {from}");
    ModelFile::from_bytes(text.replacen(from, to, 1).as_bytes())
}

/// An XGBoost fixture with another value at a JSON pointer below `learner`.
pub fn with_value(case: &str, pointer: &str, value: Value) -> Result<ModelFile> {
    let mut document: Value =
        serde_json::from_slice(&bytes(&format!("{case}/model.json"))).unwrap();
    *document["learner"].pointer_mut(pointer).unwrap() = value;
    ModelFile::from_bytes(&serde_json::to_vec(&document).unwrap())
}

pub fn answers(file: &ModelFile, table: &Table) -> Array2<f64> {
    file.bind(table.schema()).unwrap().predict(table.values()).unwrap()
}

/// Requires agreement to 1e-5 of the largest expected number.
#[track_caller]
pub fn assert_close<'a>(
    what: &str,
    ours: impl IntoIterator<Item = &'a f64>,
    expected: &[Vec<f64>],
) {
    let (ours, expected) = (Vec::from_iter(ours), expected.concat());
    assert_eq!(ours.len(), expected.len(), "{what}");
    let largest = expected.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    for (index, (ours, expected)) in ours.into_iter().zip(expected).enumerate() {
        assert!(
            (ours - expected).abs() <= 1e-5 * largest,
            "{what}, {index}: {ours} for {expected}"
        );
    }
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}
