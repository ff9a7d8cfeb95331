//! Approximate Shapley values of a dense network, by the rescale rule.

mod backward;
mod builder;
mod explainer;
mod head;
mod rescale;

pub use builder::DeepShapBuilder;
pub use explainer::DeepShap;
