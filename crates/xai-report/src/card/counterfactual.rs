//! What would have to change for a row to get another answer.

use xai_core::{
    Change, ChangeSet, ChangeStatus, Counterfactual, Scale,
    internal::{construct::shown_start, text::printable},
};

use super::{Bar, BarKind, Bars, Block};
use crate::wording::{self, Digits};

/// Every view of a counterfactual says this.
pub(crate) const NO_PROMISE: &str = "This describes the model as it is today. It is no promise that \
    a change would lead to another decision, and no advice to make one.";

/// The limits that hold with no setting, on which "impossible" and "optimal" also rest.
pub(crate) const USUAL_LIMITS: &str = "Unless a setting says otherwise, a new value is round and lies \
    within the reference data's values. A missing number stays missing.";

/// The settings that limit the changes, and the words that introduce each.
const CONSTRAINTS: [(&str, &str); 8] = [
    ("fixed", "Kept as they are"),
    ("increase_only", "May only rise"),
    ("decrease_only", "May only fall"),
    ("ranges", "Ranges"),
    ("allowed_levels", "Allowed levels"),
    ("steps", "Steps"),
    ("max_changes", "Most changes"),
    ("safety_margin", "Safety margin"),
];

pub(super) fn describe(found: &Counterfactual) -> (String, Vec<Block>) {
    let mut blocks =
        Vec::from_iter(found.run.decision.is_none().then(|| Block::Text(standing(found))));
    for (number, answer) in (1..).zip(&found.answers) {
        let lines = answer.changes.iter().enumerate().map(|(place, change)| {
            let word = match (place, number) {
                (0, 1) => "IF",
                (0, _) => "OR IF",
                _ => "AND",
            };
            let [from, to] = ends(change);
            Block::Strong(format!(
                "{word} {} goes from {from} to {to}",
                wording::name(&change.feature)
            ))
        });
        blocks.extend(lines);
        let cost = Digits::of([answer.cost]).level(answer.cost);
        blocks.push(Block::Text(format!("THEN {}. Cost: {cost}.", outcome(found, answer))));
    }
    let title = format!("What would have to change to get {}", wanted(found));
    if found.status == ChangeStatus::NoChangeNeeded {
        return (title, blocks);
    }
    blocks.extend(scores(found).map(Block::Bars));
    if !found.answers.is_empty() {
        blocks
            .push(Block::Note("A cost is the sum of each change over its feature's scale.".into()));
    }
    let limits = constraints(found).map(|(name, value)| format!("{name}: {value}."));
    let limits = Vec::from_iter(limits).join(" ");
    blocks.extend((!limits.is_empty()).then_some(Block::Note(limits)));
    blocks.extend(found.answers.is_empty().then(|| Block::Note(USUAL_LIMITS.into())));
    blocks.push(Block::Note(NO_PROMISE.into()));
    (title, blocks)
}

/// The name and the words of each constraint that was set.
pub(crate) fn constraints(found: &Counterfactual) -> impl Iterator<Item = (&'static str, String)> {
    CONSTRAINTS.into_iter().filter_map(|(setting, name)| {
        let value = found.run.settings.get(setting).filter(|value| *value != "0.0")?;
        Some((name, printable(value).into()))
    })
}

/// What the model makes of the row as it is.
pub(crate) fn standing(found: &Counterfactual) -> String {
    let score = score_in_words(found, found.prediction);
    match (&found.run.decision, &found.label, score) {
        (Some(decision), ..) => decision.to_string(),
        (_, Some(label), Some(score)) => {
            format!("The model predicts {}, and {score}.", wording::class(label))
        }
        (_, Some(label), None) => format!("The model predicts {}.", wording::class(label)),
        (_, None, score) => format!("For this row, {}.", score.unwrap_or_default()),
    }
}

