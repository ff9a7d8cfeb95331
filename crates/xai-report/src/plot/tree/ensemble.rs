//! One tree of a model.

use xai_core::{
    Column, Condition, Error, Model, Node, Result, Scale, Split, SplitTest, TreeEnsemble,
    internal::{settings::require, text::short_value},
};

use super::Outline;
use crate::{
    Plot, Svg,
    wording::{self, percent},
};

/// The levels of a question, or the values of a leaf, that are written out.
const MOST_LISTED: usize = 12;

pub(in crate::plot) fn draw(plot: &Plot, model: &TreeEnsemble, index: usize) -> Result<Svg> {
    let count = model.trees().len();
    require(index < count, "the tree's index", index, format_args!("below {count}"))?;
    let (tree, margins) = (&model.trees()[index], model.margins());
    let (names, scale) = (margins.outputs().names(), margins.outputs().scale());
    // Two classes may share one sum, which is the second's margin.
    let names = &names[names.len() - model.base().len()..][tree.outputs()];
    if tree
        .splits()
        .any(|split| !matches!(split.test(), SplitTest::AtMost(_) | SplitTest::Levels(_)))
    {
        return Err(Error::Unsupported(
            "only splits at one threshold or on levels can be drawn".into(),
        ));
    }
    let nodes = tree.nodes();
    let describe = |node: usize| {
        let heading = match &nodes[node] {
            Node::Branch { split, .. } => {
                question(split, &model.schema().columns()[split.column()])
            }
            Node::Leaf { values, .. } => listed(names.iter().zip(values).map(|(name, &value)| {
                format!("{} {}", wording::name(name), short_value(&value.into()))
            })),
        };
        let share = nodes[node].cover() / nodes[0].cover();
        let share = if share.is_finite() { percent(share) } else { "An unknown share".into() };
        [heading, format!("{share} of the training weight")]
    };
    let children = nodes.iter().map(|node| match *node {
        Node::Branch { left, right, .. } => Some([left, right]),
        Node::Leaf { .. } => None,
    });
    let is_whole_model =
        count == 1 && margins == *model && model.base().iter().all(|&base| base == 0.0);
    let leaves = match is_whole_model {
        true if scale == Scale::Value => "A leaf is the prediction.".into(),
        true => format!("A leaf is the predicted {scale}."),
        false if scale == Scale::Value => {
            "A leaf is not a prediction, but what this tree adds to the model's sum.".into()
        }
        false => {
            format!("A leaf is not a prediction, but what this tree adds to the model's {scale}.")
        }
    };
    let title = match count {
        1 => "The model's tree".into(),
        _ => format!("Tree {index} of {count}, counted from 0"),
    };
    let note = format!("{leaves} A missing value answers no, unless the question names it.");
    let outline = Outline { children: children.collect(), describe, path: Vec::new() };
    outline.draw(plot, &title, None, &note)
}

/// The question whose yes goes left.
fn question(split: &Split, column: &Column) -> String {
    let name = wording::name(column.name());
    let level = |code: f64| wording::name(&column.value(code).to_string());
    let among = |codes: Vec<f64>| match codes.len() {
        0 => format!("{name} is in no level"),
        1 => format!("{name} = {}", level(codes[0])),
        _ => format!("{name} is one of {}", listed(codes.into_iter().map(level))),
    };
    let test = match (split.test(), column.levels()) {
        // A threshold on a level's index would mean nothing to a reader.
        (_, Some(levels)) => {
            let codes = (0..levels.len()).map(|code| code as f64);
            let test = among(codes.filter(|&code| split.goes_left(code)).collect());
            return test + if split.missing_left() { ", or is missing?" } else { "?" };
        }
        (SplitTest::Levels(codes), _) => among(codes.iter().map(|&code| code.into()).collect()),
        (&SplitTest::AtMost(threshold), _) if threshold < f64::MAX => {
            Condition::at_most(&name, threshold).to_string()
        }
        _ => format!("{name} has a value"),
    };
    test + match (split.missing_left(), split.zero_is_missing()) {
        (true, true) => ", or is 0 or missing?",
        (true, false) => ", or is missing?",
        (false, true) => ", and is not 0?",
        (false, false) => "?",
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_LISTED);
    let items = items.take(MOST_LISTED).chain((more > 0).then(|| format!("and {more} more")));
    items.collect::<Vec<_>>().join(", ")
}
