//! XGBoost's JSON and UBJSON files, which hold the same document.

mod categories;
mod document;
mod json;
mod objective;
mod tree;
mod ubjson;

use document::{Document, Forest, GradientBooster, Learner};
use xai_core::{Error, Result, SplitTest};

use super::{
    InputColumn, MAX_COLUMNS, MAX_OUTPUTS,
    booster::{Booster, in_tree},
    contents::{Body, Contents},
    damaged,
    input::Takes,
    marker::Marker,
    unsupported, within_limit,
};

pub(super) fn read_json(bytes: &[u8]) -> Result<Contents> {
    convert(json::parse(bytes)?)
}

pub(super) fn read_ubjson(bytes: &[u8]) -> Result<Contents> {
    convert(ubjson::parse(bytes)?)
}

fn convert(document: Document) -> Result<Contents> {
    let (Some(learner), Some(version)) = (document.learner, document.version.release()) else {
        return Err(damaged("it lacks the \"learner\" and \"version\" that save_model writes"));
    };
    require_known(version)?;
    let counts = &learner.learner_model_param;
    let width = within_limit(count(&counts.num_feature)?, MAX_COLUMNS, "columns")?;
    let targets = counts.num_target.as_deref().map_or(Ok(1), count)?;
    let sums = within_limit(count(&counts.num_class)?.max(targets), MAX_OUTPUTS, "outputs")?;
    let (forest, weights) = forest(&learner.gradient_booster)?;
    let objective = objective::Objective::named(&learner.objective.name, sums)?;

    let trees = forest.trees.iter().enumerate().map(|(index, stored)| {
        let weight = weights.map_or(1.0, |weights| f64::from(weights[index].0));
        tree::convert(stored, forest.tree_info[index], weight).map_err(in_tree(index))
    });
    // A bare booster predicts no class, so its margin keeps the plain meaning of log-odds.
    let is_of_an_estimator = learner.attributes.scikit_learn.is_some();
    let booster = Booster {
        link: objective.link,
        base: objective.base(&counts.base_score, sums)?,
        trees: trees.collect::<Result<_>>()?,
        best_trees: best_trees(&learner, forest, sums)?,
        cut: objective.cut.filter(|_| is_of_an_estimator),
        marker: stored_marker(&learner),
    };
    let cut_note = objective.cut.filter(|_| !is_of_an_estimator).map(|cut| {
        format!(
            "the second class is taken to be predicted where the margin is above 0; an \
             XGBClassifier cuts binary:logitraw at {cut}, and its own save_model records that"
        )
    });
    let columns = columns(&learner, forest, &booster, width, version)?;
    Ok(Contents::new(columns, objective.outputs, Body::Trees(booster), cut_note))
}

/// The meaning of fields has changed between releases, so only those that were checked are read.
fn require_known((major, minor): (u32, u32)) -> Result<()> {
    if ((1, 7)..(4, 0)).contains(&(major, minor)) {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "files of XGBoost {major}.{minor} are not supported; save the model with a release from \
         1.7 to 3"
    )))
}

/// XGBoost writes its parameters as strings.
fn count(text: &str) -> Result<usize> {
    text.parse().map_err(|_| damaged(format!("{text:?} is not a count")))
}

/// The trees and DART's weight for each, which is beside them in new files and around them in old.
fn forest(booster: &GradientBooster) -> Result<(&Forest, Option<&[document::Float]>)> {
    let forest = match booster.name.as_str() {
        "gbtree" => booster.model.as_ref(),
        "dart" if booster.weight_drop.is_none() => return Err(damaged("it has no DART weights")),
        "dart" => booster.gbtree.as_ref().and_then(|inner| inner.model.as_ref()),
        other => return Err(unsupported(format_args!("the XGBoost booster {other:?}"))),
    };
    let forest = forest.ok_or_else(|| damaged("it has no trees"))?;
    let weights = booster.weight_drop.as_deref().or(forest.weight_drop.as_deref());
    let trees = count(&forest.gbtree_model_param.num_trees)?;
    let lengths = [forest.trees.len(), forest.tree_info.len(), weights.map_or(trees, <[_]>::len)];
    if lengths != [trees; 3] {
        return Err(damaged(format!(
            "it should have {trees} trees, with an output and a weight each"
        )));
    }
    // XGBoost places a tree by its id, and its output and weight by their positions.
    if let Some((index, _)) = forest.trees.iter().enumerate().find(|(i, tree)| tree.id != *i) {
        return Err(damaged(format!("tree {index} is out of order")));
    }
    Ok((forest, weights))
}

fn best_trees(learner: &Learner, forest: &Forest, sums: usize) -> Result<Option<usize>> {
    let Some(best) = &learner.attributes.best_iteration else { return Ok(None) };
    let rounds = count(best)?.saturating_add(1);
    let trees = match &forest.iteration_indptr {
        Some(ends) => ends.get(rounds).copied(),
        None => count(&forest.gbtree_model_param.num_parallel_tree)?
            .checked_mul(sums)
            .and_then(|per_round| per_round.checked_mul(rounds)),
    };
    match trees.filter(|trees| (1..=forest.trees.len()).contains(trees)) {
        Some(trees) => Ok((trees < forest.trees.len()).then_some(trees)),
        None => Err(damaged(format!("its best round, {best}, is not among its rounds"))),
    }
}

fn columns(
    learner: &Learner,
    forest: &Forest,
    booster: &Booster,
    width: usize,
    version: (u32, u32),
) -> Result<Vec<InputColumn>> {
    let (names, types) = (&learner.feature_names, &learner.feature_types);
    let stored_levels = forest.cats.as_ref().map_or(&[][..], |cats| &cats.enc);
    if [names.len(), types.len(), stored_levels.len()].iter().any(|&n| n != 0 && n != width) {
        return Err(damaged(format!("it should describe {width} columns")));
    }
    let mut categorical =
        Vec::from_iter((0..width).map(|i| types.get(i).is_some_and(|t| t == "c")));
    for split in booster.splits().filter(|split| matches!(split.test(), SplitTest::Levels(_))) {
        categorical.get_mut(split.column()).into_iter().for_each(|flag| *flag = true);
    }
    let column = |index: usize| {
        let takes = match stored_levels.get(index).filter(|stored| !stored.is_empty()) {
            Some(stored) => Takes::Levels(categories::levels(stored, version)?.into()),
            None if categorical[index] => Takes::Codes,
            None => Takes::Number,
        };
        Ok(InputColumn { name: names.get(index).map(|name| name.as_str().into()), takes })
    };
    (0..width).map(column).collect()
}

/// Only the scikit-learn interface of XGBoost 1 records its `missing` argument.
fn stored_marker(learner: &Learner) -> Option<Marker> {
    let settings = learner.attributes.scikit_learn.as_ref()?;
    let marker = json::parse::<serde_json::Value>(settings.as_bytes()).ok()?["missing"].as_f64()?;
    Some(marker as f32).filter(|marker| marker.is_finite()).map(Marker::new)
}
