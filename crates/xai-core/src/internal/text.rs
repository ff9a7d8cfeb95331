//! Showing users' text and numbers.

use std::borrow::Cow;

use crate::{Condition, Op, PathStep, Scale, Schema, Value};

/// The most cells of one row that a message spells out.
const MOST_NAMED_CELLS: usize = 50;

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

/// A row of `schema` for a message, as in `age = 34, city = Oslo, debt is missing`.
pub fn named_cells<'a>(schema: &Schema, cells: impl IntoIterator<Item = &'a f64>) -> String {
    let columns = schema.columns();
    let named = columns.iter().zip(cells).take(MOST_NAMED_CELLS).map(|(column, &cell)| {
        match (printable(column.name()), column.value(cell)) {
            (name, Value::Missing) => format!("{name} is missing"),
            (name, value) => format!("{name} = {value}"),
        }
    });
    let named = Vec::from_iter(named).join(", ");
    match columns.len().saturating_sub(MOST_NAMED_CELLS) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// What is true of a row that takes this step: `age > 30` where `age <= 30` does not hold.
///
/// A missing value fails every comparison. So unless the row's `own` value is given, the text has
/// to allow for one.
pub fn path_step(step: &PathStep, own: Option<&Value>) -> String {
    let Condition { feature, op, value } = &step.condition;
    if step.holds {
        return step.condition.to_string();
    }
    if own == Some(&Value::Missing) || *op == Op::NotMissing {
        return Condition::missing(feature).to_string();
    }
    let name = printable(feature);
    let opposite = match op {
        Op::Missing | Op::NotMissing => return Condition::not_missing(feature).to_string(),
        Op::Equals => return format!("{name} is not {value}"),
        Op::OneOf => return format!("{name} not in {value}"),
        Op::NoneOf => "in",
        Op::AtMost => ">",
        Op::Above => "<=",
        Op::AtLeast => "<",
        Op::Below => ">=",
    };
    format!("{name} {opposite} {value}{}", if own.is_some() { "" } else { " or missing" })
}

/// What a message or a heading calls a row, after the word "row": `7`, or `7 (id A-113)`.
pub fn row_label(row: u64, id: Option<&str>) -> String {
    let id = id.filter(|id| !id.is_empty());
    id.map_or_else(|| row.to_string(), |id| format!("{row} (id {})", printable(id)))
}

/// The one text that stands for a row's values in its identifying columns.
///
/// Several values are joined as in a line of CSV, so that different values never give the same text.
pub fn joined_id(values: &[impl AsRef<str>]) -> String {
    let quoted = |value: &str| match values.len() > 1 && value.contains([',', '"']) {
        true => format!("\"{}\"", value.replace('"', "\"\"")),
        false => value.to_owned(),
    };
    Vec::from_iter(values.iter().map(|value| quoted(value.as_ref()))).join(",")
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

/// `declined`, or `class 1` for a name that would be read as a figure or an answer.
pub fn class_name(label: &str) -> String {
    let is_bare = is_number(label) || ["true", "false"].contains(&&*label.to_ascii_lowercase());
    format!("{}{}", if is_bare { "class " } else { "" }, printable(label))
}

fn is_number(text: &str) -> bool {
    text.parse().is_ok_and(f64::is_finite)
}

/// An output on its scale, to go inside a sentence: `the probability of declined`, `the margin of
/// class 1`, `the predicted price`.
pub fn quantity(output: &str, scale: Scale) -> String {
    match scale {
        Scale::Label => format!("the decision for {}", class_name(output)),
        Scale::Value => match output.strip_suffix(" (margin)") {
            Some(output) => format!("the margin of {}", quantity(output, scale)),
            None if ["value", "prediction", "output"].contains(&output) => "the prediction".into(),
            None if is_number(output) => format!("output {}", printable(output)),
            None => format!("the predicted {}", printable(output)),
        },
        _ => format!("the {scale} of {}", class_name(output)),
    }
}

/// A feature's value. That of a group of one-hot columns is stored as the name of the column that is
/// set, such as `cat__purpose_used car`, of which this is only the level.
pub fn level_of<'a>(feature: &str, value: &'a str) -> &'a str {
    let starts = [0].into_iter().chain(value.match_indices("__").map(|(at, _)| at + 2));
    let after_name = |start: usize| value[start..].strip_prefix(feature)?.strip_prefix(['_', '=']);
    starts.filter_map(after_name).find(|level| !level.is_empty()).unwrap_or(value)
}
