//! `--method counterfactuals` and `xai decision`, on the guide's lender.

use std::{fs, path::Path};

use crate::harness::*;

const LENDER: &str = "--rows new.csv --class-names approved,declined --cutoff 0.3";

fn lender() -> Folder {
    let (folder, example) =
        (Folder::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/example"));
    for (from, to) in [("model.json", "model"), ("past.csv", "data.csv"), ("new.csv", "new.csv")] {
        fs::copy(example.join(from), folder.path(to)).unwrap();
    }
    folder
}

#[test]
fn the_printed_changes_keep_to_their_flags_and_turn_the_decision() {
    let folder = lender();
    let limits = "--fixed income --fixed late_payments --decrease-only loan --steps loan=500 \
                  --ranges debt_percent=10.. --allowed-levels housing=rent --max-changes 2";
    let flags = format!(
        "{LENDER} --method counterfactuals --class approved --rows-predicted declined {limits}"
    );
    let (records, table) = (folder.records(&flags), folder.read("new.csv"));
    let lines =
        Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split(',').map(String::from))));
    let mut changed = vec![lines[0].join(",")];
    for record in &records {
        assert!(record["status"] == "optimal" || record["status"] == "impossible", "{record}");
        let Some(answer) = list(&record["answers"]).first() else { continue };
        let mut cells = lines[number(&record["row"]) as usize + 1].clone();
        assert!(list(&answer["changes"]).len() <= 2);
        for change in list(&answer["changes"]) {
            match change["feature"].as_str().unwrap() {
                "loan" => assert!(
                    number(&change["to"]) < number(&change["from"])
                        && number(&change["to"]) % 500.0 == 0.0
                ),
                "debt_percent" => assert!(number(&change["to"]) >= 10.0),
                "housing" => assert_eq!(change["to"], "rent"),
                other => assert_eq!(other, "years_employed"),
            }
            let column = lines[0].iter().position(|name| change["feature"] == **name).unwrap();
            cells[column] = change["to"].to_string().replace('"', "");
        }
        changed.push(cells.join(","));
    }
    assert!(changed.len() > 30);
    folder.write("new.csv", changed.join("\n"));
    assert!(folder.records(LENDER).iter().all(|record| record["decision"]["class"] == "approved"));
}

#[test]
fn a_regression_is_moved_into_its_range_in_its_own_unit() {
    let folder = Folder::of("lightgbm-poisson");
    // Every value of the first row is missing, so it cannot change.
    let now = folder.records("--first 2 --output value").remove(1);
    let most = number(&now["prediction"]) * 0.99;
    let found = folder
        .records(&format!("--first 2 --method counterfactuals --target-range ..{most}"))
        .remove(1);
    assert_close(number(&found["prediction"]), number(&now["prediction"]));
    assert!(
        found["status"] == "optimal" && number(&found["answers"][0]["prediction"]) <= most,
        "{found}"
    );
    folder.explain("--method counterfactuals").assert_fails(2, "--target-range is not set");
}

#[test]
fn stored_counterfactuals_are_shown_in_each_format() {
    let folder = lender();
    let flags = "--method counterfactuals --class approved --first 30 --fixed income --fixed debt_percent --fixed late_payments --fixed loan --max-changes 1";
    folder.explain(&format!("{LENDER} {flags} --out all.jsonl")).succeeded();
    let records = folder.xai("report all.jsonl --format jsonl").lines();
    let count = |status: &str| records.iter().filter(|record| record["status"] == status).count();
    let (with_a_way, without) = (count("optimal"), count("impossible"));
    assert!(with_a_way > 0 && without > 0);
    folder.xai("report all.jsonl --out page.html").succeeded();
    assert!(
        folder
            .read("page.html")
            .contains(&format!("Of the {} rows without it, {with_a_way} (", with_a_way + without))
    );
    assert_eq!(folder.xai("report all.jsonl --format csv").succeeded().stdout.lines().count(), 31);
    folder.xai("report all.jsonl --out all.parquet").succeeded();
    folder.xai("report all.jsonl --row 24 --out one.svg").succeeded();

    folder.explain(&format!("{LENDER} {flags} --fixed housing --out other.jsonl")).succeeded();
    folder
        .xai("report all.jsonl other.jsonl --out both.html")
        .assert_fails(1, "another setting of \"fixed\"");
}

#[test]
fn a_flag_that_cannot_hold_is_named() {
    let folder = lender();
    for (flags, fault) in [
        ("--fixed lone", "--fixed is set for \"lone\""),
        ("--fixed loan --decrease-only loan", "--decrease-only is set for \"loan\""),
        ("--ranges loan=5", "expected LOW..HIGH"),
        ("--ranges loan=9..1", "--ranges is 9 to 1"),
        ("--steps loan=5 --steps loan=10", "--steps is given twice for \"loan\""),
        ("--scales loan=much", "\"much\" is not a number"),
        ("--class maybe", "--class"),
        ("--output margin", "--output does not apply to counterfactuals"),
    ] {
        folder
            .explain(&format!("{LENDER} --method counterfactuals {flags}"))
            .assert_fails(2, fault);
    }
    folder
        .explain("--fixed loan")
        .assert_fails(2, "--fixed does not apply to shap; it is for counterfactuals");
    folder
        .xai("evaluate --model model --data data.csv --method counterfactuals")
        .assert_fails(2, "nothing to evaluate");
}

#[test]
fn one_page_tells_one_person_about_their_decision() {
    let folder = lender();
    folder.write("words.csv", "feature,reason\ndebt_percent,<i>Debt</i> is high\n");
    let page = |flags: &str| {
        folder.xai(&format!("decision --model model --data data.csv {LENDER} {flags}"))
    };
    let flags =
        "--class approved --row 24 --wording words.csv --reference-predicted approved --fixed loan";
    let whole = page(flags).succeeded().stdout;
    for text in [
        "0.860, at or above the cut-off of 0.3",
        "Debt",
        "loan = 26000",
        "Would have to be",
        "no promise",
    ] {
        assert!(whole.contains(text), "{text}");
    }
    assert!(!whole.contains("<i>") && !whole.contains("not complete"));

    let withheld = page(&format!("{flags} --withhold loan")).succeeded();
    assert!(
        withheld.stdout.contains("This list is not complete") && !withheld.stdout.contains("loan")
    );
    assert!(withheld.stderr.contains("withheld"));
    assert!(withheld.stdout.contains("not listed here") && !whole.contains("not listed here"));
    assert!(page("--class declined --row 24").succeeded().stderr.contains("already gets"));
    let approved = page("--class approved --row 1").succeeded().stdout;
    assert!(approved.contains("Nothing has to change") && !approved.contains("The main reasons"));
    page("--class approved").assert_fails(2, "one row");
    page("--row 24").assert_fails(2, "--class must say");
}
