//! Plots that are written alone.

use crate::harness::*;

#[test]
fn a_plot_is_chosen_by_the_rows_and_the_flags() {
    let folder = Folder::of("xgboost-binary");
    let svg = |flags: &str| folder.explain(&format!("--format svg {flags}")).succeeded().stdout;
    let one = svg("--row 1");
    assert!(
        one.contains("Why the margin of class 1 is")
            && one.contains(r#"width="1280" height="720""#)
    );
    let margin = number(&folder.records("--row 1")[0]["prediction"]);
    assert!(one.contains(&format!("{:.3})", 1.0 / (1.0 + (-margin).exp()))), "{one}");
    assert!(svg("").contains("What moves the margin of class 1"));
    assert!(svg("--plot dependence --plot-size page").contains(r#"width="575""#));

    let flags = "--plot beeswarm --plot-size 800x600 --theme dark --title Loans";
    folder.explain("--out stored.jsonl").succeeded();
    folder.xai(&format!("report stored.jsonl --out a.svg {flags}")).succeeded();
    assert_eq!(folder.read("a.svg"), svg(flags));
    assert!(folder.read("a.svg").contains("<title>Loans</title>"));
}

#[cfg(feature = "png")]
#[test]
fn a_png_has_the_size_that_is_asked_for() {
    let folder = Folder::of("xgboost-binary");
    folder.explain("--out a.png --plot-size 512x300").succeeded();
    let bytes = std::fs::read(folder.path("a.png")).unwrap();
    assert_eq!((&bytes[1..4], &bytes[16..24]), (&b"PNG"[..], &[0, 0, 2, 0, 0, 0, 1, 44][..]));
}

#[test]
fn a_plot_that_cannot_be_drawn_says_why_and_keeps_the_old_file() {
    let folder = Folder::of("lightgbm-multiclass");
    folder.write("a.svg", "old");
    folder.explain("--out a.svg").assert_fails(1, "choose one with --class");
    folder
        .explain("--out a.svg --class 0 --plot waterfall")
        .assert_fails(1, "choose it with --row");
    folder.explain("--out a.svg --plot-size 16x9").assert_fails(2, "from 200 to 8000");
    folder
        .explain("--plot-size 800x600")
        .assert_fails(2, "--plot-size does not apply to --format table");
    assert_eq!(folder.read("a.svg"), "old");
}

#[test]
fn outputs_that_are_left_out_are_named() {
    let folder = Folder::of("catboost-several-targets");
    for format in ["html", "svg"] {
        let shown = folder.explain(&format!("--format {format}")).succeeded().stdout;
        assert!(shown.contains("see --class and --all-classes"), "{format}");
    }
    assert!(folder.explain("--format csv").succeeded().stderr.contains("Not shown: "));
    assert!(!folder.explain("--format html --all-classes").stdout.contains("see --class"));
}
