//! The features that move an output most, over many rows.

use xai_core::Result;

use super::{Bar, BarKind, Bars, Block, Card, others, split_top};
use crate::{
    check,
    summary::{Importance, Summary},
    wording::{self, Digits, counted},
};

pub(crate) fn importance(summary: &Summary, top: usize) -> Result<Card> {
    check::top(top)?;
    let subject = summary.subject()?;
    let importances = summary.importances();
    let digits = Digits::of(importances.iter().map(|feature| feature.mean_absolute));
    let (shown, rest) = split_top(&importances, top);
    let any_known = shown.iter().any(|feature| feature.mean_margin_of_error.is_some());
    let bar = |feature: &Importance| {
        let (size, margin) = (feature.mean_absolute, feature.mean_margin_of_error);
        let unknown = if margin.is_none() && any_known { wording::UNKNOWN_ERROR } else { "" };
        let figure = digits.level(size) + &digits.margin(margin) + unknown;
        let bar = Bar::new(BarKind::Size, wording::name(&feature.name), figure, size);
        let bar = bar.with_margin(margin);
        Bar { interval: bar.interval.map(|(low, high)| (low.max(0.0), high)), ..bar }
    };
    let bars = Bars::from_zero(shown.iter().map(bar).collect(), "Mean absolute attribution");
    let mut blocks = vec![Block::Bars(bars)];
    // In words, because the sum of hundreds would dwarf every bar.
    if !rest.is_empty() {
        let sum = digits.level(rest.iter().map(|feature| feature.mean_absolute).sum());
        blocks.push(Block::Text(format!("{}: {sum} in all.", others(rest.len()))));
    }
    let rows = counted(summary.row_count(), "row");
    let mut note = format!("Method: {}. Over {rows}.", wording::name(&subject.method));
    if shown.iter().any(|feature| feature.mean_margin_of_error.is_some_and(|margin| margin > 0.0)) {
        note += " ± and whiskers: the mean of the rows' 95% margins of error.";
    }
    if shown.iter().any(|feature| feature.mean_margin_of_error.is_none()) {
        note += " The sampling error is not known for every row.";
    }
    blocks.push(Block::Note(note));
    Ok(Card { title: format!("What moves {subject}"), verdict: summary.verdict(), blocks })
}
