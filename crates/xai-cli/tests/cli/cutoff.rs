//! `--cutoff`, which everything that speaks of a decision must follow.

use serde_json::Value;

use crate::harness::*;

/// Each row's probability of class 1, and a cut-off well away from one half.
fn probabilities(folder: &Folder) -> (Vec<f64>, f64) {
    let records = folder.records("--output probability --budget 1000");
    let probabilities = Vec::from_iter(records.iter().map(|record| number(&record["prediction"])));
    assert!(probabilities.iter().any(|p| (0.3..0.5).contains(p)));
    (probabilities, 0.3)
}

fn row(record: &Value) -> usize {
    number(&record["row"]) as usize
}

#[test]
fn rules_rows_and_reference_groups_follow_the_cutoff() {
    let folder = Folder::of("xgboost-binary");
    let (probabilities, cutoff) = probabilities(&folder);
    let declined = Vec::from_iter((0..probabilities.len()).filter(|&r| probabilities[r] >= cutoff));
    let chosen = folder.records("--cutoff 0.3 --rows-predicted 1 --reference-predicted 0");
    assert_eq!(Vec::from_iter(chosen.iter().map(row)), declined);
    for record in &chosen {
        assert_eq!(record["decision"]["class"], "1");
        assert_close(number(&record["decision"]["probability"]), probabilities[row(record)]);
    }
    let margins = probabilities.iter().filter(|&&p| p < cutoff).map(|p| (p / (1.0 - p)).ln());
    assert_close(number(&chosen[0]["base"]), mean(margins));

    let borderline = declined.iter().find(|&&row| probabilities[row] < 0.5).unwrap();
    let of = |flags: &str| folder.records(&format!("--row {borderline} {flags}")).remove(0);
    assert_eq!(of("--method anchors")["label"], "0");
    assert_eq!(of("--method anchors --cutoff 0.3")["label"], "1");
    assert_eq!(of("--predicted-class --cutoff 0.3")["output"], "1");
}

#[test]
fn reasons_and_tables_state_the_decision() {
    let folder = Folder::of("xgboost-binary");
    let reasons = |class: &str, format: &str| {
        let flags = "--cutoff 0.3 --reasons 2 --adverse higher --class 1 --first 1";
        folder
            .explain(&format!("{flags} --rows-predicted {class} --format {format}"))
            .succeeded()
            .stdout
    };
    let (declined, approved) = (reasons("1", "table"), reasons("0", "table"));
    assert!(
        declined.contains("at or above the cut-off of 0.3") && !declined.contains("not adverse")
    );
    assert!(approved.contains("the decision at the cut-off is not adverse"), "{approved}");
    let csv = reasons("1", "csv");
    let lines = Vec::from_iter(csv.lines());
    assert!(lines[0].ends_with(",decision") && lines[1].ends_with(",1"), "{csv}");
}

#[test]
fn what_cannot_be_cut_is_refused() {
    Folder::of("xgboost-binary").explain("--cutoff 30").assert_fails(2, "above 0 and below 1");
    Folder::of("xgboost-multiclass").explain("--cutoff 0.3").assert_fails(2, "two classes");
}
