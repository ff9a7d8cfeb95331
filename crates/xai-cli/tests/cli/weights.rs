//! `--weights`.

use serde_json::Value;

use crate::harness::*;

/// A folder whose `weighted.csv` has weights of 0 to 3 in its first column, and whose `repeated.csv`
/// has each row that many times. Both have a column `half`, which no model takes.
fn survey(fixture: &str) -> Folder {
    let folder = Folder::of(fixture);
    let half = |index: usize| if index == 0 { "half" } else { ["a", "b"][index / 3 % 2] };
    folder.derive("weighted.csv", |index, line| match index {
        0 => format!("w,{line},half"),
        _ => format!("{},{line},{}", index % 4, half(index)),
    });
    let data = folder.read("data.csv");
    let repeated = data.lines().enumerate().map(|(index, line)| {
        format!("{line},{}\n", half(index)).repeat(if index == 0 { 1 } else { index % 4 })
    });
    folder.write("repeated.csv", String::from_iter(repeated));
    folder
}

/// The JSON lines of a command with weights, and with repeated rows.
fn both(folder: &Folder, command: &str) -> [Vec<Value>; 2] {
    let command = format!("{command} --model model --rows data.csv --format jsonl");
    ["weighted.csv --weights w", "repeated.csv"]
        .map(|data| folder.xai(&format!("{command} --data {data}")).lines())
}

#[test]
fn weights_equal_repeated_rows_in_any_reference_group() {
    let folder = survey("xgboost-binary");
    for flags in ["", "--method lime", "--reference-where half=a", "--reference-predicted 1"] {
        let [weighted, repeated] = both(&folder, &format!("explain --first 3 {flags}"));
        assert_same_shares(&weighted, &repeated);
        assert_close(number(&weighted[0]["base"]), number(&repeated[0]["base"]));
        let settings = &weighted[0]["settings"];
        assert!(settings["reference"].as_str().unwrap().ends_with(", weighted by w"), "{settings}");
        assert!(settings["weights"].is_string() && repeated[0]["settings"]["weights"].is_null());
    }
    let [weighted, repeated] = both(&folder, "evaluate --sample 2 --method shap");
    for curve in ["deletion", "insertion"] {
        assert_close(number(&weighted[0]["areas"][curve]), number(&repeated[0]["areas"][curve]));
    }
}

#[test]
fn a_model_without_names_does_not_take_the_weights_for_a_feature() {
    let folder = survey("xgboost-binary");
    let mut model: Value = serde_json::from_str(&folder.read("model")).unwrap();
    model["learner"]["feature_names"] = Value::Array(Vec::new());
    folder.write("model", model.to_string());
    let [weighted, repeated] = both(&folder, "explain --first 3 --ignore half");
    assert_same_shares(&weighted, &repeated);
}

#[test]
fn a_row_of_weight_zero_is_still_explained_and_a_rule_says_what_its_shares_are() {
    let folder = survey("xgboost-binary");
    let command = "explain --model model --data weighted.csv --weights w --row 3 --method anchors";
    let shown = folder.xai(command).succeeded().stdout;
    assert!(
        shown.contains("Row 3") && shown.contains("of the reference data by weight"),
        "{shown}"
    );
}

#[test]
fn a_feature_may_be_the_weights() {
    let folder = Folder::of("xgboost-binary");
    folder.write("data.csv", "age,net income,debt\n3,-2,1\n1,2,-1\n");
    let weighted = folder.records("--weights age");
    let [first, second] = [0, 1].map(|row| number(&weighted[row]["prediction"]));
    assert_close(number(&weighted[0]["base"]), 0.75 * first + 0.25 * second);
    assert_eq!(shares(&weighted[0]).len(), 3);
}

#[test]
fn bad_weights_are_refused_with_their_row() {
    let folder = Folder::of("xgboost-binary");
    for (weights, flags, cause) in [
        (["1", "-2"], "--id id", "row 1 (id B): its weight is -2"),
        (["1", "NA"], "", "row 1: its weight is missing"),
        (["many", "-2"], "--skip-bad-rows", "row 1: its weight is -2"),
        (["1", "many"], "", "many"),
        (["0", "0"], "", "every row has a weight of 0"),
        (["0", "1"], "--reference-where id=A", "where id is A has a weight of 0"),
    ] {
        let [first, second] = weights;
        let rows = format!("id,age,net income,debt,w\nA,1,2,3,{first}\nB,3,2,1,{second}\n");
        folder.write("data.csv", rows);
        folder.explain(&format!("--weights w {flags}")).assert_fails(1, cause);
    }
    folder.explain("--weights size").assert_fails(1, "no column is named \"size\"");
    folder.explain("--weights w --method tree-path").assert_fails(2, "--weights does not apply");
}
