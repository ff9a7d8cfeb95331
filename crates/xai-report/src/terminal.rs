//! Explanations as lines of text with bars.

use unicode_width::UnicodeWidthStr;
use xai_core::{
    Explanation, Pick, Result, RuleSet,
    internal::{settings::require_between, text::printable},
};

use crate::{
    bidi::in_order,
    card::{self, Bar, BarKind, Bars, Block, Card},
    draw::{Axis, fit},
    summary::Summary,
    text_table::{Align, pad},
    verdict::{Tone, Verdict},
    wording::UNKNOWN_ERROR,
};

/// Writes explanations for a terminal, as plain text without colour codes or a final newline.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Terminal {
    pub(crate) top: usize,
    width: usize,
}

impl Default for Terminal {
    fn default() -> Self {
        Self::new()
    }
}

impl Terminal {
    /// Text with the default settings.
    pub fn new() -> Self {
        Self { top: 10, width: 80 }
    }

    /// How many features get a line of their own. Default 10; at least 1.
    pub fn top(mut self, top: usize) -> Self {
        self.top = top;
        self
    }

    /// The columns that a line may take. Default 80; from 40 to 1,000.
    pub fn width(mut self, width: usize) -> Self {
        self.width = width;
        self
    }

    /// Any explanation, with its error bars and warnings.
    ///
    /// # Errors
    /// If a setting is out of range, or the explanation holds a number that is.
    pub fn explanation(&self, explanation: &Explanation) -> Result<String> {
        self.card(&Card::of(explanation, self.top)?)
    }

    /// Each feature's mean absolute attribution.
    ///
    /// # Errors
    /// If a setting is out of range, or the summary has no rows.
    pub fn summary(&self, summary: &Summary) -> Result<String> {
        self.card(&card::importance(summary, self.top)?)
    }

    /// What a pick covers, then the leading features of each of its rows.
    ///
    /// # Errors
    /// If a setting is out of range, or the pick holds a number that is.
    pub fn pick(&self, pick: &Pick) -> Result<String> {
        self.cards(&card::pick(pick, self.top)?)
    }

    /// What a set of rules does together, then each rule.
    ///
    /// # Errors
    /// If a setting is out of range, or the set holds a number that is.
    pub fn rule_set(&self, set: &RuleSet) -> Result<String> {
        self.cards(&card::rule_set(set)?)
    }

    pub(crate) fn cards(&self, cards: &[Card]) -> Result<String> {
        Ok(cards.iter().map(|card| self.card(card)).collect::<Result<Vec<_>>>()?.join("\n\n"))
    }

    pub(crate) fn card(&self, card: &Card) -> Result<String> {
        require_between("width", self.width, 40, 1000)?;
        let mut lines = self.wrapped("", &card.title);
        lines.extend(card.verdict.iter().flat_map(|verdict| self.verdict(verdict)));
        for block in &card.blocks {
            lines.extend(match block {
                Block::Text(text) | Block::Strong(text) | Block::Note(text) => {
                    self.wrapped("", text)
                }
                Block::Bars(bars) => self.bars(bars, card.is_unsound()),
                // Only the cards of pictures have these.
                Block::Staircase(_) => Vec::new(),
            });
        }
        Ok(in_order(&lines.join("\n")).into())
    }

    fn verdict(&self, verdict: &Verdict) -> Vec<String> {
        let margin = match verdict.tone {
            Tone::Sound => "",
            Tone::Caution => "! ",
            Tone::Unsound => "!!! ",
        };
        let texts = [&verdict.headline].into_iter().chain(&verdict.details);
        texts.flat_map(|text| self.wrapped(margin, text)).collect()
    }

    fn wrapped(&self, margin: &str, text: &str) -> Vec<String> {
        let (text, room) = (printable(text), (self.width - margin.len()) as f64);
        fit::wrap(&text, room, fit::cells).iter().map(|line| format!("{margin}{line}")).collect()
    }

    fn bars(&self, bars: &Bars, unsound: bool) -> Vec<String> {
        const GAPS: usize = 6;
        let widest = |text: fn(&Bar) -> &str| bars.bars.iter().map(|bar| text(bar).width()).max();
        let estimates = widest(|bar| split_figure(bar).0).unwrap_or(0);
        let margins = widest(|bar| split_figure(bar).1).unwrap_or(0);
        let room = self.width.saturating_sub(estimates + margins + GAPS);
        let labels = widest(|bar| &bar.label).unwrap_or(0).min(room * 2 / 3).max(2);
        let cells = room.saturating_sub(labels).min(32);

        // A few cells are too coarse for a waterfall, so every bar starts from one line.
        let drawn = || bars.bars.iter().filter(|bar| bar.kind != BarKind::Level);
        let reach = drawn().flat_map(from_zero).chain(bars.reach.iter().copied());
        let axis = Axis::spanning(reach.chain([0.0]), 0.0, cells.saturating_sub(1) as f64);
        let mut lines = Vec::new();
        for bar in &bars.bars {
            let mut label = fit::wrap(&bar.label, labels as f64, fit::cells).into_iter();
            let (estimate, margin) = split_figure(bar);
            let picture = match bar.kind {
                BarKind::Level => String::new(),
                _ => picture(bar, &axis, cells, unsound),
            };
            let line = format!(
                "  {}  {}{}  {picture}",
                pad(label.next().unwrap_or_default(), labels, Align::Left),
                pad(estimate, estimates, Align::Right),
                pad(margin, margins, Align::Left),
            );
            lines.push(line.trim_end().into());
            lines.extend(label.map(|more| format!("    {more}")));
        }
        lines
    }
}

fn split_figure(bar: &Bar) -> (&str, &str) {
    let error = bar.figure.find(" ±").or(bar.figure.find(UNKNOWN_ERROR));
    bar.figure.split_at(error.unwrap_or(bar.figure.len()))
}

/// The bar's end and its interval's, were it to start at zero.
fn from_zero(bar: &Bar) -> [f64; 3] {
    let (low, high) = bar.interval.unwrap_or((bar.to, bar.to));
    [bar.to, low, high].map(|x| x - bar.from)
}

/// `│████▒▒──`: the shaded end and the whisker are the interval.
fn picture(bar: &Bar, axis: &Axis, cells: usize, unsound: bool) -> String {
    let zero = axis.at(0.0);
    let [end, low, high] = from_zero(bar).map(|x| (axis.at(x) - zero).round() as i64);
    let covers = |end: i64, offset: i64| (end.min(0)..=end.max(0)).contains(&offset);
    let cell = |cell: usize| match cell as i64 - zero.round() as i64 {
        0 => '│',
        at if covers(low, at) && covers(high, at) && unsound => '░',
        at if covers(low, at) && covers(high, at) => '█',
        at if covers(end, at) => '▒',
        at if covers(low, at) || covers(high, at) => '─',
        _ => ' ',
    };
    (0..cells).map(cell).collect()
}
