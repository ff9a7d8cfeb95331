//! `xai rules`, and the flags of realistic sampling.

use crate::harness::*;

#[test]
fn realistic_rules_keep_to_their_flags() {
    let folder = Folder::of("xgboost-binary");
    let flags = "--method anchors --first 3 --sampling realistic --budget 30000";
    for record in folder.records(&format!("{flags} --max-conditions 2 --exclude age")) {
        let conditions = record["conditions"].as_array().unwrap();
        assert!(conditions.len() <= 2 && conditions.iter().all(|own| own["feature"] != "age"));
        assert_eq!(record["format_version"], 2);
    }
    folder.explain(&format!("{flags} --exclude agee")).assert_fails(2, "--exclude is \"agee\"");
    let fault = "--sampling realistic does not apply to lime; it is for anchors";
    folder.explain("--method lime --sampling realistic").assert_fails(2, fault);
}

#[test]
fn a_set_of_rules_is_written_in_each_format() {
    let folder = Folder::of("xgboost-binary");
    let rules = |flags: &str| {
        folder.xai(&format!("rules --model model --data data.csv --budget 30000 {flags}"))
    };
    let set = rules("--class 1 --max-rules 2 --format json").succeeded().lines().remove(0);
    assert!((1..=2).contains(&set["rules"].as_array().unwrap().len()));
    let covered = format!(
        "Decisions covered: {} of the {}",
        set["held_out"]["agreeing_rows"], set["held_out"]["class_rows"]
    );
    assert!(rules("--class 1 --max-rules 2").succeeded().stdout.contains(&covered));
    rules("--class 1 --max-rules 2 --out rules.html").succeeded();
    assert!(folder.read("rules.html").contains(&covered));
    rules("--class 7").assert_fails(2, "--class");
    rules("--class 1 --max-rules 0").assert_fails(2, "--max-rules is 0");
}

#[test]
fn a_page_lists_rules_on_generated_rows_among_its_warnings() {
    let folder = Folder::of("xgboost-binary");
    folder.xai("demo --out demo.html").succeeded();
    let page = folder.read("demo.html");
    assert!(page.contains("its guarantee rests on generated ones"));
    assert!(!page.contains("No explanation has a warning"));
}
