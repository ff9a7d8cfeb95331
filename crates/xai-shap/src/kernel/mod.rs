//! Algorithm 7: Shapley values as the weights of a regression on coalitions.

mod coalitions;
mod regression;

use xai_core::{
    Result,
    internal::{
        random::Stream,
        shapley::{Estimate, Game, Hybrid, Job},
    },
};

use coalitions::{Coalitions, Pair};
use regression::Observation;

/// With fewer pairs per feature than this, the regression's error cannot be estimated.
const FEWEST_PAIRS_PER_FEATURE: u64 = 5;

/// Every pair is kept for the jackknife, with a byte per player.
const MOST_PAIRS: u64 = 1 << 20;
const MOST_MEMBERS: u64 = 1 << 27;

/// A coalition and its complement, against one background row or each of them.
struct PairJob<'a> {
    pair: Pair,
    players: &'a [usize],
    background_rows: std::ops::Range<usize>,
}

impl Job for PairJob<'_> {
    fn steps(&self) -> usize {
        2 * self.background_rows.len()
    }

    fn advance(&self, step: usize, hybrid: &mut Hybrid<'_>) {
        let complement = step % 2 == 1;
        if !complement {
            hybrid.start_from(self.background_rows.start + step / 2);
        }
        for (&player, &member) in self.players.iter().zip(&self.pair.members) {
            hybrid.set(player, member != complement);
        }
    }
}

pub(crate) fn least_budget(features: usize, background_rows: usize) -> u64 {
    let exact = coalitions::pair_count(features).saturating_mul(2 * background_rows as u64);
    exact.min(2 * FEWEST_PAIRS_PER_FEATURE * features as u64)
}

/// Returns an estimate per output, and whether they are exact.
pub(crate) async fn estimate(
    game: &mut Game<'_>,
    rows: u64,
    stream: &mut Stream,
) -> Result<(Vec<Estimate>, bool)> {
    let (players, background) = (game.active_features(), game.background());
    let all_rows = background.rows().len();
    let most_pairs = MOST_PAIRS.min(MOST_MEMBERS / players.len().max(1) as u64);
    let affordable = most_pairs.min(rows / 2 / all_rows as u64);
    let whole_background = affordable
        >= coalitions::pair_count(players.len())
            .min(FEWEST_PAIRS_PER_FEATURE * players.len() as u64);
    let mut coalitions = if whole_background {
        Coalitions::enumerating(players.len(), affordable)
    } else {
        Coalitions::sampling(players.len(), most_pairs.min(rows / 2))
    };
    let exact = coalitions.is_complete();

    let next = |_: &Game<'_>| {
        let pair = coalitions.next(stream)?;
        let background_rows = if whole_background {
            0..all_rows
        } else {
            let row = background.draw(0, 1, stream);
            row..row + 1
        };
        Some(PairJob { pair, players: &players, background_rows })
    };
    let mut observations = Vec::new();
    let settle = |game: &Game<'_>, job: &PairJob<'_>, scores: &[f64]| {
        let outputs = game.outputs().len();
        let mut contrasts = vec![0.0; outputs];
        for (row, scores) in job.background_rows.clone().zip(scores.chunks_exact(2 * outputs)) {
            let weight = if whole_background { background.weights()[row] } else { 1.0 };
            for (slot, contrast) in contrasts.iter_mut().enumerate() {
                *contrast += weight * (scores[slot] - scores[outputs + slot]);
            }
        }
        observations.push(Observation { pair: job.pair.clone(), contrasts });
    };
    game.play(next, settle).await?;

    let fits = regression::fit(players.len(), &observations, &game.totals())?;
    let spread = |fit: Estimate| {
        let mut estimate = Estimate::zeros(game.features());
        for (place, &feature) in players.iter().enumerate() {
            estimate.values[feature] = fit.values[place];
            estimate.variances[feature] = fit.variances[place];
            estimate.freedom[feature] = fit.freedom[place];
        }
        estimate
    };
    Ok((fits.into_iter().map(spread).collect(), exact))
}
