//! Path-dependent values against those that XGBoost and LightGBM gave for the same models.

use std::{fs, path::Path};

use serde::Deserialize;
use xai_models::ModelFile;
use xai_shap::{Schema, Table, TreeShap};

/// Each list of contributions ends with the base, and each matrix has a row and column for it.
#[derive(Deserialize)]
struct Expected {
    schema: Schema,
    rows: Vec<Vec<Option<f64>>>,
    contributions: Vec<Vec<Vec<f64>>>,
    #[serde(default)]
    interactions: Vec<Vec<Vec<Vec<f64>>>>,
}

/// Each of a library's fixtures: its name, its explainer, its rows, and the library's answers.
fn cases(library: &str, file: &str) -> Vec<(String, TreeShap, Table, Expected)> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../xai-models/tests/fixtures");
    let names = fs::read_dir(&fixtures).unwrap().map(|entry| entry.unwrap().file_name());
    let load = |name: String| {
        let json = fs::read(fixtures.join(&name).join("expected.json")).unwrap();
        let expected: Expected = serde_json::from_slice(&json).unwrap();
        let model = ModelFile::open(fixtures.join(&name).join(file)).unwrap();
        let shap =
            TreeShap::path_dependent(model.bind(&expected.schema).unwrap().ensemble().unwrap());
        let cells =
            |row: &Vec<Option<f64>>| Vec::from_iter(row.iter().map(|c| c.unwrap_or(f64::NAN)));
        let rows = Table::from_rows(expected.schema.clone(), expected.rows.iter().map(cells));
        (name, shap.unwrap(), rows.unwrap(), expected)
    };
    let names = names.map(|name| name.into_string().unwrap());
    let cases: Vec<_> = names.filter(|name| name.starts_with(library)).map(load).collect();
    assert!(!cases.is_empty());
    cases
}

fn assert_agree(name: &str, found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len(), "{name}");
    let largest = expected.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-5 * largest, "{name}: {found}, not {expected}");
    }
}

fn check_contributions(library: &str, file: &str) {
    for (name, shap, rows, expected) in cases(library, file) {
        // Enough repeats of the rows are explained from tables.
        for count in [rows.len(), 2000] {
            let batch = rows.select((0..count).map(|row| row % rows.len())).unwrap();
            let mut found = Vec::new();
            for outputs in &shap.explain_all_outputs(&batch).unwrap()[..rows.len()] {
                // Of two classes with one sum, the libraries give the second.
                for output in &outputs[outputs.len() - shap.ensemble().base().len()..] {
                    found.extend(output.values().into_iter().chain([output.base]));
                }
            }
            assert_agree(&name, &found, &expected.contributions.concat().concat());
        }
    }
}

#[test]
fn contributions_are_xgboosts() {
    check_contributions("xgboost", "model.json");
}

#[test]
fn contributions_are_lightgbms() {
    check_contributions("lightgbm", "model.txt");
}

#[test]
fn interactions_are_xgboosts() {
    for (name, shap, rows, expected) in cases("xgboost", "model.json") {
        let (mut found, mut theirs) = (Vec::new(), Vec::new());
        let (model, width) = (shap.ensemble(), rows.schema().columns().len());
        let outputs = shap.explain_dense(&rows).unwrap().outputs;
        for (sum, output) in outputs.iter().rev().take(model.base().len()).rev().enumerate() {
            let builder = TreeShap::builder().target(&**output);
            let shap = builder.build_path_dependent(model, model.schema()).unwrap();
            for (ours, matrices) in
                shap.interactions_batch(&rows).unwrap().iter().zip(&expected.interactions)
            {
                found.extend(ours.values.concat());
                theirs.extend(matrices[sum][..width].iter().flat_map(|row| &row[..width]));
            }
        }
        assert!(!found.is_empty(), "{name}");
        assert_agree(&name, &found, &theirs);
    }
}
