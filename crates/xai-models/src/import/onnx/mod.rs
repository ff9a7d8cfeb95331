//! ONNX files. Their inputs and outputs are read here, and ONNX Runtime runs them.

pub(super) mod graph;
#[cfg(feature = "image")]
pub(super) mod image;
mod interface;
mod proto;
mod runner;
mod runtime;
mod strings;

pub(super) use interface::read;
pub(super) use runner::Runner;
