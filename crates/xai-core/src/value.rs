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
    /// A category's name, or the description of a group of columns.
    Text(Arc<str>),
    /// No value.
    Missing,
}

impl From<f64> for Value {
    /// NaN becomes [`Value::Missing`].
    fn from(number: f64) -> Self {
        if number.is_nan() { Self::Missing } else { Self::Number(number) }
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
