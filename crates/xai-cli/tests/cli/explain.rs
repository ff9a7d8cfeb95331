//! The numbers of each method, and how they read.

use serde_json::Value;
use xai_core::Record;

use crate::harness::*;

fn first_outputs(folder: &Folder, field: &str) -> Vec<f64> {
    list(&folder.expected[field]).iter().map(|row| number(&row[0])).collect()
}

#[test]
fn tree_path_gives_the_libraries_own_contributions() {
    for (fixture, flags) in [
        ("xgboost-binary", ""),
        ("xgboost-categorical", ""),
        ("xgboost-codes", ""),
        ("xgboost-poisson", ""),
        ("lightgbm-categorical", "--unknown-levels-as-missing"),
        ("lightgbm-multiclass", "--all-classes"),
    ] {
        let folder = Folder::of(fixture);
        let records = folder.records(&format!("--method tree-path {flags}"));
        let expected =
            Vec::from_iter(list(&folder.expected["contributions"]).iter().flat_map(list));
        assert_eq!(records.len(), expected.len(), "{fixture}");
        for (record, expected) in records.iter().zip(expected) {
            let found = shares(record).into_iter().chain([number(&record["base"])]);
            found
                .zip(list(expected))
                .for_each(|(found, expected)| assert_close(found, number(expected)));
        }
    }
}

#[test]
fn the_default_is_exact_on_the_margin_against_all_of_the_data() {
    let folder = Folder::of("xgboost-categorical");
    let (records, margins) = (folder.records(""), first_outputs(&folder, "margins"));
    for (row, record) in records.iter().enumerate() {
        assert_eq!(
            [&record["method"], &record["scale"], &record["output"]],
            ["tree-shap", "margin", "1"]
        );
        assert_eq!(record["row"], row);
        assert_close(number(&record["prediction"]), margins[row]);
        assert_close(number(&record["base"]), mean(margins.clone()));
        assert_eq!(of_features(record, "std_error"), [0.0; 5]);
        assert_eq!(Record::from_json(&record.to_string()).unwrap().row, row as u64);
    }
    // With five features Kernel SHAP enumerates, by calling the model and not reading its trees.
    assert_same_shares(&records, &folder.records("--method kernel-shap"));
}

#[test]
fn probabilities_are_shapley_values_of_the_probability() {
    let folder = Folder::of("xgboost-binary");
    folder.write("both.csv", "age,net income,debt\n1,5000,0\n-1,-5000,0\n");
    folder.write("mixed.csv", "age,net income,debt\n1,5000,0\n1,-5000,0\n-1,5000,0\n-1,-5000,0\n");
    let corners = folder.records("--rows mixed.csv");
    let p = Vec::from_iter(corners.iter().map(|c| 1.0 / (1.0 + (-number(&c["prediction"])).exp())));
    let record = &folder
        .xai("explain --model model --data both.csv --output probability --format jsonl")
        .lines()[0];
    assert_eq!(record["scale"], "probability");
    // The row is half of the reference data, and the other half differs from it in two features.
    assert_close(shares(record)[0], (p[0] - p[2] + p[1] - p[3]) / 4.0);
    assert_close(shares(record)[1], (p[0] - p[1] + p[2] - p[3]) / 4.0);
}

#[test]
fn sampled_values_lie_within_their_error_bars() {
    let folder = Folder::of("xgboost-categorical");
    let exact = folder.records("--output probability");
    for method in ["shap", "sampling-shap", "kernel-shap"] {
        let sampled =
            folder.records(&format!("--output probability --method {method} --budget 600"));
        let mut covered = Vec::new();
        for (sampled, exact) in sampled.iter().zip(&exact) {
            assert_adds_up(sampled);
            assert!(number(&sampled["model_rows"]) <= 600.0);
            let errors = shares(sampled).into_iter().zip(shares(exact)).map(|(a, b)| (a - b).abs());
            let margins = of_features(sampled, "margin_of_error");
            covered.extend(
                errors.zip(margins).map(|(error, margin)| f64::from(error <= margin + 1e-12)),
            );
        }
        // Three standard deviations below 95%, for 210 intervals.
        assert!(mean(covered.clone()) >= 0.9, "{method}: {}", mean(covered));
    }
}

