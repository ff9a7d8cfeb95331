//! Where a prediction stands against the cut-off, and what a margin means as a probability.

use xai_core::{
    Attribution, Scale,
    internal::settings::{LOG_ODDS, MARGIN_SETTING},
};

use super::bars::{Bar, level};
use crate::wording::Digits;

/// The mark of the model's prediction, and that of the cut-off if its place on the scale is known.
pub(super) fn marks(attribution: &Attribution, digits: Digits) -> Vec<Bar> {
    let (run, prediction) = (&attribution.run, attribution.prediction);
    let stated = run.decision.as_ref().map(|decision| {
        let is_second = attribution.output == decision.second_class;
        [decision.cutoff, decision.probability].map(|p| if is_second { p } else { 1.0 - p })
    });
    let threshold = |label: &str, at| Bar { is_threshold: true, ..level(label, at, digits) };
    let log_odds = |probability: f64| (probability / (1.0 - probability)).ln();
    let is_of_two_classes = run.settings.get(MARGIN_SETTING).is_some_and(|is| is == LOG_ODDS);
    // In a record that does not say so, the row's own probability shows whether its margin is
    // log-odds. Near 0, other links agree with that one by chance.
    let is_seen =
        stated.is_some_and(|[_, own]| (log_odds(own) - prediction).abs() < 1e-3 * prediction.abs());
    let is_log_odds = attribution.scale == Scale::LogOdds
        || (attribution.scale == Scale::Margin && (is_of_two_classes || is_seen));
    if !is_log_odds {
        let cutoff = stated.filter(|_| attribution.scale == Scale::Probability);
        let cutoff = cutoff.map(|[cutoff, _]| threshold("Cut-off", cutoff));
        return [level("Model's prediction", prediction, digits)]
            .into_iter()
            .chain(cutoff)
            .collect();
    }
    let cutoff = match stated {
        Some([cutoff, _]) => Some(("Cut-off", cutoff)),
        None => is_of_two_classes.then_some(("Default cut-off", 0.5)),
    };
    let probability = stated.map_or(1.0 / (1.0 + (-prediction).exp()), |[_, own]| own);
    let written = beside_cutoff(probability, cutoff.map_or(0.5, |(_, at)| at));
    let own = level(&format!("Model's prediction (probability {written})"), prediction, digits);
    let cutoff = cutoff.map(|(name, at)| {
        threshold(&format!("{name} (probability {})", (at * 1e12).round() / 1e12), log_odds(at))
    });
    [own].into_iter().chain(cutoff).collect()
}

/// A probability that is rounded neither to certainty, nor onto or across the cut-off.
fn beside_cutoff(probability: f64, cutoff: f64) -> String {
    let side = |p: f64| p.total_cmp(&cutoff);
    match probability {
        p if p < 0.001 && cutoff >= 0.001 => "below 0.001".into(),
        p if p > 0.999 && cutoff <= 0.999 => "above 0.999".into(),
        p => (3..=12)
            .map(|digits| format!("{p:.digits$}"))
            .find(|text| text.parse().is_ok_and(|shown| side(shown) == side(p)))
            .unwrap_or_else(|| p.to_string()),
    }
}
