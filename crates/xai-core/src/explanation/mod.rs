//! Explanations as plain data, so that they can be stored, scored and drawn without an explainer.

mod anchor;
mod attribution;
mod counterfactual;
mod decision;
mod display;
mod fingerprint;
mod pick;
mod record;
mod rule_set;
mod run;
mod surrogate;
mod surrogate_additive;
mod surrogate_tree;
mod unknown_fields;
mod warning;

pub use anchor::{Anchor, CounterExample, FeatureEffect, MeasuredOn, Status};
pub use attribution::{Attribution, FeatureAttribution};
pub use counterfactual::{Change, ChangeSet, ChangeStatus, Counterfactual};
pub use decision::Decision;
pub use fingerprint::Fingerprint;
pub(crate) use fingerprint::{places_in_alphabet, row_hashes, weighted_hashes};
pub use pick::{Pick, PickedRow};
pub use record::{Explanation, Record};
pub use rule_set::{HeldOut, ListedRule, RuleSet};
pub use run::{Run, Stop};
pub use surrogate::{Basis, Fidelity, LinearSurrogate, Surrogate, SurrogateModel, Term};
pub use surrogate_additive::{AdditiveSurrogate, Curve, CurveStep};
pub use surrogate_tree::{PathStep, SurrogateNode, SurrogateSplit, TreeSurrogate};
pub use warning::{Warning, WarningKind};
