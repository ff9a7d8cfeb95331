#![doc = include_str!("../README.md")]

mod beam;
mod bounds;
mod builder;
mod cache;
mod certified;
mod conjunction;
mod cover;
mod explainer;
mod lucb;
mod masked;
mod perturbation;
mod refine;
mod space;
mod summary;
mod thesis;
mod trials;
mod verdict;

pub use builder::{AnchorsBuilder, Procedure};
pub use explainer::Anchors;
#[cfg(feature = "image")]
pub use xai_core::image;
#[cfg(feature = "text")]
pub use xai_core::text;
pub use xai_core::{
    Anchor, Column, ColumnKind, Condition, CounterExample, Error, FeatureEffect, FnModel, InputFn,
    InputModel, Masker, Model, ModelAnswer, ModelError, Monitor, Op, Outputs, Part, Progress,
    Record, Result, Rule, Run, Schema, Status, Stop, Table, Value, Warning, WarningKind, ndarray,
};
