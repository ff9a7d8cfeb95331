//! Attributions of wide sparse rows, which list only some of their features.

use std::borrow::Cow;

use xai_core::{Attribution, FeatureAttribution};

/// The setting that holds the number of all the features, in a record that lists only some.
pub const FEATURES_SETTING: &str = "features";
/// The name under which such a record holds the sum of the features that it does not list.
pub const OTHER_FEATURES: &str = "(other features)";

/// The number of all the features, if the attribution lists only some.
pub(crate) fn all_features(attribution: &Attribution) -> Option<usize> {
    attribution.run.settings.get(FEATURES_SETTING)?.parse().ok()
}

/// Whether this one of the attribution's features is the sum of those that are not listed.
pub(crate) fn is_rest(attribution: &Attribution, feature: &FeatureAttribution) -> bool {
    &*feature.name == OTHER_FEATURES && all_features(attribution).is_some()
}

/// The features from the largest down, followed by the sum of those that are not listed; and how
/// many of them to show one by one if `top` are asked for.
pub(crate) fn ranked(attribution: &Attribution, top: usize) -> (Vec<&FeatureAttribution>, usize) {
    let (rest, mut ranked): (Vec<_>, Vec<_>) =
        attribution.ranked().into_iter().partition(|feature| is_rest(attribution, feature));
    let shown = top.min(ranked.len());
    ranked.extend(rest);
    (ranked, shown)
}

/// The attribution without the sum of the features that it does not list, which is no feature.
pub fn without_rest(attribution: &Attribution) -> Cow<'_, Attribution> {
    let mut listed = Cow::Borrowed(attribution);
    if all_features(attribution).is_some() {
        listed.to_mut().features.retain(|feature| !is_rest(attribution, feature));
    }
    listed
}
