//! The rows that submodular pick chooses.

use std::borrow::Cow;

use xai_core::{
    Attribution, Error, Explanation, Result, Warning, WarningKind, internal::pick::Picker,
};

use super::page::Part;
use crate::{
    Plot,
    verdict::{Tone, is_misfit, tone_of},
};

/// An attribution that `picker` will take. A pick keeps only warnings, so a poor fit becomes one.
pub(super) fn candidate<'a>(
    picker: &Picker,
    explanation: &'a Explanation,
) -> Result<Cow<'a, Attribution>> {
    let refusal = || Error::Unsupported("a pick needs attributions, and an anchor has none".into());
    let mut shares = Cow::Borrowed(explanation.attribution().ok_or_else(refusal)?);
    let is_warned = shares.run.warnings.iter().any(|warning| is_misfit(warning.kind));
    if tone_of(explanation) == Tone::Unsound && !is_warned {
        let warning = Warning::new(WarningKind::PoorFit, "the surrogate's held-out R² is low");
        shares.to_mut().run.warnings.push(warning);
    }
    picker.check(&shares).map(|()| shares)
}

pub(super) fn parts(picker: &Picker, plot: &Plot) -> Result<Vec<Part>> {
    Ok(vec![Part::Figures(plot.pick(&picker.pick()?)?)])
}
