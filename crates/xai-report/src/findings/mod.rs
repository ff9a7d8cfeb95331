//! Views of what a review finds about a whole model. Its page is in `html::review`.

pub(crate) mod cards;
mod figures;
mod table;
mod text;
pub(crate) mod words;

use xai_core::{
    Result,
    internal::settings::out_of_range,
    review::{Finding, Scope},
};

pub use self::table::FindingTable;
use crate::check;

/// Fails unless every view can draw `finding`.
pub(crate) fn check(finding: &Finding) -> Result<()> {
    finding.check()?;
    check::numbers("a figure of the review", FindingTable::numbers_of(finding))
}

/// The outputs that have something of their own to show. The first of two classes mirrors the second.
pub(crate) fn shown_outputs(scope: &Scope) -> std::ops::Range<usize> {
    let is_mirrored = scope.outputs.len() == 2 && scope.scale != xai_core::Scale::Value;
    usize::from(is_mirrored)..scope.outputs.len()
}

/// The place of the output with this `name`, or else of the first that is shown.
pub(crate) fn find_output(scope: &Scope, name: Option<&str>) -> Result<usize> {
    let Some(name) = name else { return Ok(shown_outputs(scope).start) };
    let place = scope.outputs.iter().position(|own| **own == *name);
    place.ok_or_else(|| {
        out_of_range("target", format!("{name:?}"), format!("one of {:?}", scope.outputs))
    })
}

/// Each different warning of a finding. Those of a whole review come with the name of their part.
pub fn warnings_of(finding: &Finding) -> Vec<String> {
    match finding {
        Finding::Review(review) => {
            let all = crate::html::review::warnings_of(review);
            all.iter().map(|(part, warning)| crate::html::review::sentence(part, warning)).collect()
        }
        _ => finding.scope().run.warnings.iter().map(ToString::to_string).collect(),
    }
}
