//! A rule under which the model keeps its prediction.

use std::{fmt, ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Rule, Run, Value, Warning};

/// A rule, and how reliably the model predicts `label` where it holds.
///
/// Read [`Anchor::status`] first: a rule is returned even when it is not precise enough.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Anchor {
    /// The class that the rule predicts.
    pub label: Arc<str>,
    /// Whether the rule can be relied on.
    pub status: Status,
    /// The conditions, those of the feature that matters most first.
    #[serde(rename = "conditions")]
    pub rule: Rule,
    /// The kind of rows that `precision`, its bounds and the `effects` were measured on.
    #[serde(default, skip_serializing_if = "MeasuredOn::is_samples")]
    pub measured_on: MeasuredOn,
    /// The share of those rows within the rule that get `label`.
    pub precision: f64,
    /// A lower bound on the true precision, at the confidence in the settings.
    pub precision_lower: f64,
    /// An upper bound on it, at the same confidence.
    pub precision_upper: f64,
    /// The number of samples behind `precision`.
    pub precision_samples: u64,
    /// Under realistic sampling, an estimate of the precision on [`MeasuredOn::Samples`]. If it is
    /// far lower, the rule holds only because of how the features go together in the data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub independent_precision: Option<f64>,
    /// The exact share of the reference rows that meet the rule. For a text or an image, the
    /// chance that a random mask does.
    ///
    /// If the reference rows have [weights](crate::Table::with_weights), this and the other shares
    /// of them are shares of their weight.
    pub coverage: f64,
    /// The number of those rows, each counted once unless its weight is 0.
    pub covered_rows: u64,
    /// The share of those real rows that get `label`; `None` if there are none.
    pub reference_precision: Option<f64>,
    /// The share of all reference rows that get `label`: the precision of no rule at all.
    pub base_rate: f64,
    /// The rule's features, by how much precision is lost without them, largest first.
    pub effects: Vec<FeatureEffect>,
    /// A few inputs that meet the rule and get another class, real rows first.
    pub counter_examples: Vec<CounterExample>,
    /// Method, settings, cost and warnings.
    #[serde(flatten)]
    pub run: Run,
}

impl Anchor {
    /// What to know before relying on it.
    pub fn warnings(&self) -> &[Warning] {
        &self.run.warnings
    }
}

/// The kind of rows that a rule's precision was measured on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MeasuredOn {
    /// Perturbed samples, in which each feature that broke the rule was redrawn on its own.
    #[default]
    Samples,
    /// Reference rows that were kept out of the search for the rule.
    RealRows,
    /// Rows from a generator that was fitted to the reference data.
    GeneratedRows,
}

impl MeasuredOn {
    pub(super) fn is_samples(&self) -> bool {
        *self == Self::Samples
    }

    /// What one such row is called.
    #[doc(hidden)]
    pub fn noun(self) -> &'static str {
        match self {
            Self::Samples => "sample",
            Self::RealRows => "held-out real row",
            Self::GeneratedRows => "generated row",
        }
    }
}

/// Whether an [`Anchor`]'s rule reaches the precision that was asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It does, at the stated confidence, on samples or real rows that played no part in choosing it.
    Certified,
    /// The label is so common that the empty rule does.
    NoConditionNeeded,
    /// It passed a test that guarantees nothing: the thesis's, which reuses the search's samples,
    /// or any test of a model that is random.
    Accepted,
    /// No rule could be shown to. This is the best one found.
    NotReached,
    /// The budget ran out first. This is the best rule found.
    BudgetSpent,
    /// Too few real rows meet the rule to certify it. It is precise enough on generated rows, at the
    /// stated confidence, so the guarantee is only as good as the generator.
    CertifiedOnGeneratedRows,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Certified => "certified",
            Self::NoConditionNeeded => "no condition needed",
            Self::Accepted => "accepted, not certified",
            Self::NotReached => "precision not reached",
            Self::BudgetSpent => "budget spent",
            Self::CertifiedOnGeneratedRows => "certified on generated rows",
        })
    }
}

/// What one feature does for an [`Anchor`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FeatureEffect {
    /// The column's or group's name.
    pub feature: Arc<str>,
    /// The estimated precision of the rule without this feature's conditions; `None` if the
    /// budget did not reach.
    pub precision_without: Option<f64>,
    /// Whether breaking this feature's conditions, and changing nothing else, never changed the
    /// model's class in the trials that were made. The feature then only stands in for others. It is
    /// tested under realistic sampling alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_proxy: bool,
    /// Where it stands in an explained text or image, as ranges of bytes or of pixels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Range<usize>>,
}

/// An input that meets an [`Anchor`]'s rule but gets another class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CounterExample {
    /// Its position in the reference data; `None` for a perturbed sample.
    pub reference_row: Option<usize>,
    /// The class that it gets.
    pub label: Arc<str>,
    /// Each column's name and value.
    pub values: Vec<(Arc<str>, Value)>,
}
