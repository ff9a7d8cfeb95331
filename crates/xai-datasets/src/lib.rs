#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod dataset;
// Some of the reader serves only the formats that features add.
#[cfg_attr(not(all(feature = "parquet", feature = "xlsx")), allow(dead_code))]
mod delimited;
pub mod divorce;
#[cfg(feature = "embedded")]
mod embedded;
mod error;
mod generators;
#[cfg(feature = "parquet")]
mod parquet_writer;
mod source;
mod split;

pub use dataset::Dataset;
pub use delimited::{
    CsvChunks, CsvOption, CsvReader, CsvTable, DecimalMark, Kind, Note, NoteKind, ReadError,
};
#[cfg(feature = "embedded")]
pub use embedded::{breast_cancer, iris};
pub use error::{Error, Result};
pub use generators::{cond_ind, cross, groups, xor};
pub use source::{Batch, Batches, Source, SourceOptions};
pub use split::TrainTest;
pub use xai_core::{
    AsRow, CategoricalCell, Column, ColumnKind, Error as CoreError, NumericCell, Row, Schema,
    Table, TableBuilder, Value, ndarray,
};

/// What only this workspace's programs need. It is outside the compatibility promise.
#[cfg(feature = "parquet")]
#[doc(hidden)]
pub mod internal {
    pub use crate::parquet_writer::{ParquetCell, ParquetWriter};
}
