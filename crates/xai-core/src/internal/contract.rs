//! The check that a model is one fixed function, which every method that calls a model passes.
//!
//! An explainer keeps answers from when it was built, and takes each answer as the only one for its
//! input. So it scores a few *witness* rows when it is built, and again for each call. They always
//! go in a batch of their own, because a model's rounding may depend on the batch.

use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use super::{
    batch::ScoredRows, evaluator::Evaluator, stats::argmax, text::short_value, weights,
    witnesses::witnesses,
};
use crate::{
    Anchor, Attribution, Error, Fingerprint, Result, Run, Scale, Status, Stop, Table, Warning,
    WarningKind,
    explanation::{row_hashes, weighted_hashes},
};

/// How many ordinary reference rows are among the witnesses, and the fewest explained rows that are
/// scored again.
const CHECKED_ROWS: usize = 16;
/// A label hides most changes of a score, so a model of labels gets this many times the rows.
const LABEL_FACTOR: usize = 4;
/// How often the witnesses are scored again to find noise that a whole batch shares. That is done
/// when the explainer is built, and before the model is said to have changed.
const RETRIALS: usize = 4;
/// The share of an output's spread within which its answers for one batch count as equal.
const SAME_BATCH: f64 = 1e-4;
/// The same for a row in two different batches, where an ill-conditioned model rounds differently.
const OTHER_BATCH: f64 = 1e-2;

/// What a model answered when an explainer was built.
#[derive(Debug, Clone)]
pub struct Contract {
    witnesses: Table,
    scores: Array2<f64>,
    noise: Option<Noise>,
    fewest_repeats: usize,
    /// One in this many explained rows is scored again.
    repeat_every: usize,
    fingerprint: Arc<Fingerprint>,
    /// What records say of the reference rows' weights.
    weights: Option<String>,
}

/// The largest gap that was seen between a model's answers for one input.
#[derive(Debug, Clone, Copy)]
pub struct Noise(f64);

impl Contract {
    /// Scores witnesses that are drawn from the reference `data`.
    pub fn new(evaluator: &Evaluator<'_>, data: &Table) -> Result<Self> {
        Self::establish(evaluator, data, evaluator.outputs().scale() == Scale::Label)
    }

    /// The same for a method that explains only which class has the highest score.
    pub fn of_labels(evaluator: &Evaluator<'_>, data: &Table) -> Result<Self> {
        Self::establish(evaluator, data, true)
    }

    fn establish(evaluator: &Evaluator<'_>, data: &Table, is_label: bool) -> Result<Self> {
        let count = CHECKED_ROWS * if is_label { LABEL_FACTOR } else { 1 };
        let hashes = row_hashes(data);
        let witnesses = witnesses(data, &hashes, count)?;
        let scores = evaluator.score(witnesses.values())?;
        let mut noise = None;
        if evaluator.checks_model() {
            // Noise that a whole batch shares takes many calls to find, but few rows.
            let few = witnesses.select(0..count.min(witnesses.len()))?;
            noise = retry(evaluator, &few, &evaluator.score(few.values())?)?;
        }

        let labels = scores.map_axis(Axis(1), |row| argmax(row.iter().copied()) as f64);
        let answers = if is_label { labels.view().insert_axis(Axis(1)) } else { scores.view() };
        let hashes = weighted_hashes(data, hashes);
        let fingerprint =
            Fingerprint::new(noise.is_none().then_some(answers), Some(&hashes)).into();
        Ok(Self {
            witnesses,
            scores,
            noise,
            fewest_repeats: count,
            repeat_every: 1,
            fingerprint,
            weights: weights::describe(data),
        })
    }

    /// Scores only a sample of the explained rows again. That suits a method that asks the model
    /// about little more than those rows.
    #[must_use]
    pub fn sparing(self) -> Self {
        Self { repeat_every: 32, ..self }
    }

    /// `run` with the fingerprint of this model and reference data, and a note of any weights.
    pub fn stamp(&self, run: Run) -> Run {
        let run = weights::state(run, self.weights.clone());
        Run { fingerprint: Some(self.fingerprint.clone()), ..run }
    }

    /// Scores the rows to explain, and checks the model unless that is turned off.
    ///
    /// # Errors
    /// [`Error::ModelChanged`], or as [`ScoredRows::new`].
    pub fn score(
        &self,
        evaluator: &Evaluator<'_>,
        rows: &Table,
    ) -> Result<(ScoredRows, Option<Noise>)> {
        let rows = ScoredRows::new(evaluator, self.witnesses.schema(), rows)?;
        if self.noise.is_some() || !evaluator.checks_model() {
            return Ok((rows, self.noise));
        }
        let now = evaluator.score(self.witnesses.values())?;
        if difference(self.scores.view(), now.view()).is_some() {
            let noise = retry(evaluator, &self.witnesses, &now)?.ok_or(Error::ModelChanged)?;
            return Ok((rows, Some(noise)));
        }
        let noise = self.repeat(evaluator, &rows)?;
        Ok((rows, noise))
    }

