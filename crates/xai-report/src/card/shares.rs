//! The way from a base value to a prediction, a feature at a time.

use xai_core::{Attribution, FeatureAttribution, Surrogate, WarningKind};

use super::{
    Block,
    bars::{Bar, BarKind, Bars, change, level},
    cutoff, others, split_top, surrogate,
};
use crate::{
    listed, margin,
    wording::{self, Digits},
};

pub(super) fn of_attribution(attribution: &Attribution, top: usize) -> (String, Vec<Block>) {
    let digits = Digits::of(attribution.values());
    let title =
        format!("Why {} is {}", wording::output(attribution), digits.level(attribution.prediction));
    let mut bars = waterfall(attribution, top, attribution.prediction);
    bars.bars.extend(cutoff::marks(attribution, digits));
    (title, [Block::Bars(bars)].into_iter().chain(error_notes(attribution, top)).collect())
}

pub(super) fn of_surrogate(fitted: &Surrogate, top: usize) -> (String, Vec<Block>) {
    let blocks = [surrogate::fit(fitted)].into_iter().chain(up_to_surrogate(fitted, top));
    (format!("Shares in a surrogate of {}", wording::output(&fitted.attribution)), blocks.collect())
}

/// The waterfall that ends at a surrogate's value, with its notes.
pub(super) fn up_to_surrogate(fitted: &Surrogate, top: usize) -> Vec<Block> {
    let attribution = &fitted.attribution;
    let digits = Digits::of(attribution.values());
    let mut bars = waterfall(attribution, top, fitted.local_prediction);
    bars.bars.push(level("Surrogate's value", fitted.local_prediction, digits));
    bars.bars.extend(cutoff::marks(attribution, digits));
    let sum = "The shares add up to the surrogate's value, not to the model's prediction.";
    let mut blocks = vec![Block::Bars(bars), Block::Note(sum.into())];
    blocks.extend(error_notes(attribution, top));
    blocks
}

/// The base value and the steps from it to `end`.
fn waterfall(attribution: &Attribution, top: usize, end: f64) -> Bars {
    let digits = Digits::of(attribution.values());
    let (ranked, top) = listed::ranked(attribution, top);
    let (shown, rest) = split_top(&ranked, top);
    let any_known = ranked.iter().any(|feature| margin::of(feature).is_some());
    let step = |label, features: &[&FeatureAttribution]| {
        let amount = features.iter().map(|feature| feature.attribution).sum();
        let margin = margin::of_sum(features.iter().copied());
        let mut bar = change(label, amount, margin, digits);
        if margin.is_none() && any_known {
            bar.figure += wording::UNKNOWN_ERROR;
        }
        bar
    };
    let mut steps: Vec<_> =
        shown.iter().map(|&f| step(wording::cell(&f.name, &f.value), &[f])).collect();
    if !rest.is_empty() {
        // Hundreds of margins add up to a whisker that would squeeze every bar to nothing.
        let all = listed::all_features(attribution).unwrap_or(0).max(ranked.len());
        steps.push(Bar { interval: None, ..step(others(all - shown.len()), rest) });
    }
    let gap = end - attribution.base - steps.iter().map(|step| step.to).sum::<f64>();
    // Wide enough for the rounding of a model that computes in 32 bits.
    if gap.abs() > margin::rounding(attribution) * 1e5 {
        let gap = change("Not attributed to any feature".into(), gap, None, digits);
        steps.push(Bar { kind: BarKind::Size, ..gap });
    }

    let mut bars = vec![level("Base value", attribution.base, digits)];
    let mut reached = attribution.base;
    for step in steps {
        let step = step.starting_at(reached);
        reached = step.to;
        bars.push(step);
    }
    Bars { bars, axis_title: wording::heading(&wording::output(attribution)), reach: Vec::new() }
}

fn error_notes(attribution: &Attribution, top: usize) -> Option<Block> {
    // Nothing was sampled, and the warning already says that the error is not known.
    if attribution.run.has_warning(WarningKind::Approximate) {
        return None;
    }
    let (ranked, top) = listed::ranked(attribution, top);
    let margins: Vec<_> = ranked.into_iter().map(margin::of).collect();
    let sampled = |margin: &Option<f64>| margin.is_some_and(|margin| margin > 0.0);
    let mut notes = Vec::new();
    if margins.iter().any(sampled) {
        notes.push("± and whiskers: 95% interval of the sampling error.");
    }
    if split_top(&margins, top).1.iter().any(sampled) {
        notes.push("The other features' margins of error are added up, and not drawn.");
    }
    if !margins.is_empty() && margins.iter().all(Option::is_none) {
        notes.push("The sampling error of these shares is not known.");
    }
    (!notes.is_empty()).then(|| Block::Note(notes.join(" ")))
}
