//! SHAP's settings.

use xai_core::{Link, Model, Result, Table, Target};

use crate::{Estimator, Shap};

xai_core::settings! {
    /// Settings for [`Shap`], checked by [`ShapBuilder::build`].
    pub struct ShapBuilder {
        /// How the values are computed.
        estimator(Estimator): Estimator = Estimator::Auto;
        /// The most rows that the model is asked about for one explanation.
        ///
        /// Each [`Estimator`] states its own default, and refuses less than it needs for the data.
        budget(u64): Option<u64> = None, meaning "the method's own",
            allowed [from 1 to 10_000_000_000];
        /// Stop sampling once every standard error is at most this.
        ///
        /// It is on the scale of the explanation. The budget still applies, and is 10 million model
        /// rows unless it is set.
        target_error(f64): Option<f64> = None, allowed [a finite number above 0];
        /// The scale on which probabilities are explained.
        link(Link): Link = Link::Identity;
        /// The class or output to explain.
        target(impl Into<Target>): Target = Target::Auto;
    }
}

impl ShapBuilder {
    /// The settings of Skluzáček (2020): Kernel SHAP with its default budget.
    pub fn thesis() -> Self {
        Self::default().estimator(Estimator::Kernel)
    }

    /// Checks the settings, and scores the reference `data` once.
    ///
    /// # Errors
    /// If a setting is out of range, `data` has no rows, or the model fails on it.
    pub fn build<M: Model>(self, model: M, data: &Table) -> Result<Shap<M>> {
        self.check_ranges()?;
        Shap::fit(self, model, data)
    }
}
