//! A rule, and the evidence for it.

use std::sync::Arc;

use xai_core::{Anchor, MeasuredOn, Rule, Run, internal::weights::is_weighted};

use super::{Bar, BarKind, Bars, Block, others, split_top};
use crate::{
    origin::is_of_masks,
    wording::{self, counted, percent, percent_at_least, percent_at_most},
};

/// A fall in precision under independent redrawing that is well beyond its sampling error.
const NOTABLE_FALL: f64 = 0.1;

pub(super) fn describe(anchor: &Anchor, top: usize) -> (String, Vec<Block>) {
    let label = wording::class(&anchor.label);
    let proxies = anchor.effects.iter().filter(|effect| effect.is_proxy);
    let mut blocks =
        rule_lines(&anchor.rule, &Vec::from_iter(proxies.map(|own| own.feature.clone())));
    let samples = counted(anchor.precision_samples, anchor.measured_on.noun());
    let by_weight = if is_weighted(&anchor.run) { " by weight" } else { "" };
    blocks.push(Block::Text(match anchor.precision_samples {
        0 => format!("How often the model then predicts {label} was not measured."),
        // The samples of the empty rule are the reference rows themselves.
        _ if anchor.rule.conditions().is_empty() && anchor.measured_on == MeasuredOn::Samples => {
            format!(
                "THEN the model predicts {label} in {}{by_weight} of {samples}.",
                percent(anchor.precision)
            )
        }
        _ => format!(
            "THEN the model predicts {label} in {} of {samples}.",
            percent(anchor.precision)
        ),
    }));
    blocks.push(Block::Bars(precisions(anchor, top)));
    if anchor.independent_precision.is_some_and(|own| own < anchor.precision_lower - NOTABLE_FALL) {
        let text = "The rule leans on how the features go together in this data. It does not say what \
                    the model would do if one of them were changed.";
        blocks.push(Block::Text(text.into()));
    }
    blocks.extend(asked_for(&anchor.run).map(Block::Text));
    let (coverage, rows) = (percent(anchor.coverage), counted(anchor.covered_rows, "row"));
    blocks.push(Block::Text(if is_of_masks(anchor) {
        format!("Coverage: {coverage} of the ways to hide this input's parts.")
    } else {
        format!("Coverage: {coverage} of the reference data{by_weight}, {rows}.")
    }));
    let hidden = split_top(&anchor.effects, top).1.len();
    if hidden > 0 {
        blocks.push(Block::Note(format!("Not shown: the effect of {}.", others(hidden))));
    }
    (format!("Rule for {label}"), blocks)
}

pub(super) fn asked_for(run: &Run) -> Option<String> {
    let share =
        |name: &str| run.settings.get(name)?.parse().ok().filter(|x: &f64| (0.0..=1.0).contains(x));
    let exactly = |share: f64| (share * 1e12).round() / 1e10;
    let (precision, confidence) = (exactly(share("precision")?), exactly(1.0 - share("delta")?));
    Some(format!("Asked for: precision {precision}%, at {confidence}% confidence."))
}

/// Every condition is shown in full, for a part of a rule is another rule.
pub(super) fn rule_lines(rule: &Rule, proxies: &[Arc<str>]) -> Vec<Block> {
    if rule.conditions().is_empty() {
        return vec![Block::Strong("For any row".into())];
    }
    let line =
        |(index, part)| Block::Strong(format!("{} {part}", if index == 0 { "IF" } else { "AND" }));
    marked_parts(rule, proxies).enumerate().map(line).collect()
}

/// The same on one line.
pub(crate) fn rule_text(rule: &Rule, proxies: &[Arc<str>]) -> String {
    match Vec::from_iter(marked_parts(rule, proxies)) {
        parts if parts.is_empty() => rule.to_string(),
        parts => parts.join(" and "),
    }
}

/// Each condition or interval, with a mark if it is on a proxy. A proxy that is a group of columns is
/// named only in the warning.
fn marked_parts(rule: &Rule, proxies: &[Arc<str>]) -> impl Iterator<Item = String> {
    let parts = rule.conditions().chunk_by(|low, high| {
        low.feature == high.feature && low.op.is_lower_bound() && high.op.is_upper_bound()
    });
    parts.map(|part| {
        let mark = if proxies.contains(&part[0].feature) { " (a proxy)" } else { "" };
        format!("{}{mark}", Rule::new(part.iter().cloned()))
    })
}

fn precisions(anchor: &Anchor, top: usize) -> Bars {
    let bar = |label: String, share: Option<f64>| {
        let figure = share.map_or("not measured".into(), percent);
        Bar::new(BarKind::Size, label, figure, share.unwrap_or(0.0) * 100.0)
    };
    let (lower, upper) = (anchor.precision_lower, anchor.precision_upper);
    let bounds = format!("Precision ({} to {})", percent_at_least(lower), percent_at_most(upper));
    let precision = bar(bounds, (anchor.precision_samples > 0).then_some(anchor.precision));
    let mut bars = vec![Bar { interval: Some((lower * 100.0, upper * 100.0)), ..precision }];
    if !is_of_masks(anchor) {
        let rows = if is_weighted(&anchor.run) { "weighted" } else { "real" };
        bars.push(bar(format!("On the {rows} rows that it covers"), anchor.reference_precision));
    }
    bars.extend(
        anchor
            .independent_precision
            .map(|own| bar("Features redrawn independently".into(), Some(own))),
    );
    bars.extend(split_top(&anchor.effects, top).0.iter().map(|effect| {
        bar(format!("Without {}", wording::name(&effect.feature)), effect.precision_without)
    }));
    bars.push(bar("With no rule (base rate)".into(), Some(anchor.base_rate)));
    let title = format!("% predicted {}", wording::class(&anchor.label));
    Bars { reach: vec![0.0, 100.0], ..Bars::from_zero(bars, title) }
}
