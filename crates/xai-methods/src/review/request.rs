//! The settings of a review, before it meets a model.

use serde_json::Value;
use xai_core::{
    Result,
    internal::catalogue::{Setting, Settings},
};
use xai_effects::EffectsBuilder;

use crate::{Method, Request};

xai_core::settings! {
    /// What a whole review holds, beside the settings of its parts.
    pub struct Contents {
        /// How many features, those that move the output most, get curves on the page.
        curves(usize): usize = 12, allowed [from 0 to 100];
        /// The most rules for each class on the page, or 0 for none.
        max_rules(usize): usize = 5, allowed [from 0 to 50];
    }
}

/// A review's settings.
#[derive(Debug, Clone, Default)]
pub struct ReviewRequest {
    pub(super) effects: EffectsBuilder,
    pub(super) contents: Contents,
}

impl ReviewRequest {
    /// The settings that both front ends offer under their own names. A cut-off belongs to the model.
    pub fn settings() -> Vec<Setting> {
        let contents = Contents::catalogue().into_iter().filter(|own| own.name != "seed");
        let all = EffectsBuilder::catalogue().into_iter().chain(contents);
        all.filter(|own| !["cutoff", "target"].contains(&own.name)).collect()
    }

    /// Changes one of those settings, or `target` or `batch_memory`.
    ///
    /// # Errors
    /// If there is no such setting, or `value` is not of its type. Building checks its range.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Result<Self> {
        let value = value.into();
        if !["curves", "max_rules"].contains(&name) {
            self.effects.set(name, &value)?;
        }
        if ["curves", "max_rules", "seed", "batch_memory"].contains(&name) {
            self.contents.set(name, &value)?;
        }
        Ok(self)
    }

    /// A request that needs of a model what a review does: its own scale unless another is named, and
    /// its structure wherever that can be read.
    pub fn reading() -> Request {
        Request::new(Method::LimeAdditive)
    }

    pub(super) fn budget(&self) -> u64 {
        self.value_of("budget").as_u64().expect("a budget is a whole number")
    }

    pub(super) fn target(&self) -> Option<String> {
        self.value_of("target").as_str().map(Into::into)
    }

    fn value_of(&self, name: &str) -> Value {
        serde_json::to_value(&self.effects).expect("every key is a string")[name].take()
    }

    /// A request for `method` with this review's seed and memory.
    pub(super) fn for_method(&self, method: Method) -> Result<Request> {
        let memory = self.contents.resources.batch_memory;
        Request::new(method).with("seed", self.contents.seed)?.with("batch_memory", memory)
    }
}
