//! What the other xai crates share. It is outside the compatibility promise, and may change in
//! any release.

pub mod batch;
pub mod bins;
pub mod catalogue;
pub mod columns;
pub mod combinations;
pub mod construct;
pub mod contract;
pub mod cutoff;
pub mod evaluator;
pub mod form;
pub mod forward;
pub mod kind;
pub mod lanes;
pub mod linalg;
pub mod lottery;
pub mod masked;
pub mod medians;
mod merging;
pub mod pick;
pub mod predicate;
pub mod random;
mod resources;
pub mod saved;
pub mod settings;
pub mod shapley;
pub mod simd;
pub mod stats;
pub mod text;
pub mod weights;
mod witnesses;

pub use crate::trees::limit as split_limit;
