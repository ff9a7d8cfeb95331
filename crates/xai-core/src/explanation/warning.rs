//! Reasons to doubt an explanation.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize, de::IntoDeserializer};

use crate::internal::text::printable;

/// A reason to doubt an explanation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredWarning", into = "StoredWarning")]
#[non_exhaustive]
pub struct Warning {
    /// The kind, for programs.
    pub kind: WarningKind,
    /// The particulars, for people.
    pub message: String,
    /// The name under which a kind that this release does not know was stored.
    unknown_kind: Option<Box<str>>,
}

impl Warning {
    /// A warning of this kind.
    pub fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), unknown_kind: None }
    }

    /// The kind's name in JSON, such as `poor_fit`. A kind from a later release keeps its own.
    pub fn kind_name(&self) -> Cow<'_, str> {
        match &self.unknown_kind {
            Some(name) if self.kind == WarningKind::Other => Cow::Borrowed(name),
            _ => {
                let name = serde_json::to_value(self.kind).expect("a kind is a bare word");
                Cow::Owned(name.as_str().unwrap_or_default().into())
            }
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&printable(&self.message))
    }
}

#[derive(Serialize, Deserialize)]
struct StoredWarning {
    kind: String,
    message: String,
}

impl From<Warning> for StoredWarning {
    fn from(warning: Warning) -> Self {
        Self { kind: warning.kind_name().into(), message: warning.message }
    }
}

impl From<StoredWarning> for Warning {
    fn from(StoredWarning { kind, message }: StoredWarning) -> Self {
        let known: Result<_, serde::de::value::Error> =
            WarningKind::deserialize(kind.as_str().into_deserializer());
        match known {
            Ok(kind) => Self::new(kind, message),
            Err(_) => Self { kind: WarningKind::Other, message, unknown_kind: Some(kind.into()) },
        }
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
    /// The row has a value unlike those of the reference rows. LIME gives it where no reference row
    /// shares the row's level or bin, and [`RowCheck`](crate::RowCheck) for a likely mistake.
    UnseenValue,
    /// A probability of 0 or 1 was clipped to give it a logit.
    Clipped,
    /// The budget ran out before the target error was reached.
    TargetMissed,
    /// The rule covers hardly any reference rows.
    LowCoverage,
    /// The rule is certified on perturbed samples, but on the real rows that it covers even the
    /// upper confidence bound of its precision is below the target. Under realistic sampling, the
    /// real rows that it covers fall short of the target, and so have vetoed it.
    WorseOnRealRows,
    /// The rule's precision has not been confirmed on independent samples.
    Uncertified,
    /// The budget ran out before a rule was as short and wide as the search could make it, or before
    /// each change of a counterfactual was shown to be needed.
    CutShort,
    /// Hiding some parts of the input barely changes it, so their effect cannot be seen.
    NotHidden,
    /// The model gave different answers for one input, so error bars and certificates are withheld.
    RandomModel,
    /// The method approximates Shapley values by a rule, so its error is unknown until an audit
    /// measures it.
    Approximate,
    /// A rule names a feature that makes no difference to the model's class on its own.
    Proxy,
    /// A part of a review mostly asks the model about rows that do not occur in the data.
    UnrealisticRows,
    /// A changed row is unlike every reference row, so the model may never have seen its like.
    UnusualChange,
    /// Two models that are compared decide at different cut-offs.
    CutoffMoved,
    /// A kind from a later release. [`Warning::kind_name`] has its name.
    Other,
}

impl WarningKind {
    /// The first version of the record format whose readers all accept this kind.
    pub(super) fn format_version(self) -> u32 {
        match self {
            Self::PoorFit
            | Self::WrongAtRow
            | Self::FewSamples
            | Self::UnseenValue
            | Self::Clipped
            | Self::TargetMissed
            | Self::LowCoverage
            | Self::WorseOnRealRows
            | Self::Uncertified
            | Self::CutShort
            | Self::NotHidden => 1,
            Self::UnrealisticRows => 2,
            Self::RandomModel
            | Self::Approximate
            | Self::Proxy
            | Self::UnusualChange
            | Self::CutoffMoved
            | Self::Other => 2,
        }
    }

    /// A heading for warnings of this kind.
    #[doc(hidden)]
    pub fn title(self) -> &'static str {
        match self {
            Self::PoorFit => "Poor fit",
            Self::WrongAtRow => "Surrogate wrong at the row",
            Self::FewSamples => "Few samples",
            Self::UnseenValue => "Unseen value",
            Self::Clipped => "Probability clipped",
            Self::TargetMissed => "Target error missed",
            Self::LowCoverage => "Low coverage",
            Self::WorseOnRealRows => "Worse on real rows",
            Self::Uncertified => "Not certified",
            Self::CutShort => "Not fully shortened",
            Self::NotHidden => "Parts not hidden",
            Self::RandomModel => "Model is random",
            Self::Approximate => "Approximate values",
            Self::Proxy => "Rule uses a proxy",
            Self::UnrealisticRows => "Rows that do not occur",
            Self::UnusualChange => "Changed row is unusual",
            Self::CutoffMoved => "The cut-off moved",
            Self::Other => "Other",
        }
    }
}
