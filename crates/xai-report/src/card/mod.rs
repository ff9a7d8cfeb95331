//! What is said about an explanation, apart from how it is drawn. The terminal and the SVG plots
//! render the same cards, so neither can leave out a doubt that the other shows.

mod anchor;
mod importance;
mod pick;
mod shares;
mod surrogate;

use xai_core::{Error, Explanation, Result, internal::settings::require};

pub(crate) use self::{importance::importance, pick::pick};
use crate::{
    check,
    verdict::{Tone, Verdict},
    wording,
};

pub(crate) struct Card {
    pub title: String,
    pub verdict: Option<Verdict>,
    pub blocks: Vec<Block>,
}

pub(crate) enum Block {
    Text(String),
    Strong(String),
    Note(String),
    Bars(Bars),
}

/// Bars along one axis.
pub(crate) struct Bars {
    pub bars: Vec<Bar>,
    pub axis_title: String,
    /// Numbers that the axis must reach, whatever the bars are.
    pub reach: Vec<f64>,
}

pub(crate) struct Bar {
    pub label: String,
    pub figure: String,
    pub kind: BarKind,
    pub from: f64,
    pub to: f64,
    /// Where `to` could be.
    pub interval: Option<(f64, f64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BarKind {
    /// It raises or lowers the output.
    Change,
    /// It has a size and no direction.
    Size,
    /// It marks the place `to`, and has no length.
    Level,
}

impl Bar {
    fn new(kind: BarKind, label: impl Into<String>, figure: String, to: f64) -> Self {
        let from = if kind == BarKind::Level { to } else { 0.0 };
        Self { label: label.into(), figure, kind, from, to, interval: None }
    }

    fn with_margin(self, margin: Option<f64>) -> Self {
        let margin = margin.filter(|&margin| margin > 0.0);
        Self { interval: margin.map(|margin| (self.to - margin, self.to + margin)), ..self }
    }

    fn starting_at(self, from: f64) -> Self {
        let interval = self.interval.map(|(low, high)| (from + low, from + high));
        Self { from, to: from + self.to, interval, ..self }
    }
}

impl Bars {
    fn from_zero(bars: Vec<Bar>, axis_title: impl Into<String>) -> Self {
        Self { bars, axis_title: axis_title.into(), reach: vec![0.0] }
    }

    /// Every number that has to be on the axis.
    pub fn extent(&self) -> impl Iterator<Item = f64> {
        let ends = self.bars.iter().flat_map(|bar| {
            let (low, high) = bar.interval.unwrap_or((bar.to, bar.to));
            [bar.from, bar.to, low, high]
        });
        ends.chain(self.reach.iter().copied())
    }
}

/// Which side of an explanation a card shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    /// The one that suits its kind.
    Natural,
    Waterfall,
    Weights,
    Anchor,
}

impl Card {
    pub fn of(explanation: &Explanation, view: View, top: usize) -> Result<Self> {
        require_top(top)?;
        check::explanation(explanation)?;
        let needs = |what| Err(Error::Unsupported(format!("this plot needs {what}")));
        let (title, mut blocks) = match (explanation, view) {
            (Explanation::Attribution(shares), View::Natural | View::Waterfall) => {
                shares::of_attribution(shares, top)
            }
            (Explanation::Surrogate(fitted), View::Waterfall) => shares::of_surrogate(fitted, top),
            (Explanation::Surrogate(fitted), View::Natural | View::Weights) => {
                surrogate::describe(fitted, top)
            }
            (Explanation::Anchor(rule), View::Natural | View::Anchor) => {
                anchor::describe(rule, top)
            }
            (_, View::Waterfall) => return needs("an attribution or a surrogate"),
            (_, View::Weights) => return needs("a surrogate"),
            (_, View::Anchor) => return needs("an anchor"),
            (_, View::Natural) => return Err(check::unknown_kind()),
        };
        blocks.push(Block::Note(wording::run(explanation.run())));
        Ok(Self { title, verdict: Verdict::of(explanation), blocks })
    }

    pub fn is_unsound(&self) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| verdict.tone == Tone::Unsound)
    }
}

pub(crate) fn require_top(top: usize) -> Result<()> {
    require(top > 0, "top", top, "at least 1")
}

/// The first `top` items and the rest.
fn split_top<T>(items: &[T], top: usize) -> (&[T], &[T]) {
    items.split_at(top.min(items.len()))
}

fn others(count: usize) -> String {
    wording::counted(count as u64, "other feature")
}
