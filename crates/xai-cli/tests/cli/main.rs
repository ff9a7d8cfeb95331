//! Runs the real binary.

mod adult;
mod demo;
mod evaluate;
mod explain;
mod files;
mod harness;
mod ids;
#[cfg(feature = "onnx")]
mod images;
mod model_files;
mod pick;
mod reasons;
mod refusals;
mod stored;
mod tables;
mod warnings;
