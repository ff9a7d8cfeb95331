//! ONNX files. Their inputs and outputs are read here, and ONNX Runtime runs them.

mod answers;
pub(super) mod graph;
#[cfg(feature = "image")]
pub(super) mod image;
mod interface;
mod label;
mod meaning;
mod network;
mod proto;
mod runner;
mod runtime;
mod strings;
mod wiring;

pub(super) use interface::read;
pub(super) use runner::Runner;
pub use runtime::find_onnx_runtime_in;
