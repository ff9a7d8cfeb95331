//! The reference group as one of a record's settings, so that a stored result keeps its meaning.

use std::sync::Arc;

use xai_core::Explanation;

const SETTING: &str = "reference";

pub fn state_reference(explanation: &mut Explanation, group: &str) {
    let run = match explanation {
        Explanation::Attribution(attribution) => &mut attribution.run,
        Explanation::Surrogate(surrogate) => &mut surrogate.attribution.run,
        Explanation::Anchor(anchor) => &mut anchor.run,
        _ => return,
    };
    Arc::make_mut(&mut run.settings).insert(SETTING.into(), group.into());
}

pub fn reference_of(explanation: &Explanation) -> Option<&str> {
    explanation.run().settings.get(SETTING).map(String::as_str)
}
