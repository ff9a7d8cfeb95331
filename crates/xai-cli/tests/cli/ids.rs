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
    for input in ["--data data.csv --rows -", "--data -"] {
        let command = format!("explain --model model {input} --id case --format jsonl");
        assert_eq!(folder.piped("rows.csv", &command).lines()[2]["id"], "=A1");
    }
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

#[test]
fn several_columns_identify_a_row_and_look_it_up() {
    let folder = Folder::of("xgboost-binary");
    let rows = "A,1,1,2,3\nA,2,9,2,3\n\"B,1\",2,1,2,3\nA,2,0,0,0\n";
    folder.write("rows.csv", format!("client,loan,age,net income,debt\n{rows}"));
    let found = |records: Vec<serde_json::Value>| {
        Vec::from_iter(records.iter().map(|record| format!("{} {}", record["row"], record["id"])))
    };
    for ids in ["--id client --id loan", "--id client,loan"] {
        let flags = format!("--rows rows.csv {ids}");
        assert_eq!(folder.records(&flags)[2]["id"], "\"B,1\",2");
        assert_eq!(
            found(folder.records(&format!("{flags} --row-id A,2"))),
            [r#"1 "A,2""#, r#"3 "A,2""#]
        );
        folder.explain(&format!("{flags} --row-id A")).assert_fails(1, "no row has the id \"A\"");
        folder.explain(&format!("{flags} --out all.jsonl")).succeeded();
    }
    assert_eq!(
        found(folder.xai("report all.jsonl --row-id A,1 --format jsonl").lines()),
        [r#"0 "A,1""#]
    );
    folder.xai("report all.jsonl --row-id C").assert_fails(1, "no row has the id");
    folder.explain("--row-id A").assert_fails(2, "needs --id");

    folder.write("rows.csv", "\"client,loan\",age,net income,debt\nX,1,2,3\n");
    assert_eq!(folder.records("--rows rows.csv --id client,loan")[0]["id"], "X");
}

#[test]
fn picked_rows_and_a_pages_warnings_have_their_identifiers() {
    let folder = Folder::of("xgboost-binary");
    folder.write("rows.csv", "case,age,net income,debt\nA-7,999,2,3\n");
    let shown =
        |flags| folder.explain(&format!("--rows rows.csv --id case {flags}")).succeeded().stdout;
    assert!(shown("--pick 1").contains("Row 0 (id A-7): "));
    let page = shown("--pick 1 --row-sections 0 --format html");
    assert!(
        page.contains("Row 0 (id A-7): age is 999")
            && page.contains("Row 0 (id A-7): the margin of class 1")
    );
}
