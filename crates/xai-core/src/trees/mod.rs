//! Tree ensembles as plain data: `xai-models` produces them, and `xai-shap` reads them.

mod columns;
mod ensemble;
mod link;
mod split;
mod tree;
mod walk;

pub use ensemble::TreeEnsemble;
pub use link::TreeLink;
pub use split::{Split, SplitTest};
pub use tree::{Node, Tree};

#[cfg(test)]
mod tests;
