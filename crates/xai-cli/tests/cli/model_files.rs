//! The model that is explained is the one that the file's library runs.

use crate::harness::{Folder, assert_close, list, number, shares};

#[track_caller]
fn assert_predicts_as_the_library(folder: &Folder, flags: &str) {
    let (records, expected) = (folder.records(flags), list(&folder.expected["predictions"]));
    assert_eq!(records.len(), expected.len());
    for (record, expected) in records.iter().zip(expected) {
        assert_close(number(&record["prediction"]), number(&expected[0]));
    }
}

#[test]
fn lightgbms_levels_go_to_the_column_that_the_table_shows() {
    assert_predicts_as_the_library(&Folder::of("lists-numbers"), "");
    assert_predicts_as_the_library(&Folder::of("lists-words"), "");
}

#[test]
fn levels_settle_what_the_table_leaves_open() {
    let folder = Folder::of("lists-open");
    folder.explain("").assert_fails(1, "--levels");
    assert_predicts_as_the_library(&folder, "--levels rating=2,0,1");
    assert_predicts_as_the_library(&folder, "--levels region=0,1,2");
}

#[test]
fn a_marker_of_missing_values_gives_xgboosts_own_contributions() {
    for (case, marker) in [("low", "-999"), ("zero", "0"), ("middle", "0.1"), ("high", "9999")] {
        let folder = Folder::of(&format!("marker-{case}"));
        let flags = format!("--model-missing {marker}");
        assert_predicts_as_the_library(&folder, &flags);
        let records = folder.records(&format!("{flags} --method tree-path"));
        for (record, expected) in records.iter().zip(list(&folder.expected["contributions"])) {
            let ours = shares(record).into_iter().chain([number(&record["base"])]);
            ours.zip(list(&expected[0])).for_each(|(ours, own)| assert_close(ours, number(own)));
        }
    }
    let outcome = Folder::of("lightgbm-binary").explain("--model-missing -999");
    outcome.assert_fails(2, "only XGBoost models");
}

#[test]
fn catboost_has_the_values_of_enumeration_with_and_without_combinations() {
    for case in ["catboost-binary", "catboost-combinations"] {
        let folder = Folder::of(case);
        assert_predicts_as_the_library(&folder, "--output probability");
        for (record, expected) in folder.records("").iter().zip(list(&folder.expected["shapley"])) {
            assert_eq!((&record["scale"], &record["stop"]), (&"margin".into(), &"exact".into()));
            let ours = shares(record).into_iter().chain([number(&record["base"])]);
            ours.zip(list(&expected[0])).for_each(|(ours, own)| assert_close(ours, number(own)));
        }
    }
    let outcome = Folder::of("catboost-combinations").explain("--method tree-path");
    outcome.assert_fails(2, "combinations of columns");
}

#[test]
fn catboosts_stored_threshold_gives_the_predicted_class() {
    let folder = Folder::of("catboost-threshold");
    let (records, labels) = (folder.records("--predicted-class"), list(&folder.expected["labels"]));
    assert_eq!(records.len(), labels.len());
    for (record, label) in records.iter().zip(labels) {
        assert_eq!(record["output"], ["False", "True"][number(&label[0]) as usize]);
        assert_eq!(record["decision"]["class"], record["output"]);
    }
}

#[test]
#[cfg(feature = "onnx")]
#[ignore = "needs ONNX Runtime"]
fn strings_that_a_graph_tells_apart_stay_apart() {
    let folder = Folder::of("lookalikes");
    assert_predicts_as_the_library(&folder, "");

    // The rows may hold a spelling that the reference data has only a lookalike of.
    folder.write("rows.csv", folder.read("data.csv"));
    folder.write("data.csv", "grade\na\n\u{e9}\nTrue\n?\n");
    assert_predicts_as_the_library(&folder, "--rows rows.csv");
}
