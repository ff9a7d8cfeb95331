//! Anchors for texts and images.

use xai_core::{
    Anchor, InputModel, Masker, Result, Table,
    internal::{masked::Masked, random::StreamKey, settings::require},
};

use crate::{Anchors, AnchorsBuilder, Sampling, perturbation::draw_mask, space::Population};

/// The most masks that estimate the base rate.
const MOST_BASE_MASKS: u64 = 1000;

impl AnchorsBuilder {
    /// Explains the predicted class of one text, image or other input that `masker` has split
    /// into parts.
    ///
    /// A rule is a set of parts that are present. Its samples hide each other part with a chance
    /// of ½, and its coverage is its probability under that mask: ½ per condition. There are no
    /// real rows, so the result has no precision on them, and its base rate is an estimate. Such
    /// models are slow, so the default budget is 30,000 inputs or 600 per part.
    ///
    /// # Errors
    /// If a setting is out of range, there are no parts or more than 2,000, or the model is not a
    /// classifier or fails.
    pub fn explain_masked<K: Masker>(
        &self,
        model: &impl InputModel<K::Input>,
        masker: &K,
    ) -> Result<Anchor> {
        let is_independent = self.sampling == Sampling::Independent;
        require(is_independent, "sampling", "realistic", "independent for a text or an image")?;
        let (masked, mut settings, parts) =
            (Masked::new(model, masker)?, self.clone(), masker.parts().len());
        settings.resources.rendered_bytes = masker.input_bytes();
        let budget = settings.complete(30_000.max(600 * parts as u64))?;
        let mut stream = StreamKey::new(settings.seed, "base masks").stream();
        let masks = (0..MOST_BASE_MASKS.min(budget / 10))
            .map(|_| Vec::from_iter(draw_mask(parts, &mut stream)));
        let masks = Table::from_rows(masked.schema().clone(), masks)?;
        let anchors = Anchors::fit(settings, &masked, &masks, Population::Masks)?;
        let mut anchor = anchors.explain(masked.uniform_row(true)?.row(0))?;
        masked.locate_rule(&mut anchor).map(|()| anchor)
    }
}
