//! `xai report`.

use crate::harness::*;

#[test]
fn stored_explanations_are_drawn_as_fresh_ones_are() {
    let folder = Folder::of("xgboost-categorical");
    for method in ["shap", "lime-tree", "lime-additive", "anchors"] {
        let flags = format!("--method {method} --first 3");
        folder.explain(&format!("{flags} --out stored.jsonl")).succeeded();
        for format in ["table", "csv", "jsonl"] {
            let drawn = folder.xai(&format!("report stored.jsonl --format {format}")).succeeded();
            assert_eq!(drawn.stdout, folder.explain(&format!("{flags} --format {format}")).stdout);
        }
    }
}

#[test]
fn several_methods_share_a_page() {
    let folder = Folder::of("xgboost-binary");
    folder.explain("--out shap.jsonl").succeeded();
    folder.explain("--method anchors --first 3 --out anchors.jsonl").succeeded();
    let page = folder
        .xai("report shap.jsonl anchors.jsonl --format html --title <Loans>")
        .succeeded()
        .stdout;
    assert!(
        page.contains("69 explanations") && page.contains("Loans") && !page.contains("<Loans>")
    );
}

#[test]
fn reasons_from_stored_values_keep_their_reference_group() {
    let folder = Folder::of("xgboost-binary");
    let reasons = "--class 1 --reasons 2 --adverse higher --row 1,4";
    folder.explain("--reference-predicted 0 --all-classes --out group.jsonl").succeeded();
    let fresh = folder.explain(&format!("--reference-predicted 0 {reasons}")).succeeded().stdout;
    assert!(fresh.contains("predicted to be 0"));
    assert_eq!(folder.xai(&format!("report group.jsonl {reasons}")).succeeded().stdout, fresh);

    folder.explain("--out all.jsonl").succeeded();
    folder.explain("--method tree-path --out path.jsonl").succeeded();
    let both =
        |format| folder.xai(&format!("report group.jsonl all.jsonl {reasons} --format {format}"));
    both("html").assert_fails(1, "one reference group");
    let table = both("table").succeeded().stdout;
    assert_eq!(
        ["predicted to be 0\n", "the 66 reference rows\n"].map(|end| table.matches(end).count()),
        [2, 2]
    );
    folder.xai(&format!("report path.jsonl {reasons}")).assert_fails(1, "tree-path does not give");
    folder.xai("report all.jsonl --reasons 2 --adverse higher").assert_fails(2, "needs --class");
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let folder = Folder::of("xgboost-binary");
    let stored = folder.explain("--first 2 --format jsonl").stdout;
    folder.write("whole.jsonl", &stored);
    folder.write("cut.jsonl", &stored[..stored.len() - 9]);
    folder.xai("report cut.jsonl").assert_fails(1, "cut.jsonl, line 2: not a stored explanation");
    folder.xai("report whole.jsonl --row 2").assert_fails(1, "there is no row 2");
    folder.xai("report whole.jsonl --class 0").assert_fails(1, "no explanation to show");
    folder.xai("report whole.jsonl --out whole.jsonl").assert_fails(2, "one of the inputs");
}

#[test]
fn records_of_another_base_or_reference_are_not_pooled() {
    let folder = Folder::of("xgboost-binary");
    folder.explain("--out all.jsonl").succeeded();
    folder.explain("--reference-predicted 0 --out group.jsonl").succeeded();
    folder.derive("data.csv", |index, line| if index == 0 { line } else { "1,2,3" }.into());
    folder.explain("--out other.jsonl").succeeded();
    for flags in ["", "--format html", "--pick 2"] {
        let with = |file| folder.xai(&format!("report all.jsonl {file} {flags}"));
        with("group.jsonl").assert_fails(1, "predicted to be 0, and earlier ones with");
        with("other.jsonl").assert_fails(1, "has the base");
        with("all.jsonl").succeeded();
    }
}
