#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod coefficients;
mod combinations;
mod error;
mod explainer;
mod explanation;
mod fn_model;
#[cfg(feature = "image")]
pub mod image;
#[doc(hidden)]
pub mod internal;
mod masker;
mod model;
mod monitor;
mod network;
mod outputs;
mod predictions;
pub mod review;
mod row;
mod row_check;
mod rule;
mod schema;
mod table;
mod table_builder;
#[cfg(feature = "text")]
pub mod text;
mod time;
mod trees;
mod value;

pub use coefficients::{Coefficient, Coefficients, Estimate, OddsRatio};
pub use combinations::CombinationEnsemble;
pub use error::{Error, ModelError, Result};
pub use explainer::{ExplainOptions, Explainer};
pub use explanation::*;
pub use fn_model::{FnModel, ModelAnswer};
pub use masker::{InputFn, InputModel, Masker, Part};
pub use model::Model;
pub use monitor::{Monitor, Progress};
/// The array crate whose types appear in this API.
pub use ndarray;
pub use network::{Activation, Layer, Network};
pub use outputs::{Link, Outputs, Scale, Target};
pub use predictions::{Predictions, predict};
pub use row::{AsRow, Row};
pub use row_check::RowCheck;
pub use rule::{Condition, Op, Rule};
pub use schema::{Column, ColumnKind, Feature, Schema};
pub use table::Table;
pub use table_builder::{CategoricalCell, NumericCell, TableBuilder};
pub use time::TimeKind;
pub use trees::{Node, Split, SplitTest, Tree, TreeEnsemble, TreeLink};
pub use value::Value;
