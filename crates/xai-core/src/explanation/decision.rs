//! What a cut-off makes of a row's probability.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::internal::text::class_name;

/// The class that one row gets at a cut-off. Made by
/// [`Predictions::decisions`](crate::Predictions::decisions).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// The class that is decided on.
    pub class: Arc<str>,
    /// The second of the model's two classes.
    pub second_class: Arc<str>,
    /// The probability of the second class.
    pub probability: f64,
    /// The probability at or above which the second class is decided on.
    pub cutoff: f64,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_reached = self.class == self.second_class;
        let cutoff = (self.cutoff * 1e6).round() / 1e6;
        // A probability is never rounded onto the wrong side of the cut-off.
        let written = |digits: usize| format!("{:.digits$}", self.probability);
        let is_true = |text: &String| text.parse().is_ok_and(|p: f64| (p >= cutoff) == is_reached);
        let (probability, cutoff) = match (3..=12).map(written).find(is_true) {
            Some(probability) => (probability, cutoff),
            None => (self.probability.to_string(), self.cutoff),
        };
        write!(
            f,
            "Decision: {}. The probability of {} is {probability}, {} the cut-off of {cutoff}.",
            class_name(&self.class),
            class_name(&self.second_class),
            if is_reached { "at or above" } else { "below" },
        )
    }
}
