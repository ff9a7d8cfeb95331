//! What the explainers' builders share.

use std::{collections::BTreeMap, fmt::Display, sync::Arc};

use serde::Serialize;

use crate::{Error, Result, Run};

/// The error for a setting outside its range.
pub fn out_of_range(name: &'static str, value: impl Display, allowed: impl Display) -> Error {
    Error::Setting { name, value: value.to_string(), allowed: allowed.to_string() }
}

/// The stored form of a setting that lists names.
pub fn names(given: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    given.into_iter().map(|name| name.as_ref().into()).collect()
}

/// Fails with [`out_of_range`] unless `valid`.
pub fn require(
    valid: bool,
    name: &'static str,
    value: impl Display,
    allowed: impl Display,
) -> Result<()> {
    if valid { Ok(()) } else { Err(out_of_range(name, value, allowed)) }
}

/// The setting of a run that says what its margin is, where that is known.
pub const MARGIN_SETTING: &str = "margin";
/// Its value where the margin is the log-odds of one of two classes.
pub const LOG_ODDS: &str = "log-odds";

/// Requires `least <= value <= most`.
pub fn require_between<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    least: T,
    most: T,
) -> Result<()> {
    require(least <= value && value <= most, name, &value, format_args!("from {least} to {most}"))
}

/// Requires a finite number above 0.
pub fn require_positive(name: &'static str, value: f64) -> Result<()> {
    require(value.is_finite() && value > 0.0, name, value, "a finite number above 0")
}

/// Requires a number strictly between 0 and 1.
pub fn require_fraction(name: &'static str, value: f64) -> Result<()> {
    require(value > 0.0 && value < 1.0, name, value, "above 0 and below 1")
}

/// The [`Run`] that each of an explainer's results starts from, with `settings` written out.
pub fn describe_run(method: &str, seed: u64, settings: &impl Serialize) -> Run {
    let mut described = BTreeMap::new();
    if let Ok(serde_json::Value::Object(fields)) = serde_json::to_value(settings) {
        for (name, value) in fields.into_iter().filter(|(n, v)| n != "seed" && !v.is_null()) {
            described.insert(name, in_words(&value));
        }
    }
    Run { seed, settings: Arc::new(described), ..Run::new(method) }
}

/// A variant with a value reads as `named: declined`.
fn in_words(setting: &serde_json::Value) -> String {
    match setting {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Object(fields) => {
            let fields = fields.iter().map(|(name, value)| format!("{name}: {}", in_words(value)));
            Vec::from_iter(fields).join(", ")
        }
        other => other.to_string(),
    }
}

/// Writes the setters that every builder has, for fields `seed` and `resources`.
#[doc(hidden)]
#[macro_export]
macro_rules! common_setters {
    () => {
        /// The seed of every random stream. Default 0.
        pub fn seed(mut self, seed: u64) -> Self {
            self.seed = seed;
            self
        }

        /// About how many bytes of model input and output may be in memory at once. It changes
        /// the size of batches, never a result. Default 64 MiB; at least 64 KiB.
        pub fn batch_memory(mut self, bytes: usize) -> Self {
            self.resources.batch_memory = bytes;
            self
        }

        /// Reports progress to `monitor`, and stops when it is cancelled.
        pub fn monitor(mut self, monitor: $crate::Monitor) -> Self {
            self.resources.monitor = monitor;
            self
        }
    };
}
