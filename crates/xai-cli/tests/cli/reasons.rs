//! Reference groups and reason codes.

use crate::harness::*;

const REASONS: &str = "--class-names repaid,default --class default --reasons 2 --adverse higher";

fn with_wording() -> Folder {
    let folder = Folder::of("xgboost-categorical");
    folder.write("wording.csv", "feature,reason\ncity,\"Place, or branch\"\nbranch,\"Place, or branch\"\njob,Type of work\n");
    folder
}

#[test]
fn the_base_is_the_mean_over_the_chosen_group() {
    let folder = Folder::of("xgboost-binary");
    let margins =
        Vec::from_iter(list(&folder.expected["margins"]).iter().map(|row| number(&row[0])));
    let predicted = folder.records("--reference-predicted 0");
    assert_eq!(predicted.len(), margins.len());
    assert_close(number(&predicted[0]["base"]), mean(margins.iter().copied().filter(|&m| m < 0.0)));

    folder.derive("data.csv", |index, line| {
        format!(
            "{line},{}",
            if index == 0 { "outcome" } else { ["<=5", ">5", ">5"][(index - 1) % 3] }
        )
    });
    for flags in ["", "--ignore outcome"] {
        let record = &folder.records(&format!("--reference-where outcome=<=5 {flags}"))[0];
        assert_eq!(shares(record).len(), 3);
        assert_close(number(&record["base"]), mean(margins.iter().copied().step_by(3)));
        assert_eq!(record["settings"]["reference"], "the 22 reference rows where outcome is <=5");
    }
    folder
        .explain("--reference-where outcome=5")
        .assert_fails(1, r#"no row where outcome is 5; its values are ["<=5", ">5"]"#);
}

#[test]
fn reasons_are_the_most_adverse_sums_in_the_stated_direction() {
    let folder = with_wording();
    for (direction, sign) in [("higher", 1.0), ("lower", -1.0)] {
        for record in folder
            .records(&format!("{} --wording wording.csv", REASONS.replace("higher", direction)))
        {
            let [age, city, job, branch, debt] = shares(&record)[..] else {
                panic!("five features")
            };
            let mut expected = vec![
                ("age", age),
                ("Place, or branch", city + branch),
                ("Type of work", job),
                ("debt", debt),
            ];
            expected.retain(|(_, share)| sign * share > 0.0);
            expected.sort_by(|a, b| (sign * b.1).total_cmp(&(sign * a.1)));
            expected.truncate(2);
            let found = list(&record["reason_codes"]["reasons"]);
            assert_eq!(found.len(), expected.len());
            for (found, (wording, share)) in found.iter().zip(expected) {
                assert_eq!(found["wording"], wording);
                assert_close(number(&found["attribution"]), share);
            }
        }
    }
}

#[test]
fn only_the_rows_of_a_predicted_class_are_explained_and_keep_their_numbers() {
    let folder = Folder::of("xgboost-binary");
    let margins = list(&folder.expected["margins"]).iter().map(|row| number(&row[0]));
    let low =
        Vec::from_iter((0..).zip(margins).filter(|(_, m)| *m < 0.0).map(|(row, _)| f64::from(row)));
    let rows = |more: &str| {
        let flags =
            format!("--class-names -1,1 --rows-predicted -1 --reference-predicted 1 {more}");
        Vec::from_iter(folder.records(&flags).iter().map(|record| number(&record["row"])))
    };
    assert_eq!(rows(""), low);
    assert_eq!(rows("--rows data.csv --output probability --threads 1"), low);
    assert_eq!(rows("--first 5"), low[..5]);
    folder.explain("--rows-predicted 2").assert_fails(2, "--rows-predicted");
    folder.derive("one.csv", |index, line| {
        if index == 0 || index == low[0] as usize + 1 { line } else { "" }.into()
    });
    folder.explain("--rows one.csv --rows-predicted 1").assert_fails(1, "no row is predicted");
}

#[test]
fn a_wording_that_does_not_fit_is_refused() {
    let folder = with_wording();
    for (content, cause) in [
        ("feature,reason\nsalary,Low pay\n", "\"salary\", which is not a feature"),
        ("feature,reason\nage,\n", "lacks its feature or its reason"),
        ("name,text\nage,Too young\n", "no column is named \"feature\""),
    ] {
        folder.write("wording.csv", content);
        folder.explain(&format!("{REASONS} --wording wording.csv")).assert_fails(1, cause);
    }
}

#[test]
fn what_people_read() {
    let flags = format!(
        "{REASONS} --wording wording.csv --reference-predicted repaid --reference-name good~payers"
    );
    let text = |more| {
        with_wording().explain(&format!("{flags} --row 1,4 {more}")).succeeded().transcript()
    };
    insta::assert_snapshot!(["", "--method sampling-shap --budget 200"].map(text).join("\n"));
}

#[test]
fn a_form_follows_the_median_of_the_chosen_group_in_fresh_and_in_stored_records() {
    let folder = with_wording();
    folder.write("wording.csv", "feature,reason,High,low\nage,Age,Old,Young\ndebt,,Much debt,\n");
    let flags = "--class-names repaid,default --class default --reference-predicted repaid";
    let reasons = "--reasons 5 --adverse higher --wording wording.csv";
    let records = folder.records(&format!("{flags} {reasons}"));
    let repaid = Vec::from_iter(records.iter().filter(|r| number(&r["prediction"]) < 0.0));
    let mut seen = std::collections::BTreeSet::new();
    for (index, [high, low, plain]) in
        [(0, ["Old", "Young", "Age"]), (4, ["Much debt", "debt", "debt"])]
    {
        let mut values =
            Vec::from_iter(repaid.iter().filter_map(|r| r["features"][index]["value"].as_f64()));
        values.sort_by(f64::total_cmp);
        let median = values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]);
        for record in &records {
            let feature = &record["features"][index];
            assert_eq!(feature["reference_median"], median);
            let mut given = list(&record["reason_codes"]["reasons"]).iter();
            let Some(reason) = given.find(|r| r["features"][0][0] == feature["name"]) else {
                continue;
            };
            let expected = match feature["value"].as_f64() {
                Some(value) if value > median => high,
                Some(value) if value < median => low,
                _ => plain,
            };
            assert_eq!(reason["wording"], expected);
            seen.insert(expected);
        }
    }
    assert!(seen.len() >= 3, "{seen:?}");

    folder.explain(&format!("{flags} --out stored.jsonl")).succeeded();
    let again =
        folder.xai(&format!("report stored.jsonl --class default {reasons} --format jsonl"));
    for (line, fresh) in again.succeeded().stdout.lines().zip(&records) {
        let stored: serde_json::Value = serde_json::from_str(line).unwrap();
        assert_eq!(stored["reason_codes"], fresh["reason_codes"]);
    }
}

#[test]
fn a_withheld_feature_is_never_given_and_flags_its_rows() {
    let folder = with_wording();
    let (open, closed) =
        (folder.records(REASONS), folder.records(&format!("{REASONS} --withhold age")));
    let rank = |record: &serde_json::Value| {
        list(&record["reason_codes"]["reasons"]).iter().position(|r| r["wording"] == "age")
    };
    for (open, closed) in open.iter().zip(&closed) {
        assert_eq!(rank(closed), None);
        let flagged = closed["reason_codes"]["withheld"][0]["rank"].as_u64();
        assert_eq!(flagged, rank(open).map(|index| index as u64 + 1));
    }
    let count = open.iter().filter_map(rank).count();
    let outcome = folder.explain(&format!("{REASONS} --withhold age --format csv")).succeeded();
    assert!(
        count > 0
            && outcome.stderr.contains(&format!("{count} of {} rows are flagged", open.len()))
    );
    assert!(outcome.stdout.contains("withheld_reason,age"));
    folder
        .explain(&format!("{REASONS} --withhold Age"))
        .assert_fails(1, "\"Age\" is withheld, but");
}
