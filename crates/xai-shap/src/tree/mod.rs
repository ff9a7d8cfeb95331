//! Exact Shapley values of tree ensembles.

mod builder;
mod class_walk;
mod cover_walk;
mod engine;
mod explainer;
mod hybrid_walk;
mod leaf_weights;
mod plan;
mod quadrature;
mod question;
mod reference;
mod results;
mod shape;
mod tables;
mod tiles;

pub use builder::TreeShapBuilder;
pub use explainer::TreeShap;
pub use results::{DenseValues, Interactions};

#[cfg(test)]
mod tests;
