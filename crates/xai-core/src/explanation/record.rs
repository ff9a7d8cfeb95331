//! The stored form of an explanation.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::unknown_fields;
use crate::{
    Anchor, Attribution, Condition, Counterfactual, Error, Result, Run, Surrogate, Warning,
    WarningKind,
};

/// The newest format that this release reads. A new field or kind of warning needs no new version.
/// Any other new variant does, as does a field that changes meaning or that a reader must not miss.
const NEWEST_FORMAT: u32 = 2;

/// Any method's explanation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Explanation {
    /// From SHAP.
    Attribution(Attribution),
    /// From LIME.
    Surrogate(Surrogate),
    /// From Anchors.
    Anchor(Anchor),
    /// From the search for a change that gets another answer.
    Counterfactual(Counterfactual),
}

impl Explanation {
    /// Method, settings, cost and warnings.
    pub fn run(&self) -> &Run {
        match self {
            Self::Attribution(attribution) => &attribution.run,
            Self::Surrogate(surrogate) => &surrogate.attribution.run,
            Self::Anchor(anchor) => &anchor.run,
            Self::Counterfactual(found) => &found.run,
        }
    }

    /// The same, to add a warning or a setting of the caller's own.
    pub fn run_mut(&mut self) -> &mut Run {
        match self {
            Self::Attribution(attribution) => &mut attribution.run,
            Self::Surrogate(surrogate) => &mut surrogate.attribution.run,
            Self::Anchor(anchor) => &mut anchor.run,
            Self::Counterfactual(found) => &mut found.run,
        }
    }

    /// What to know before relying on it.
    pub fn warnings(&self) -> &[Warning] {
        &self.run().warnings
    }

    /// The features' shares, which SHAP and LIME give.
    pub fn attribution(&self) -> Option<&Attribution> {
        match self {
            Self::Attribution(attribution) => Some(attribution),
            Self::Surrogate(surrogate) => Some(&surrogate.attribution),
            Self::Anchor(_) | Self::Counterfactual(_) => None,
        }
    }
}

impl From<Attribution> for Explanation {
    fn from(attribution: Attribution) -> Self {
        Self::Attribution(attribution)
    }
}

impl From<Surrogate> for Explanation {
    fn from(surrogate: Surrogate) -> Self {
        Self::Surrogate(surrogate)
    }
}

impl From<Anchor> for Explanation {
    fn from(anchor: Anchor) -> Self {
        Self::Anchor(anchor)
    }
}

impl From<Counterfactual> for Explanation {
    fn from(found: Counterfactual) -> Self {
        Self::Counterfactual(found)
    }
}

/// An explanation and the number of its row, as one line of versioned JSON.
///
/// A record from a later release may have fields and kinds of warning that this one does not know.
/// They are kept, and written again.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Record {
    /// The explained row's position, from 0.
    pub row: u64,
    /// The text that identifies the row to people, such as an applicant's number.
    pub id: Option<String>,
    /// Its explanation.
    pub explanation: Explanation,
    /// The line that it was read from. Most records are never written again, so the search for
    /// unknown fields waits until then.
    stored: Option<Arc<str>>,
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        (self.row, &self.id, &self.explanation) == (other.row, &other.id, &other.explanation)
    }
}

#[derive(Serialize, Deserialize)]
struct Line<E> {
    format_version: u32,
    row: u64,
    #[serde(flatten)]
    explanation: E,
}

/// The fields that are read before the explanation is.
#[derive(Deserialize)]
struct Heading {
    format_version: u32,
    /// An `id` that is not text was added by another program, and is kept as an unknown field.
    #[serde(default)]
    id: Value,
}

impl Record {
    /// The record of row number `row`.
    pub fn new(row: u64, explanation: impl Into<Explanation>) -> Self {
        Self { row, id: None, explanation: explanation.into(), stored: None }
    }

    /// The same record with the text that identifies its row. Every view then shows it.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// One line of JSON, which [`Record::from_json`] reads back to the bit. It has the lowest
    /// format version that can hold it, so that as many releases as possible can read it.
    pub fn to_json(&self) -> String {
        self.to_json_with(Map::new())
    }

