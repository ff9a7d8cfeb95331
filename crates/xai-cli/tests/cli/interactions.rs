//! `xai interactions`.

use crate::harness::*;

fn interactions(folder: &Folder, flags: &str) -> Outcome {
    folder.xai(&format!("interactions --model model --data data.csv {flags}"))
}

/// Each line's row, its two features, and their interaction.
fn lines(outcome: Outcome) -> Vec<(usize, String, String, f64)> {
    let text = outcome.succeeded().stdout;
    assert!(text.starts_with("row,output,scale,feature,other,interaction\n"), "{text}");
    let line = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        (cells[0].parse().unwrap(), cells[3].into(), cells[4].into(), cells[5].parse().unwrap())
    };
    text.lines().skip(1).map(line).collect()
}

#[test]
fn a_main_effect_and_half_of_each_interaction_make_the_shapley_value() {
    let folder = Folder::of("xgboost-binary");
    for method in ["shap", "tree-path"] {
        let lines = lines(interactions(&folder, &format!("--method {method} --format csv")));
        assert!(lines.iter().any(|(_, a, b, value)| a != b && value.abs() > 0.01));
        for (row, record) in folder.records(&format!("--method {method}")).iter().enumerate() {
            for feature in list(&record["features"]) {
                let name = feature["name"].as_str().unwrap();
                let own = lines.iter().filter(|line| line.0 == row);
                let share = |(_, a, b, value): &(_, String, String, f64)| {
                    value * (f64::from(a == name) + f64::from(b == name)) / 2.0
                };
                assert_close(own.map(share).sum(), number(&feature["attribution"]));
            }
        }
    }
}

#[test]
fn the_table_and_the_figure_start_with_the_strongest_pair() {
    let folder = Folder::of("xgboost-binary");
    let mut pairs = lines(interactions(&folder, "--row 3 --format csv"));
    pairs.retain(|(_, a, b, _)| a != b);
    let (_, a, b, value) = pairs.iter().max_by(|x, y| x.3.abs().total_cmp(&y.3.abs())).unwrap();
    for format in ["table", "svg"] {
        let shown =
            interactions(&folder, &format!("--row 3 --top 1 --format {format}")).succeeded().stdout;
        assert!(
            shown.contains(&format!("{a} × {b}")) && shown.contains(&format!("{value:+.3}")),
            "{shown}"
        );
    }
}

#[test]
fn what_has_no_interactions_is_refused_with_the_cause() {
    let binary = Folder::of("xgboost-binary");
    interactions(&binary, "--output probability").assert_fails(2, "choose the margin");
    interactions(&binary, "--theme dark").assert_fails(2, "--theme does not apply");
    interactions(&binary, "--row 100000").assert_fails(1, "there is no row 100000");
    interactions(&Folder::of("lightgbm-multiclass"), "").assert_fails(2, "--class is needed");
    interactions(&Folder::of("catboost-combinations"), "")
        .assert_fails(2, "combinations of columns");
}
