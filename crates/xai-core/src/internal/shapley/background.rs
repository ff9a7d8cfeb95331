//! The reference rows that stand in for absent features.

use std::collections::HashMap;

use rand::RngExt;

use super::{PairTrees, WideTrees, strata::Line};
use crate::{
    Error, Result, Scale, Schema, Table,
    internal::{evaluator::Evaluator, random::Stream, stats::argmax, weights},
};

/// Under the logit link, probabilities are kept this far from 0 and 1.
pub const LOGIT_CLIP: f64 = 1e-7;

/// The distinct reference rows with their weights and scores, ordered by score so that neighbours
/// make good strata.
#[derive(Debug, Clone)]
pub struct Background {
    rows: Table,
    weights: Vec<f64>,
    pub(super) line: Line,
    scores: Vec<f64>,
    base: Vec<f64>,
    pub(super) logit: bool,
    pub(super) clipped: bool,
    /// The model's trees, if they are known and the table is wide.
    pub trees: Option<WideTrees>,
    /// The model's trees, if they are known and the table is narrow.
    pub pair_trees: Option<PairTrees>,
}

impl Background {
    /// Scores every distinct row of `data`, whose rows are [counted](weights::counted). With `logit`,
    /// the game is played on log-odds.
    pub fn new(evaluator: &Evaluator<'_>, data: &Table, logit: bool) -> Result<Self> {
        let scale = evaluator.outputs().scale();
        if logit && scale != Scale::Probability {
            let cause = format!("log-odds need probabilities, but the model returns a {scale}");
            return Err(Error::Unsupported(cause));
        }
        let mut positions = HashMap::new();
        let (mut firsts, mut counts) = (Vec::new(), Vec::new());
        for (index, (row, weight)) in data.rows().zip(weights::each(data)).enumerate() {
            let bits: Vec<u64> = row.iter().map(|cell| cell.to_bits()).collect();
            let position = *positions.entry(bits).or_insert_with(|| {
                firsts.push(index);
                counts.push(0.0);
                firsts.len() - 1
            });
            counts[position] += weight;
        }
        drop(positions);
        let raw = evaluator.score(data.select(firsts.iter().copied())?.values())?;

        let rank = |&row: &usize| {
            let top = argmax(raw.row(row).iter().copied());
            if raw.ncols() <= 2 { (0, raw[[row, 0]]) } else { (top, raw[[row, top]]) }
        };
        let mut order: Vec<usize> = (0..firsts.len()).collect();
        order.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("scores are finite"));

        let mut clipped = false;
        let scores: Vec<f64> = (order.iter().flat_map(|&row| raw.row(row)))
            .map(|&score| if logit { clipped_logit(score, &mut clipped) } else { score })
            .collect();
        let total = weights::total(data);
        let counts: Vec<f64> = order.iter().map(|&row| counts[row]).collect();
        let base = (0..raw.ncols()).map(|output| {
            let column = scores.iter().skip(output).step_by(raw.ncols());
            // Summing differences keeps a constant model's base exact.
            let differences = column.zip(&counts).map(|(score, n)| (score - scores[output]) * n);
            scores[output] + differences.sum::<f64>() / total
        });
        let outputs = raw.ncols();
        let ranked =
            order.iter().enumerate().map(|(place, row)| scores[place * outputs + rank(row).0]);
        let line = Line::new(&counts, &ranked.collect::<Vec<_>>());
        Ok(Self {
            rows: data.select(order.iter().map(|&row| firsts[row]))?.weighted(None),
            weights: counts.iter().map(|count| count / total).collect(),
            line,
            base: base.collect(),
            scores,
            logit,
            clipped,
            trees: None,
            pair_trees: None,
        })
    }

    /// The reference data's schema.
    pub fn schema(&self) -> &Schema {
        self.rows.schema()
    }

    /// The distinct rows.
    pub fn rows(&self) -> &Table {
        &self.rows
    }

    /// Each distinct row's share of the reference data.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// One distinct row's score for one output.
    pub fn score(&self, row: usize, output: usize) -> f64 {
        self.scores[row * self.base.len() + output]
    }

    /// Each output's mean over the reference data.
    pub fn base(&self) -> &[f64] {
        &self.base
    }

    /// Whether a reference row's probability was clipped to give it a logit.
    pub fn is_clipped(&self) -> bool {
        self.clipped
    }

    /// The most model rows that one explanation asks for at a time, given its budget.
    pub fn largest_request(&self, budget: u64) -> usize {
        let coalitions = 2_u64.saturating_pow(self.schema().features().len() as u32);
        budget.min(coalitions.saturating_mul(self.weights.len() as u64)) as usize
    }

    /// Draws a row by weight from stratum `index` of `count` equally heavy ones.
    pub fn draw(&self, index: usize, count: usize, stream: &mut Stream) -> usize {
        self.line.row_at((index as f64 + stream.random::<f64>()) / count as f64)
    }
}

/// The log-odds of `probability`. It sets `clipped` if that had to be moved away from 0 or 1.
pub fn clipped_logit(probability: f64, clipped: &mut bool) -> f64 {
    let inside = probability.clamp(LOGIT_CLIP, 1.0 - LOGIT_CLIP);
    *clipped |= inside != probability;
    (inside / (1.0 - inside)).ln()
}
