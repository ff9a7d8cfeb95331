//! A rule, and the evidence for it.

use xai_core::{Anchor, Rule, internal::weights::is_weighted};

use super::{Bar, BarKind, Bars, Block, others, split_top};
use crate::{
    origin::is_of_masks,
    wording::{self, counted, percent, percent_at_least, percent_at_most},
};

pub(super) fn describe(anchor: &Anchor, top: usize) -> (String, Vec<Block>) {
    let label = wording::name(&anchor.label);
    let mut blocks = rule_lines(&anchor.rule);
    let samples = counted(anchor.precision_samples, "sample");
    let by_weight = if is_weighted(&anchor.run) { " by weight" } else { "" };
    blocks.push(Block::Text(match anchor.precision_samples {
        0 => format!("How often the model then predicts {label} was not measured."),
        // The samples of the empty rule are the reference rows themselves.
        _ if anchor.rule.conditions().is_empty() => format!(
            "THEN the model predicts {label} in {}{by_weight} of {samples}.",
            percent(anchor.precision)
        ),
        _ => format!(
            "THEN the model predicts {label} in {} of {samples}.",
            percent(anchor.precision)
        ),
    }));
    blocks.push(Block::Bars(precisions(anchor, top)));
    blocks.extend(asked_for(anchor).map(Block::Text));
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

fn asked_for(anchor: &Anchor) -> Option<String> {
    let share = |name: &str| {
        anchor.run.settings.get(name)?.parse().ok().filter(|x: &f64| (0.0..=1.0).contains(x))
    };
    let exactly = |share: f64| (share * 1e12).round() / 1e10;
    let (precision, confidence) = (exactly(share("precision")?), exactly(1.0 - share("delta")?));
    Some(format!("Asked for: precision {precision}%, at {confidence}% confidence."))
}

/// Every condition is shown in full, for a part of a rule is another rule.
fn rule_lines(rule: &Rule) -> Vec<Block> {
    if rule.conditions().is_empty() {
        return vec![Block::Strong("For any row".into())];
    }
    let parts = rule.conditions().chunk_by(|low, high| {
        low.feature == high.feature && low.op.is_lower_bound() && high.op.is_upper_bound()
    });
    let line = |(index, part): (usize, &[_])| {
        let word = if index == 0 { "IF" } else { "AND" };
        Block::Strong(format!("{word} {}", Rule::new(part.iter().cloned())))
    };
    parts.enumerate().map(line).collect()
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
    bars.extend(split_top(&anchor.effects, top).0.iter().map(|effect| {
        bar(format!("Without {}", wording::name(&effect.feature)), effect.precision_without)
    }));
    bars.push(bar("With no rule (base rate)".into(), Some(anchor.base_rate)));
    let title = format!("% predicted {}", wording::name(&anchor.label));
    Bars { reach: vec![0.0, 100.0], ..Bars::from_zero(bars, title) }
}
