//! The bars of a card, as numbers and labels.

use crate::wording::Digits;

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
    /// Whether `to` is marked on every line, so that each bar can be read against it.
    pub is_threshold: bool,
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
    pub(crate) fn new(kind: BarKind, label: impl Into<String>, figure: String, to: f64) -> Self {
        let from = if kind == BarKind::Level { to } else { 0.0 };
        Self { label: label.into(), figure, kind, from, to, interval: None, is_threshold: false }
    }

    pub(super) fn with_margin(self, margin: Option<f64>) -> Self {
        let margin = margin.filter(|&margin| margin > 0.0);
        Self { interval: margin.map(|margin| (self.to - margin, self.to + margin)), ..self }
    }

    pub(super) fn starting_at(self, from: f64) -> Self {
        let interval = self.interval.map(|(low, high)| (from + low, from + high));
        Self { from, to: from + self.to, interval, ..self }
    }
}

impl Bars {
    pub(crate) fn from_zero(bars: Vec<Bar>, axis_title: impl Into<String>) -> Self {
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

pub(super) fn level(label: &str, value: f64, digits: Digits) -> Bar {
    Bar::new(BarKind::Level, label, digits.level(value), value)
}

pub(super) fn change(label: String, amount: f64, margin: Option<f64>, digits: Digits) -> Bar {
    let figure = digits.change(amount) + &digits.margin(margin);
    Bar::new(BarKind::Change, label, figure, amount).with_margin(margin)
}
