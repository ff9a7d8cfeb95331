//! Deep SHAP's settings.

use serde::{Deserialize, Serialize};
use xai_core::{Link, Monitor, Network, Result, Table, Target, internal::evaluator::Resources};

use super::DeepShap;

/// Settings for [`DeepShap`]. Nothing is sampled, so there is no seed and no budget.
///
/// | setting | default |
/// |---|---|
/// | [`target`](Self::target) | [`Target::Auto`] |
/// | [`link`](Self::link) | [`Link::Identity`] |
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct DeepShapBuilder {
    pub(super) target: Target,
    pub(super) link: Link,
    #[serde(skip)]
    pub(super) resources: Resources,
}

impl DeepShapBuilder {
    /// The class or output to explain: a [`Target`], or a name.
    pub fn target(mut self, target: impl Into<Target>) -> Self {
        self.target = target.into();
        self
    }

    /// The scale on which probabilities are explained. For the raw sums, which are never clipped,
    /// explain [`Network::margins`] instead.
    pub fn link(mut self, link: Link) -> Self {
        self.link = link;
        self
    }

    /// Reports progress to `monitor`, and stops when it is cancelled.
    pub fn monitor(mut self, monitor: Monitor) -> Self {
        self.resources.monitor = monitor;
        self
    }

    /// An explainer against all of the reference `data`, whose groups are the features.
    ///
    /// # Errors
    /// If `data` has no rows, has other columns than the model, or lacks a cell that the model
    /// reads; the target is not an output; or log-odds are asked of a model whose outputs are not
    /// probabilities from a sigmoid or softmax link.
    pub fn build(self, model: impl AsRef<Network>, data: &Table) -> Result<DeepShap> {
        DeepShap::fit(self, model.as_ref(), data)
    }
}
