//! `xai review`.

use serde_json::Value;

use crate::harness::{Folder, Outcome, assert_close, list, mean, number};

fn review(folder: &Folder, flags: &str) -> Outcome {
    folder.xai(&format!("review --model model --data data.csv {flags}"))
}

fn finding(folder: &Folder, flags: &str) -> Value {
    review(folder, &format!("--format json {flags}")).lines().remove(0)
}

/// Adds the columns `label`, `team` and `weight` to the data.
fn with_further_columns(fixture: &str) -> Folder {
    let folder = Folder::of(fixture);
    folder.derive("data.csv", |index, line| match index {
        0 => format!("{line},label,team,weight"),
        _ => format!("{line},{},{},{}", index % 2, ["=red", "blue", "blue"][index % 3], index % 4),
    });
    folder
}

fn first_column(folder: &Folder) -> String {
    folder.expected["schema"]["columns"][0]["name"].as_str().unwrap().into()
}

#[test]
fn a_curve_is_the_mean_prediction_for_the_changed_table() {
    for (fixture, flags) in [
        ("xgboost-binary", ""),
        ("lightgbm-multiclass", ""),
        ("catboost-poisson", ""),
        ("xgboost-binary", "--output margin"),
    ] {
        let folder = Folder::of(fixture);
        let feature = first_column(&folder);
        let curve = finding(
            &folder,
            &format!("--part partial-dependence --feature {feature} --grid 0.25 {flags}"),
        );
        folder.derive("changed.csv", |index, line| match index {
            0 => line.into(),
            _ => format!("0.25,{}", line.split_once(',').unwrap().1),
        });
        let output = list(&curve["scope"]["outputs"]).last().unwrap().as_str().unwrap();
        let scale = curve["scope"]["scale"].as_str().unwrap();
        let class = if scale == "value" { String::new() } else { format!("--class {output}") };
        let records =
            folder.records(&format!("--rows changed.csv --output {scale} {class} --budget 300"));
        let expected = mean(records.iter().map(|record| number(&record["prediction"])));
        assert_close(number(&list(&curve["values"][0]).last().unwrap()["value"]), expected);
    }
}

#[test]
fn the_page_has_every_part_that_the_flags_ask_for() {
    let folder = with_further_columns("xgboost-binary");
    let flags = "--labels label --by team --weights weight --earlier model --budget 20000";
    review(&folder, &format!("{flags} --cutoff 0.3 --earlier-cutoff 0.7 --out page.html"))
        .succeeded();
    let page = folder.read("page.html");
    for words in [
        "<h2>Warnings",
        "feature is shuffled",
        "team = =red",
        "From class 0 to class 1",
        "by weight",
        "from a probability of 0.3",
    ] {
        assert!(page.contains(words), "{words}");
    }
    let text = review(&folder, flags).succeeded().stdout;
    assert!(text.contains("The decision changes for 0 rows"), "{text}");
}

#[test]
fn a_part_is_a_table_or_a_figure() {
    let folder = with_further_columns("xgboost-binary");
    let csv =
        review(&folder, "--part group-gap --by team --class 1 --format csv").succeeded().stdout;
    assert!(
        csv.starts_with("group,against,output,figure,feature,value,lower,upper\n'=red,,1,mean,,"),
        "{csv}"
    );
    let sum_of = |figure: &str| {
        let lines = csv.lines().map(|line| Vec::from_iter(line.split(',')));
        lines.filter(|cells| cells[3] == figure).map(|cells| cells[5].parse::<f64>().unwrap()).sum()
    };
    assert_close(sum_of("part"), sum_of("gap"));
    review(&folder, "--part importance --labels label --title Mine --out plot.svg").succeeded();
    assert!(folder.read("plot.svg").contains("<title>Mine</title>"));
}

#[test]
fn flipped_rows_keep_their_numbers_when_others_are_skipped() {
    let folder = Folder::of("xgboost-binary");
    let flags =
        "--part model-change --earlier model --cutoff 0.2 --earlier-cutoff 0.8 --budget 20000";
    let flipped = |flags: &str| list(&finding(&folder, flags)["flips"][0]["rows"]).to_vec();
    let mut expected = flipped(flags);
    expected.retain(|row| *row != 0);
    folder.derive(
        "data.csv",
        |index, line| if index == 1 { format!("{line},extra") } else { line.into() },
    );
    assert_eq!(flipped(&format!("{flags} --skip-bad-rows")), expected);
}

#[test]
fn mistakes_are_named() {
    let folder = with_further_columns("xgboost-binary");
    for (flags, code, cause) in [
        ("--out all.csv", 2, "choose it with --part"),
        ("--part importance", 2, "needs --labels"),
        ("--part importance --labels label --by team", 2, "--by does not apply"),
        ("--rows data.csv", 2, "--rows does not apply"),
        ("--grid-points 1", 2, "--grid-points is 1"),
        ("--class 7", 2, "--class"),
        ("--earlier model --earlier-cutoff 2", 2, "--earlier-cutoff"),
        ("--labels team", 1, "--class-names"),
        ("--by nobody", 1, "nobody"),
        ("--by team --against green", 1, "no row has \"team\" = green"),
        ("--part group-gap --by weight", 1, "--by-group"),
    ] {
        review(&folder, flags).assert_fails(code, cause);
    }
}
