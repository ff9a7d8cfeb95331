//! Permutation importance.

use std::cell::Cell;

use ndarray::{ArrayView1, ArrayView2};
use xai_core::{
    Error, Result, Scale, Value, Warning, WarningKind,
    internal::{settings::out_of_range, stats::argmax, text::short_value},
    review::{FeatureMeasure, Importance, IntervalOver, Loss, Measure},
};

use crate::{
    circles::Circles,
    estimate::{self, Estimate},
    labels, occurrence,
    study::{Study, few_rows_warning},
};

/// The log loss takes a probability to be at least this, so that it stays finite.
const LEAST_PROBABILITY: f64 = 1e-7;

pub fn of(study: &Study<'_>, labels: &[Value]) -> Result<Importance> {
    let (shared, data) = (study.shared, &study.shared.data);
    let judge = Judge::new(study, labels::read(study, labels)?)?;
    let own = match study.decisions()?.filter(|_| judge.loss == Loss::ErrorRate) {
        Some(classes) => judge.errors(&classes, |row| row),
        None => judge.losses(study.scores()?, |row| row),
    };
    let features = data.schema().features();
    let circles = Circles::new(study, features.len(), "importance")?;
    let (count, taker) = (circles.swaps.len(), |at: usize| circles.swaps[at].taker);
    let mut rises = Vec::new();
    for feature in features {
        let write = |at, row: &mut [f64]| circles.write(data, feature.columns(), at, row);
        let losses = match judge.loss {
            Loss::ErrorRate => judge.errors(&study.decide_each(count, write)?, taker),
            _ => judge.losses(study.score_each(count, write)?.view(), taker),
        };
        let rise = circles.mean(|at, swap| losses[at] - own[swap.taker]).measure();
        rises.push(FeatureMeasure::from_parts(feature.name().into(), study.stated(rise)));
    }
    rises.sort_by(|a, b| b.measure.value.total_cmp(&a.measure.value));

    let settings: [(_, &dyn ToString); 2] = [("loss", &judge.loss), ("repeats", &circles.repeats)];
    let (rows, over) = (circles.sample.distinct_rows(), IntervalOver::PopulationAndShuffles);
    let mut scope = study.scope("permutation-importance", &settings, rows, over);
    let warnings = &mut scope.run.warnings;
    warnings.extend(few_rows_warning("the importance", &circles.sample.weights));
    for feature in features {
        let (share, culprit) = occurrence::judge_swaps(shared, feature.columns(), &circles.swaps);
        let what = format!("shuffling {}", feature.name());
        warnings.extend(occurrence::warning(shared, &what, share, culprit));
    }
    if judge.has_clipped.get() {
        let message = format!(
            "the model gives some true classes a probability below {LEAST_PROBABILITY:e}, which was \
             raised to that; such rows weigh heavily in the log loss, so compare with the error rate"
        );
        warnings.push(Warning::new(WarningKind::Clipped, message));
    }
    let [model_loss, constant_loss] =
        [own, judge.constant_losses()].map(|losses| judge.mean(&losses, &shared.weights));
    if model_loss.value >= constant_loss.value {
        let [model, constant] = [model_loss, constant_loss].map(|x| short_value(&x.value.into()));
        let message = format!(
            "the model's {} is {model}, which is no better than the {constant} of one answer for \
             every row; check that the labels belong to these rows and are what the model predicts",
            judge.loss
        );
        warnings.push(Warning::new(WarningKind::PoorFit, message));
    }
    Ok(Importance::from_parts(judge.loss, study.stated(model_loss), constant_loss, rises, scope))
}

/// Compares answers with the labels.
struct Judge<'a> {
    study: &'a Study<'a>,
    loss: Loss,
    labels: Vec<f64>,
    has_clipped: Cell<bool>,
}

