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
fn chosen_rows_keep_their_identifiers_in_a_file_of_many() {
    let folder = Folder::of("xgboost-binary");
    let rows = String::from_iter((0..30_000).map(|id| format!("A{id},1,2,3\n")));
    folder.write("rows.csv", format!("Cases of May\ncase,age,net income,debt\n{rows}"));
    let records = folder.records("--rows rows.csv --id case --row 29999,3,22000 --all-classes");
    let ids = Vec::from_iter(records.iter().map(|record| record["id"].as_str().unwrap()));
    assert_eq!(ids, ["A3", "A3", "A22000", "A22000", "A29999", "A29999"]);
}
