//! One cell as people read it.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::internal::text::printable;

/// A cell's value. In JSON it is a number, a string or `null`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A finite number.
    Number(f64),
    /// A category's name, a time, an infinity, or the description of a group of columns.
    Text(Arc<str>),
    /// No value.
    Missing,
}

impl Value {
    /// The cell that it came from, unless it is a text other than an infinity.
    pub(crate) fn as_cell(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => ["inf", "-inf"].contains(&&**text).then(|| text.parse().ok())?,
            Self::Missing => Some(f64::NAN),
        }
    }
}

impl From<f64> for Value {
    /// NaN becomes [`Value::Missing`]. JSON has no infinities, so they become `inf` and `-inf`.
    fn from(number: f64) -> Self {
        match number {
            _ if number.is_nan() => Self::Missing,
            _ if number.is_infinite() => number.to_string().as_str().into(),
            _ => Self::Number(number),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Value {
    /// Numbers keep every digit, so that what is printed about a row is true of it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(x) if *x != 0.0 && !(1e-6..1e15).contains(&x.abs()) => {
                f.pad(&format!("{x:e}"))
            }
            Self::Number(x) => f.pad(&(x + 0.0).to_string()),
            Self::Text(text) => f.pad(&printable(text)),
            Self::Missing => f.pad("missing"),
        }
    }
}