impl<'a> Judge<'a> {
    fn new(study: &'a Study<'a>, labels: Vec<f64>) -> Result<Self> {
        let allowed: &[Loss] = match study.outputs().scale() {
            Scale::Probability => &[Loss::LogLoss, Loss::ErrorRate, Loss::SquaredError],
            Scale::Value => &[Loss::SquaredError, Loss::AbsoluteError],
            _ => &[Loss::ErrorRate],
        };
        let loss = study.settings.loss.unwrap_or(allowed[0]);
        if !allowed.contains(&loss) {
            let allowed = Vec::from_iter(allowed.iter().map(|loss| format!("the {loss}")));
            let allowed = format!("{} for this model", allowed.join(" or "));
            return Err(out_of_range("loss", format!("the {loss}"), allowed));
        }
        if !study.outputs().is_classifier() && study.shared.outputs.len() > 1 {
            let cause = "the model has several outputs, so set target to the one that has labels";
            return Err(Error::Unsupported(cause.into()));
        }
        Ok(Self { study, loss, labels, has_clipped: Cell::new(false) })
    }

    /// The error of each of the `classes`, which is for the row that `row_of` gives for its place.
    fn errors(&self, classes: &[usize], row_of: impl Fn(usize) -> usize) -> Vec<f64> {
        let is_wrong = |(at, &class)| f64::from(class as f64 != self.labels[row_of(at)]);
        classes.iter().enumerate().map(is_wrong).collect()
    }

    fn losses(&self, scores: ArrayView2<'_, f64>, row_of: impl Fn(usize) -> usize) -> Vec<f64> {
        let rows = scores.rows().into_iter().enumerate();
        rows.map(|(at, scores)| self.loss(scores, self.labels[row_of(at)])).collect()
    }

    fn loss(&self, scores: ArrayView1<'_, f64>, label: f64) -> f64 {
        let error = || scores[self.study.shared.outputs[0]] - label;
        match self.loss {
            Loss::LogLoss => {
                let probability = scores[label as usize];
                self.has_clipped.set(self.has_clipped.get() || probability < LEAST_PROBABILITY);
                -probability.clamp(LEAST_PROBABILITY, 1.0).ln()
            }
            Loss::AbsoluteError => error().abs(),
            Loss::ErrorRate => f64::from(argmax(scores.iter().copied()) as f64 != label),
            _ if !self.study.outputs().is_classifier() => error().powi(2),
            _ => {
                let errors = scores
                    .iter()
                    .zip(0..)
                    .map(|(p, class)| p - f64::from(f64::from(class) == label));
                // By custom, the Brier score of two classes counts the error of only one.
                errors.map(|error| error * error).sum::<f64>()
                    / if scores.len() == 2 { 2.0 } else { 1.0 }
            }
        }
    }

    /// Each row's loss under the best answer that is the same for all.
    fn constant_losses(&self) -> Vec<f64> {
        let (outputs, weights) = (self.study.outputs(), &self.study.shared.weights);
        let labels = self.labels.iter().copied();
        let best = |output: usize| match self.loss {
            _ if outputs.is_classifier() => estimate::mean(
                labels.clone().map(|label| f64::from(label == output as f64)),
                weights,
            ),
            Loss::AbsoluteError => median(&self.labels, weights),
            _ => estimate::mean(labels.clone(), weights),
        };
        let answer = Vec::from_iter((0..outputs.names().len()).map(best));
        labels.map(|label| self.loss(ArrayView1::from(&answer), label)).collect()
    }

    fn mean(&self, losses: &[f64], weights: &[f64]) -> Measure {
        match self.loss {
            Loss::ErrorRate => estimate::share(losses.iter().map(|&loss| loss > 0.0), weights),
            _ => Estimate::mean(losses.iter().copied(), weights).measure(),
        }
    }
}

fn median(numbers: &[f64], weights: &[f64]) -> f64 {
    let mut sorted = Vec::from_iter(numbers.iter().zip(weights));
    sorted.sort_by(|a, b| a.0.total_cmp(b.0));
    let mut left = weights.iter().sum::<f64>() / 2.0;
    let middle = sorted.into_iter().find(|(_, weight)| {
        left -= *weight;
        left <= 0.0
    });
    *middle.expect("the weights add up to more than their half").0
}
