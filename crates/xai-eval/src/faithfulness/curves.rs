//! The model's output as an explanation's top features are taken away, or given back.

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use xai_core::{
    Error, Explanation, Outputs, Result, Schema, Surrogate,
    internal::{
        kind::Kind,
        random::StreamKey,
        shapley::{Game, Hybrid, Job},
    },
};

use crate::{
    leading::top_features,
    pairing::{require_covered, values_for},
};

/// More reference rows than this add little to a curve.
const MOST_WALKS: usize = 500;

/// The mean output over reference rows, with 0, 1, 2… of the top features changed.
///
/// Up to 500 distinct reference rows are all used; of more, 500 are drawn from strata.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Curves {
    /// With the top features absent. It goes from the prediction to the base, and should fall fast.
    pub deletion: Vec<f64>,
    /// With only the top features present. It goes from the base to the prediction, and should
    /// rise fast.
    pub insertion: Vec<f64>,
    /// The model rows spent.
    pub model_rows: u64,
}

impl Curves {
    /// The area under the deletion curve, over a width of 1. Lower is better.
    pub fn deletion_area(&self) -> f64 {
        area(&self.deletion)
    }

    /// The area under the insertion curve, over a width of 1. Higher is better.
    pub fn insertion_area(&self) -> f64 {
        area(&self.insertion)
    }
}

fn area(curve: &[f64]) -> f64 {
    curve.windows(2).map(|ends| (ends[0] + ends[1]) / 2.0 / (curve.len() - 1) as f64).sum()
}

/// The output to follow, and a number per feature that is higher the more it supports that output.
pub(super) struct Ranking {
    pub output: usize,
    pub support: Vec<f64>,
}

impl Ranking {
    /// `label` is the row's predicted class.
    pub fn of(
        explanation: &Explanation,
        schema: &Schema,
        outputs: &Outputs,
        row: &[f64],
        label: usize,
    ) -> Result<Self> {
        let (name, mut support, is_rule) = match Kind::of(explanation) {
            Kind::Attribution(shares) | Kind::Surrogate(Surrogate { attribution: shares, .. }) => {
                (&shares.output, values_for(shares, schema, row)?, false)
            }
            Kind::Anchor(anchor) => {
                require_covered(anchor, schema, row)?;
                let mut support = vec![0.0; schema.features().len()];
                let ranked = top_features(explanation, schema, usize::MAX)?;
                for (place, feature) in ranked.into_iter().enumerate() {
                    support[feature] = 1.0 / (place + 1) as f64;
                }
                (&anchor.label, support, true)
            }
            Kind::Counterfactual(_) => {
                let cause = "a counterfactual does not rank the features behind a prediction";
                return Err(Error::Unsupported(cause.into()));
            }
        };
        let output = outputs.index_of(name)?;
        if !outputs.is_classifier() || output == label {
            return Ok(Self { output, support });
        }
        if is_rule || outputs.names().len() > 2 {
            let predicted = &outputs.names()[label];
            let cause = format!(
                "an explanation is of {name:?}, but its row's predicted class is {predicted:?}"
            );
            return Err(Error::Unsupported(cause));
        }
        support.iter_mut().for_each(|against| *against = -*against);
        Ok(Self { output: label, support })
    }
}

/// Each proper prefix of an order present, and then each proper suffix.
struct Walk {
    background_row: usize,
    weight: f64,
    order: Vec<usize>,
}

impl Job for Walk {
    fn steps(&self) -> usize {
        2 * (self.order.len() - 1)
    }

    fn advance(&self, step: usize, hybrid: &mut Hybrid<'_>) {
        let last = self.order.len() - 1;
        if step == 0 {
            hybrid.start_from(self.background_row);
        } else if step == last {
            hybrid.set(self.order[last], true);
        }
        hybrid.set(self.order[step % last], step < last);
    }
}

pub(super) async fn run(
    game: &mut Game<'_>,
    support: &[f64],
    budget: u64,
    key: StreamKey,
) -> Result<Curves> {
    let (background, features, stream) = (game.background(), support.len(), &mut key.stream());
    let most = MOST_WALKS.min((budget - game.spent()) as usize / (2 * features));
    let (rows, repeats) = (background.rows().len(), most / background.rows().len());
    let mut walks = 0..if repeats > 0 { rows * repeats } else { most };
    let next = |_: &Game<'_>| {
        let walk = walks.next()?;
        let (background_row, weight) = match repeats {
            0 => (background.draw(walk, most, stream), 1.0 / most as f64),
            _ => (walk % rows, background.weights()[walk % rows] / repeats as f64),
        };
        let mut order: Vec<usize> = (0..features).collect();
        order.shuffle(stream);
        order.sort_by(|&a, &b| (support[b] + 0.0).total_cmp(&(support[a] + 0.0)));
        Some(Walk { background_row, weight, order })
    };
    let mut means = vec![0.0; 2 * (features - 1)];
    let settle = |_: &Game<'_>, walk: &Walk, scores: &[f64]| {
        means.iter_mut().zip(scores).for_each(|(mean, score)| *mean += walk.weight * score);
    };
    game.play(next, settle).await?;

    let (base, prediction) = (&game.bases()[..], game.predictions());
    let (inserted, deleted) = means.split_at(features - 1);
    Ok(Curves {
        deletion: [prediction, deleted, base].concat(),
        insertion: [base, inserted, prediction].concat(),
        model_rows: game.spent(),
    })
}
