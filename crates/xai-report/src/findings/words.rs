//! The phrases that all views of a review share.

use xai_core::{
    Scale, Value,
    internal::{text::short_value, weights::is_weighted},
    review::{Grid, IntervalOver, Measure, Scope},
};

use super::shown_outputs;
use crate::{
    verdict::Verdict,
    wording::{self, Digits, counted, grouped, percent, percent_at_least, percent_at_most},
};

/// `the probability of declined`.
pub(crate) fn quantity(scope: &Scope, output: usize) -> String {
    match scope.scale {
        // A mean of decisions is a share.
        Scale::Label => format!("the share decided as {}", wording::class(&scope.outputs[output])),
        scale => wording::quantity(&scope.outputs[output], scale),
    }
}

/// The same for a figure that is about all the outputs together.
pub(crate) fn any_quantity(scope: &Scope) -> String {
    match shown_outputs(scope) {
        shown if shown.len() == 1 => quantity(scope, shown.start),
        _ if scope.scale == Scale::Value => "the outputs".into(),
        _ => format!("the {} of each class", scope.scale),
    }
}

/// The larger distance from a measure's value to an end of its interval.
pub(crate) fn margin(measure: Measure) -> Option<f64> {
    measure.interval.map(|(low, high)| (measure.value - low).max(high - measure.value))
}

/// `0.243 ± 0.005`.
pub(crate) fn level(measure: Measure, digits: Digits) -> String {
    digits.level(measure.value) + &error(measure, digits)
}

/// `+0.243 ± 0.005`.
pub(crate) fn change(measure: Measure, digits: Digits) -> String {
    digits.change(measure.value) + &error(measure, digits)
}

/// Either of those with its own digits.
pub(crate) fn alone(measure: Measure, write: fn(Measure, Digits) -> String) -> String {
    write(measure, Digits::of([measure.value, margin(measure).unwrap_or(0.0)]))
}

fn error(measure: Measure, digits: Digits) -> String {
    margin(measure).map_or(wording::UNKNOWN_ERROR.into(), |margin| digits.margin(Some(margin)))
}

/// `24.1% (23.6% to 24.6%)`.
pub(crate) fn share(measure: Measure) -> String {
    let ends = |(low, high)| format!(" ({} to {})", percent_at_least(low), percent_at_most(high));
    percent(measure.value) + &measure.interval.map_or(wording::UNKNOWN_ERROR.into(), ends)
}

/// `-17.2 percentage points (-18.0 to -16.4)`.
pub(crate) fn points(measure: Measure) -> String {
    let ends = |(low, high): (f64, f64)| {
        format!(" ({:+.1} to {:+.1})", (low * 1e3).floor() / 10.0, (high * 1e3).ceil() / 10.0)
    };
    let ends = measure.interval.map_or(wording::UNKNOWN_ERROR.into(), ends);
    format!("{:+.1} percentage points{ends}", measure.value * 100.0)
}

/// One value of a grid.
pub(crate) fn value(grid: &Grid, index: usize) -> String {
    match &grid.values[index] {
        Value::Missing => "(missing)".into(),
        value => wording::level(&grid.feature, &short_value(value)),
    }
}

/// `all 32,561 rows`, or `a sample of 5,000 of the 32,561 rows`.
pub(crate) fn rows(scope: &Scope) -> String {
    let (all, weighted) =
        (counted(scope.rows, "row"), if is_weighted(&scope.run) { ", by weight" } else { "" });
    match scope.rows_used < scope.rows {
        true => format!("a sample of {} of the {all}{weighted}", grouped(scope.rows_used)),
        false if scope.rows == 1 => all,
        false => format!("all {all}{weighted}"),
    }
}

/// Which rows a finding rests on, and what its intervals mean.
pub(crate) fn grounds(scope: &Scope) -> String {
    match scope.interval_over {
        IntervalOver::Nothing => format!("Exact, on {}.", rows(scope)),
        over => format!("Measured on {}. {}", rows(scope), over.meaning()),
    }
}

/// A note that names the outputs which a view of one `output` leaves out.
pub(crate) fn others_left_out(scope: &Scope, output: usize) -> Option<String> {
    let others = shown_outputs(scope).len() as u64 - 1;
    let name = wording::name(&scope.outputs[output]);
    (others > 0)
        .then(|| format!("This is for {name}; the model has {}.", counted(others, "other output")))
}

/// The warnings of a finding. None of them is that its figures misdescribe the model.
pub(crate) fn verdict(scope: &Scope) -> Option<Verdict> {
    let details = Vec::from_iter(scope.run.warnings.iter().map(|own| format!("Warning: {own}")));
    let (tone, headline) = (crate::verdict::Tone::Caution, "Use with care".into());
    (!details.is_empty()).then_some(Verdict { tone, headline, details })
}

/// The source of error that a finding's intervals allow for, in a few words.
pub(crate) fn allowance(scope: &Scope) -> &'static str {
    match scope.interval_over {
        IntervalOver::Nothing => "nothing, as it is exact",
        IntervalOver::ChoiceOfRows => "which rows were sampled",
        IntervalOver::Population => "which rows are in the data",
        IntervalOver::PopulationAndShuffles => "which rows are in the data, and the shuffling",
        _ => "it has none",
    }
}
