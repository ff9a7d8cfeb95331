//! Matching tables to models.

use crate::harness::*;

#[test]
fn columns_and_levels_are_matched_by_name() {
    let folder = Folder::of("xgboost-categorical");
    let expected = folder.records("");
    folder.derive("other.csv", |index, line| {
        let mut cells = Vec::from_iter(line.split(',').rev());
        cells.insert(2, if index == 0 { "label" } else { "yes" });
        cells.join(";").replace('.', ",").replace("Oslo", "OSLO")
    });
    for flags in ["--data other.csv", "--data data.csv --rows other.csv"] {
        let outcome = folder.xai(&format!("explain --model model --format jsonl {flags}"));
        assert!(
            outcome.stderr.contains("note: other.csv: columns left out: \"label\""),
            "{}",
            outcome.stderr
        );
        assert_eq!(outcome.lines(), expected);
    }
}

#[test]
fn rows_may_hold_a_level_or_a_fraction_that_the_data_lacks() {
    let folder = Folder::of("xgboost-categorical");
    folder.write("few.csv", "age,city,job,branch,debt\n1,Oslo,smith,7,0\n");
    let records =
        folder.xai("explain --model model --data few.csv --rows data.csv --format jsonl").lines();
    for (record, margin) in records.iter().zip(list(&folder.expected["margins"])) {
        assert_close(number(&record["prediction"]), number(&margin[0]));
    }
}

#[test]
fn features_keep_the_tables_spelling_of_a_name_that_lightgbm_rewrote() {
    let record = &Folder::of("lightgbm-binary").records("--row 0")[0];
    assert_eq!(record["features"][1]["name"], "net income");
}

#[test]
fn a_model_without_names_takes_nothing_by_accident() {
    let folder = Folder::of("xgboost-codes");
    let expected = folder.records("");
    folder.derive("data.csv", |index, line| {
        format!("{},{line}", if index == 0 { "label" } else { "1" })
    });
    folder.explain("").assert_fails(1, "but it has 4 (see --ignore, --model-columns)");
    assert!(
        folder
            .explain("--ignore label")
            .stderr
            .contains("\"age\", \"code\", \"debt\", in that order")
    );
    assert_eq!(folder.records("--ignore label"), expected);
    assert_eq!(folder.records("--model-columns age,code,debt"), expected);
}

#[test]
fn words_for_a_models_numbers_need_their_order_stated() {
    let folder = Folder::of("xgboost-binary");
    folder.write("numbers.csv", "age,net income,debt\n0,5,0\n3,5,0\n");
    folder.write("data.csv", "age,net income,debt\nyoung,5,0\nold,5,0\n");
    folder.explain("").assert_fails(1, "--levels");
    let expected = folder.xai("explain --model model --data numbers.csv --format jsonl").lines();
    assert!(shares(&expected[0])[0] != 0.0);
    assert_same_shares(&folder.records("--levels age=young,adult,senior,old"), &expected);
}

#[test]
fn each_flag_that_an_error_names_settles_it() {
    let folder = Folder::of("xgboost-categorical");
    let header = "age,city,job,branch,debt";
    let plain = format!("{header}\n1.234,Oslo,smith,7,NA\n0,Bern,,1,2\n");
    folder.write("plain.csv", &plain);
    let expected = folder.records("--rows plain.csv");
    for (content, flags) in [
        (plain.replace(',', ":"), "--rows-separator : --rows-decimal-mark point"),
        (plain.replace(',', ";").replace('.', ","), "--rows-decimal-mark comma"),
        (plain.replace(header, &format!("{header}\nyears,-,-,-,EUR")), "--rows-skip-lines 2"),
        (plain.replace(&format!("{header}\n"), ""), "--column-names age,city,job,branch,debt"),
        (plain.replace("NA", "none"), "--missing-markers none,NA"),
    ] {
        folder.write("rows.csv", content);
        folder.explain("--rows rows.csv").assert_fails(1, flags.split(' ').next().unwrap());
        assert_eq!(folder.records(&format!("--rows rows.csv {flags}")), expected, "{flags}");
    }
    folder.write("rows.csv", format!("a,b,c\n{}", plain.replace("Oslo", "OSLO")));
    assert_eq!(folder.records("--rows rows.csv --rows-header-line 2"), expected);
    folder.explain("--rows rows.csv --match-case").assert_fails(1, "\"OSLO\" is not one of");
    folder.explain("--kind age=integer").assert_fails(1, "whole number");
    folder.explain("--max-cells 10").assert_fails(1, "--max-cells");
}

#[test]
fn a_line_skipped_in_the_data_is_kept_in_the_rows() {
    let folder = Folder::of("xgboost-binary");
    let records = folder.records("--skip-lines 3 --rows data.csv");
    assert_eq!(records.len(), 66);
    assert_eq!(records[0]["settings"]["reference"], "the 65 reference rows");
}

#[test]
fn rows_keep_their_numbers_across_chunks_and_may_come_from_standard_input() {
    let folder = Folder::of("xgboost-binary");
    folder
        .derive("many.csv", |index, line| vec![line; if index == 0 { 1 } else { 700 }].join("\n"));
    let mut command = folder
        .command("explain --model model --data data.csv --rows - --row 700,45500 --format jsonl");
    let records =
        Outcome::of(command.stdin(std::fs::File::open(folder.path("many.csv")).unwrap())).lines();
    assert_eq!([&records[0]["row"], &records[1]["row"]], [700, 45500]);
    assert_same_shares(&records, &folder.records("--row 1,65"));
}

#[test]
fn control_characters_in_a_file_do_not_reach_the_terminal() {
    let folder = Folder::of("xgboost-codes");
    folder.derive("data.csv", |_, line| line.replace("age", "a\u{202e}ge"));
    for flags in
        ["--row 0", "--row 0 --method anchors", "--reference-name \u{202e}", "--rows \u{202e}"]
    {
        let text = folder.explain(flags).transcript();
        assert!(text.contains("\\u{202e}") && !text.contains('\u{202e}'), "{text}");
    }
}
