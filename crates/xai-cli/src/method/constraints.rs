//! The values of the flags that give a setting for each of some columns, such as `--ranges term=6..48`.

use serde_json::{Value, json};

use crate::flag_values::{List, Named};

/// What such a flag's value looks like in the help.
pub fn value_name(setting: &str) -> &'static str {
    match setting {
        "ranges" => "COLUMN=LOW..HIGH",
        "allowed_levels" | "level_order" => "COLUMN=A,B",
        _ => "COLUMN=NUMBER",
    }
}

/// A column's name and its value of the setting.
pub fn entry(setting: &str, text: &str) -> Result<(String, Value), String> {
    let Named::<String> { name, value } = text.parse()?;
    let value = match setting {
        "ranges" => range(&value)?,
        "allowed_levels" | "level_order" => json!(value.parse::<List>()?.0),
        _ => number(&value)?.into(),
    };
    Ok((name, value))
}

/// `6..48`, or with an open end `6..` or `..48`.
pub fn range(text: &str) -> Result<Value, String> {
    // In `1...5`, either number could have the third dot.
    let ends = text.split_once("..").filter(|(_, high)| !high.starts_with('.'));
    let (low, high) = ends.ok_or("expected LOW..HIGH, as in 6..48; either end may be left out")?;
    let end = |text: &str| (!text.trim().is_empty()).then(|| number(text)).transpose();
    Ok(json!([end(low)?, end(high)?]))
}

fn number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("{text:?} is not a number"))
}
