//! Tree SHAP's settings.

use serde::{Deserialize, Serialize};
use xai_core::{
    Monitor, Result, Schema, Table, Target, TreeEnsemble, internal::evaluator::Resources,
};

use super::TreeShap;

/// Settings for [`TreeShap`]. Nothing is sampled, so there is no seed and no budget.
///
/// | setting | default | range |
/// |---|---|---|
/// | [`target`](Self::target) | [`Target::Auto`] | |
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct TreeShapBuilder {
    pub(crate) target: Target,
    #[serde(skip)]
    pub(crate) resources: Resources,
}

impl TreeShapBuilder {
    /// The class or output to explain: a [`Target`], or a name.
    pub fn target(mut self, target: impl Into<Target>) -> Self {
        self.target = target.into();
        self
    }

    /// Reports progress to `monitor`, and stops when it is cancelled.
    pub fn monitor(mut self, monitor: Monitor) -> Self {
        self.resources.monitor = monitor;
        self
    }

    /// An interventional explainer against all of the reference `data`, whose groups are the
    /// features.
    ///
    /// # Errors
    /// If `data` has no rows or other columns than the model, or the target is not an output.
    pub fn build(self, model: impl AsRef<TreeEnsemble>, data: &Table) -> Result<TreeShap> {
        TreeShap::fit(self, model.as_ref(), data.schema(), Some(data))
    }

    /// A path-dependent explainer. `schema` is the model's own, or the same columns with groups.
    ///
    /// # Errors
    /// If `schema` has other columns than the model, a tree has no covers, or the target is not an
    /// output.
    pub fn build_path_dependent(
        self,
        model: impl AsRef<TreeEnsemble>,
        schema: &Schema,
    ) -> Result<TreeShap> {
        TreeShap::fit(self, model.as_ref(), schema, None)
    }
}
