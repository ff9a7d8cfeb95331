//! Tree SHAP's settings.

use serde::{Deserialize, Serialize};
use xai_core::{
    CombinationEnsemble, Monitor, Outputs, Result, Schema, Table, Target, TreeEnsemble,
    internal::{construct, evaluator::Resources},
};

use super::TreeShap;
use crate::CombinationShap;

/// Settings for [`TreeShap`] and [`CombinationShap`].
///
/// Nothing is sampled, so there is no seed and no budget.
///
/// | setting | default | range |
/// |---|---|---|
/// | [`target`](Self::target) | [`Target::Auto`] | |
/// | [`table_memory`](Self::table_memory) | 256 MiB | from 0 |
/// | [`always_tables`](Self::always_tables) | `false` | |
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct TreeShapBuilder {
    pub(crate) target: Target,
    pub(crate) table_memory: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) always_tables: bool,
    #[serde(skip)]
    pub(crate) resources: Resources,
}

impl Default for TreeShapBuilder {
    fn default() -> Self {
        Self {
            target: Target::Auto,
            table_memory: 256 << 20,
            always_tables: false,
            resources: Resources::default(),
        }
    }
}

impl TreeShapBuilder {
    /// The class or output to explain: a [`Target`], or a name.
    pub fn target(mut self, target: impl Into<Target>) -> Self {
        self.target = target.into();
        self
    }

    /// The most bytes that the explainer keeps in pattern tables, shared equally among the model's
    /// raw sums. Trees whose tables do not fit are walked, which is slower, and changes results only
    /// by rounding. A hundred trees of depth 6 take about 10 MiB.
    ///
    /// Calls that are the first to need the tables at the same time each build them, and one copy
    /// is kept.
    pub fn table_memory(mut self, bytes: usize) -> Self {
        self.table_memory = bytes;
        self
    }

    /// Uses pattern tables for a batch of any size. That suits an explainer that answers many small
    /// calls: the first builds the tables, and later ones are several times quicker than a walk.
    pub fn always_tables(mut self, always: bool) -> Self {
        self.always_tables = always;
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

    /// The same for trees that split on combinations of columns.
    ///
    /// # Errors
    /// As [`TreeShapBuilder::build`], and unless the explainer
    /// [applies](CombinationShap::applies_to).
    pub fn build_with_combinations(
        self,
        model: &CombinationEnsemble,
        data: &Table,
    ) -> Result<CombinationShap> {
        CombinationShap::fit(self, model, data)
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

    /// A link may rename a model's `outputs`, and the target may use that name or its margin's.
    pub(crate) fn target_index(
        &self,
        outputs: &Outputs,
        margins: &Outputs,
    ) -> Result<Option<usize>> {
        construct::target_index(&self.target, outputs)
            .or_else(|error| construct::target_index(&self.target, margins).map_err(|_| error))
    }
}
