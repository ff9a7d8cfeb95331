#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod additive;
mod builder;
mod design;
mod encoding;
mod entropy;
mod explainer;
mod fidelity;
mod global;
mod kernel;
mod linear;
mod local;
mod masked;
mod neighbourhood;
mod pick;
mod sampler;
mod samples;
mod tree;

pub use builder::{LimeBuilder, Sampling, SurrogateKind};
pub use explainer::Lime;
pub use global::{GlobalSurrogate, GlobalSurrogateBuilder};
pub use kernel::Kernel;
pub use linear::Selection;
pub use pick::{Pick, PickedRow, SubmodularPick};
#[cfg(feature = "image")]
pub use xai_core::image;
#[cfg(feature = "text")]
pub use xai_core::text;
pub use xai_core::{
    AdditiveSurrogate, AsRow, Attribution, Basis, CategoricalCell, Column, ColumnKind, Condition,
    Curve, CurveStep, Decision, Error, ExplainOptions, Explainer, Explanation, Feature,
    FeatureAttribution, Fidelity, Fingerprint, FnModel, InputFn, InputModel, LinearSurrogate,
    Masker, Model, ModelAnswer, ModelError, Monitor, NumericCell, Op, Outputs, Part, PathStep,
    Predictions, Progress, Record, Result, Row, RowCheck, Rule, Run, Scale, Schema, Stop,
    Surrogate, SurrogateModel, SurrogateNode, SurrogateSplit, Table, TableBuilder, Target, Term,
    TimeKind, TreeSurrogate, Value, Warning, WarningKind, ndarray, predict,
};
