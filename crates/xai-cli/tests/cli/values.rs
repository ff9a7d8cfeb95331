//! Values that the model takes, although `--data` has none like them.

use serde_json::json;

use crate::harness::*;

#[test]
fn a_column_of_whole_numbers_takes_a_gap_or_a_fraction() {
    for model in ["xgboost-binary", "lightgbm-binary"] {
        let folder = Folder::of(model);
        let rows = String::from_iter((0..30).map(|row| format!("{},{row},{}\n", row % 4, row % 3)));
        folder.write("data.csv", format!("age,net income,debt\n{rows}"));
        folder.write("rows.csv", "age,net income,debt\n1.5,,0\n");
        for method in ["shap", "lime", "anchors"] {
            assert_eq!(folder.records(&format!("--rows rows.csv --method {method}")).len(), 1);
        }
        let features = &folder.records("--rows rows.csv")[0]["features"];
        assert_eq!([&features[0]["value"], &features[1]["value"]], [&json!(1.5), &json!(null)]);
    }
}

#[test]
fn the_exact_spelling_of_a_level_wins_over_lookalikes_and_missing_markers() {
    let folder = Folder::of("xgboost-binary");
    let levels = ["own", "own ", "OWN", "\u{e9}", "e\u{301}", "?", "NA"];
    let rows = String::from_iter(levels.map(|level| format!("{level},1,2\n")));
    folder.write("data.csv", format!("age,net income,debt\n{rows}"));
    let stated = format!("--levels age={}", levels.join(",").replace(' ', "~"));
    for rows in ["", "--rows data.csv"] {
        let records = folder.records(&format!("{stated} {rows}"));
        assert_eq!(Vec::from_iter(records.iter().map(|r| &r["features"][0]["value"])), levels);
    }
    folder.write("rows.csv", "age,net income,debt\nOwn,1,2\n");
    folder.explain(&format!("{stated} --rows rows.csv")).assert_fails(1, "could be any of");
}

#[test]
fn infinities_reach_the_model() {
    let folder = Folder::of("lightgbm-binary");
    let with = |cell: &'static str| {
        folder.derive("rows.csv", |number, line| match number {
            0 => line.to_string(),
            _ => format!("{cell},{}", line.split_once(',').unwrap().1),
        });
        folder.records("--rows rows.csv --first 3")
    };
    for (infinite, huge) in [("inf", "1e200"), ("-Infinity", "-1e200")] {
        assert_same_shares(&with(infinite), &with(huge));
    }
    assert_eq!(with("inf")[0]["features"][0]["value"], "inf");
}
