//! Sampled Shapley values of sparse rows.
//!
//! Against one reference row, only the columns that either row stores can matter. A *walk* turns
//! that reference row into the explained row a column at a time, in a random order and then in the
//! reverse one. Two reference rows are drawn from each stratum of similar predictions, and the
//! difference between their walks gives the error. The dense estimator works in the same way.

use std::sync::Arc;

use rand::seq::SliceRandom;
use xai_core::{
    Attribution, Error, Result, Run, Scale, Stop, Warning, WarningKind,
    internal::{
        contract::Contract,
        evaluator::{Evaluator, Resources},
        random::{Stream, StreamKey},
        settings::require,
        shapley::{Background, Estimate, LOGIT_CLIP},
        stats::{Moments, t_95},
    },
};

use super::{
    SparseRows, SparseSubject,
    listing::{Listing, Share},
    model::row_numbers,
    rows::Pair,
};

const DEFAULT_BUDGET: u64 = 50_000;
/// The fewest strata that give an estimate and a usable error.
const FEWEST_STRATA: usize = 4;
/// A walk's work grows with the square of its rows' entries.
const MOST_ENTRIES: usize = 10_000;
/// The most scores that are held for one explained row.
const MOST_SCORES: u64 = 20_000_000;

/// Samples the values of some `outputs`.
pub(super) struct Sampler {
    /// Its rows are the reference rows' numbers.
    background: Background,
    contract: Contract,
    /// How many entries the reference rows have.
    lengths: Moments,
    seed: u64,
    budget: Option<u64>,
    logit: bool,
    outputs: Vec<usize>,
}

struct Walk {
    /// The reference row's position in the background.
    from: usize,
    /// The share of the reference data that it stands for.
    weight: f64,
    pairs: Vec<Pair>,
    /// The positions of the pairs whose cells differ, in the order that they are changed.
    order: Vec<usize>,
}

impl Sampler {
    pub fn new(
        subject: &SparseSubject,
        reference: &SparseRows,
        (seed, budget, logit): (u64, Option<u64>, bool),
        outputs: Vec<usize>,
        resources: &Resources,
    ) -> Result<Self> {
        require_short(reference)?;
        let (most, given) = (MOST_SCORES / outputs.len() as u64, budget.unwrap_or(DEFAULT_BUDGET));
        let limit = format_args!("at most {most} for this wide matrix, or more with one target");
        require(given <= most, "budget", given, limit)?;
        let (model, numbers) =
            (subject.numbered(reference, reference), row_numbers(0..reference.len())?);
        let numbers = reference.weigh(0..reference.len(), numbers)?;
        let evaluator = Evaluator::new(&model, numbers.schema(), resources)?;
        Ok(Self {
            background: Background::new(&evaluator, &numbers, logit)?,
            contract: Contract::new(&evaluator, &numbers)?,
            lengths: (0..reference.len()).map(|row| reference.columns(row).len() as f64).collect(),
            seed,
            budget,
            logit,
            outputs,
        })
    }

    /// A listing for each output, and each row's own version of `run`.
    pub fn explain(
        &self,
        subject: &SparseSubject,
        reference: &SparseRows,
        rows: &SparseRows,
        run: &Run,
        resources: &Resources,
    ) -> Result<(Vec<Listing>, Vec<Run>)> {
        require_short(rows)?;
        let model = subject.numbered(reference, rows);
        let numbers = row_numbers(reference.len()..reference.len() + rows.len())?;
        let evaluator = Evaluator::new(&model, numbers.schema(), resources)?;
        let (scored, noise) = self.contract.score(&evaluator, &numbers)?;
        let mut run = run.clone();
        run.stop = Stop::BudgetSpent;
        if let Some(noise) = noise {
            let mut blank =
                Attribution::new(numbers.schema(), [0.0], "", Scale::Value, 0.0, &[0.0])?;
            noise.withhold_errors(&mut blank);
            run.warnings.extend(blank.run.warnings);
        }
        let pairs = rows.len() * self.outputs.len();
        let mut listings =
            Vec::from_iter(self.outputs.iter().map(|&o| Listing::new(o, pairs, false)));
        let mut runs = Vec::with_capacity(rows.len());
        for row in 0..rows.len() {
            let walks = self.draw(reference, rows, row)?;
            let scores = self.score(subject, &walks, rows.width(), resources)?;
            let own = Vec::from_iter(self.payoffs(scored.scores(row)));
            for (slot, listing) in listings.iter_mut().enumerate() {
                let steps = scores.iter().skip(slot).step_by(own.len()).copied();
                self.tally(&walks, steps, own[slot], noise.is_some(), listing);
            }
            let spent = 1 + (scores.len() / own.len()) as u64;
            runs.push(self.run_of_row(&run, spent, scores.iter().chain(&own).copied()));
            resources.count_explained(1);
        }
        Ok((listings, runs))
    }

