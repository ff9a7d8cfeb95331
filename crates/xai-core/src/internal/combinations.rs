//! The inside of a [`CombinationEnsemble`], for the crates that make one and explain one.

pub use crate::combinations::{KeyIndex, Part, Question, Reading, SymmetricTree, SymmetricTrees};
use crate::{CombinationEnsemble, TreeEnsemble};

/// The model that adds the `symmetric` trees to the raw sums of the `plain` ones, before their link.
/// Both must be of the same columns and the same number of raw sums.
pub fn join(plain: TreeEnsemble, symmetric: SymmetricTrees) -> CombinationEnsemble {
    CombinationEnsemble::new(plain, symmetric.into())
}

/// What [`join`] was given.
pub fn halves(model: &CombinationEnsemble) -> (&TreeEnsemble, &SymmetricTrees) {
    model.halves()
}
