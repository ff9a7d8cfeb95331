//! ONNX files. Their inputs and outputs are read here, and ONNX Runtime runs them.

#[cfg(feature = "image")]
pub(super) mod image;
mod interface;
mod proto;
mod runner;
mod runtime;

pub(super) use interface::{Graph, read};
pub(super) use runner::Runner;
