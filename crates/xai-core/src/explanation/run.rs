//! How an explanation came about.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Decision, Fingerprint, Warning, WarningKind};

/// The method, settings and cost of one explanation, and the reasons to doubt it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The method's name, such as `kernel-shap`.
    pub method: Arc<str>,
    /// The seed of its random streams.
    pub seed: u64,
    /// Every other setting that bears on the result, written for people.
    pub settings: Arc<BTreeMap<String, String>>,
    /// The model rows that it rests on, whether or not other explanations shared them. The one
    /// pass over the reference data when an explainer is built is not counted, nor are the few
    /// rows that check the model.
    pub model_rows: u64,
    /// Why it stopped.
    pub stop: Stop,
    /// What to know before relying on it.
    pub warnings: Vec<Warning>,
    /// Which model and reference rows it is of. There is none for a text or an image, or in a
    /// record of release 0.1.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Arc<Fingerprint>>,
    /// The class that the row gets, if the model has a cut-off. Views then show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
}

impl Run {
    /// A run of `method` with no settings, cost or warning, as for another tool's result.
    pub fn new(method: &str) -> Self {
        Self {
            method: method.into(),
            seed: 0,
            settings: Arc::default(),
            model_rows: 0,
            stop: Stop::Finished,
            warnings: Vec::new(),
            fingerprint: None,
            decision: None,
        }
    }

    /// Whether there is a warning of this kind.
    pub fn has_warning(&self, kind: WarningKind) -> bool {
        self.warnings.iter().any(|warning| warning.kind == kind)
    }
}

/// Why a method stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The answer has no sampling error.
    Exact,
    /// The method came to its own end.
    Finished,
    /// The error fell to the target that was set.
    TargetReached,
    /// The budget of model rows was used.
    BudgetSpent,
}
