//! A model file is refused, or it binds and predicts without a panic. ONNX graphs are run only if
//! `ORT_DYLIB_PATH` is set.

#![no_main]

use std::{fs, path::PathBuf};

use libfuzzer_sys::fuzz_target;
use xai_models::{
    Column, InputColumn, InputKind, Model, ModelFile, Result, Schema, Table, TreeReading,
    TreeWeighting, ndarray::Array2,
};
use xai_shap::CombinationShap;

/// Larger seeds slow every run, and reach no more code.
const LARGEST_SEED: usize = 16_000;
const WIDEST_TABLE: usize = 1000;
/// A CatBoost model is refused unless it knows some level of each column. These cover the fixtures.
const TEXTS: [&str; 4] = ["yes", "Lima", "nurse", "30"];

fuzz_target!(init: xai_fuzz::seed("model_file", fixtures()), |bytes: &[u8]| drop(run(bytes)));

fn fixtures() -> impl Iterator<Item = Vec<u8>> {
    let entries =
        |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries(xai_fuzz::path("../../crates/xai-models/tests/fixtures"))
        .filter(|case| case.is_dir())
        .flat_map(entries)
        .filter(|file| !file.ends_with("expected.json"))
        .map(|file| fs::read(file).unwrap())
        .filter(|bytes| bytes.len() <= LARGEST_SEED)
}

fn run(bytes: &[u8]) -> Result<()> {
    let file = ModelFile::from_bytes(bytes)?;
    let schema = Schema::new(file.columns().iter().take(WIDEST_TABLE).enumerate().map(column))?;
    let model = file.bind(&schema)?;
    let rows = rows(schema)?;
    if let Some(trees) = model.combinations() {
        assert_eq!(model.predict(rows.values()).unwrap().nrows(), rows.len());
        return CombinationShap::new(trees, &rows)?.explain_batch(&rows).map(drop);
    }
    let Some(trees) = model.ensemble() else {
        _ = model.predict(rows.select([1, 2])?.values());
        _ = model.network(&rows.select([1, 2])?);
        return Ok(());
    };
    assert_eq!(model.predict(rows.values()).unwrap().dim(), (rows.len(), trees.base().len()));
    let reading = TreeReading::new(trees)?;
    reading.explain_batch(&rows)?;
    reading.importances(TreeWeighting::Equal).map(drop)
}

fn column((index, input): (usize, &InputColumn)) -> Column {
    let name = input.name().map_or_else(|| format!("x{index}"), Into::into);
    match (input.kind(), input.levels()) {
        (_, Some(levels)) => Column::categorical(name, levels.iter().rev()),
        (InputKind::Text, _) => Column::categorical(name, TEXTS),
        (InputKind::Undecided, _) => Column::categorical(name, ["low", "high"]),
        _ if index % 4 == 3 => Column::categorical(name, ["0", "70"]),
        _ => Column::integer(name),
    }
}

/// Enough rows for both ways of walking a tree. The first is missing throughout.
fn rows(schema: Schema) -> Result<Table> {
    let cell = |(row, index): (usize, usize)| match schema.columns()[index].levels() {
        _ if row == 0 => f64::NAN,
        Some([]) => f64::NAN,
        Some(levels) => (row % levels.len()) as f64,
        None => [0.0, 1.0, -1.0, 33.0, 1e300][(row + index) % 5],
    };
    let cells = Array2::from_shape_fn((11, schema.columns().len()), cell);
    Table::new(schema, cells)
}
