//! Runs the real binary.

mod adult;
mod bad_rows;
mod counterfactuals;
mod cutoff;
mod demo;
mod evaluate;
mod explain;
mod files;
#[cfg(all(feature = "parquet", feature = "xlsx"))]
mod formats;
mod guides;
mod harness;
mod ids;
#[cfg(feature = "onnx")]
mod images;
mod interactions;
mod model_files;
mod pick;
mod plots;
mod reasons;
mod refusals;
mod released_commands;
#[cfg(feature = "onnx")]
mod released_flags;
mod review;
mod rules;
mod settings;
mod stored;
mod tables;
mod values;
mod warnings;
mod weights;
