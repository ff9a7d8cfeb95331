#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(any(feature = "xgboost", feature = "lightgbm", feature = "catboost", feature = "onnx"))]
mod import;
mod learn;
mod tree_reading;

#[cfg(any(feature = "xgboost", feature = "lightgbm", feature = "catboost", feature = "onnx"))]
pub use import::{BoundModel, Format, InputColumn, InputKind, ModelFile};
#[cfg(all(feature = "onnx", feature = "image"))]
pub use import::{
    ImageClassifier, ImageClassifierBuilder, ImageLayout, ImageScores, Normalisation,
};
pub use learn::*;
/// The version of smartcore whose models [`SmartcoreModel`] takes.
#[cfg(feature = "smartcore")]
pub use smartcore;
pub use tree_reading::{TreeReading, TreeWeighting};
pub use xai_core::{Activation, Layer, Network};
pub use xai_core::{
    AsRow, Attribution, CategoricalCell, Coefficient, Coefficients, Column, ColumnKind,
    CombinationEnsemble, Error, Estimate, Model, ModelError, NumericCell, OddsRatio, Outputs,
    Predictions, Result, Row, Scale, Schema, Table, TableBuilder, Target, TreeEnsemble, TreeLink,
    Warning, WarningKind, ndarray, predict,
};
#[cfg(feature = "image")]
pub use xai_core::{InputModel, image};

/// What only this workspace's programs need. It is outside the compatibility promise.
#[cfg(feature = "onnx")]
#[doc(hidden)]
pub mod internal {
    pub use crate::import::find_onnx_runtime_in;
}
