//! Choosing a few explanations that stand for many.

use xai_core::{
    Attribution, Result,
    internal::pick::{DEFAULT_TOP_FEATURES, Picker},
};
pub use xai_core::{Pick, PickedRow};

/// Submodular pick (Ribeiro, Singh and Guestrin, 2016), for the attributions of any method.
///
/// Each row keeps its largest few features: W_ij is feature j's attribution in row i if it was
/// kept, and 0 otherwise. A feature's global importance is I_j = √Σ_i |W_ij|, and a set of rows
/// covers the features that any of them kept. Rows are added greedily, which covers at least
/// 1 − 1/e of what the best set of that size does.
///
/// Features are matched by name, so texts with different words can be compared. Superpixels cannot:
/// their names mean something else in each image. The class is the one that each row was explained
/// for, which the explainer's [`Target`](crate::Target) sets. The paper takes LIME's weights; this
/// takes its attributions, which differ where a number is not binned.
///
/// ```
/// use xai_lime::{Attribution, Scale, Schema, SubmodularPick};
///
/// let schema = Schema::continuous(["income", "debt", "age"])?;
/// let explain = |shares| Attribution::new(&schema, &[0.0; 3], "risk", Scale::Value, 0.0, shares);
/// let rows = [explain(&[4.0, 1.0, 0.0])?, explain(&[5.0, 0.0, 1.0])?, explain(&[0.0, 1.0, 0.0])?];
///
/// let pick = SubmodularPick::new(1).top_features(1).among(&rows)?;
/// assert_eq!((pick.indices(), pick.coverage), (vec![0], 0.75));
/// # Ok::<(), xai_lime::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct SubmodularPick {
    budget: usize,
    top_features: usize,
}

impl SubmodularPick {
    /// A pick of up to `budget` rows, from 1 to 1,000.
    pub fn new(budget: usize) -> Self {
        Self { budget, top_features: DEFAULT_TOP_FEATURES }
    }

    /// How many features each row keeps. Default 5; at least 1. If rows keep all their features,
    /// one row covers everything.
    pub fn top_features(mut self, features: usize) -> Self {
        self.top_features = features;
        self
    }

    /// Picks among one attribution for each row. Rows are numbered from 0 in this order.
    ///
    /// # Errors
    /// If a setting is out of range; if there is no attribution, one is not finite, or they differ
    /// in method, scale, model or reference rows; or if the distinct sets of kept features hold over 1,000,000 features.
    pub fn among<'a>(&self, rows: impl IntoIterator<Item = &'a Attribution>) -> Result<Pick> {
        let mut picker = Picker::new(self.budget, self.top_features)?;
        (0..).zip(rows).try_for_each(|(row, attribution)| picker.push(row, attribution))?;
        picker.pick()
    }
}
