//! SHAP's settings.

use serde::{Deserialize, Serialize};
use xai_core::{
    Link, Model, Result, Table, Target,
    internal::{
        evaluator::Resources,
        settings::{require_between, require_positive},
    },
};

use crate::{Estimator, Shap};

/// Settings for [`Shap`], checked by [`ShapBuilder::build`].
///
/// | setting | default | range |
/// |---|---|---|
/// | [`estimator`](Self::estimator) | [`Estimator::Auto`] | |
/// | [`budget`](Self::budget) | by estimator | from what the estimator needs to 10¹⁰ |
/// | [`target_error`](Self::target_error) | none | above 0 |
/// | [`link`](Self::link) | [`Link::Identity`] | `Logit` needs probabilities |
/// | [`target`](Self::target) | [`Target::Auto`] | |
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct ShapBuilder {
    pub(crate) seed: u64,
    pub(crate) estimator: Estimator,
    pub(crate) budget: Option<u64>,
    pub(crate) target_error: Option<f64>,
    pub(crate) link: Link,
    pub(crate) target: Target,
    #[serde(skip)]
    pub(crate) resources: Resources,
}

impl ShapBuilder {
    xai_core::common_setters!();

    /// The settings of Skluzáček (2020): Kernel SHAP with its default budget.
    pub fn thesis() -> Self {
        Self::default().estimator(Estimator::Kernel)
    }

    /// How the values are computed.
    pub fn estimator(mut self, estimator: Estimator) -> Self {
        self.estimator = estimator;
        self
    }

    /// The most model rows that one explanation may use. Each [`Estimator`] states its default.
    pub fn budget(mut self, model_rows: u64) -> Self {
        self.budget = Some(model_rows);
        self
    }

    /// Stops once every standard error is at most this, on the scale of the explanation. The
    /// budget still applies, and is 10 million model rows unless it is set.
    pub fn target_error(mut self, std_error: f64) -> Self {
        self.target_error = Some(std_error);
        self
    }

    /// The scale on which probabilities are explained.
    pub fn link(mut self, link: Link) -> Self {
        self.link = link;
        self
    }

    /// The class or output to explain: a [`Target`], or a name.
    pub fn target(mut self, target: impl Into<Target>) -> Self {
        self.target = target.into();
        self
    }

    /// Checks the settings, and scores the reference `data` once.
    ///
    /// # Errors
    /// If a setting is out of range, `data` has no rows, or the model fails on it.
    pub fn build<M: Model>(self, model: M, data: &Table) -> Result<Shap<M>> {
        self.target_error.map_or(Ok(()), |error| require_positive("target_error", error))?;
        self.budget
            .map_or(Ok(()), |budget| require_between("budget", budget, 1, 10_000_000_000))?;
        Shap::fit(self, model, data)
    }
}
