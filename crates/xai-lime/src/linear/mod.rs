//! Sparse weighted ridge regression.

mod lasso;
mod ridge;
mod selection;

pub(crate) use ridge::{Line, Regression};
pub use selection::Selection;
