//! `xai evaluate`.

use crate::harness::*;

fn evaluate(folder: &Folder, flags: &str) -> Outcome {
    folder.xai(&format!("evaluate --model model --data data.csv {flags}"))
}

#[test]
fn the_distance_is_that_between_the_explanations_themselves() {
    let folder = Folder::of("xgboost-categorical");
    let all = |method| Vec::from_iter(folder.records(method).iter().flat_map(shares));
    let (exact, path) = (all("--method shap"), all("--method tree-path"));
    let error = mean(exact.iter().zip(path).map(|(exact, path)| (exact - path).powi(2)));
    let expected = (error / mean(exact.iter().map(|share| share * share))).sqrt();

    let found = evaluate(&folder, "--method shap,tree-path --sample 42 --format jsonl").lines();
    assert_close(number(&found[0]["distance_from_shapley"]["value"]), 0.0);
    assert_close(number(&found[1]["distance_from_shapley"]["value"]), expected);
    assert!(number(&found[0]["areas"]["deletion"]) < number(&found[0]["random_areas"]["deletion"]));
    assert!(number(&found[0]["gain_over_random"]["low"]) > 0.0);
}

#[test]
fn counts_are_those_of_the_explanations_themselves() {
    let folder = Folder::of("xgboost-binary");
    let found =
        evaluate(&folder, "--method lime,anchors --budget 3000 --sample 66 --format jsonl").lines();

    let lines = folder.records("--method lime --budget 3000 --predicted-class");
    let mut fits =
        Vec::from_iter(lines.iter().map(|line| number(&line["fidelity"]["held_out_r2"])));
    fits.sort_by(f64::total_cmp);
    assert_close(number(&found[0]["fit"]["median_held_out_r2"]), (fits[32] + fits[33]) / 2.0);

    let rules = folder.records("--method anchors --budget 3000");
    assert_eq!(
        found[1]["rules"]["certified_rows"],
        rules.iter().filter(|rule| rule["status"] == "certified").count()
    );
    assert_close(
        number(&found[1]["model_rows_per_row"]),
        mean(rules.iter().map(|rule| number(&rule["model_rows"]))),
    );
}

#[test]
fn advice_mentions_warnings_besides_poor_fits() {
    let folder = Folder::of("xgboost-binary");
    // The model is constant here, so every fit is perfect, and so few samples are warned of.
    folder
        .write("data.csv", "age,net income,debt\n1000,1000,1000\n1001,1001,1001\n1002,1002,1002\n");
    let text = evaluate(&folder, "--method lime --budget 61").succeeded().stdout;
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(text.contains("poorly on 0 of 3") && text.contains("warnings on 3 of 3"), "{text}");
}

#[test]
fn a_regression_leaves_out_the_methods_that_do_not_apply() {
    let folder = Folder::of("xgboost-poisson");
    let outcome = evaluate(&folder, "--output value --sample 3 --budget 2000 --format jsonl");
    assert!(
        outcome.stderr.contains("anchors is left out")
            && outcome.stderr.contains("tree-path is left out")
    );
    assert_eq!(outcome.lines().len(), 6);
    evaluate(&folder, "--method anchors").assert_fails(2, "is a regression");
    evaluate(&folder, "--precision 0.9").assert_fails(2, "it is for anchors");
}

#[test]
fn what_people_read() {
    let text = evaluate(&Folder::of("xgboost-categorical"), "--sample 10").succeeded().stdout;
    let timed = text.find("seconds\n").unwrap()..text.find("The distance").unwrap();
    let untimed = text[timed.clone()].lines().map(|line| match line.rsplit_once(' ') {
        Some((rest, last)) if last.parse::<f64>().is_ok() => rest.trim_end(),
        _ => line,
    });
    insta::assert_snapshot!(
        text.replace(&text[timed.clone()], &(Vec::from_iter(untimed).join("\n") + "\n"))
    );
}
