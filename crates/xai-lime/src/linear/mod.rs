//! Sparse weighted ridge regression.

mod iterative;
mod lasso;
mod ridge;
mod selection;

pub(crate) use ridge::{Line, Regression};
pub use selection::Selection;
