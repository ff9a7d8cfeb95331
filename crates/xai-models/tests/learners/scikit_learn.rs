//! Probabilities equal scikit-learn's, with two classes and with three.

use serde::Deserialize;
use std::collections::HashMap;
use xai_models::{
    DecisionTree, LogisticRegression, Model, NaiveBayes, NearestNeighbours, RandomForest, Result,
    Table, ndarray::Array2, predict,
};

#[derive(Deserialize)]
struct Fixture {
    rows: Vec<Vec<Option<f64>>>,
    rows_with_gaps: Vec<Vec<Option<f64>>>,
    tasks: Vec<Task>,
}

#[derive(Deserialize)]
struct Task {
    /// Of the first rows. The probabilities are of the others.
    labels: Vec<usize>,
    probabilities: HashMap<String, Vec<Vec<f64>>>,
}

fn check<M: Model>(
    name: &str,
    tolerance: f64,
    fit: impl Fn(&Table, &[usize], &[&str]) -> Result<M>,
) {
    let fixture: Fixture =
        serde_json::from_str(include_str!("../fixtures/scikit-learn.json")).unwrap();
    let rows = if name.ends_with("gaps") { fixture.rows_with_gaps } else { fixture.rows };
    let cells = Array2::from_shape_fn((rows.len(), 4), |(r, c)| rows[r][c].unwrap_or(f64::NAN));
    let table = Table::from_array(cells).unwrap();
    for Task { labels, probabilities } in fixture.tasks {
        let classes = &["a", "b", "c"][..probabilities[name][0].len()];
        let model = fit(&table.select(0..labels.len()).unwrap(), &labels, classes).unwrap();
        let ours = predict(&model, &table.select(labels.len()..table.len()).unwrap()).unwrap();
        for (ours, theirs) in ours.scores().iter().zip(probabilities[name].concat()) {
            assert!((ours - theirs).abs() < tolerance, "{name}, {classes:?}: {ours} for {theirs}");
        }
    }
}

#[test]
fn naive_bayes() {
    check("bernoulli", 1e-8, |t, l, c| NaiveBayes::bernoulli().fit(t, l, c));
    // The two smooth variances differently, by up to 1e-9 of the largest.
    check("gaussian", 1e-7, |t, l, c| NaiveBayes::gaussian().fit(t, l, c));
}

#[test]
fn logistic_regression() {
    check("logistic", 1e-6, |t, l, c| LogisticRegression::builder().penalty(5.0).fit(t, l, c));
}

#[test]
fn nearest_neighbours() {
    check("neighbours", 1e-12, |t, l, c| NearestNeighbours::builder().fit(t, l, c));
}

#[test]
fn decision_tree() {
    let tree = DecisionTree::builder().max_depth(3).min_leaf_rows(12);
    check("tree", 1e-8, |t, l, c| tree.fit(t, l, c));
    check("tree with gaps", 1e-8, |t, l, c| tree.fit(t, l, c));
}

/// A tree's vote has a standard deviation of at most ½, so that of the difference between two
/// forests of 4,000 is at most 0.0112. The tolerance is four of those.
#[test]
fn random_forest() {
    check("forest", 0.045, |t, l, c| RandomForest::builder().trees(4000).max_depth(4).fit(t, l, c));
}
