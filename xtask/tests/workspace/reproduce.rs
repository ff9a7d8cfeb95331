//! The `reproduce` command, run as people run it.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use tempfile::tempdir;

/// Runs it where no divorce file can be found by accident.
fn reproduce(out: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.env_remove("XAI_DATA_DIR").env("XAI_CACHE_DIR", out);
    command.arg("reproduce").arg("--out").arg(out).args(arguments).output().unwrap()
}

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_quick_run() {
    let out = tempdir().unwrap();
    let text = printed(reproduce(out.path(), &["--quick"]));
    let read = |name: &str| fs::read_to_string(out.path().join(name)).unwrap();

    let json: serde_json::Value = serde_json::from_str(&read("results.json")).unwrap();
    for table in json["tables"].as_array().unwrap() {
        let title = table["title"].as_str().unwrap();
        assert!(text.contains(title) && read("results.md").contains(title));
    }
    let xor_accuracy = &json["tables"][0]["rows"][0][2];
    assert_eq!(
        (xor_accuracy["value"].as_f64(), xor_accuracy["others"][0].as_f64()),
        (Some(1.0), Some(1.0))
    );
    assert!(read("figure-2.1.svg").contains("cross") && read("figure-2.2.svg").contains("groups"));
    insta::assert_snapshot!(text);
}

#[test]
#[ignore = "needs divorce.csv in XAI_DATA_DIR"]
fn the_quick_run_on_divorce_with_another_seed() {
    let file = Path::new(&std::env::var("XAI_DATA_DIR").unwrap()).join("divorce.csv");
    let text = printed(reproduce(
        tempdir().unwrap().path(),
        &["--quick", "--seed", "1", "--divorce", file.to_str().unwrap()],
    ));
    assert!(text.contains("LIME of data row 153") && !text.contains("was not found"));
    insta::assert_snapshot!(text);
}

#[test]
fn the_docs_are_not_rewritten_from_a_partial_run() {
    let out = tempdir().unwrap();
    for (arguments, expected) in [
        (&["--write-docs"][..], "needs the divorce data"),
        (&["--write-docs", "--quick"], "cannot be used with"),
        (&["--write-docs", "--seed", "1"], "cannot be used with"),
        (&["--divorce", "no-such-file.csv"], "no-such-file.csv"),
    ] {
        let output = reproduce(out.path(), arguments);
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(expected),
            "{output:?}"
        );
    }
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0);
}
