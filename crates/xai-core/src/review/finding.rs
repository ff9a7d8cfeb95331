//! The stored form of what a review finds.

use serde::{Deserialize, Serialize};

use super::{
    AccumulatedEffects, GroupGap, Importance, InteractionStrength, ModelChange, PartialDependence,
    Review, Scope, shapes,
};
use crate::{Error, Result};

/// The newest format that this release reads. A new field or kind of warning needs no new version.
const NEWEST_FORMAT: u32 = 1;

macro_rules! findings {
    ($($kind:ident),+) => {
        /// A whole review or any one part of it, which is stored as versioned JSON.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        #[non_exhaustive]
        // Findings are few, and boxes would be in the way of every match.
        #[allow(clippy::large_enum_variant)]
        pub enum Finding {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind($kind),)+
        }

        impl Finding {
            /// What it is about, and what it rests on.
            pub fn scope(&self) -> &Scope {
                match self { $(Self::$kind(own) => &own.scope,)+ }
            }
        }

        $(impl From<$kind> for Finding {
            fn from(own: $kind) -> Self {
                Self::$kind(own)
            }
        })+
    };
}

findings!(
    PartialDependence,
    AccumulatedEffects,
    Importance,
    InteractionStrength,
    GroupGap,
    ModelChange,
    Review
);

#[derive(Serialize)]
struct Stored<'a> {
    format_version: u32,
    #[serde(flatten)]
    finding: &'a Finding,
}

#[derive(Deserialize)]
struct Heading {
    format_version: u32,
}

impl Finding {
    /// One line of JSON, which [`Finding::from_json`] reads back to the bit.
    pub fn to_json(&self) -> String {
        let stored = Stored { format_version: NEWEST_FORMAT, finding: self };
        serde_json::to_string(&stored).expect("every key is a string")
    }

    /// Reads what [`Finding::to_json`] wrote, in this release or an earlier one.
    ///
    /// # Errors
    /// If the text is not such a finding, or comes from a later release with a newer format.
    pub fn from_json(json: &str) -> Result<Self> {
        let unreadable = |cause| Error::Format(format!("not a stored review: {cause}"));
        let Heading { format_version } = serde_json::from_str(json).map_err(unreadable)?;
        if !(1..=NEWEST_FORMAT).contains(&format_version) {
            return Err(Error::Format(format!(
                "the review has format version {format_version}; this release reads up to version \
                 {NEWEST_FORMAT}"
            )));
        }
        let finding: Self = serde_json::from_str(json).map_err(unreadable)?;
        finding.check().map(|()| finding)
    }

    /// Fails unless its lists have the lengths that its grids and outputs call for.
    ///
    /// # Errors
    /// If it was damaged in storage, or by a change to its fields.
    pub fn check(&self) -> Result<()> {
        let damaged = || Error::Format("the review's lists do not have matching lengths".into());
        shapes::fit(self).then_some(()).ok_or_else(damaged)
    }
}
