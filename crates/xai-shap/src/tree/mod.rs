//! Exact Shapley values of tree ensembles.

mod builder;
mod class_walk;
mod cover_walk;
mod dense;
mod dense_interactions;
mod draws;
mod engine;
mod explainer;
mod hybrid_walk;
mod interactions;
mod leaf_pairs;
mod leaf_weights;
mod method;
mod plan;
mod quadrature;
mod question;
mod reference;
mod sampled;
mod set_walk;
mod shape;
mod slabs;
mod sums;
mod tables;
mod tiles;

pub use builder::TreeShapBuilder;
pub use dense::DenseValues;
pub use dense_interactions::DenseInteractions;
pub use explainer::TreeShap;
pub(crate) use explainer::parameters;
pub use interactions::{Interactions, require_room as require_room_for_interactions};
pub use sampled::SampledTreeShap;
pub(crate) use sums::{Sums, require_finite};

#[cfg(test)]
mod tests;