/// What the model makes of a changed row, as a clause.
pub(crate) fn outcome(found: &Counterfactual, answer: &ChangeSet) -> String {
    let name = wording::class(&found.output);
    match (&answer.decision, score_in_words(found, answer.prediction)) {
        (Some(decision), _) => {
            let probability = beside(decision.probability, &[decision.cutoff]);
            format!(
                "the decision is {name}, as the probability of {} is {probability}",
                wording::class(&decision.second_class)
            )
        }
        (_, Some(score)) if found.label.is_none() => score,
        (_, Some(score)) => format!("the model predicts {name}, and {score}"),
        (_, None) => format!("the model predicts {name}"),
    }
}

fn score_in_words(found: &Counterfactual, score: f64) -> Option<String> {
    let quantity = wording::quantity(&found.output, found.scale);
    (found.scale != Scale::Label)
        .then(|| format!("{quantity} is {}", beside(score, &thresholds(found))))
}

/// What is wanted, to go after "to get".
pub(crate) fn wanted(found: &Counterfactual) -> String {
    match found.target_range {
        Some(_) => format!("a {}", wording::name(&found.wanted())),
        None => wording::class(&found.output),
    }
}

/// The values before and after a change. A level of a one-hot group is shown without the group's name.
pub(crate) fn ends(change: &Change) -> [String; 2] {
    [shown_start(change), change.to.to_string()]
        .map(|value| wording::level(&change.feature, &value))
}

/// The scores at which the answer may turn.
fn thresholds(found: &Counterfactual) -> Vec<f64> {
    match (found.target_range, found.scale) {
        (Some(ends), _) => ends.into_iter().flatten().collect(),
        (None, Scale::Probability) => vec![0.5],
        (None, _) => vec![0.0],
    }
}

/// A score with enough digits to show on which side of each threshold it lies.
fn beside(score: f64, thresholds: &[f64]) -> String {
    let is_true = |text: &String| {
        let sides =
            |score: f64| thresholds.iter().map(move |threshold| score.partial_cmp(threshold));
        text.parse().is_ok_and(|shown| sides(shown).eq(sides(score)))
    };
    let finer =
        (0..9).map(|more| Digits::of([score.abs().max(0.1) / 10_f64.powi(more)]).level(score));
    finer.into_iter().find(is_true).unwrap_or_else(|| score.to_string())
}

/// The row's score and each answer's, beside the cut-off or the wanted range.
pub(crate) fn scores(found: &Counterfactual) -> Option<Bars> {
    let decision = found.run.decision.as_ref();
    let (name, own, marks) = match (decision, found.target_range) {
        _ if found.scale == Scale::Label => return None,
        (Some(now), _) => (&now.second_class, now.probability, vec![("Cut-off", now.cutoff)]),
        (None, Some([low, high])) => {
            let marks =
                [low.map(|low| ("Lowest wanted", low)), high.map(|high| ("Highest wanted", high))];
            (&found.output, found.prediction, marks.into_iter().flatten().collect())
        }
        (None, None) => (&found.output, found.prediction, Vec::new()),
    };
    let thresholds = decision.map_or_else(|| thresholds(found), |now| vec![now.cutoff]);
    let is_probability = found.scale == Scale::Probability;
    let kind = if is_probability { BarKind::Size } else { BarKind::Level };
    let bar = |label: String, score: f64| Bar::new(kind, label, beside(score, &thresholds), score);
    let mut bars = vec![bar("As it is".into(), own)];
    let mark = |(label, at): (&str, f64)| Bar::new(BarKind::Level, label, beside(at, &[]), at);
    bars.extend(marks.into_iter().map(mark));
    for (number, answer) in (1..).zip(&found.answers) {
        let label = match found.answers.len() {
            1 => "After the change".into(),
            _ => format!("After answer {number}"),
        };
        bars.push(bar(
            label,
            answer.decision.as_ref().map_or(answer.prediction, |then| then.probability),
        ));
    }
    let axis_title = wording::heading(&wording::quantity(name, found.scale));
    let reach = if is_probability { vec![0.0, 1.0] } else { Vec::new() };
    Some(Bars { reach, ..Bars::from_zero(bars, axis_title) })
}
