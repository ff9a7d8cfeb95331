#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod adaptive;
mod builder;
mod combination;
mod deep;
mod estimator;
mod explainer;
mod kernel;
mod linear;
mod masked;
mod saved_trees;
mod tree;

pub use builder::ShapBuilder;
pub use combination::CombinationShap;
pub use deep::{DeepShap, DeepShapBuilder};
pub use estimator::Estimator;
pub use explainer::Shap;
pub use linear::{LinearShap, LinearShapBuilder};
pub use tree::{
    DenseInteractions, DenseValues, Interactions, SampledTreeShap, TreeShap, TreeShapBuilder,
};
#[cfg(feature = "image")]
pub use xai_core::image;
#[cfg(feature = "text")]
pub use xai_core::text;
pub use xai_core::{
    Activation, CombinationEnsemble, Layer, Network, Node, Split, SplitTest, Tree, TreeEnsemble,
    TreeLink,
};
pub use xai_core::{
    AsRow, Attribution, CategoricalCell, Column, ColumnKind, Decision, Error, ExplainOptions,
    Explainer, Explanation, Feature, FeatureAttribution, Fingerprint, FnModel, InputFn, InputModel,
    Link, Masker, Model, ModelAnswer, ModelError, Monitor, NumericCell, Outputs, Part, Predictions,
    Progress, Record, Result, Row, RowCheck, Run, Scale, Schema, Stop, Table, TableBuilder, Target,
    TimeKind, Value, Warning, WarningKind, ndarray, predict,
};

/// What only this workspace's programs need. It is outside the compatibility promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::tree::require_room_for_interactions;
}
