//! An additive surrogate's curves, as numbers and labels.

use xai_core::{
    AdditiveSurrogate, Condition, Curve, CurveStep, Op, Surrogate, Value,
    internal::{stats::t_95, text::short_value},
};

use super::{
    Block,
    bars::{Bars, change},
};
use crate::wording::{self, Digits};

/// A picture with more curves than this would no longer fit on a screen or two.
const MOST_CURVES: usize = 4;

/// A number's curve, whose bins are drawn equally wide.
pub(crate) struct Staircase {
    pub stairs: Vec<Stair>,
    /// The position of the stair that the explained row is on, and the curve at its very value.
    pub row: Option<(usize, f64)>,
    pub axis_title: String,
    /// Numbers that the vertical axis must reach, so that all curves have one scale.
    pub reach: Vec<f64>,
}

pub(crate) struct Stair {
    pub value: f64,
    pub margin: Option<f64>,
    /// The edge between this bin and the next one.
    pub edge: Option<String>,
    pub is_missing: bool,
}

/// The curves of the features that count most at the row.
pub(super) fn describe(
    additive: &AdditiveSurrogate,
    surrogate: &Surrogate,
    top: usize,
) -> Vec<Block> {
    let is_flat = |curve: &&Curve| steps_of(curve).all(|step| step.value == 0.0);
    let shown = additive.curves.iter().filter(|curve| !is_flat(curve));
    let shown = Vec::from_iter(shown.take(top.min(MOST_CURVES)));
    let t = t_95(surrogate.fidelity.effective_samples);
    let margin = |step: &CurveStep| step.std_error.map(|error| error * t);
    let ends =
        |step: &CurveStep| [-1.0, 1.0].map(|side| step.value + side * margin(step).unwrap_or(0.0));
    let reach = Vec::from_iter(shown.iter().flat_map(|curve| steps_of(curve)).flat_map(ends));
    let digits = Digits::of(surrogate.attribution.values());

    let mut blocks = Vec::new();
    for curve in &shown {
        let name = wording::name(&curve.feature);
        blocks.push(Block::Strong(format!("What {name} adds near this row")));
        let conditions = || curve.steps.iter().flat_map(|step| step.rule.conditions());
        if conditions().any(|condition| condition.op.is_upper_bound()) {
            let stair = |step: &CurveStep| {
                let edge = step.rule.conditions().iter().find(|bound| bound.op.is_upper_bound());
                Stair {
                    value: step.value,
                    margin: margin(step),
                    edge: edge.map(|bound| short_value(&bound.value)),
                    is_missing: step.rule.conditions().iter().any(|test| test.op == Op::Missing),
                }
            };
            blocks.push(Block::Staircase(Staircase {
                stairs: curve.steps.iter().map(stair).collect(),
                row: curve.step_of_row.map(|stair| (stair, curve.at_row.value)),
                axis_title: format!("{name}, by bin"),
                reach: reach.clone(),
            }));
            continue;
        }
        // The steps are stored with the commonest levels first.
        let others =
            Vec::from_iter(curve.steps.iter().filter(|step| step.rule != curve.at_row.rule));
        let (common, rare) = super::split_top(&others, top.div_ceil(2));
        let bar = |label, step: &CurveStep| change(label, step.value, margin(step), digits);
        let mut bars = vec![bar(
            format!("{} (this row)", level(&curve.feature, &curve.at_row)),
            &curve.at_row,
        )];
        bars.extend(common.iter().map(|step| bar(level(&curve.feature, step), step)));
        bars.sort_by(|a, b| b.to.total_cmp(&a.to));
        blocks.push(Block::Bars(Bars {
            bars,
            axis_title: wording::heading(&wording::output(&surrogate.attribution)),
            reach: reach.clone(),
        }));
        blocks
            .extend((!rare.is_empty()).then(|| Block::Note("Rarer values are not shown.".into())));
    }
    if blocks.iter().any(|block| matches!(block, Block::Staircase(_))) {
        let key = "A diamond marks this row's own value, and a band is a 95% interval.";
        blocks.push(Block::Note(key.into()));
    }
    blocks
}

fn steps_of(curve: &Curve) -> impl Iterator<Item = &CurveStep> {
    curve.steps.iter().chain([&curve.at_row])
}

/// A step's level. That of a group of one-hot columns is taken from the column that is set.
fn level(feature: &str, step: &CurveStep) -> String {
    let is = |condition: &Condition, number| condition.value == Value::Number(number);
    let conditions = step.rule.conditions();
    let set = Vec::from_iter(conditions.iter().filter(|condition| !is(condition, 0.0)));
    wording::level(
        feature,
        &match (conditions, &set[..]) {
            ([], _) => "any other value".into(),
            ([only], _) => short_value(&only.value),
            (_, [only]) if is(only, 1.0) => only.feature.to_string(),
            _ => step.rule.to_string(),
        },
    )
}
