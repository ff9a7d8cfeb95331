//! Submodular pick.

use crate::harness::*;

#[test]
fn with_one_feature_a_row_the_first_row_led_by_each_feature_is_picked() {
    let folder = Folder::of("xgboost-binary");
    let mut leaders = std::collections::BTreeMap::new();
    for (row, record) in folder.records("").iter().enumerate() {
        let sizes = shares(record).into_iter().map(f64::abs).enumerate();
        let (feature, size) = sizes.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        leaders.entry(feature).or_insert((row, 0.0)).1 += size;
    }
    let mut leaders = Vec::from_iter(leaders.into_values());
    leaders.sort_by(|a, b| b.1.total_cmp(&a.1));
    let expected = Vec::from_iter(leaders.iter().map(|(row, _)| row.to_string()));
    assert!(expected.len() > 1);
    for (format, before_row) in [("table", "\nRow "), ("html", "<title>Row ")] {
        let flags = format!("--pick 9 --pick-features 1 --format {format}");
        let text = folder.explain(&flags).succeeded().stdout;
        let rows = text.split(before_row).skip(1).map(|after| after.split(':').next().unwrap());
        let rows = rows.filter(|row| row.starts_with(char::is_numeric));
        assert_eq!(Vec::from_iter(rows), expected);
        assert!(text.contains("Coverage: 100.0%"));
    }
}

#[test]
fn a_pick_that_cannot_be_shown_is_refused() {
    let folder = Folder::of("xgboost-binary");
    folder.explain("--pick 2 --format csv").assert_fails(2, "--pick does not apply");
    folder.explain("--pick 1001").assert_fails(2, "from 1 to 1000");
    folder.explain("--pick-features 2").assert_fails(2, "--pick");
    folder.explain("--pick 2 --method anchors --first 1").assert_fails(2, "no attributions");
    folder.explain("--method anchors --first 1 --out rule.jsonl").succeeded();
    folder.xai("report rule.jsonl --pick 2").assert_fails(1, "an anchor has none");
}
