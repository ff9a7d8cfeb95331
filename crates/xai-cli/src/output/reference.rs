//! The reference group as one of a record's settings, so that a stored result keeps its meaning.

use std::sync::Arc;

use xai_core::Explanation;
use xai_report::internal::REFERENCE_SETTING;

pub fn state_reference(explanation: &mut Explanation, group: &str) {
    let settings = Arc::make_mut(&mut explanation.run_mut().settings);
    settings.insert(REFERENCE_SETTING.into(), group.into());
}
