//! How much each feature moves the output, and how strongly features interact.
//!
//! Each figure is the mean of a squared difference between scores, so it is unbiased on any number of
//! rows. Friedman's H squares means instead, which costs rows × rows and makes noise look like an
//! interaction.

use ndarray::Array2;
use xai_core::{
    Result,
    review::{FeatureStrength, InteractionStrength, IntervalOver, Measure, PairStrength},
};

use crate::{
    circles::{Circles, Swap},
    study::{Study, few_rows_warning},
};

pub fn of(study: &Study<'_>) -> Result<InteractionStrength> {
    let (data, own) = (&study.shared.data, study.scores()?);
    let features = data.schema().features();
    let paired = features.len().min(study.settings.interaction_features);
    let circles = Circles::new(study, features.len() + paired * (paired - 1) / 2, "interactions")?;
    let swapped = |columns: &[usize]| {
        study.score_each(circles.swaps.len(), |at, row| circles.write(data, columns, at, row))
    };
    let singles = features.iter().map(|feature| swapped(feature.columns()));
    let singles: Vec<Array2<f64>> = singles.collect::<Result<_>>()?;

    let of_feature = |(feature, single): (&xai_core::Feature, &Array2<f64>)| {
        let effect =
            |at: usize, swap: &Swap, output| single[[at, output]] - own[[swap.taker, output]];
        // The giver makes the opposite change, so the two effects cancel unless the rest matters.
        let excess = |at, swap: &Swap, output| {
            effect(at, swap, output) + effect(swap.reverse, &circles.swaps[swap.reverse], output)
        };
        let total = strength(study, &circles, 2.0, effect);
        FeatureStrength::from_parts(
            feature.name().into(),
            total,
            strength(study, &circles, 4.0, excess),
        )
    };
    let mut strengths = Vec::from_iter(features.iter().zip(&singles).map(of_feature));

    let mut chosen = Vec::from_iter(0..features.len());
    chosen.sort_by(|&a, &b| {
        strengths[b].interacting.value.total_cmp(&strengths[a].interacting.value)
    });
    chosen.truncate(paired);
    chosen.sort_unstable();
    let mut pairs = Vec::new();
    for (place, &a) in chosen.iter().enumerate() {
        for &b in &chosen[place + 1..] {
            let both = swapped(&[features[a].columns(), features[b].columns()].concat())?;
            let excess = |at: usize, swap: &Swap, output| {
                let after_a = both[[at, output]] - singles[a][[at, output]];
                after_a - (singles[b][[at, output]] - own[[swap.taker, output]])
            };
            let names = [a, b].map(|feature| features[feature].name().into());
            pairs.push(PairStrength::from_parts(names, strength(study, &circles, 4.0, excess)));
        }
    }
    pairs.sort_by(|a, b| b.strength.value.total_cmp(&a.strength.value));
    strengths.sort_by(|a, b| b.total.value.total_cmp(&a.total.value));

    let settings: [(_, &dyn ToString); 2] =
        [("interaction_features", &paired), ("repeats", &circles.repeats)];
    let (rows, over) = (circles.sample.distinct_rows(), IntervalOver::PopulationAndShuffles);
    let mut scope = study.scope("interaction-strength", &settings, rows, over);
    let few = few_rows_warning("the strength of interactions", &circles.sample.weights);
    scope.run.warnings.extend(few);
    Ok(InteractionStrength::from_parts(strengths, pairs, scope))
}

/// The root mean square of a `difference` of this many `scores`, for each of those scores. That makes
/// its square a variance.
fn strength(
    study: &Study<'_>,
    circles: &Circles,
    scores: f64,
    difference: impl Fn(usize, &Swap, usize) -> f64,
) -> Measure {
    let outputs = &study.shared.outputs;
    let square = |at, swap: &Swap| {
        let squares = outputs.iter().map(|&output| difference(at, swap, output).powi(2));
        squares.sum::<f64>() / (scores * outputs.len() as f64)
    };
    study.stated(circles.mean(square).root())
}