#[test]
fn a_target_error_is_reached_or_warned_of() {
    let folder = Folder::of("xgboost-binary");
    let flags = "--method sampling-shap --first 2 --target-error 0.01";
    for record in folder.records(flags) {
        assert!(
            of_features(&record, "std_error").iter().all(|&error| error > 0.0 && error <= 0.01)
        );
    }
    let short = folder.explain(&format!("{flags} --budget 500 --format jsonl"));
    assert!(short.stderr.ends_with("warning: there are warnings on 2 of 2 results\n"));
    assert_eq!(short.lines()[0]["warnings"][0]["kind"], "target_missed");
}

#[test]
fn results_depend_on_the_seed_but_not_on_threads_or_other_rows() {
    let folder = Folder::of("xgboost-categorical");
    for method in ["sampling-shap", "lime", "lime-tree", "lime-additive", "anchors"] {
        let run = |flags| folder.records(&format!("--method {method} --budget 3000 {flags}"));
        let among_others = run("--first 4 --threads 3").remove(3);
        assert_eq!(run("--row 3 --threads 1"), std::slice::from_ref(&among_others));
        let mut reseeded = run("--row 3 --seed 1").remove(0);
        reseeded["seed"] = 0.into();
        assert_ne!(reseeded, among_others);
    }
}

#[test]
fn every_setting_reaches_its_method() {
    let folder = Folder::of("xgboost-binary");
    for (method, setting, value) in [
        ("lime", "sampling", "deciles"),
        ("lime", "max_features", "2"),
        ("lime", "kernel_width", "2.5"),
        ("lime-tree", "max_leaves", "3"),
        ("anchors", "precision", "0.8"),
        ("anchors", "delta", "0.2"),
        ("anchors", "beam_width", "5"),
    ] {
        let flag = setting.replace('_', "-");
        let records = folder.records(&format!("--row 1 --method {method} --{flag} {value}"));
        assert_eq!(records[0]["settings"][setting], value);
    }
    assert_eq!(
        folder.records("--row 1 --method lime --fresh-samples")[0]["settings"]["fresh_samples"],
        "true"
    );
}

#[test]
fn classes_are_named_and_chosen() {
    let folder = Folder::of("xgboost-multiclass");
    let names = ["low", "mid", "high"];
    let run =
        |flags| folder.records(&format!("--class-names low,mid,high --output probability {flags}"));
    let (own, mid) = (run(""), run("--class mid"));
    for (row, expected) in list(&folder.expected["predictions"]).iter().enumerate() {
        let best = (0..3).max_by(|&a, &b| number(&expected[a]).total_cmp(&number(&expected[b])));
        assert_eq!(own[row]["output"], names[best.unwrap()]);
        assert_close(number(&mid[row]["prediction"]), number(&expected[1]));
    }
    let folder = Folder::of("xgboost-binary");
    let predicted = folder.records("--predicted-class --first 2");
    assert_eq!([&predicted[0]["output"], &predicted[1]["output"]], ["0", "1"]);
}

#[test]
fn a_regression_is_explained_on_its_margin_or_in_its_own_unit() {
    let folder = Folder::of("xgboost-poisson");
    for (flags, output, field) in
        [("", "claims (margin)", "margins"), ("--output value", "claims", "predictions")]
    {
        let record = &folder.records(&format!("--class-names claims --class claims {flags}"))[0];
        assert_eq!(record["output"], output);
        assert_close(number(&record["prediction"]), first_outputs(&folder, field)[0]);
        assert_adds_up(record);
    }
}

#[test]
fn plain_numbers_can_be_declared_a_classifiers_scores() {
    let folder = Folder::of("xgboost-logistic");
    folder.explain("--output probability").assert_fails(2, "the model's output is a value");
    let flags = "--model-returns probability --class-names no,yes --class no --output probability";
    assert_close(
        number(&folder.records(flags)[0]["prediction"]),
        1.0 - first_outputs(&folder, "predictions")[0],
    );
}

