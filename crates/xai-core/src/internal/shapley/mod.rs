//! A model and a background as a cooperative game, and its Shapley values per background row.
//!
//! This is here and not in xai-shap because xai-eval audits attributions with it.

mod background;
mod estimate;
mod game;
mod pair_trees;
mod permutations;
mod plan;
mod strata;
mod wide_trees;

pub use background::{Background, LOGIT_CLIP, clipped_logit};
pub use estimate::Estimate;
pub use game::{Game, Hybrid, Job};
pub use pair_trees::PairTrees;
pub use permutations::estimate;
pub use plan::{MOST_ENUMERATED, Plan};
pub use wide_trees::WideTrees;
