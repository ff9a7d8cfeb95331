#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod beam;
mod bits;
mod bounds;
mod builder;
mod cache;
mod certified;
mod conjunction;
mod cover;
mod explainer;
mod level_sets;
mod limits;
mod lucb;
mod masked;
mod perturbation;
mod real_rows;
mod realistic;
mod refine;
mod screening;
mod space;
mod summary;
mod thesis;
mod trials;
mod verdict;

pub use builder::{AnchorsBuilder, Procedure, Sampling};
pub use explainer::Anchors;
#[cfg(feature = "image")]
pub use xai_core::image;
#[cfg(feature = "text")]
pub use xai_core::text;
pub use xai_core::{
    Anchor, AsRow, CategoricalCell, Column, ColumnKind, Condition, CounterExample, Decision, Error,
    ExplainOptions, Explainer, Explanation, Feature, FeatureEffect, Fingerprint, FnModel, HeldOut,
    InputFn, InputModel, ListedRule, Masker, MeasuredOn, Model, ModelAnswer, ModelError, Monitor,
    NumericCell, Op, Outputs, Part, Predictions, Progress, Record, Result, Row, RowCheck, Rule,
    RuleSet, Run, Scale, Schema, Status, Stop, Table, TableBuilder, TimeKind, Value, Warning,
    WarningKind, ndarray, predict,
};
