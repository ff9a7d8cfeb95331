//! How an explanation came about.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::internal::text::printable;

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
    /// pass over the reference data when an explainer is built is not counted.
    pub model_rows: u64,
    /// Why it stopped.
    pub stop: Stop,
    /// What to know before relying on it.
    pub warnings: Vec<Warning>,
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

/// A reason to doubt an explanation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// The kind, for programs.
    pub kind: WarningKind,
    /// The particulars, for people.
    pub message: String,
}

impl Warning {
    /// A warning of this kind.
    pub fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&printable(&self.message))
    }
}

/// The kinds of [`Warning`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// The surrogate follows the model badly on samples that it was not fitted to.
    PoorFit,
    /// The surrogate is far from the model at the explained row itself.
    WrongAtRow,
    /// Too few samples carry the result for it, or its error bars, to be reliable.
    FewSamples,
    /// No reference row shares one of the row's levels or bins. The command line also gives it for a
    /// number far outside the reference data's range; the libraries do not check that.
    UnseenValue,
    /// A probability of 0 or 1 was clipped to give it a logit.
    Clipped,
    /// The budget ran out before the target error was reached.
    TargetMissed,
    /// The rule covers hardly any reference rows.
    LowCoverage,
    /// The rule is certified on perturbed samples, but on the real rows that it covers even the
    /// upper confidence bound of its precision is below the target.
    WorseOnRealRows,
    /// The rule's precision has not been confirmed on independent samples.
    Uncertified,
    /// The budget ran out before the rule was as short and wide as the search could make it.
    CutShort,
    /// Hiding some parts of the input barely changes it, so their effect cannot be seen.
    NotHidden,
}
