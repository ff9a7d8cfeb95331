//! The findings that are drawn as bars.

use xai_core::{
    internal::weights::is_weighted,
    review::{
        Breakdown, Flip, GroupGap, Importance, InteractionStrength, Measure, ModelChange, Scope,
    },
};

use super::words;
use crate::{
    card::{Bar, BarKind, Bars, Block, Card},
    wording::{self, Digits, counted, name},
};

/// Bars from zero. A size has no sign.
fn bars(kind: BarKind, measures: Vec<(String, Measure)>, axis_title: String) -> Block {
    let digits = Digits::of(measures.iter().map(|(_, own)| own.value));
    let bar = |(label, own): (String, Measure)| {
        let figure = match kind {
            BarKind::Change => words::change(own, digits),
            _ => words::change(own, digits).trim_start_matches('+').into(),
        };
        let interval = own.interval.filter(|(low, high)| low < high);
        Bar { interval, ..Bar::new(kind, label, figure, own.value) }
    };
    Block::Bars(Bars {
        bars: measures.into_iter().map(bar).collect(),
        axis_title,
        reach: vec![0.0],
    })
}

fn left_out(all: usize, top: usize, noun: &str) -> Option<Block> {
    (all > top).then(|| Block::Note(format!("Not shown: {}.", counted((all - top) as u64, noun))))
}

fn card(title: String, scope: &Scope, mut blocks: Vec<Block>) -> Card {
    blocks.push(Block::Note(words::grounds(scope)));
    Card { title, verdict: words::verdict(scope), blocks }
}

/// The card of a difference, whose totals are of all the rows even if its parts are of a sample.
fn split_card(title: String, scope: &Scope, mut blocks: Vec<Block>) -> Card {
    let count = scope.run.settings.get("reference_rows").and_then(|count| count.parse().ok());
    let reference = count.map_or("reference rows".into(), |count| counted(count, "reference row"));
    blocks.push(Block::Note(format!(
        "The parts are mean Shapley values, against {reference} that are held fixed. They were \
         measured on {}{}. {}",
        words::rows(scope),
        if scope.rows_used < scope.rows { ", and the totals on all of them" } else { "" },
        scope.interval_over.meaning()
    )));
    Card { title, verdict: words::verdict(scope), blocks }
}

pub(crate) fn importance(found: &Importance, top: usize) -> Card {
    let digits = Digits::of([found.constant_loss.value, found.model_loss.value]);
    let rises = found.features.iter().take(top).map(|own| (name(&own.feature), own.measure));
    let mut blocks = vec![
        Block::Text(format!(
            "The model's {} is {}. Giving every row the same answer would score {}.",
            found.loss,
            words::level(found.model_loss, digits),
            words::level(found.constant_loss, digits)
        )),
        bars(BarKind::Size, rises.collect(), format!("Rise in the {}", found.loss)),
    ];
    blocks.extend(left_out(found.features.len(), top, "other feature"));
    card("How much worse the model does when a feature is shuffled".into(), &found.scope, blocks)
}

pub(crate) fn totals(found: &InteractionStrength, top: usize) -> Card {
    let totals = found.features.iter().take(top).map(|own| (name(&own.feature), own.total));
    let mut blocks =
        vec![bars(BarKind::Size, totals.collect(), "Typical size of its effect".into())];
    blocks.extend(left_out(found.features.len(), top, "other feature"));
    let title = format!("How much each feature moves {}", words::any_quantity(&found.scope));
    card(title, &found.scope, blocks)
}

pub(crate) fn pairs(found: &InteractionStrength, top: usize) -> Card {
    let label = |features: &[_; 2]| {
        features.each_ref().map(|own: &std::sync::Arc<str>| name(own)).join(" and ")
    };
    let pairs = found.pairs.iter().take(top).map(|pair| (label(&pair.features), pair.strength));
    let mut blocks = match found.pairs.is_empty() {
        true => vec![Block::Text("The model has only one feature.".into())],
        false => {
            vec![bars(BarKind::Size, pairs.collect(), "Typical size of the joint effect".into())]
        }
    };
    blocks.extend(left_out(found.pairs.len(), top, "weaker pair"));
    let all = found.features.len() * found.features.len().saturating_sub(1) / 2;
    if all > found.pairs.len() {
        let others = counted((all - found.pairs.len()) as u64, "pair");
        blocks.push(Block::Note(format!(
            "Not measured: {others} with a feature that interacts less."
        )));
    }
    let title =
        format!("How strongly pairs of features interact in {}", words::any_quantity(&found.scope));
    card(title, &found.scope, blocks)
}

