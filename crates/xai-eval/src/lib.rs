#![doc = include_str!("../README.md")]

mod agreement;
mod complexity;
mod faithfulness;
mod leading;
mod model_selection;
mod no_op;
mod pairing;
mod robustness;
mod truth;
mod widening;

pub use agreement::{Agreement, TestSet};
pub use complexity::Complexity;
pub use faithfulness::{Audit, Curves, Faithfulness, FaithfulnessBuilder};
pub use leading::top_features;
pub use model_selection::{ModelSelection, SelectionTrial};
pub use no_op::{Monotonicity, NoOpCorrelation, monotonicity, no_op_correlation};
pub use robustness::{RandomFeatureEffect, noise_sensitivity, random_feature_sensitivity};
pub use truth::{false_positive_rate, gold_features, mean_absolute_error, recall};
pub use xai_core::{
    Anchor, AsRow, Attribution, Error, Explanation, FnModel, Link, Model, Monitor, Outputs, Result,
    Row, Scale, Schema, Surrogate, Table, TreeEnsemble, ndarray,
};
