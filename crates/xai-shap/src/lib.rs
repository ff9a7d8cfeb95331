#![doc = include_str!("../README.md")]

mod adaptive;
mod builder;
mod estimator;
mod explainer;
mod kernel;

pub use builder::{Link, ShapBuilder};
pub use estimator::Estimator;
pub use explainer::Shap;
pub use xai_core::{
    Attribution, Column, ColumnKind, Error, FeatureAttribution, FnModel, Model, ModelAnswer,
    ModelError, Monitor, Outputs, Progress, Record, Result, Run, Scale, Schema, Stop, Table,
    Target, Value, Warning, WarningKind, ndarray,
};
