//! SHAP for texts and images.

use xai_core::{Attribution, InputModel, Masker, Result, internal::masked::Masked};

use crate::{Estimator, ShapBuilder};

impl ShapBuilder {
    /// Explains one text, image or other input that `masker` has split into parts.
    ///
    /// The base is the model's output with every part hidden. Such models are slow, so the default
    /// budget is 5,000 inputs or 40 per part, which is exact for up to 12 parts. A target error
    /// or [`Estimator::Exact`] keeps its own default.
    ///
    /// # Errors
    /// If a setting is out of range, there are no parts or more than 2,000, or the model fails.
    pub fn explain_masked<K: Masker>(
        &self,
        model: &impl InputModel<K::Input>,
        masker: &K,
    ) -> Result<Attribution> {
        let (masked, mut settings) = (Masked::new(model, masker)?, self.clone());
        settings.resources.rendered_bytes = masker.input_bytes();
        if settings.target_error.is_none() && settings.estimator != Estimator::Exact {
            settings.budget.get_or_insert(5000.max(40 * masker.parts().len() as u64));
        }
        let shap = settings.build(&masked, &masked.uniform_row(false)?)?;
        let mut attribution = shap.explain(masked.uniform_row(true)?.row(0))?;
        masked.locate(&mut attribution);
        Ok(attribution)
    }
}
