//! The JSON in which settings and explanations cross the boundary.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use xai_core::{Error, Explanation, Record, Result};

use crate::errors::{Raises, SettingError};

/// Reads a value that the package wrote.
pub fn read<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| Error::Format(cause.to_string()))
}

/// Writes a value for the package.
pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

/// A default builder with the settings in a JSON object changed.
pub fn settings<B: Default + Serialize + DeserializeOwned>(changes: &str) -> Raises<B> {
    let mut fields: Map<String, Value> = read(&write(&B::default()))?;
    let mut builder = B::default();
    // One at a time, so that an error can name its setting.
    for (name, value) in read::<Map<String, Value>>(changes)? {
        let refuse = |cause: String| SettingError::new_err(format!("{name} is {value}: {cause}"));
        *fields.get_mut(&name).ok_or_else(|| refuse("no such setting".into()))? = value.clone();
        builder = serde_json::from_value(fields.clone().into())
            .map_err(|cause| refuse(cause.to_string()))?;
    }
    Ok(builder)
}

/// An explanation's record. Python numbers the rows.
pub fn record(explanation: impl Into<Explanation>) -> String {
    Record::new(0, explanation).to_json()
}

/// The explanations in some records.
pub fn explanations(records: &[String]) -> Result<Vec<Explanation>> {
    records.iter().map(|json| Ok(Record::from_json(json)?.explanation)).collect()
}
