//! Explanations of different models or reference groups are not summed up together.

use xai_anchors::Anchors;
use xai_lime::Lime;
use xai_report::{Explanation, HtmlReport, Record, Summary, Table};
use xai_shap::{FnModel, Model, Outputs, Shap};

use crate::{fixtures::*, html::filled};

fn numbers(count: i32) -> Table {
    Table::builder().integer("x", 0..count).build().unwrap()
}

fn above(threshold: f64) -> impl Model {
    FnModel::new(Outputs::labels(["no", "yes"]), move |rows| {
        rows.column(0).mapv(|x| f64::from(x > threshold))
    })
}

/// The error for the last of three, of which the first two go together.
fn refusal(explanations: [impl Into<Explanation>; 3]) -> String {
    let records = records(explanations);
    let mut report = filled(HtmlReport::new("Test"), &records[..2]);
    let before = report.render().unwrap();
    let error = report.push(&records[2]).unwrap_err().to_string();
    assert!(report.render().unwrap() == before);
    if records[2].explanation.attribution().is_some() {
        assert_eq!(summary(&records[..2]).push(&records[2]).unwrap_err().to_string(), error);
    }
    error
}

#[test]
fn another_model_or_other_reference_rows_show_in_the_base() {
    for (threshold, count) in [(59.0, 100), (49.0, 80)] {
        let cases = [(49.0, 100, 70.0), (49.0, 100, 75.0), (threshold, count, 70.0)];
        let shares = cases.map(|(threshold, count, x)| {
            Shap::new(above(threshold), &numbers(count)).unwrap().explain([x]).unwrap()
        });
        let rules = cases.map(|(threshold, count, x)| {
            Anchors::new(above(threshold), &numbers(count)).unwrap().explain([x]).unwrap()
        });
        for error in [refusal(shares), refusal(rules)] {
            assert!(error.contains("and earlier ones 0.5"), "{error}");
        }
    }
}

#[test]
fn another_stated_group_is_refused_whatever_the_method() {
    let error = refusal(["all", "all", "approved"].map(|group| compared_with(applicant(), group)));
    assert!(error.contains("compared with approved, and earlier ones with all"), "{error}");
}

#[test]
fn a_surrogates_shares_have_a_base_for_each_row() {
    let lime = Lime::new(above(59.0), &numbers(100)).unwrap();
    let [low, high] = [10.0, 90.0].map(|x| lime.explain([x]).unwrap().attribution);
    assert!((low.base - high.base).abs() > 0.01);
    let mut summary = Summary::new();
    for shares in [low, high] {
        summary.push(&Record::new(0, shares)).unwrap();
    }
    assert_eq!(summary.row_count(), 2);
}
