//! UCI Adult under a categorical XGBoost model, which `make_adult_model.py` trains.
//!
//! `XAI_DATA_DIR` is the folder of `adult.csv`, and `XAI_ADULT_MODEL` is the model's file.

use std::{env, fs, path::Path};

use rand::{SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde_json::Value;
use xai_models::{Column, ModelFile, Schema, Table, predict};

use crate::harness::*;

fn adult() -> Folder {
    let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("{name} is not set"));
    let folder = Folder::empty();
    fs::copy(Path::new(&variable("XAI_DATA_DIR")).join("adult.csv"), folder.path("data.csv"))
        .unwrap();
    fs::copy(variable("XAI_ADULT_MODEL"), folder.path("model")).unwrap();
    folder
}

/// The table as the model takes it, read without the reader that the binary uses.
fn cells(folder: &Folder, schema: &Schema) -> Vec<Vec<f64>> {
    let text = folder.read("data.csv");
    let row = |line: &str| {
        schema
            .columns()
            .iter()
            .zip(line.split(", "))
            .map(|(column, text)| cell(column, text))
            .collect()
    };
    text.lines().skip(1).filter(|line| !line.is_empty()).map(row).collect()
}

fn cell(column: &Column, text: &str) -> f64 {
    match column.levels() {
        _ if text == "?" => f64::NAN,
        Some(levels) => levels.iter().position(|level| **level == *text).unwrap() as f64,
        None => text.parse().unwrap(),
    }
}

fn meets(column: &Column, found: f64, condition: &Value) -> bool {
    let value = &condition["value"];
    match condition["op"].as_str().unwrap() {
        "<=" => found <= number(value),
        ">" => found > number(value),
        "==" => found == value.as_str().map_or_else(|| number(value), |level| cell(column, level)),
        "missing" => found.is_nan(),
        other => panic!("{other} is not an operator"),
    }
}

/// Reference rows in which each value that violates the rule is redrawn from the reference values
/// that satisfy it.
fn fresh_samples(data: &[Vec<f64>], schema: &Schema, anchor: &Value) -> Table {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(anchor["row"].as_u64().unwrap());
    let mut samples = Vec::from_iter((0..20_000).map(|_| data.choose(random).unwrap().clone()));
    for (index, column) in schema.columns().iter().enumerate() {
        let conditions = Vec::from_iter(
            list(&anchor["conditions"]).iter().filter(|c| c["feature"] == column.name()),
        );
        if conditions.is_empty() {
            continue;
        }
        let holds =
            |found: &f64| conditions.iter().all(|condition| meets(column, *found, condition));
        assert!(holds(&data[anchor["row"].as_u64().unwrap() as usize][index]), "{anchor}");
        let satisfying = Vec::from_iter(data.iter().map(|row| row[index]).filter(holds));
        for sample in samples.iter_mut().filter(|sample| !holds(&sample[index])) {
            sample[index] = *satisfying.choose(random).unwrap();
        }
    }
    Table::from_rows(schema.clone(), samples).unwrap()
}

#[test]
#[ignore = "needs XAI_DATA_DIR and XAI_ADULT_MODEL"]
fn every_attribution_method_explains_the_models_own_margin() {
    let folder = adult();
    let file = ModelFile::open(folder.path("model")).unwrap();
    let schema = file.schema().unwrap();
    assert_eq!(schema.columns().iter().filter(|column| column.levels().is_some()).count(), 8);
    let data = Table::from_rows(schema.clone(), cells(&folder, &schema)).unwrap();
    let scores =
        predict(&file.bind(&schema).unwrap().ensemble().unwrap().margins(), &data).unwrap();
    let margins = scores.scores().column(1).to_vec();
    assert_eq!(margins.len(), 32_561);

    let exact = folder.records("--first 20");
    assert_close(number(&exact[0]["base"]), mean(margins.iter().copied()));
    for method in ["shap", "tree-path", "kernel-shap", "sampling-shap", "lime", "lime-tree"] {
        let records = folder.records(&format!("--first 20 --method {method}"));
        assert_eq!(records.len(), 20);
        let mut covered = Vec::new();
        for ((record, exact), &margin) in records.iter().zip(&exact).zip(&margins) {
            assert_close(number(&record["prediction"]), margin);
            let total = record.get("local_prediction").map_or(margin, number);
            assert_close(number(&record["base"]) + shares(record).iter().sum::<f64>(), total);
            if method.ends_with("-shap") {
                let errors =
                    shares(record).into_iter().zip(shares(exact)).map(|(a, b)| (a - b).abs());
                covered.extend(
                    errors
                        .zip(of_features(record, "margin_of_error"))
                        .map(|(error, margin)| f64::from(error <= margin)),
                );
            }
        }
        // Four standard deviations below 95%, for 280 intervals.
        assert!(covered.is_empty() || mean(covered.clone()) >= 0.9, "{method}: {}", mean(covered));
    }
    folder.records("--first 5 --output probability").iter().for_each(assert_adds_up);
}

#[test]
#[ignore = "needs XAI_DATA_DIR and XAI_ADULT_MODEL"]
fn most_rows_get_a_certified_anchor_that_holds_on_fresh_samples() {
    const ROWS: usize = 300;
    let folder = adult();
    let anchors = folder.records(&format!("--method anchors --first {ROWS}"));
    let certified = Vec::from_iter(anchors.iter().filter(|anchor| anchor["status"] == "certified"));

    let file = ModelFile::open(folder.path("model")).unwrap();
    let schema = file.schema().unwrap();
    let (model, data) = (file.bind(&schema).unwrap(), cells(&folder, &schema));
    let precision = |anchor: &&Value| {
        let labels = predict(&model, &fresh_samples(&data, &schema, anchor)).unwrap().labels();
        let label: usize = anchor["label"].as_str().unwrap().parse().unwrap();
        mean(labels.into_iter().map(|found| f64::from(found == label)))
    };
    let precisions: Vec<f64> = certified.par_iter().map(precision).collect();
    let holding = precisions.iter().filter(|&&precision| precision >= 0.95).count();
    println!("{} of {ROWS} rows are certified, and {holding} of those hold", certified.len());
    assert!(100 * certified.len() >= 80 * ROWS);
    assert!(100 * holding >= 95 * certified.len());
}
