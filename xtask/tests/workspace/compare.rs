//! The `compare` command, as far as it goes without the peers.

use std::{fs, path::Path, process::Command};

use serde_json::json;
use tempfile::tempdir;

/// Whether it succeeded, and all that it printed.
fn compare(out: &Path, arguments: &[&str]) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.env_remove("XAI_DATA_DIR").arg("compare").arg("--out").arg(out).args(arguments);
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn keep_a_result(out: &Path, difference: f64) {
    let timed = |tool, seconds| json!({"case": "tree prediction", "tool": tool, "seconds": seconds, "rows": 10});
    let report = json!({
        "measurements": [timed("xai", 2.0), timed("xgboost", 1.0)],
        "checks": [{"what": "difference", "tool": "xgboost", "found": difference, "limit": 0.1}],
        "versions": {},
        "machine": {},
    });
    fs::create_dir_all(out.join("results/full")).unwrap();
    fs::write(out.join("results/full/prediction.adult.json"), report.to_string()).unwrap();
}

#[test]
fn a_missed_target_is_reported_and_a_disagreement_is_an_error() {
    let out = tempdir().unwrap();
    keep_a_result(out.path(), 0.0);
    let (succeeded, text) = compare(out.path(), &["--tables-only"]);
    assert!(succeeded && text.contains("0.50×") && text.contains("MISSED"), "{text}");
    let markdown = fs::read_to_string(out.path().join("results/full/results.md")).unwrap();
    assert!(markdown.contains("0.50×"));

    let (succeeded, text) = compare(out.path(), &["--tables-only", "--write-docs"]);
    assert!(!succeeded && text.contains("absent: tree-shap.adult"), "{text}");

    keep_a_result(out.path(), 0.5);
    let (succeeded, text) = compare(out.path(), &["--tables-only"]);
    assert!(!succeeded && text.contains("the answers do not agree"), "{text}");
}

#[test]
fn what_is_missing_is_named_before_anything_is_installed() {
    let out = tempdir().unwrap();
    for (arguments, expected) in [
        (&[][..], "UCI Machine Learning Repository"),
        (&["--adult", "no-such-file.csv"], "no-such-file.csv"),
        (&["--adult", "Cargo.toml", "--python", "no-such-python"], "no-such-python"),
        (&["--only", "tree-shap", "--workload", "network"], "none of these jobs"),
        (&["--tables-only"], "no results"),
        (&["--write-docs", "--quick"], "cannot be used with"),
    ] {
        let (succeeded, text) = compare(out.path(), arguments);
        assert!(!succeeded && text.contains(expected), "{text}");
    }
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0);
}
