//! Trees whose splits may ask about several columns at once, as plain data. `xai-models` reads them
//! from CatBoost's files, and `xai-shap` explains them.

mod ensemble;
mod question;
mod reading;
mod symmetric;

pub use ensemble::CombinationEnsemble;
pub use question::{KeyIndex, Part, Question};
pub use reading::Reading;
pub use symmetric::{SymmetricTree, SymmetricTrees};