    /// Scores explained rows again, in a batch that starts with a witness and has the rows in
    /// reverse. A model may be random only away from the witnesses, or depend on its batch.
    fn repeat(&self, evaluator: &Evaluator<'_>, rows: &ScoredRows) -> Result<Option<Noise>> {
        let all = rows.table().len();
        let count = self.fewest_repeats.max(all / self.repeat_every);
        let chosen = (0..count).rev().map(|place| place * all / count);
        let first = self.scores.row(0).to_vec();
        let (inputs, before): (Vec<_>, Vec<_>) = [(self.witnesses.row(0).cells(), &first[..])]
            .into_iter()
            .chain(chosen.map(|row| (rows.cells(row), rows.scores(row))))
            .unzip();
        let batch = Array2::from_shape_vec((inputs.len(), inputs[0].len()), inputs.concat());
        let again = evaluator.score(batch.expect("whole rows").view())?;

        let extents = Vec::from_iter(self.scores.columns().into_iter().map(extent));
        let pairs = before.iter().zip(again.rows()).flat_map(|(before, again)| {
            before.iter().zip(again).zip(&extents).map(|((&before, &again), &(least, most))| {
                // Only this row widens the spread, so that another's outlier cannot hide its noise.
                let spread = most.max(before) - least.min(before);
                ((before - again).abs(), (OTHER_BATCH * spread).max(1e-5 * before.abs()))
            })
        });
        Ok(largest_excess(pairs))
    }
}

/// The noise that shows when the `witnesses`, which got these `scores`, are scored again.
fn retry(
    evaluator: &Evaluator<'_>,
    witnesses: &Table,
    scores: &Array2<f64>,
) -> Result<Option<Noise>> {
    for _ in 0..RETRIALS {
        if let Some(noise) = difference(scores.view(), evaluator.score(witnesses.values())?.view())
        {
            return Ok(Some(noise));
        }
    }
    Ok(None)
}

/// How two sets of answers for one batch differ, beyond what summing in another order can cause.
fn difference(first: ArrayView2<'_, f64>, second: ArrayView2<'_, f64>) -> Option<Noise> {
    let has_32_bits =
        |scores: ArrayView1<'_, f64>| scores.iter().all(|&x| f64::from(x as f32) == x);
    // The first of two classes may have been worked out from the second, in 64 bits.
    let is_coarse = has_32_bits(first.column(first.ncols() - 1));
    largest_excess(first.columns().into_iter().zip(second.columns()).flat_map(|(first, second)| {
        let (least, most) = extent(first);
        let rounding = if is_coarse || least == most { 1e-6 } else { 1e-12 };
        let slack = (SAME_BATCH * (most - least)).max(rounding * most.max(-least));
        first.into_iter().zip(second).map(move |(first, second)| ((first - second).abs(), slack))
    }))
}

/// The largest gap that is beyond its own slack.
fn largest_excess(gaps: impl Iterator<Item = (f64, f64)>) -> Option<Noise> {
    gaps.filter(|(gap, slack)| gap > slack).map(|(gap, _)| gap).reduce(f64::max).map(Noise)
}

fn extent(scores: ArrayView1<'_, f64>) -> (f64, f64) {
    scores.fold((f64::MAX, f64::MIN), |(least, most), &x| (least.min(x), most.max(x)))
}

impl Noise {
    /// Takes the error bars and any claim to be exact from an attribution, and says why.
    pub fn withhold_errors(self, attribution: &mut Attribution) {
        for feature in &mut attribution.features {
            (feature.std_error, feature.margin_of_error) = (None, None);
        }
        self.warn(&mut attribution.run, "these values have no error bars");
    }

    /// Takes the bounds and the certificate from a rule, and says why.
    pub fn withhold_certificate(self, anchor: &mut Anchor) {
        if matches!(anchor.status, Status::Certified | Status::NoConditionNeeded) {
            anchor.status = Status::Accepted;
        }
        (anchor.precision_lower, anchor.precision_upper) = (0.0, 1.0);
        self.warn(&mut anchor.run, "this rule cannot be certified");
    }

    /// What was seen, what follows from it, and what to do.
    pub fn message(self, consequence: &str) -> String {
        format!(
            "the model's answers for one input differed by up to {}, so {consequence}; turn off \
             dropout, sampling and batch statistics, or explain the mean of many answers",
            short_value(&self.0.into())
        )
    }

    fn warn(self, run: &mut Run, consequence: &str) {
        if matches!(run.stop, Stop::Exact | Stop::TargetReached) {
            run.stop = Stop::Finished;
        }
        run.warnings.push(Warning::new(WarningKind::RandomModel, self.message(consequence)));
    }
}
