#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod dataset;
mod delimited;
pub mod divorce;
#[cfg(feature = "embedded")]
mod embedded;
mod error;
mod generators;
mod split;

pub use dataset::Dataset;
pub use delimited::{
    CsvChunks, CsvOption, CsvReader, CsvTable, DecimalMark, Kind, Note, NoteKind, ReadError,
};
#[cfg(feature = "embedded")]
pub use embedded::{breast_cancer, iris};
pub use error::{Error, Result};
pub use generators::{cond_ind, cross, groups, xor};
pub use split::TrainTest;
pub use xai_core::{
    AsRow, CategoricalCell, Column, ColumnKind, Error as CoreError, NumericCell, Row, Schema,
    Table, TableBuilder, Value, ndarray,
};
