//! Scores against known importances (sections 1.5.1.1 and 2.2.2 of Skluzáček, 2020).
//!
//! Features are given by their positions in the schema.

use xai_core::{
    AsRow, Error, Node, Result, Schema, Table, TreeEnsemble,
    internal::{construct, settings::require},
};

/// The share of the important features, those whose true importance is not 0, that are included.
///
/// # Errors
/// If no feature is important, an importance is not finite, or an included feature is not
/// among `truth`.
pub fn recall(included: &[usize], truth: &[f64]) -> Result<f64> {
    share_included(included, truth, true)
}

/// The share of the unimportant features that are included.
///
/// Skluzáček (2020) calls this the false discovery rate, which is usually another ratio.
///
/// # Errors
/// If every feature is important, an importance is not finite, or an included feature is not
/// among `truth`.
#[doc(alias = "false_discovery_rate")]
pub fn false_positive_rate(included: &[usize], truth: &[f64]) -> Result<f64> {
    share_included(included, truth, false)
}

fn share_included(included: &[usize], truth: &[f64], important: bool) -> Result<f64> {
    if !truth.iter().all(|importance| importance.is_finite()) {
        return Err(not_finite());
    }
    for &feature in included {
        require(
            feature < truth.len(),
            "a feature's index",
            feature,
            format_args!("below {}", truth.len()),
        )?;
    }
    let kind: Vec<usize> = (0..truth.len()).filter(|&f| (truth[f] != 0.0) == important).collect();
    let name = if important {
        "the number of important features"
    } else {
        "the number of unimportant features"
    };
    require(!kind.is_empty(), name, 0, "at least 1")?;
    Ok(kind.iter().filter(|feature| included.contains(feature)).count() as f64 / kind.len() as f64)
}

fn not_finite() -> Error {
    Error::Numeric("an importance is not a finite number".into())
}

/// The mean absolute difference between two sets of importances, after each is made positive and
/// scaled to sum to 1. Scores that are all 0 stay so.
///
/// # Errors
/// If the lengths differ or are 0, or a number is not finite.
pub fn mean_absolute_error(scores: &[f64], truth: &[f64]) -> Result<f64> {
    let allowed = format_args!("{}, one per true importance, and at least 1", truth.len());
    require(
        scores.len() == truth.len() && !truth.is_empty(),
        "the number of scores",
        scores.len(),
        allowed,
    )?;
    let [score_total, true_total] =
        [scores, truth].map(|all| all.iter().map(|x| x.abs()).sum::<f64>());
    if !(score_total + true_total).is_finite() {
        return Err(not_finite());
    }
    let share = |x: f64, total: f64| if total == 0.0 { 0.0 } else { x.abs() / total };
    let errors = scores
        .iter()
        .zip(truth)
        .map(|(&s, &t)| (share(s, score_total) - share(t, true_total)).abs());
    Ok(errors.sum::<f64>() / truth.len() as f64)
}

/// The *gold features* of a white-box tree for one row: 1 for each feature on the row's path and
/// 0 for the others, to be given to [`recall`]. A sparse linear model's are its coefficients.
///
/// # Errors
/// If `schema` is not of the model's columns, or the row does not fit them.
pub fn gold_features(model: &TreeEnsemble, schema: &Schema, row: impl AsRow) -> Result<Vec<f64>> {
    xai_core::Model::check_schema(model, schema)?;
    let table = Table::from_rows(schema.clone(), [row])?;
    let row = table.row(0);
    let (owners, mut gold) =
        (construct::feature_of_columns(schema), vec![0.0; schema.features().len()]);
    for tree in model.trees() {
        let mut node = 0;
        while let Node::Branch { split, left, right, .. } = &tree.nodes()[node] {
            gold[owners[split.column()]] = 1.0;
            node = if split.goes_left(row[split.column()]) { *left } else { *right };
        }
    }
    Ok(gold)
}