    /// Two walks for each of as many strata as the budget affords.
    fn draw(&self, reference: &SparseRows, rows: &SparseRows, row: usize) -> Result<Vec<Walk>> {
        let stream = &mut rows.keyed(row, StreamKey::new(self.seed, "sparse shap")).stream();
        let room = self.budget.unwrap_or(DEFAULT_BUDGET).saturating_sub(1);
        // Four standard deviations of slack make a redraw, and the bias it brings, negligible.
        let cost = 2.0 * (rows.columns(row).len() as f64 + self.lengths.mean()).max(1.0);
        let spread = 2.0 * self.lengths.variance().max(0.0).sqrt();
        let likely = (room as f64 - 4.0 * spread * (room as f64 / cost).sqrt()) / cost;
        let mut count = (likely as usize / 2).max(FEWEST_STRATA);
        loop {
            let walks =
                Vec::from_iter(self.starts(count, stream).into_iter().map(|(from, weight)| {
                    let other = self.background.rows().row(from)[0] as usize;
                    Walk::new(from, weight, rows.paired(row, reference, other), stream)
                }));
            let steps = walks.iter().map(Walk::steps).sum::<usize>() as u64;
            if steps <= room || count == FEWEST_STRATA {
                let least = format_args!("at least {} for this data", steps + 1);
                return require(steps <= room || self.budget.is_none(), "budget", room + 1, least)
                    .map(|()| walks);
            }
            count = (count - count.div_ceil(20)).max(FEWEST_STRATA);
        }
    }

    /// The reference row and the weight of both walks of up to `count` strata. If those are enough for
    /// every row to have its own, no row is left to chance.
    fn starts(&self, count: usize, stream: &mut Stream) -> Vec<(usize, f64)> {
        let weights = self.background.weights();
        let Some(spare) = count.checked_sub(weights.len()) else {
            let draw = |walk| (self.background.draw(walk / 2, count, stream), 0.5 / count as f64);
            return (0..2 * count).map(draw).collect();
        };
        let of_row = |(row, weight): (usize, &f64)| {
            let walks = 2 * (1 + (spare as f64 * weight) as usize);
            std::iter::repeat_n((row, weight / walks as f64), walks)
        };
        weights.iter().enumerate().flat_map(of_row).collect()
    }

    /// The payoffs of all the walks' steps in turn: steps × outputs.
    fn score(
        &self,
        subject: &SparseSubject,
        walks: &[Walk],
        width: usize,
        resources: &Resources,
    ) -> Result<Vec<f64>> {
        let (mut payoffs, mut batch) = (Vec::new(), SparseRows::without_rows(width));
        let mut flush = |batch: &mut SparseRows| {
            let full = std::mem::replace(batch, SparseRows::without_rows(width));
            for scores in subject.score(&full, resources)?.rows() {
                payoffs.extend(self.payoffs(&scores.to_vec()));
            }
            Ok::<_, Error>(())
        };
        for walk in walks {
            let mut cells = Vec::from_iter(walk.pairs.iter().map(|pair| pair.other));
            for step in 0..walk.steps() {
                walk.advance(step, &mut cells);
                batch
                    .push(walk.pairs.iter().zip(&cells).filter_map(|(p, &c)| Some((p.column, c?))));
                // A batch is copied on its way to the model, which may copy it again.
                if batch.bytes() >= resources.batch_memory / 3 {
                    flush(&mut batch)?;
                }
            }
        }
        if batch.len() > 0 {
            flush(&mut batch)?;
        }
        Ok(payoffs)
    }

