//! Tree ensembles as plain data: `xai-models` produces them, and `xai-shap` reads them.

mod ensemble;
mod link;
mod predictor;
mod sliced;
mod split;
mod tree;
mod walk;

pub use ensemble::TreeEnsemble;
pub use link::TreeLink;
pub(crate) use sliced::BLOCK_ROWS;
pub use split::{Split, SplitTest, limit};
pub use tree::{Node, Tree};

#[cfg(test)]
mod tests;
