//! Inputs with some features taken from the explained row and the rest from a background row.

use super::{
    background::{Background, clipped_logit},
    pair_trees::Scored,
};
use crate::{Feature, Result, internal::evaluator::Scorer};

/// The input that a [`Job`] edits from one step to the next.
pub struct Hybrid<'a> {
    cells: Vec<f64>,
    row: &'a [f64],
    background: &'a Background,
    absent: &'a [f64],
    /// The features that were set in this step, or `None` if any cell may have changed.
    changed: Option<Vec<usize>>,
}

impl Hybrid<'_> {
    /// Becomes this background row.
    pub fn start_from(&mut self, background_row: usize) {
        self.absent = self.background.rows().row(background_row).cells();
        self.cells.copy_from_slice(self.absent);
        self.changed = None;
    }

    /// Takes a feature from the explained row if `present`, or else from the background row.
    #[inline]
    pub fn set(&mut self, feature: usize, present: bool) {
        let source = if present { self.row } else { self.absent };
        if let Some(changed) = &mut self.changed {
            changed.push(feature);
        }
        for &column in self.background.schema().features()[feature].columns() {
            self.cells[column] = source[column];
        }
    }
}

/// A run of inputs whose scores are wanted together.
pub trait Job: Send + Sync {
    /// The number of inputs.
    fn steps(&self) -> usize;

    /// Turns the previous step's input into this step's. Step 0 finds any input there.
    fn advance(&self, step: usize, hybrid: &mut Hybrid<'_>);
}

/// One explained row against a background.
pub struct Game<'a> {
    background: &'a Background,
    row: &'a [f64],
    outputs: Vec<usize>,
    predictions: Vec<f64>,
    scorer: Scorer<'a>,
    spent: u64,
    clipped: bool,
}

impl<'a> Game<'a> {
    /// The game for these `outputs` of `row`, whose own `scores` count as one model row.
    pub fn new(
        background: &'a Background,
        row: &'a [f64],
        scores: &[f64],
        outputs: Vec<usize>,
        scorer: Scorer<'a>,
    ) -> Self {
        let clipped = background.clipped;
        let predictions = Vec::new();
        let mut game = Self { background, row, outputs, predictions, scorer, spent: 1, clipped };
        game.predictions = game.payoffs(scores);
        game
    }