    fn payoffs(&self, scores: &[f64]) -> impl Iterator<Item = f64> {
        self.outputs.iter().map(|&o| if self.logit { clipped_logit(scores[o]) } else { scores[o] })
    }

    /// Adds one row's estimates to a listing, given its output's payoff at each of the `steps`.
    fn tally(
        &self,
        walks: &[Walk],
        mut steps: impl Iterator<Item = f64>,
        prediction: f64,
        is_random: bool,
        listing: &mut Listing,
    ) {
        let mut columns = Vec::from_iter(walks.iter().flat_map(Walk::players));
        columns.sort_unstable();
        columns.dedup();
        let mut estimate = Estimate::zeros(columns.len());
        let mut spreads = vec![Spread::default(); columns.len()];
        // For each stratum, how far each column's share is from one of its walks to the other.
        let mut gaps = Vec::new();
        for stratum in walks.chunks(2) {
            let mut signed = Vec::new();
            for (walk, sign) in stratum.iter().zip([1.0, -1.0]) {
                let start = self.background.score(walk.from, listing.output);
                let gains = walk.gains(start, prediction, &mut steps);
                for (column, [forward, backward]) in walk.players().zip(gains) {
                    let place = columns.partition_point(|&other| other < column);
                    let share = walk.weight * (forward + backward) / 2.0;
                    estimate.values[place] += share;
                    estimate.allow_for_unseen(walk.weight * (forward - backward).abs() / 2.0);
                    signed.push((place, sign * share));
                }
            }
            signed.sort_by_key(|&(place, _)| place);
            for both in signed.chunk_by(|a, b| a.0 == b.0) {
                spreads[both[0].0].add(both.iter().map(|(_, share)| share).sum());
            }
            gaps.push(signed);
        }
        for (place, spread) in spreads.iter().enumerate() {
            (estimate.variances[place], estimate.freedom[place]) =
                (spread.variance, spread.freedom());
        }
        let base = self.background.base()[listing.output];
        let sampled = Vec::from_iter(0..columns.len());
        estimate.close_gap(prediction - base, &sampled);
        // Closing a gap that the samples do not account for adds the same variance to every value.
        let missed = spreads.first().map_or(0.0, |first| estimate.variances[0] - first.variance);
        estimate.doubt_steady_values(&sampled);

        let errors = |variance: f64, freedom| match variance.sqrt() {
            _ if is_random => [f64::NAN; 2],
            0.0 => [0.0; 2],
            error => [error, error * t_95(freedom)],
        };
        let shares = columns.iter().enumerate().map(|(place, &column)| Share {
            errors: errors(estimate.variances[place], estimate.freedom[place]),
            ..Share::exact(column, estimate.values[place])
        });
        let mut shares = Vec::from_iter(shares.filter(|s| s.value != 0.0 || s.errors != [0.0; 2]));
        listing.push([base, prediction], &mut shares, |listed, _| {
            let mut spread = Spread::default();
            let is_rest =
                Vec::from_iter(columns.iter().map(|&c| listed.iter().all(|s| s.column != c)));
            for gaps in &gaps {
                spread.add(
                    gaps.iter().filter(|(place, _)| is_rest[*place]).map(|(_, gap)| gap).sum(),
                );
            }
            let value = prediction - base - Share::sum(listed);
            let variance = (spread.variance + missed).max(estimate.unseen_variance);
            Share { column: 0, value, errors: errors(variance, spread.freedom()) }
        });
    }

