//! Exact Shapley values of tree ensembles.

mod builder;
mod columns;
mod cover_walk;
mod engine;
mod explainer;
mod hybrid_walk;
mod quadrature;
mod question;
mod results;
mod shape;

pub use builder::TreeShapBuilder;
pub use explainer::TreeShap;
pub use results::{DenseValues, Interactions};
