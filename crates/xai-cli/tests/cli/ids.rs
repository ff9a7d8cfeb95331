//! `--id`.

use crate::harness::*;

#[test]
fn an_identifier_stays_text_in_every_format() {
    let folder = Folder::of("xgboost-binary");
    let ids = ["007", "7", "=A1", "NA", "", "ab", "AB", "<b>"];
    let rows = String::from_iter(ids.map(|id| format!("1,2,3,{id}\n,,,\n")));
    folder.write("rows.csv", format!("age,net income,debt,case\n{rows}"));
    let flags = "--rows rows.csv --id case";
    let own = folder.xai("explain --model model --data rows.csv --id case --format jsonl").lines();
    for records in [folder.records(flags), own] {
        assert_eq!(Vec::from_iter(records.iter().map(|r| r["id"].as_str().unwrap())), ids);
    }
    folder.explain(&format!("{flags} --out stored.jsonl")).succeeded();
    for (format, shown) in [
        ("table", "Row 0 (id 007)"),
        ("html", "Row 0 (id 007)"),
        ("csv", "\n2,'=A1,"),
        ("csv --class 1 --reasons 1 --adverse higher", "\n2,'=A1,"),
    ] {
        let fresh = folder.explain(&format!("{flags} --format {format}"));
        for outcome in [fresh, folder.xai(&format!("report stored.jsonl --format {format}"))] {
            let text = outcome.succeeded().stdout;
            assert!(text.contains(shown), "{text}");
            assert!(format != "html" || !text.contains("(id <b>"));
        }
    }
    folder.explain("--id case").assert_fails(1, "--id");
    folder.explain("--id case --rows -").assert_fails(2, "in a file");
}

#[test]
fn too_many_identifiers_are_refused_without_advice_that_cannot_help() {
    let folder = Folder::of("xgboost-binary");
    let rows = String::from_iter((0..=10_000).map(|id| format!("1,2,3,A{id}\n")));
    folder.write("rows.csv", format!("age,net income,debt,case\n{rows}"));
    let outcome = folder.explain("--rows rows.csv --id case");
    outcome.assert_fails(1, "up to 10,000 identifiers");
    assert!(!outcome.stderr.contains("--ignore"));
}
