#![doc = include_str!("../README.md")]

mod learn;

pub use learn::*;
/// The version of smartcore whose models [`SmartcoreModel`] takes.
#[cfg(feature = "smartcore")]
pub use smartcore;
pub use xai_core::{
    Column, ColumnKind, Error, Model, ModelError, Outputs, Predictions, Result, Scale, Schema,
    Table, TreeEnsemble, TreeLink, ndarray, predict,
};
