//! Sampling error, where not knowing it is kept apart from having none.

use xai_core::{Attribution, FeatureAttribution};

/// Half the width of a share's 95% interval; `None` if it is not known.
pub(crate) fn of(feature: &FeatureAttribution) -> Option<f64> {
    feature.margin_of_error.or(feature.std_error.filter(|&error| error == 0.0))
}

/// The margin of a sum of shares. Their errors are correlated to an unknown degree, and only the
/// plain sum of margins is wide enough for every correlation.
pub(crate) fn of_sum<'a>(
    features: impl IntoIterator<Item = &'a FeatureAttribution>,
) -> Option<f64> {
    features.into_iter().try_fold(0.0, |sum, feature| Some(sum + of(feature)?))
}

/// The size below which a share, or a difference of shares, may be nothing but rounding.
pub(crate) fn rounding(attribution: &Attribution) -> f64 {
    let shares: f64 = attribution.features.iter().map(|feature| feature.attribution.abs()).sum();
    shares * 1e-10 + attribution.base.abs().max(attribution.prediction.abs()) * 1e-14
}