/// The largest parts, and then what the rest add up to.
fn parts(breakdown: &Breakdown, top: usize, axis_title: String) -> Vec<Block> {
    let (shown, rest) = breakdown.features.split_at(top.min(breakdown.features.len()));
    let features = shown.iter().map(|own| (name(&own.feature), own.measure));
    let common = breakdown.common.map(|own| ("(shift common to all rows)".into(), own));
    let mut blocks = vec![bars(BarKind::Change, features.chain(common).collect(), axis_title)];
    if !rest.is_empty() {
        let sum = rest.iter().map(|own| own.measure.value).sum();
        let sum = Digits::of(shown.iter().map(|own| own.measure.value)).change(sum);
        let rest = counted(rest.len() as u64, "other feature");
        blocks.push(Block::Note(format!("Not shown: {rest}, with the remaining {sum}.")));
    }
    blocks
}

/// `sex = Female`.
pub(crate) fn group_name(gap: &GroupGap, side: usize) -> String {
    format!("{} = {}", name(&gap.by), name(&gap.groups[side].name))
}

/// The gap in one sentence.
pub(crate) fn gap_in_words(gap: &GroupGap, output: usize) -> String {
    let digits = Digits::of(gap.groups.iter().map(|own| own.means[output].value));
    let [own, other] = gap.groups.each_ref().map(|own| words::level(own.means[output], digits));
    format!(
        "On average {} is {own} for {} ({}) and {other} for {} ({}), a gap of {}.",
        words::quantity(&gap.scope, output),
        group_name(gap, 0),
        counted(gap.groups[0].rows, "row"),
        group_name(gap, 1),
        counted(gap.groups[1].rows, "row"),
        words::change(gap.gaps[output].total, digits)
    )
}

pub(crate) fn gap(gap: &GroupGap, output: usize, top: usize) -> Card {
    let mut blocks = vec![Block::Text(gap_in_words(gap, output))];
    if let Some(&decided) = gap.decision_gaps.get(output) {
        let [own, other] = gap.groups.each_ref().map(|own| words::share(own.decisions[output]));
        let (class, decided) = (wording::class(&gap.scope.outputs[output]), words::points(decided));
        blocks.push(Block::Text(format!(
            "The model decides on {class} for {own} against {other}: {decided}."
        )));
    }
    blocks.extend(parts(&gap.gaps[output], top, "Part of the gap".into()));
    blocks.extend(words::others_left_out(&gap.scope, output).map(Block::Note));
    let title = format!("The gap between {} and {}", group_name(gap, 0), name(&gap.groups[1].name));
    split_card(title, &gap.scope, blocks)
}

/// How many decisions flip, in one sentence.
pub(crate) fn flips_in_words(change: &ModelChange) -> Option<String> {
    let rows = change.flips.iter().map(|flip| flip.rows.len() as u64).sum();
    let share = words::share(change.flipped?);
    let by = if is_weighted(&change.scope.run) { " by weight" } else { "" };
    Some(format!("The decision changes for {}, which{by} is {share}.", counted(rows, "row")))
}

pub(crate) fn size_in_words(change: &ModelChange, output: usize) -> String {
    let (size, mean) = (change.sizes[output].total, change.mean_changes[output]);
    let digits = Digits::of([size.value]);
    format!(
        "For a row, {} moves up or down by {} on average. Its mean changes by {}.",
        words::quantity(&change.scope, output),
        words::level(size, digits),
        words::change(mean, digits)
    )
}

/// `From approved to declined`.
pub(crate) fn flip_name(flip: &Flip) -> String {
    format!("From {} to {}", wording::class(&flip.from), wording::class(&flip.to))
}

pub(crate) fn change(change: &ModelChange, output: usize, top: usize) -> Card {
    let mut blocks = Vec::from_iter(flips_in_words(change).map(Block::Strong));
    blocks.push(Block::Text(size_in_words(change, output)));
    blocks.extend(parts(&change.sizes[output], top, "Part of the mean move, up or down".into()));
    blocks.extend(words::others_left_out(&change.scope, output).map(Block::Note));
    split_card("What changed since the earlier model".into(), &change.scope, blocks)
}

/// A card for each flip that is split among the features.
pub(crate) fn flips(change: &ModelChange, top: usize) -> impl Iterator<Item = Card> {
    change.flips.iter().filter_map(move |flip| {
        let split = flip.change.as_ref()?;
        let quantity = wording::quantity(&split.output, change.scope.scale);
        let total = words::alone(split.total, words::change);
        let mut blocks =
            vec![Block::Text(format!("For these rows, {quantity} changes by {total} on average."))];
        blocks.extend(parts(split, top, "Part of the change".into()));
        blocks.push(Block::Note(change.scope.interval_over.meaning().into()));
        let title = format!("{}: {}", flip_name(flip), counted(flip.rows.len() as u64, "row"));
        Some(Card { title, verdict: None, blocks })
    })
}
