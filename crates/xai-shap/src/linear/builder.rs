//! Linear SHAP's settings.

use serde::{Deserialize, Serialize};
use xai_core::{Monitor, Outputs, Result, Table, Target, internal::evaluator::Resources};

use super::{LinearShap, line::Line};

/// Settings for [`LinearShap`], checked when it is built.
///
/// | setting | default | range |
/// |---|---|---|
/// | [`outputs`](Self::outputs) | a regression named `y` | values or margins |
/// | [`target`](Self::target) | [`Target::Auto`] | |
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct LinearShapBuilder {
    pub(crate) outputs: Outputs,
    pub(crate) target: Target,
    #[serde(skip)]
    pub(crate) resources: Resources,
}

impl Default for LinearShapBuilder {
    fn default() -> Self {
        let outputs = Outputs::regression("y");
        Self { outputs, target: Target::Auto, resources: Resources::default() }
    }
}

impl LinearShapBuilder {
    /// What the model's sums are: a regression's values, or a classifier's
    /// [margins](Outputs::margins).
    pub fn outputs(mut self, outputs: Outputs) -> Self {
        self.outputs = outputs;
        self
    }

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

    /// An explainer of one sum, whose `weights` are in the order of the columns of `data`. With two
    /// classes, the sum is the second's margin.
    ///
    /// # Errors
    /// As [`LinearShapBuilder::build_all_outputs`].
    pub fn build(
        self,
        intercept: f64,
        weights: impl AsRef<[f64]>,
        data: &Table,
    ) -> Result<LinearShap> {
        self.build_all_outputs([(intercept, weights)], data)
    }

    /// An explainer of an intercept and weights for each output.
    ///
    /// # Errors
    /// If the outputs are probabilities or labels, there is not one finite weight for each output
    /// and column, `data` has no rows, or a column with a weight has a missing cell or more than
    /// two levels.
    pub fn build_all_outputs(
        self,
        sums: impl IntoIterator<Item = (f64, impl AsRef<[f64]>)>,
        data: &Table,
    ) -> Result<LinearShap> {
        let line = |(intercept, weights): (f64, _)| Line {
            intercept,
            weights: AsRef::<[f64]>::as_ref(&weights).to_vec(),
        };
        LinearShap::fit(self, sums.into_iter().map(line).collect(), data)
    }
}