    /// The background.
    pub fn background(&self) -> &'a Background {
        self.background
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.background.schema().features().len()
    }

    /// The model's outputs that are played for.
    pub fn outputs(&self) -> &[usize] {
        &self.outputs
    }

    /// The row's own score for each of them.
    pub fn predictions(&self) -> &[f64] {
        &self.predictions
    }

    /// The background's mean score for each of them.
    pub fn bases(&self) -> Vec<f64> {
        self.outputs.iter().map(|&output| self.background.base()[output]).collect()
    }

    /// What each output's values must add up to.
    pub fn totals(&self) -> Vec<f64> {
        self.predictions.iter().zip(self.bases()).map(|(own, base)| own - base).collect()
    }

    /// The model rows used so far.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Whether any probability had to be clipped.
    pub fn clipped(&self) -> bool {
        self.clipped
    }

    /// The features on which a background row differs from the explained one, without any that
    /// the model is known not to use. No other feature can change the output against that row.
    pub fn differing(&self, background_row: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (row, other) = (self.row, self.background.rows().row(background_row));
        let differs =
            move |f: &Feature| f.columns().iter().any(|&c| row[c].to_bits() != other[c].to_bits());
        let features = self.background.schema().features().iter().enumerate();
        let trees = self.background.trees.as_ref();
        features
            .filter(move |(index, feature)| {
                trees.is_none_or(|own| own.uses(*index)) && differs(feature)
            })
            .map(|(index, _)| index)
    }

    /// The features on which any background row differs from the explained one.
    pub fn active_features(&self) -> Vec<usize> {
        let mut active = vec![false; self.features()];
        for background_row in 0..self.background.rows().len() {
            self.differing(background_row).for_each(|feature| active[feature] = true);
            if active.iter().all(|&differs| differs) {
                break;
            }
        }
        (0..active.len()).filter(|&feature| active[feature]).collect()
    }

    /// Scores the jobs, and hands each in order to `settle` with its scores: steps × outputs.
    pub async fn play<J: Job>(
        &mut self,
        mut next_job: impl FnMut(&Self) -> Option<J> + Send,
        mut settle: impl FnMut(&Self, &J, &[f64]) + Send,
    ) -> Result<()> {
        let (row, background) = (self.row, self.background);
        let mut hybrid =
            Hybrid { cells: row.to_vec(), row, background, absent: row, changed: None };
        let mut held = next_job(self);
        while held.is_some() {
            let (mut jobs, mut rows) = (Vec::new(), 0);
            let chunk_rows = self.scorer.chunk_rows();
            while let Some(job) = held.take_if(|job| {
                jobs.is_empty() || (jobs.len() < chunk_rows && rows + job.steps() <= chunk_rows)
            }) {
                rows += job.steps();
                jobs.push(job);
                held = next_job(self);
            }
            let (mut current, mut step) = (0, 0);
            let mut advance = |hybrid: &mut Hybrid<'_>| {
                while step == jobs[current].steps() {
                    (current, step) = (current + 1, 0);
                }
                jobs[current].advance(step, hybrid);
                step += 1;
            };
            let scores = match background.trees.as_ref().filter(|trees| trees.is_quicker) {
                Some(trees) => {
                    self.scorer.count_unasked(rows)?;
                    let (mut sums, mut all) = (trees.sums(), Vec::new());
                    hybrid.changed = None;
                    for _ in 0..rows {
                        advance(&mut hybrid);
                        all.extend_from_slice(sums.of(&hybrid.cells, hybrid.changed.as_deref()));
                        hybrid.changed.get_or_insert_default().clear();
                    }
                    trees.scores(all)?
                }
                None => {
                    let write = |_, cells: &mut Vec<f64>| {
                        advance(&mut hybrid);
                        cells.extend_from_slice(&hybrid.cells);
                    };
                    self.scorer.score_each(rows, write).await?
                }
            };
            self.spent += rows as u64;
            let payoffs = self.payoffs(&scores);
            let mut rest = &payoffs[..];
            for job in &jobs {
                let own;
                (own, rest) = rest.split_at(job.steps() * self.outputs.len());
                settle(self, job, own);
            }
        }
        Ok(())
    }

    /// The cells of the explained row.
    pub(super) fn row(&self) -> &'a [f64] {
        self.row
    }

    /// Counts inputs that were scored from the trees against a background row, and returns their payoffs.
    pub(super) fn accept(&mut self, background_row: usize, scored: &Scored) -> Result<Vec<f64>> {
        self.scorer.count_unasked(scored.same_as.len())?;
        self.spent += scored.same_as.len() as u64;
        let mut payoffs = self.payoffs(&scored.scores);
        let theirs = Vec::from_iter(
            self.outputs.iter().map(|&own| self.background.score(background_row, own)),
        );
        for (payoffs, same_as) in payoffs.chunks_exact_mut(self.outputs.len()).zip(&scored.same_as)
        {
            if let Some(is_own) = *same_as {
                let known = if is_own { &self.predictions } else { &theirs };
                payoffs.iter_mut().zip(known).for_each(|(payoff, known)| *payoff = *known);
            }
        }
        Ok(payoffs)
    }

    /// Keeps the outputs that are played for, through the link.
    fn payoffs(&mut self, scores: &[f64]) -> Vec<f64> {
        let rows = scores.chunks_exact(self.background.base().len());
        let mut kept = Vec::with_capacity(rows.len() * self.outputs.len());
        rows.for_each(|row| kept.extend(self.outputs.iter().map(|&output| row[output])));
        if self.background.logit {
            kept.iter_mut().for_each(|score| *score = clipped_logit(*score, &mut self.clipped));
        }
        kept
    }
}
