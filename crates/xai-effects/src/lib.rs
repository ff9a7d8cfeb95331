#![doc = include_str!("../README.md")]

mod accumulated;
mod axis;
mod bits;
mod builder;
mod circles;
mod dependence;
mod differences;
mod distinct;
mod effects;
mod estimate;
mod importance;
mod interactions;
mod labels;
mod level_order;
mod occurrence;
mod sample;
mod study;
mod trees;

pub use axis::Sweep;
pub use builder::EffectsBuilder;
pub use differences::Grouping;
pub use effects::Effects;
pub use xai_core::{
    CategoricalCell, Column, ColumnKind, Error, Explainer, Feature, FnModel, Model, ModelAnswer,
    ModelError, Monitor, NumericCell, Outputs, Progress, Result, Row, Run, Scale, Schema, Stop,
    Table, TableBuilder, TreeEnsemble, Value, Warning, WarningKind, ndarray, review,
};
