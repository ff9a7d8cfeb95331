//! Showing users' text and numbers.

use std::borrow::Cow;

use crate::Value;

/// `text` with control and text-direction characters escaped, so that it cannot move a terminal's
/// cursor or reorder the line around it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let show = |c: char| if acts(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(show).collect::<String>().into()
}

/// A value for a label: fractions are cut to five significant digits. Never use it for a
/// threshold, which needs all its digits to be true.
pub fn short_value(value: &Value) -> String {
    match value {
        Value::Number(x) if x.abs() >= 1e4 => Value::Number(x.round()).to_string(),
        Value::Number(x) => Value::Number(format!("{x:.4e}").parse().unwrap_or(*x)).to_string(),
        other => other.to_string(),
    }
}

/// An R², which has no lower bound.
pub fn short_r2(r2: f64) -> String {
    if r2.abs() < 1e6 { format!("{r2:.2}") } else { format!("{r2:.1e}") }
}

/// The decimal places that show the largest of `numbers` to three significant digits, and at
/// least three for numbers below 10.
pub fn decimals_for(numbers: impl IntoIterator<Item = f64>) -> usize {
    let largest = numbers.into_iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    match largest.log10().floor() {
        magnitude if magnitude >= 1.0 => (3.0 - magnitude).max(0.0) as usize,
        magnitude if magnitude >= -16.0 => (2.0 - magnitude).max(3.0) as usize,
        _ => 3,
    }
}
