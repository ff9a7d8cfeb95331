//! The stored form of an explanation.

use serde::{Deserialize, Serialize};

use crate::{Anchor, Attribution, Error, Result, Run, Surrogate, Warning};

/// Raise this, and migrate older records in [`Record::from_json`], when a field changes meaning or
/// an enum gains a variant, which an older release could not read.
const FORMAT_VERSION: u32 = 1;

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
}

impl Explanation {
    /// Method, settings, cost and warnings.
    pub fn run(&self) -> &Run {
        match self {
            Self::Attribution(attribution) => &attribution.run,
            Self::Surrogate(surrogate) => &surrogate.attribution.run,
            Self::Anchor(anchor) => &anchor.run,
        }
    }

    /// The same, to add a warning or a setting of the caller's own.
    pub fn run_mut(&mut self) -> &mut Run {
        match self {
            Self::Attribution(attribution) => &mut attribution.run,
            Self::Surrogate(surrogate) => &mut surrogate.attribution.run,
            Self::Anchor(anchor) => &mut anchor.run,
        }
    }

    /// What to know before relying on it.
    pub fn warnings(&self) -> &[Warning] {
        &self.run().warnings
    }

    /// The features' shares, which every kind but an anchor has.
    pub fn attribution(&self) -> Option<&Attribution> {
        match self {
            Self::Attribution(attribution) => Some(attribution),
            Self::Surrogate(surrogate) => Some(&surrogate.attribution),
            Self::Anchor(_) => None,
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

/// An explanation and the number of its row, as one line of versioned JSON.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The explained row's position, from 0.
    pub row: u64,
    /// Its explanation.
    pub explanation: Explanation,
}

#[derive(Serialize, Deserialize)]
struct Line<E> {
    format_version: u32,
    row: u64,
    #[serde(flatten)]
    explanation: E,
}

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

impl Record {
    /// The record of row number `row`.
    pub fn new(row: u64, explanation: impl Into<Explanation>) -> Self {
        Self { row, explanation: explanation.into() }
    }

    /// One line of JSON, which [`Record::from_json`] reads back to the bit.
    pub fn to_json(&self) -> String {
        let (row, explanation) = (self.row, &self.explanation);
        serde_json::to_string(&Line { format_version: FORMAT_VERSION, row, explanation })
            .expect("every key is a string")
    }

    /// Reads what [`Record::to_json`] wrote, in this release or an earlier one.
    ///
    /// # Errors
    /// If the text is not such a record, or comes from a later release with a newer format.
    pub fn from_json(json: &str) -> Result<Self> {
        let unreadable = |cause| Error::Format(format!("not a stored explanation: {cause}"));
        let Version { format_version } = serde_json::from_str(json).map_err(unreadable)?;
        if format_version != FORMAT_VERSION {
            return Err(Error::Format(format!(
                "the explanation has format version {format_version}; this release reads version \
                 {FORMAT_VERSION}"
            )));
        }
        let Line { row, explanation, .. } = serde_json::from_str(json).map_err(unreadable)?;
        Ok(Self { row, explanation })
    }
}
