#![doc = include_str!("../README.md")]

mod black_box;
mod builder;
mod constraints;
mod explainer;
mod freedom;
mod front;
mod goal;
mod judge;
mod lattice;
mod search;
mod space;
mod spread;
mod structure;
mod tidy;
mod unusual;

pub use builder::CounterfactualsBuilder;
pub use explainer::Counterfactuals;
pub use xai_core::{
    AsRow, CategoricalCell, Change, ChangeSet, ChangeStatus, Column, ColumnKind, Counterfactual,
    Decision, Error, ExplainOptions, Explainer, Explanation, Feature, Fingerprint, FnModel, Model,
    ModelAnswer, ModelError, Monitor, NumericCell, Outputs, Predictions, Progress, Record, Result,
    Row, RowCheck, Run, Scale, Schema, Stop, Table, TableBuilder, Target, TimeKind, TreeEnsemble,
    Value, Warning, WarningKind, ndarray, predict,
};
