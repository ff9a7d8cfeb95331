//! Classes, scores and labels are the model's own. The ignored tests need ONNX Runtime.

use std::collections::BTreeMap;

use serde::Deserialize;
use xai_models::{BoundModel, Model, ModelFile, Outputs, Scale, Schema, Table, predict};

use crate::fixture::{assert_close, assert_refused, bytes, open};

/// What the library that an ONNX graph was exported from says of some rows.
#[derive(Deserialize)]
struct Export {
    outputs: Outputs,
    rows: Vec<[f64; 2]>,
    labels: Vec<String>,
    scores: Vec<Vec<f64>>,
}

impl Export {
    fn all() -> BTreeMap<String, Self> {
        serde_json::from_slice(&bytes("exports/expected.json")).unwrap()
    }

    fn table(&self) -> Table {
        Table::from_rows(Schema::continuous(["a", "b"]).unwrap(), self.rows.clone()).unwrap()
    }
}

fn exported(name: &str) -> ModelFile {
    open(&format!("exports/{name}.onnx"))
}

fn highest(model: &BoundModel, table: &Table) -> Vec<String> {
    let classes = predict(model, table).unwrap().labels();
    classes.into_iter().map(|class| model.outputs().names()[class].to_string()).collect()
}

#[test]
fn an_exports_classes_and_scale_are_known_without_the_runtime() {
    for (name, export) in Export::all() {
        assert_eq!(exported(&name).outputs(), &export.outputs, "{name}");
    }
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn an_exports_scores_and_labels_are_its_librarys() {
    let mut with_other_labels = Vec::new();
    for (name, export) in Export::all() {
        let table = export.table();
        let model = exported(&name).bind(table.schema()).unwrap();
        let labels = model.labels().unwrap();
        assert_eq!(labels.outputs(), &Outputs::labels(export.outputs.names()), "{name}");
        assert_eq!(highest(&labels, &table), export.labels, "{name}");
        if export.outputs.scale() != Scale::Label {
            assert_close(&name, predict(&model, &table).unwrap().scores(), &export.scores);
        }
        if highest(&model, &table) != export.labels {
            with_other_labels.push(name);
        }
    }
    assert_eq!(with_other_labels, ["svc-probability", "svc-probability-raw", "svc-votes"]);
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn renamed_classes_keep_their_rows() {
    let export = &Export::all()["svc"];
    let file = exported("svc").with_classes(["no", "yes"]).unwrap();
    let labels = file.bind(export.table().schema()).unwrap().labels().unwrap();
    let renamed = export.labels.iter().map(|label| if label == "5" { "yes" } else { "no" });
    assert_eq!(highest(&labels, &export.table()), Vec::from_iter(renamed));
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn margins_that_contradict_the_label_are_an_error() {
    let table = Export::all()["svc-probability"].table();
    let file = exported("svc-probability").with_outputs(Outputs::margins(["-1", "5"])).unwrap();
    let outcome = predict(&file.bind(table.schema()).unwrap(), &table);
    assert_refused(outcome, "another class has the highest score");
}

#[test]
fn scores_of_pairs_are_never_named_after_classes() {
    for outputs in [Outputs::margins(["1", "2", "3"]), Outputs::probabilities(["1", "2", "3"])] {
        assert_refused(exported("svc-pairs").with_outputs(outputs), "one against one");
    }
    assert!(exported("svc-pairs").with_classes(["a", "b", "c"]).is_ok());
    assert!(exported("svc-pairs").with_outputs(Outputs::values(["1-2", "1-3", "2-3"])).is_ok());
}

#[test]
fn the_files_own_classes_cannot_change_places() {
    assert_refused(exported("network-words").with_classes(["lo", "mid", "hi"]), "in place 2");
    assert_refused(exported("network-numbers").with_classes(["0", "1", "2"]), "in place 1");
    assert_refused(exported("xgboost-softmax").with_classes(["2", "1", "0"]), "in place 3");
    assert_refused(open("xgboost-binary/model.json").with_classes(["1", "0"]), "in place 2");
}
