//! The reference group as one of a record's settings, so that a stored result keeps its meaning.

use std::sync::Arc;

use xai_core::{Explanation, Run};
use xai_report::internal::REFERENCE_SETTING;

pub fn state_reference(explanation: &mut Explanation, group: &str) {
    if let Some(run) = run_of(explanation) {
        Arc::make_mut(&mut run.settings).insert(REFERENCE_SETTING.into(), group.into());
    }
}

pub fn run_of(explanation: &mut Explanation) -> Option<&mut Run> {
    Some(match explanation {
        Explanation::Attribution(attribution) => &mut attribution.run,
        Explanation::Surrogate(surrogate) => &mut surrogate.attribution.run,
        Explanation::Anchor(anchor) => &mut anchor.run,
        _ => return None,
    })
}
