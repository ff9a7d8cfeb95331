#![doc = include_str!("../README.md")]

#[cfg(any(feature = "xgboost", feature = "lightgbm", feature = "onnx"))]
mod import;
mod learn;

#[cfg(any(feature = "xgboost", feature = "lightgbm", feature = "onnx"))]
pub use import::{BoundModel, Format, InputColumn, InputKind, ModelFile};
pub use learn::*;
/// The version of smartcore whose models [`SmartcoreModel`] takes.
#[cfg(feature = "smartcore")]
pub use smartcore;
pub use xai_core::{
    Column, ColumnKind, Error, Model, ModelError, Outputs, Predictions, Result, Scale, Schema,
    Table, TreeEnsemble, TreeLink, ndarray, predict,
};
