//! A method with its settings, before it meets a model.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use xai_core::{Result, internal::catalogue::Settings};
use xai_lime::SurrogateKind;

use crate::{Answer, Method};

/// A method, and those of its settings that are not left at their defaults.
#[derive(Debug, Clone)]
pub struct Request {
    pub(crate) method: Method,
    settings: Map<String, Value>,
    /// Whether Tree SHAP builds its tables for the first call, however small, since more follow.
    pub always_tables: bool,
}

impl Request {
    /// The method with its default settings.
    pub fn new(method: Method) -> Self {
        let implied = method.implied_settings().iter();
        let settings = implied.map(|&(name, value)| (name.into(), value.into())).collect();
        Self { method, settings, always_tables: false }
    }

    /// The method.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Changes a setting of the method's builder, or its `batch_memory`.
    ///
    /// # Errors
    /// If there is no such setting, or `value` is not of its type. Building checks its range.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Result<Self> {
        let value = value.into();
        self.method.require_setting(name, &value)?;
        self.settings.insert(name.into(), value);
        Ok(self)
    }

    /// Whether the method needs so few model rows that calling a library costs less than reading
    /// the library's trees and checking them.
    pub fn needs_few_model_rows(&self) -> bool {
        self.method.answer() == Answer::Surrogate
            && !self.get::<bool>("fresh_samples")
            && self.get::<SurrogateKind>("surrogate") != SurrogateKind::Additive
    }

    /// Whether the model may be given fractions in a column of whole numbers.
    pub fn draws_fractions(&self) -> bool {
        self.settings.get("sampling").is_some_and(|sampling| sampling == "gaussian")
    }

    /// The value of a setting whose default is that of its type.
    pub(crate) fn get<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        let read = |value| T::deserialize(value).expect("the value was read when it was set");
        self.settings.get(name).map(read).unwrap_or_default()
    }

    pub(crate) fn builder<B: Settings>(&self) -> Result<B> {
        let mut builder = B::default();
        self.settings.iter().try_for_each(|(name, value)| builder.set(name, value))?;
        Ok(builder)
    }
}