#[test]
fn early_stopping_is_noted_and_can_be_overruled() {
    let folder = Folder::of("xgboost-early-stopping");
    let (best, all) = (
        folder.explain("--class 0 --format jsonl"),
        folder.explain("--class 0 --format jsonl --all-rounds"),
    );
    assert!(best.stderr.contains("stopped early") && !all.stderr.contains("stopped early"));
    let margin = |outcome: Outcome| number(&outcome.lines()[1]["prediction"]);
    let expected = first_outputs(&folder, "margins")[1];
    assert_close(margin(best), expected);
    assert!((margin(all) - expected).abs() > 1e-3);
}

#[test]
fn a_group_is_one_feature() {
    let folder = Folder::of("xgboost-binary");
    let flags = "--group money=net~income,debt --rows data.csv";
    let records = folder.records(flags);
    let names = Vec::from_iter(list(&records[0]["features"]).iter().map(|f| &f["name"]));
    assert_eq!(names, ["age", "money"]);
    assert_same_shares(&records, &folder.records(&format!("{flags} --method kernel-shap")));
}

#[test]
#[ignore = "needs ONNX Runtime, in ORT_DYLIB_PATH"]
#[cfg(feature = "onnx")]
fn onnx_models_are_explained_on_their_own_scale_or_in_log_odds() {
    for fixture in ["onnx-pipeline", "onnx-zipmap"] {
        let folder = Folder::of(fixture);
        let expected = list(&folder.expected["predictions"]).iter().flat_map(list).map(number);
        let logits = folder.records("--all-classes --output margin");
        for ((record, logit), p) in
            folder.records("--all-classes").iter().zip(&logits).zip(expected)
        {
            assert_eq!([&record["scale"], &logit["scale"]], ["probability", "log_odds"]);
            assert_close(number(&record["prediction"]), p);
            assert_close(1.0 / (1.0 + (-number(&logit["prediction"])).exp()), p);
            assert_adds_up(record);
        }
        folder.explain("--method tree-path").assert_fails(2, "only a sum of trees");
    }
}

#[test]
#[ignore = "needs ONNX Runtime, in ORT_DYLIB_PATH"]
#[cfg(feature = "onnx")]
fn strings_that_an_onnx_graph_does_not_know_are_noted() {
    let folder = Folder::of("onnx-pipeline");
    folder.derive("data.csv", |_, line| line.replace("Oslo", "Olso"));
    let notes = folder.explain("--first 1").succeeded().stderr;
    assert!(notes.contains(r#"knows " Lima" with other padding"#), "{notes}");
    assert!(notes.contains(r#""Olso""#) && notes.contains("an unknown category"), "{notes}");
}

#[test]
fn an_anchor_holds_of_its_row_and_has_the_fixed_fields() {
    let folder = Folder::of("xgboost-binary");
    let record = &folder.records("--method anchors --row 1")[0];
    assert_eq!([&record["label"], &record["status"]], ["1", "certified"]);
    assert!(number(&record["precision_lower"]) >= 0.95);
    let holds = |row: &Value| {
        list(&record["conditions"]).iter().all(|condition| {
            let column =
                ["age", "net income", "debt"].iter().position(|&n| condition["feature"] == n);
            row[column.unwrap()].as_f64().is_some_and(|cell| match condition["op"].as_str() {
                Some("<=") => cell <= number(&condition["value"]),
                _ => cell > number(&condition["value"]),
            })
        })
    };
    let rows = list(&folder.expected["rows"]);
    assert!(holds(&rows[1]));
    assert_close(number(&record["coverage"]), mean(rows.iter().map(|row| f64::from(holds(row)))));
}

#[test]
fn what_people_read() {
    let folder = Folder::of("xgboost-categorical");
    let runs = [
        "--row 1,2",
        "--row 1 --method tree-path --top 2",
        "--row 1 --method lime",
        "--row 1 --method anchors",
    ];
    let text = |flags| {
        let outcome = folder.explain(&format!("--class-names repaid,default {flags}")).succeeded();
        format!("$ {flags}\n{}", outcome.transcript())
    };
    insta::assert_snapshot!(runs.map(text).join("\n"));
}
