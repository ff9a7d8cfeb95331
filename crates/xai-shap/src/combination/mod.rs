//! Exact Shapley values of trees that split on combinations of columns.
//!
//! Shapley values add over trees, and a symmetric tree depends on few features: CatBoost adds at most
//! one at each level. So every coalition of one tree's features can be visited. A coalition's worth
//! is the tree's mean over the reference rows, with the coalition's features taken from the explained
//! row. Rows that look alike on the features that they supply form a class, and only classes are
//! paired, so the cost grows far more slowly than rows times reference rows.

mod classes;
mod coalitions;
mod explainer;
mod profiles;

pub use explainer::CombinationShap;
