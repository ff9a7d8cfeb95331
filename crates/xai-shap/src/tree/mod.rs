//! Exact Shapley values of tree ensembles.

mod builder;
mod class_walk;
mod cover_walk;
mod dense;
mod engine;
mod explainer;
mod hybrid_walk;
mod interactions;
mod leaf_weights;
mod method;
mod plan;
mod quadrature;
mod question;
mod reference;
mod shape;
mod sums;
mod tables;
mod tiles;

pub use builder::TreeShapBuilder;
pub use dense::DenseValues;
pub use explainer::TreeShap;
pub(crate) use explainer::parameters;
pub use interactions::Interactions;
pub(crate) use sums::{Sums, require_finite};

#[cfg(test)]
mod tests;
