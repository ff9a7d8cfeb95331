//! The rows that submodular pick chooses.

use std::borrow::Cow;

use xai_core::{Attribution, Error, Explanation, Result, internal::pick::Picker};

use super::page::Part;
use crate::Plot;

/// An attribution that `picker` will take.
pub(super) fn candidate<'a>(
    picker: &Picker,
    explanation: &'a Explanation,
) -> Result<Cow<'a, Attribution>> {
    let refusal = || {
        Error::Unsupported(
            "a pick needs attributions, and an anchor has none, nor has a counterfactual".into(),
        )
    };
    let shares = crate::listed::without_rest(explanation.attribution().ok_or_else(refusal)?);
    picker.check(&shares).map(|()| shares)
}

pub(super) fn parts(picker: &Picker, plot: &Plot) -> Result<Vec<Part>> {
    Ok(vec![Part::Figures(plot.pick(&picker.pick()?)?)])
}
