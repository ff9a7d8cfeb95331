//! The check that a model is one fixed function, which every method that calls a model passes.
//!
//! An explainer keeps answers from when it was built, and takes each answer as the only one for its
//! input. So it scores a few *witness* rows when it is built, and again along with the rows of each
//! call. If the answers differ, one more call tells a model that has changed from a random one.

use std::{collections::BTreeMap, sync::Arc};

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use rand::RngExt;

use super::{batch::ScoredRows, evaluator::Evaluator, random::StreamKey, stats::argmax};
use crate::{
    Anchor, Attribution, Error, Feature, Fingerprint, Result, Run, Scale, Status, Stop, Table,
    Warning, WarningKind,
    explanation::{places_in_alphabet, row_hashes},
};

/// The most reference rows among the witnesses, which also hold as many mixtures of those rows. As
/// many of the explained rows are repeated, since a model may be random only away from the former.
const REAL_WITNESSES: usize = 16;
/// A label hides most changes of a score, so a model of labels gets this many times the rows.
const LABEL_FACTOR: usize = 8;
/// How often the witnesses are repeated to find noise that is rare, before the model is said to
/// have changed.
const RETRIALS: usize = 8;
/// A model's rounding may depend on its batch. Answers count as equal within the larger of these
/// shares of their spread and of their size.
const SLACK: (f64, f64) = (1e-4, 1e-5);

/// What a model answered when an explainer was built.
#[derive(Debug, Clone)]
pub struct Contract {
    witnesses: Table,
    scores: Array2<f64>,
    repeats: usize,
    fingerprint: Arc<Fingerprint>,
}

/// The largest gap that was seen between a model's answers for one input.
#[derive(Debug, Clone, Copy)]
pub struct Noise(f64);

impl Contract {
    /// Scores witnesses that are drawn from the reference `data`, in one call.
    pub fn new(evaluator: &Evaluator<'_>, data: &Table) -> Result<Self> {
        Self::establish(evaluator, data, evaluator.outputs().scale() == Scale::Label)
    }

    /// The same for a method that explains only which class has the highest score.
    pub fn of_labels(evaluator: &Evaluator<'_>, data: &Table) -> Result<Self> {
        Self::establish(evaluator, data, true)
    }

    fn establish(evaluator: &Evaluator<'_>, data: &Table, is_label: bool) -> Result<Self> {
        let count = REAL_WITNESSES * if is_label { LABEL_FACTOR } else { 1 };
        let hashes = row_hashes(data);
        let witnesses = witnesses(data, &hashes, count)?;
        let scores = evaluator.score(witnesses.values())?;
        let labels = scores.rows().into_iter().map(|row| argmax(row.iter().copied()) as f64);
        let answers: Vec<_> =
            if is_label { labels.collect() } else { scores.iter().copied().collect() };
        let fingerprint = Fingerprint::new(answers, Some(&hashes)).into();
        Ok(Self { witnesses, scores, repeats: count, fingerprint })
    }

    /// `run` with the fingerprint of this model and reference data.
    pub fn stamp(&self, run: Run) -> Run {
        Run { fingerprint: Some(self.fingerprint.clone()), ..run }
    }

    /// Scores the rows to explain, and checks the model in the same call unless that is turned off.
    ///
    /// # Errors
    /// [`Error::ModelChanged`], or as [`ScoredRows::new`].
    pub fn score(
        &self,
        evaluator: &Evaluator<'_>,
        rows: &Table,
    ) -> Result<(ScoredRows, Option<Noise>)> {
        let schema = self.witnesses.schema();
        if !evaluator.checks_model() || rows.is_empty() {
            return Ok((ScoredRows::new(evaluator, schema, rows)?, None));
        }
        let (rows, count) = (rows.aligned_to(schema)?, rows.len());
        let repeated = Vec::from_iter((0..self.repeats).map(|place| place * count / self.repeats));
        let again = rows.values().select(Axis(0), &repeated);
        let batch = stacked(&[rows.values(), again.view(), self.witnesses.values()]);
        let mut scores = evaluator.score(batch.view())?;

        let witnessed = scores.slice(s![count + self.repeats.., ..]);
        let first = stacked(&[scores.select(Axis(0), &repeated).view(), self.scores.view()]);
        let slack = slack(first.view());
        let mut gap = largest_gap(first.view(), scores.slice(s![count.., ..]));
        if gap > slack {
            let own = largest_gap(
                first.slice(s![..self.repeats, ..]),
                scores.slice(s![count..count + self.repeats, ..]),
            );
            let retried = evaluator.score(stacked(&[self.witnesses.values(); RETRIALS]).view())?;
            gap = own.max(largest_gap(stacked(&[witnessed; RETRIALS]).view(), retried.view()));
            if gap <= slack {
                return Err(Error::ModelChanged);
            }
        }
        scores.slice_collapse(s![..count, ..]);
        Ok((ScoredRows::with_scores(rows, scores), (gap > slack).then_some(Noise(gap))))
    }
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
            "the model's answers for one input differed by up to {:.1e}, so {consequence}; turn off \
             dropout, sampling and batch statistics, or explain the mean of many answers",
            self.0
        )
    }

    fn warn(self, run: &mut Run, consequence: &str) {
        if matches!(run.stop, Stop::Exact | Stop::TargetReached) {
            run.stop = Stop::Finished;
        }
        run.fingerprint = None;
        run.warnings.push(Warning::new(WarningKind::RandomModel, self.message(consequence)));
    }
}

/// Up to `count` distinct rows, and as many mixtures of their features, which is what the methods
/// ask a model about. The order of the rows and columns of `data` plays no part in the choice.
fn witnesses(data: &Table, hashes: &[u64], count: usize) -> Result<Table> {
    let mut lowest = BTreeMap::new();
    for (row, &hash) in hashes.iter().enumerate() {
        if lowest.len() < count || lowest.last_key_value().is_some_and(|(&last, _)| hash < last) {
            lowest.insert(hash, row);
            if lowest.len() > count {
                lowest.pop_last();
            }
        }
    }
    let real = Vec::from_iter(lowest.into_values());
    let mut rows = data.values().select(Axis(0), &real.repeat(2));
    let features = data.schema().features();
    for (feature, place) in
        features.iter().zip(places_in_alphabet(features.iter().map(Feature::name)))
    {
        let stream = &mut StreamKey::new(place, "witnesses").stream();
        for mut mixture in rows.rows_mut().into_iter().skip(real.len()) {
            let donor = data.row(real[stream.random_range(0..real.len())]);
            feature.columns().iter().for_each(|&column| mixture[column] = donor[column]);
        }
    }
    Table::new(data.schema().clone(), rows)
}

fn stacked(blocks: &[ArrayView2<'_, f64>]) -> Array2<f64> {
    concatenate(Axis(0), blocks).expect("the blocks are equally wide")
}

fn largest_gap(first: ArrayView2<'_, f64>, second: ArrayView2<'_, f64>) -> f64 {
    first.iter().zip(second).fold(0.0, |gap, (first, second)| gap.max((first - second).abs()))
}

fn slack(scores: ArrayView2<'_, f64>) -> f64 {
    let of_output = |scores: ndarray::ArrayView1<'_, f64>| {
        let (least, most) = scores.fold((f64::MAX, f64::MIN), |(a, b), &x| (a.min(x), b.max(x)));
        (SLACK.0 * (most - least)).max(SLACK.1 * most.max(-least))
    };
    scores.columns().into_iter().map(of_output).fold(0.0, f64::max)
}
