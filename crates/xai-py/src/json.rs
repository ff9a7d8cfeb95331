//! The JSON in which settings and explanations cross the boundary.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xai_core::{Error, Explanation, Record, Result};

/// Reads a value that the package wrote.
pub fn read<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| Error::Format(cause.to_string()))
}

/// Writes a value for the package.
pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

/// Reads a bare word, such as the name of a scale.
pub fn word<T: DeserializeOwned>(word: &str) -> Result<T> {
    serde_json::from_value(word.into()).map_err(|cause| Error::Format(cause.to_string()))
}

/// An explanation's record. Python numbers the rows.
pub fn record(explanation: impl Into<Explanation>) -> String {
    Record::new(0, explanation).to_json()
}

/// The explanations in some records.
pub fn explanations(records: &[String]) -> Result<Vec<Explanation>> {
    records.iter().map(|json| Ok(Record::from_json(json)?.explanation)).collect()
}
