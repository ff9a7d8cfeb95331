//! Numbers and names as people read them, the same in every view.

use rand::Rng;
use xai_core::{
    Attribution, Run, Scale, Stop, Value, WarningKind,
    internal::{
        random::StreamKey,
        text::{self, class_name, decimals_for, level_of, printable, row_label, short_value},
    },
};

use crate::draw::fit;

/// The most columns of a name that are shown.
const LONGEST_NAME: f64 = 160.0;

/// What follows a figure whose sampling error is not known.
pub(crate) const UNKNOWN_ERROR: &str = " (error unknown)";

/// One precision for a set of figures that are read together.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Digits {
    largest: f64,
}

impl Digits {
    pub fn of(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self { largest: numbers.into_iter().fold(0.0, |largest, x| x.abs().max(largest)) }
    }

    /// `None` where the figures are better written with exponents.
    fn decimals(self) -> Option<usize> {
        let plain = self.largest == 0.0 || (1e-5..1e9).contains(&self.largest);
        plain.then(|| decimals_for([self.largest]))
    }

    /// A level, such as a prediction, with enough digits to show changes of the set's size.
    pub fn level(self, x: f64) -> String {
        let x = x + 0.0;
        match self.decimals() {
            _ if x == 0.0 => "0".into(),
            Some(decimals) if x.abs() < 1e15 && x.abs() * 10f64.powi(decimals as i32) >= 0.5 => {
                format!("{x:.decimals$}")
            }
            _ => {
                let orders =
                    if self.largest > 0.0 { (x / self.largest).abs().log10() } else { 0.0 };
                let decimals = (orders.ceil() + 2.0).clamp(2.0, 12.0) as usize;
                let rounded = format!("{x:.decimals$e}");
                let plain = rounded.parse().ok().filter(|x: &f64| (1e-2..1e9).contains(&x.abs()));
                plain.map_or(rounded, |x| x.to_string())
            }
        }
    }

    /// A change, with its sign. Only an exact zero is written `0`.
    pub fn change(self, x: f64) -> String {
        match self.decimals() {
            _ if x == 0.0 => "0".into(),
            Some(decimals) => format!("{x:+.decimals$}"),
            None => format!("{x:+.2e}"),
        }
    }

    /// What follows a figure: nothing if it is exact or its error is not known.
    pub fn margin(self, margin: Option<f64>) -> String {
        match (margin.filter(|&margin| margin > 0.0), self.decimals()) {
            (None, _) => String::new(),
            (Some(margin), Some(decimals)) if margin < 1e9 => {
                // Upwards, so that a small error is never printed as none.
                let scale = 10f64.powi(decimals as i32);
                format!(" ± {:.decimals$}", (margin * scale - 1e-9).ceil().max(1.0) / scale)
            }
            (Some(margin), _) => format!(" ± {margin:.1e}"),
        }
    }
}

/// Only all is 100%, and only none is 0%.
pub(crate) fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.001 => "<0.1%".into(),
        _ if share > 0.999 && share < 1.0 => ">99.9%".into(),
        _ => format!("{:.1}%", share * 100.0),
    }
}

/// Rounded down, so that the printed bound is true as well.
pub(crate) fn percent_at_least(share: f64) -> String {
    format!("{:.1}%", (share * 1e3).floor() / 10.0)
}

/// Rounded up, for the same reason.
pub(crate) fn percent_at_most(share: f64) -> String {
    format!("{:.1}%", (share * 1e3).ceil() / 10.0)
}

/// `12,345`.
pub(crate) fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A user's text, cut only where it would fill several lines. A text that is cut ends in a tag that
/// depends on all of it, so that two which differ only in the middle still look different.
pub(crate) fn name(text: &str) -> String {
    let whole = printable(text);
    if fit::cells(&whole) <= LONGEST_NAME {
        return whole.into();
    }
    let key = text.bytes().fold(StreamKey::new(0, "name"), |key, byte| key.with(byte.into()));
    format!("{} #{:06x}", fit::shorten(&whole, 100.0, fit::cells), key.stream().next_u64() >> 40)
}

/// `declined`, or `class 1` for a name that would be read as a figure or an answer.
pub(crate) fn class(label: &str) -> String {
    class_name(&name(label))
}

/// `Row 7`, or `Row 7 (id A-113)`.
pub(crate) fn row(row: u64, id: Option<&str>) -> String {
    format!("Row {}", row_label(row, id.map(name).as_deref()))
}

/// `income = 21.5`.
pub(crate) fn cell(feature: &str, value: &Value) -> String {
    match value {
        Value::Missing => format!("{} is missing", name(feature)),
        value => format!("{} = {}", name(feature), level(feature, &short_value(value))),
    }
}

/// A feature's value, without the name that a one-hot column repeats.
pub(crate) fn level(feature: &str, value: &str) -> String {
    name(level_of(feature, value))
}

/// What an attribution is about, as [`quantity`] has it.
pub(crate) fn output(attribution: &Attribution) -> String {
    quantity(&attribution.output, attribution.scale)
}

/// An output on its scale, to go inside a sentence: `the probability of declined`, `the margin of
/// class 1`, `the predicted price`.
pub(crate) fn quantity(output: &str, scale: Scale) -> String {
    text::quantity(&name(output), scale)
}

/// A phrase as the title of an axis or a section: `Probability of declined`.
pub(crate) fn heading(phrase: &str) -> String {
    let mut letters = phrase.strip_prefix("the ").unwrap_or(phrase).chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The method, its cost and why it stopped.
pub(crate) fn run(run: &Run) -> String {
    let ending = match run.stop {
        Stop::Exact => "exact".into(),
        _ if run.has_warning(WarningKind::Approximate) => "approximate".into(),
        Stop::BudgetSpent => format!("seed {}, stopped by its budget", run.seed),
        _ => format!("seed {}", run.seed),
    };
    let cost = (run.model_rows > 0).then(|| counted(run.model_rows, "model row") + ", ");
    format!("Method: {}, {}{ending}.", name(&run.method), cost.unwrap_or_default())
}
