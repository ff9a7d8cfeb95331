//! Comparisons and values that would mislead.

use crate::harness::*;

const REASONS: &str = "--class 1 --reasons 2 --adverse higher";

#[test]
fn one_row_compared_with_itself_is_warned_of_in_every_format() {
    let folder = Folder::of("xgboost-binary");
    folder.write("data.csv", "age,net income,debt\n1,2,3\n");
    assert_eq!(folder.records("")[0]["warnings"][0]["kind"], "few_samples");
    for (format, warning) in [
        ("table", "no worse off"),
        ("html", "no worse off"),
        ("csv", "few_samples no_worse_than_reference"),
        ("jsonl", r#""no_worse_than_reference":true"#),
    ] {
        let outcome = folder.explain(&format!("{REASONS} --format {format}")).succeeded();
        assert!(outcome.stdout.contains(warning), "{}", outcome.stdout);
        assert!(outcome.stderr.contains("with themselves"));
        assert!(format != "html" || outcome.stdout.contains("Warning: these reasons compare"));
    }
    let rule = folder.explain("--method anchors --format html").succeeded().stdout;
    assert!(rule.contains("too few"));
}

#[test]
fn a_chosen_group_or_other_rows_are_not_their_own_reference() {
    let folder = Folder::of("xgboost-binary");
    folder.write("rows.csv", "age,net income,debt\n1,2,3\n");
    for (flags, warned) in [
        ("--reference-predicted 0", false),
        ("--rows rows.csv", false),
        ("--rows ./data.csv", true),
    ] {
        let outcome = folder.explain(&format!("{REASONS} {flags}")).succeeded();
        assert_eq!(outcome.stderr.contains("with themselves"), warned, "{flags}");
    }
}

#[test]
fn only_a_value_far_outside_the_data_or_a_new_gap_is_warned_of() {
    let folder = Folder::of("xgboost-binary");
    let header = "age,net income,debt\n";
    let rows = String::from_iter((20..=60).map(|age| format!("{age},1,0.{}\n", age % 9)));
    folder.write("data.csv", format!("{header}{rows}"));
    folder.write("rows.csv", format!("{header}85,1,0.5\n-999,1,0.5\n30,1,52.2\n30,1,NA\n"));
    let records = folder.records("--rows rows.csv");
    assert!(list(&records[0]["warnings"]).is_empty());
    for (record, start) in
        records[1..].iter().zip(["age is -999, far", "debt is 52.2, far", "debt is missing"])
    {
        assert_eq!(record["warnings"][0]["kind"], "unseen_value");
        assert!(record["warnings"][0]["message"].as_str().unwrap().starts_with(start));
    }
}

#[test]
fn a_category_read_as_missing_is_warned_of_on_its_own_row() {
    let folder = Folder::of("xgboost-categorical");
    // More rows than one chunk holds, of which some lack a job and some have an unknown one.
    let table = |unknown: &str| {
        let job = |row: usize| if row % 50 == 7 { unknown } else { ["NA", "clerk"][row % 2] };
        let rows = (0..200).map(|row| format!("{},Oslo,{},NA,0.5\n", row % 3, job(row)));
        String::from("age,city,job,branch,debt\n") + &String::from_iter(rows)
    };
    folder.write("missing.csv", table("NA"));
    folder.write("unknown.csv", table("pilot"));
    folder.explain("--rows unknown.csv").assert_fails(1, "--unknown-levels-as-missing");
    for input in ["--data data.csv --rows", "--data"] {
        let explain = |file, format| {
            folder.xai(&format!(
                "explain --model model {input} {file} --unknown-levels-as-missing \
                 --output probability --threads 1 --format {format}"
            ))
        };
        let records = explain("unknown.csv", "jsonl").lines();
        assert_same_shares(&records, &explain("missing.csv", "jsonl").lines());
        let warned = Vec::from_iter(records.iter().filter(|r| !list(&r["warnings"]).is_empty()));
        assert_eq!(Vec::from_iter(warned.iter().map(|r| &r["row"])), [7, 57, 107, 157]);
        assert!(warned[0]["warnings"][0]["message"].as_str().unwrap().starts_with("job has"));
        let csv = explain("unknown.csv", "csv").succeeded().stdout;
        assert_eq!(csv.matches(",warned,unseen_value").count(), 4 * 5);
    }
}

#[test]
fn a_column_that_is_empty_in_every_row_is_warned_of() {
    let folder = Folder::of("xgboost-binary");
    let table = |debt: fn(usize) -> &'static str| {
        let rows = (0..40).map(|row| format!("{row},1,{}\n", debt(row)));
        String::from("age,net income,debt\n") + &String::from_iter(rows)
    };
    folder.write("data.csv", table(|row| ["0.5", "0.1", "0.2", ""][row % 4]));
    folder.write("empty.csv", table(|_| ""));
    let warning = "debt is missing in every row that was read, but in only 10 of the 40 rows";
    let outcome = folder.explain("--rows empty.csv --format html").succeeded();
    assert!(outcome.stderr.contains(warning) && outcome.stdout.contains(warning));
    assert!(!folder.explain("--rows data.csv").succeeded().stderr.contains("in every row"));
}
