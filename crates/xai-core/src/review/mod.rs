//! Findings about a whole model, as plain data: `xai-effects` produces them, and `xai-report` draws
//! them.
//!
//! An estimate is a [`Measure`], which is a number with its 95% interval. Each result has a
//! [`Scope`], which says what its intervals are over. [`Finding`] is the stored form of them all.

/// Declares a result type that may gain fields. Its hidden constructor takes them in order.
macro_rules! plain_data {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident { $($(#[$about:meta])* pub $field:ident: $kind:ty,)+ }
    )+) => {$(
        $(#[$attribute])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub struct $name { $($(#[$about])* pub $field: $kind,)+ }

        impl $name {
            #[doc(hidden)]
            #[allow(clippy::too_many_arguments)]
            pub fn from_parts($($field: $kind),+) -> Self {
                Self { $($field),+ }
            }
        }
    )+};
}

mod curves;
mod differences;
mod finding;
mod measure;
mod reliance;
mod shapes;
mod whole;

pub use curves::{AccumulatedEffects, Grid, IndividualCurve, PartialDependence};
pub use differences::{Breakdown, Flip, Group, GroupGap, ModelChange};
pub use finding::Finding;
pub use measure::{FeatureMeasure, IntervalOver, Measure, Scope};
pub use reliance::{FeatureStrength, Importance, InteractionStrength, Loss, PairStrength};
pub use whole::Review;