    fn run_of_row(&self, run: &Run, spent: u64, payoffs: impl Iterator<Item = f64>) -> Run {
        let mut run = run.clone();
        run.model_rows = spent;
        let budget = self.budget.unwrap_or(DEFAULT_BUDGET.max(spent));
        Arc::make_mut(&mut run.settings).insert("budget".into(), budget.to_string());
        let of_reference = (0..self.background.rows().len())
            .flat_map(|row| self.outputs.iter().map(move |&o| self.background.score(row, o)));
        let is_clipped = |payoff: f64| payoff <= clipped_logit(0.0) || payoff >= clipped_logit(1.0);
        if self.logit && payoffs.chain(of_reference).any(is_clipped) {
            let message = format!(
                "probabilities within {LOGIT_CLIP:e} of 0 or 1 were clipped, and the log-odds \
                 depend on that limit"
            );
            run.warnings.push(Warning::new(WarningKind::Clipped, message));
        }
        run
    }
}

impl Walk {
    fn new(from: usize, weight: f64, pairs: Vec<Pair>, stream: &mut Stream) -> Self {
        let differs =
            |&at: &usize| pairs[at].own.map(f64::to_bits) != pairs[at].other.map(f64::to_bits);
        let mut order = Vec::from_iter((0..pairs.len()).filter(differs));
        order.shuffle(stream);
        Self { from, weight, pairs, order }
    }

    fn players(&self) -> impl Iterator<Item = u32> {
        self.order.iter().map(|&at| self.pairs[at].column)
    }

    /// The rows that lie between its two ends, whose own scores are known already.
    fn steps(&self) -> usize {
        2 * self.order.len().saturating_sub(1)
    }

    /// Turns the previous step's `cells` into this step's. They start as the reference row's.
    fn advance(&self, step: usize, cells: &mut [Option<f64>]) {
        let last = self.order.len() - 1;
        if step == last {
            cells.iter_mut().zip(&self.pairs).for_each(|(cell, pair)| *cell = pair.other);
        }
        let at = self.order[if step < last { step } else { 2 * last - step }];
        cells[at] = self.pairs[at].own;
    }

    /// What each player adds on the way from `start` to `end`, in both orders. It takes its own
    /// payoffs from `steps`.
    fn gains(&self, start: f64, end: f64, steps: &mut impl Iterator<Item = f64>) -> Vec<[f64; 2]> {
        let count = self.order.len();
        let [forward, backward] = [(); 2].map(|()| {
            let between = steps.by_ref().take(self.steps() / 2);
            Vec::from_iter([start].into_iter().chain(between).chain([end]))
        });
        let gains = |at: usize| {
            [forward[at + 1] - forward[at], backward[count - at] - backward[count - at - 1]]
        };
        (0..count).map(gains).collect()
    }
}

/// The variance of a sum over strata.
#[derive(Clone, Copy, Default)]
struct Spread {
    variance: f64,
    squares: f64,
}

impl Spread {
    /// Adds a stratum whose two weighted shares differ by `gap`.
    fn add(&mut self, gap: f64) {
        self.variance += gap.powi(2);
        self.squares += gap.powi(4);
    }

    /// Welch and Satterthwaite's degrees of freedom.
    fn freedom(self) -> f64 {
        if self.squares > 0.0 { self.variance.powi(2) / self.squares } else { f64::INFINITY }
    }
}

fn clipped_logit(probability: f64) -> f64 {
    let inside = probability.clamp(LOGIT_CLIP, 1.0 - LOGIT_CLIP);
    (inside / (1.0 - inside)).ln()
}

fn require_short(rows: &SparseRows) -> Result<()> {
    if rows.longest() <= MOST_ENTRIES {
        return Ok(());
    }
    Err(Error::Schema(format!(
        "a row has {} entries, and sampling is limited to {MOST_ENTRIES}; the margin of a linear \
         model or of boosted trees has no such limit",
        rows.longest()
    )))
}
