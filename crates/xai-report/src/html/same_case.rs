//! Whether a counterfactual and some reasons are about one person, one model and one decision.

use xai_core::{
    Attribution, Counterfactual, Error, Result, Scale,
    internal::settings::{LOG_ODDS, MARGIN_SETTING},
};

use crate::{Adverse, ReasonCodes};

/// Two methods may score one row in different ways, whose answers differ by this share through rounding.
const ROUNDING: f64 = 1e-4;

pub(super) fn require_one_case(
    found: &Counterfactual,
    reasons: Option<(&ReasonCodes, &Attribution)>,
) -> Result<()> {
    let Some((codes, shares)) = reasons else {
        // Someone who was approved would otherwise be told how to be declined.
        let is_unsaid = found.label.is_some()
            && found.run.settings.get("target").is_some_and(|own| own == "auto");
        let cause = "the page must know which class the person wants; give the explainer a target";
        return if is_unsaid { Err(Error::Unsupported(cause.into())) } else { Ok(()) };
    };
    let mut changes = found.answers.iter().flat_map(|answer| &answer.changes);
    if let Some(name) = changes.find_map(|own| {
        [Some(&own.feature), own.group.as_ref()]
            .into_iter()
            .flatten()
            .find(|name| codes.withheld.contains(*name))
    }) {
        return Err(Error::Unsupported(format!(
            "an answer changes {name:?}, which is withheld; put it in fixed too"
        )));
    }
    let cause = other_row(found, shares)
        .or_else(|| other_decision(found, shares))
        .or_else(|| other_outcome(found, codes));
    cause.map_or(Ok(()), |cause| {
        Err(Error::Unsupported(format!("the reasons do not go with this counterfactual: {cause}")))
    })
}

fn other_row(found: &Counterfactual, shares: &Attribution) -> Option<String> {
    // One side may have grouped its columns, or have read a column of codes as levels.
    shares.features.iter().find_map(|feature| {
        let (name, own) = found.features.iter().find(|(name, _)| *name == feature.name)?;
        let as_number = |value: &xai_core::Value| {
            value.to_string().parse::<f64>().map_err(|_| value.to_string())
        };
        (as_number(own) != as_number(&feature.value))
            .then(|| format!("{name} is {} in their row, and {own} in its own", feature.value))
    })
}

fn other_decision(found: &Counterfactual, shares: &Attribution) -> Option<String> {
    let [own, theirs] = [&found.run, &shares.run].map(|run| run.decision.as_ref());
    if theirs.is_some_and(|theirs| own.is_none_or(|own| own.cutoff != theirs.cutoff)) {
        return Some("they are for another cut-off; give both explainers the same".into());
    }
    let is_log_odds = shares.scale == Scale::LogOdds
        || shares.run.settings.get(MARGIN_SETTING).is_some_and(|own| own == LOG_ODDS);
    let their_score = match (own.zip(theirs), found.scale) {
        (Some((own, theirs)), _) => return differ(own.probability, theirs.probability),
        (None, Scale::Probability) if is_log_odds => 1.0 / (1.0 + (-shares.prediction).exp()),
        (None, scale) if scale == shares.scale => shares.prediction,
        _ => return None,
    };
    if shares.output == found.output {
        return differ(found.prediction, their_score);
    }
    // Of two classes the probabilities add up to 1, and of more they cannot exceed it.
    let is_of_two = own.is_some() || shares.run.settings.contains_key(MARGIN_SETTING);
    let is_comparable =
        found.scale == Scale::Probability && (is_of_two || found.prediction + their_score > 1.0);
    differ(found.prediction, 1.0 - their_score).filter(|_| is_comparable)
}

fn differ(own: f64, theirs: f64) -> Option<String> {
    let is_other = (own - theirs).abs() > ROUNDING * own.abs().max(1.0);
    is_other.then(|| format!("their model gives {theirs:.4} where its own gives {own:.4}"))
}

fn other_outcome(found: &Counterfactual, codes: &ReasonCodes) -> Option<String> {
    let label = found.label.as_ref()?;
    let is_against_wanted = match codes.adverse {
        Adverse::Higher => codes.output == found.output,
        Adverse::Lower => codes.output == *label && codes.output != found.output,
    };
    is_against_wanted.then(|| {
        format!("they take {:?} for the bad outcome, and it is the wanted one", found.output)
    })
}