    /// The same with further `fields`, which replace any unknown ones of the same names.
    #[doc(hidden)]
    pub fn to_json_with(&self, mut fields: Map<String, Value>) -> String {
        let (row, explanation) = (self.row, &self.explanation);
        let mut line = Line { format_version: self.lowest_format(), row, explanation };
        if let Some(id) = &self.id {
            fields.entry("id").or_insert_with(|| id.as_str().into());
        }
        let mut json = match self.as_read() {
            None => write(&line),
            Some((stored, then)) => {
                let understood = to_value(&then);
                let mut lost = unknown_fields::lost(&stored, &understood);
                // The identifier was read into `self.id`, which the caller may since have cleared.
                lost.retain(|name, value| !(name == "id" && value.is_string()));
                let mut now = to_value(&line);
                let has_inner = unknown_fields::restore_within(&mut now, &stored, &understood);
                // Only the writer of what is unknown could tell which version it needs.
                if has_inner
                    || !lost.is_empty()
                    || explanation.run().has_warning(WarningKind::Other)
                {
                    line.format_version = line.format_version.max(then.format_version);
                    now["format_version"] = line.format_version.into();
                }
                for (name, value) in lost.into_iter().filter(|(name, _)| now.get(name).is_none()) {
                    fields.entry(name).or_insert(value);
                }
                // A `Value` sorts its fields, so the usual order is kept where that is possible.
                if has_inner { write(&now) } else { write(&line) }
            }
        };
        if !fields.is_empty() {
            json.pop();
            json = format!("{json},{}", &write(&fields)[1..]);
        }
        json
    }

    /// Reads what [`Record::to_json`] wrote, in this release or an earlier one.
    ///
    /// # Errors
    /// If the text is not such a record, or comes from a later release with a newer format.
    pub fn from_json(json: &str) -> Result<Self> {
        let unreadable = |cause| Error::Format(format!("not a stored explanation: {cause}"));
        let Heading { format_version, id } = serde_json::from_str(json).map_err(unreadable)?;
        if !(1..=NEWEST_FORMAT).contains(&format_version) {
            return Err(Error::Format(format!(
                "the explanation has format version {format_version}; this release reads versions \
                 1 to {NEWEST_FORMAT}"
            )));
        }
        let Line { row, explanation, .. } = serde_json::from_str(json).map_err(unreadable)?;
        Ok(Self { row, id: id.as_str().map(Into::into), explanation, stored: Some(json.into()) })
    }

    /// The whole of the line that it was read from, and what this release understands of that.
    fn as_read(&self) -> Option<(Value, Line<Explanation>)> {
        let json = self.stored.as_deref()?;
        serde_json::from_str(json).ok().zip(serde_json::from_str(json).ok())
    }

    fn lowest_format(&self) -> u32 {
        let conditions: Vec<&Condition> = match &self.explanation {
            Explanation::Counterfactual(_) => return 2,
            Explanation::Attribution(_) => Vec::new(),
            Explanation::Surrogate(surrogate) => surrogate.model.conditions(),
            Explanation::Anchor(anchor) => anchor.rule.conditions().iter().collect(),
        };
        // An older reader would take a precision on real or generated rows for one on samples.
        let is_realistic = matches!(&self.explanation, Explanation::Anchor(anchor) if !anchor.measured_on.is_samples());
        let of_ops = conditions.iter().map(|condition| condition.op.format_version());
        let is_additive = matches!(&self.explanation, Explanation::Surrogate(fitted) if fitted.model.as_additive().is_some());
        let of_kind = of_ops.fold(if is_realistic || is_additive { 2 } else { 1 }, u32::max);
        // An unknown kind that was read here is left at the version that it came with.
        let kinds = self.explanation.warnings().iter().map(|warning| warning.kind);
        let kinds = kinds.filter(|&kind| kind != WarningKind::Other || self.stored.is_none());
        kinds.map(WarningKind::format_version).fold(of_kind, u32::max)
    }
}

fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("every key is a string")
}
