//! A set of rules: what they do together, then each rule.

use xai_core::{HeldOut, ListedRule, MeasuredOn, Result, RuleSet, internal::weights::is_weighted};

use super::{
    Block, Card,
    anchor::{asked_for, rule_lines},
};
use crate::{
    check,
    verdict::Verdict,
    wording::{self, counted, grouped, percent, percent_at_least, percent_at_most},
};

/// A card for the whole set, then one for each of its rules.
pub(crate) fn rule_set(set: &RuleSet) -> Result<Vec<Card>> {
    check::within(
        "a bound on the precision",
        [set.precision_lower, set.precision_upper],
        0.0,
        1.0,
    )?;
    let label = wording::class(&set.label);
    let rules = set.rules.iter().zip(1..).map(|(listed, number)| rule(listed, number, &label));
    Ok([whole(set, &label)].into_iter().chain(rules).collect())
}

/// A share that has no rows behind it is not measured.
pub(crate) fn share(share: Option<f64>) -> String {
    share.map_or("not measured".into(), percent)
}

fn whole(set: &RuleSet, label: &str) -> Card {
    let HeldOut { rows, class_rows, covered_rows, agreeing_rows, .. } = set.held_out;
    let drawn = if is_weighted(&set.run) { ", drawn by weight," } else { "" };
    let mut blocks = vec![
        Block::Text(format!(
            "These figures are for {}{drawn} that the search for rules never saw.",
            counted(rows, "real row")
        )),
        Block::Strong(format!(
            "Decisions covered: {} of the {} for {label} ({}).",
            grouped(agreeing_rows),
            grouped(class_rows),
            share(set.held_out.class_coverage())
        )),
        Block::Strong(format!(
            "Joint precision: {} of the {} that meet a rule get {label} ({}).",
            grouped(agreeing_rows),
            counted(covered_rows, "row"),
            share(set.held_out.precision())
        )),
        Block::Text(format!(
            "{} the joint precision is from {} to {}.",
            if set.measured_on == MeasuredOn::RealRows {
                "On real rows"
            } else {
                "On generated rows"
            },
            percent_at_least(set.precision_lower),
            percent_at_most(set.precision_upper)
        )),
    ];
    blocks.extend(asked_for(&set.run).map(Block::Text));
    blocks.push(Block::Note(
        "The status is about the rules together. One rule alone may be less precise.".into(),
    ));
    blocks.push(Block::Note(wording::run(&set.run)));
    let title = format!("{} for {label}", counted(set.rules.len() as u64, "rule"));
    Card { title, verdict: Verdict::of_rule_set(set), blocks }
}

fn rule(listed: &ListedRule, number: usize, label: &str) -> Card {
    let mut blocks = rule_lines(&listed.rule, &listed.proxies);
    blocks.push(Block::Text(format!(
        "THEN the model predicts {label} in {} of {} ({}).",
        grouped(listed.alone.agreeing_rows),
        counted(listed.alone.covered_rows, "held-out real row"),
        share(listed.alone.precision())
    )));
    blocks.push(Block::Text(format!(
        "With features redrawn independently: {}.",
        share(listed.independent_precision)
    )));
    blocks.push(Block::Text(format!(
        "Decisions covered: {} alone, and {} with the rules before it.",
        share(listed.alone.class_coverage()),
        share(listed.so_far.class_coverage())
    )));
    Card { title: format!("Rule {number}"), verdict: None, blocks }
}
