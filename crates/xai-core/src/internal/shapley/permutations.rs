//! Shapley values as a mean over background rows, each played as a small game of its own.
//!
//! Against one background row, only the features that differ from it are players. That game is
//! enumerated, or sampled by walks: add the features in a random order, then in the reverse one.
//! Every row has its own orders, so the errors average out. They are measured between repeats on
//! the same stratum, because the spread between strata is not sampling error.

use rand::seq::SliceRandom;

use super::{Estimate, Game, Hybrid, Job, PairTrees, Plan, plan::Stratum};
use crate::{
    Result,
    internal::{random::Stream, stats::Moments},
};

/// With fewer inputs for each background row, cutting the trees down to it takes longer than it saves.
const INPUTS_WORTH_PAIR_TREES: u64 = 64;
/// The most pairs of walks that are scored from the trees at once.
const WALKS_AT_ONCE: usize = 64;

struct Visit {
    row: usize,
    /// The players, in a walk's order if `walk`.
    players: Vec<usize>,
    walk: bool,
    /// The stratum's weight, on its last visit.
    closes: Option<f64>,
}

impl Job for Visit {
    fn steps(&self) -> usize {
        let players = self.players.len();
        if self.walk { 2 * players } else { 1 << players }.saturating_sub(2)
    }

    fn advance(&self, step: usize, hybrid: &mut Hybrid<'_>) {
        let last = self.players.len() - 1;
        if step == 0 || (self.walk && step == last) {
            hybrid.start_from(self.row);
        }
        if self.walk {
            hybrid.set(self.players[if step < last { step } else { 2 * last - step }], true);
        } else {
            // The coalition is the binary number `step + 1`, so only its lowest bits change.
            let carried = step.trailing_ones() as usize;
            self.players[..carried].iter().for_each(|&player| hybrid.set(player, false));
            hybrid.set(self.players[carried], true);
        }
    }
}

impl Visit {
    /// Writes each player's share of `full - empty`, given the steps' scores. Returns the most that
    /// a walk's two directions disagreed by, which is 0 unless the players interact.
    fn share_out(
        &self,
        empty: f64,
        full: f64,
        score: impl Fn(usize) -> f64,
        shares: &mut [f64],
    ) -> f64 {
        let (count, mut interaction) = (self.players.len(), 0.0_f64);
        shares.fill(0.0);
        if self.walk {
            let along = |offset: usize, added: usize| match added {
                0 => empty,
                _ if added == count => full,
                _ => score(offset + added - 1),
            };
            for (place, &player) in self.players.iter().enumerate() {
                let forward = along(0, place + 1) - along(0, place);
                let backward =
                    along(count - 1, count - place) - along(count - 1, count - place - 1);
                shares[player] = (forward + backward) / 2.0;
                interaction = interaction.max((forward - backward).abs());
            }
        } else if count > 0 {
            let inner = (0..self.steps()).map(score);
            let payoffs: Vec<f64> = [empty].into_iter().chain(inner).chain([full]).collect();
            let weights = shapley_weights(count);
            for (bit, &player) in self.players.iter().enumerate() {
                let without = (0..payoffs.len()).filter(|coalition| coalition >> bit & 1 == 0);
                let gain = |c: usize| {
                    weights[c.count_ones() as usize] * (payoffs[c | 1 << bit] - payoffs[c])
                };
                shares[player] = without.map(gain).sum();
            }
        }
        interaction
    }
}

/// For each size s, the chance s!(n−s−1)!/n! that a player joins one given coalition of that size.
fn shapley_weights(players: usize) -> Vec<f64> {
    let mut weights = vec![1.0 / players as f64];
    for size in 1..players {
        weights.push(weights[size - 1] * size as f64 / (players - size) as f64);
    }
    weights
}

/// One output's running totals.
struct Tally {
    estimate: Estimate,
    stratum: Vec<Moments>,
    /// The denominators of Welch and Satterthwaite's degrees of freedom.
    unsteadiness: Vec<f64>,
    /// The largest interaction in this stratum.
    interaction: f64,
}

impl Tally {
    fn new(features: usize) -> Self {
        Self {
            estimate: Estimate::zeros(features),
            stratum: vec![Moments::default(); features],
            unsteadiness: vec![0.0; features],
            interaction: 0.0,
        }
    }

    fn close_stratum(&mut self, weight: f64) {
        let one_walk = weight / self.stratum[0].count() as f64;
        self.estimate.allow_for_unseen(one_walk * std::mem::take(&mut self.interaction) / 2.0);
        for (feature, moments) in self.stratum.iter_mut().map(std::mem::take).enumerate() {
            let variance = weight * weight * moments.variance_of_mean();
            self.estimate.values[feature] += weight * moments.mean();
            if variance > 0.0 {
                self.estimate.variances[feature] += variance;
                self.unsteadiness[feature] += variance * variance / (moments.count() - 1) as f64;
            }
        }
    }

    fn finish(mut self) -> Estimate {
        for (feature, &unsteadiness) in self.unsteadiness.iter().enumerate() {
            if unsteadiness > 0.0 {
                self.estimate.freedom[feature] =
                    self.estimate.variances[feature].powi(2) / unsteadiness;
            }
        }
        self.estimate
    }
}

/// Carries out a plan, and returns an unbiased estimate for each of the game's outputs.
pub async fn estimate(
    game: &mut Game<'_>,
    plan: &Plan,
    stream: &mut Stream,
) -> Result<Vec<Estimate>> {
    let (features, background) = (game.features(), game.background());
    let mut tallies: Vec<Tally> = game.outputs().iter().map(|_| Tally::new(features)).collect();

    let (mut stratum, mut visit, mut last) = (0, 0, (usize::MAX, Vec::new()));
    let next_visit = |game: &Game<'_>| {
        let (row, walk, visits, weight) = match *plan.strata.get(stratum)? {
            Stratum::Enumerated { row } => (row, false, 1, background.weights()[row]),
            Stratum::Repeated { row, pairs } => (row, true, pairs, background.weights()[row]),
            Stratum::Drawn { weight, rows } => (rows[visit], true, rows.len(), weight),
        };
        if last.0 != row {
            last = (row, game.differing(row).collect());
        }
        let mut players = last.1.clone();
        if walk {
            players.shuffle(stream);
        }
        let closes = (visit + 1 == visits).then_some(weight);
        (stratum, visit) = if closes.is_some() { (stratum + 1, 0) } else { (stratum, visit + 1) };
        Some(Visit { row, players, walk, closes })
    };
    let mut shares = vec![0.0; features];
    let settle = |game: &Game<'_>, visit: &Visit, scores: &[f64]| {
        let outputs = game.outputs();
        for (slot, tally) in tallies.iter_mut().enumerate() {
            let (empty, full) =
                (background.score(visit.row, outputs[slot]), game.predictions()[slot]);
            let score = |step| scores[step * outputs.len() + slot];
            tally.interaction =
                tally.interaction.max(visit.share_out(empty, full, score, &mut shares));
            tally.stratum.iter_mut().zip(&shares).for_each(|(moments, &share)| moments.push(share));
            if let Some(weight) = visit.closes {
                tally.close_stratum(weight);
            }
        }
    };
    let is_worth_it = |_: &&PairTrees| plan.inputs_per_row(game) >= Some(INPUTS_WORTH_PAIR_TREES);
    match background.pair_trees.as_ref().filter(is_worth_it) {
        Some(trees) => play_on_trees(game, trees, next_visit, settle)?,
        None => game.play(next_visit, settle).await?,
    }

    Ok(tallies.into_iter().map(Tally::finish).collect())
}

/// As [`Game::play`], for visits of which those to one background row follow each other.
fn play_on_trees(
    game: &mut Game<'_>,
    trees: &PairTrees,
    mut next_visit: impl FnMut(&Game<'_>) -> Option<Visit>,
    mut settle: impl FnMut(&Game<'_>, &Visit, &[f64]),
) -> Result<()> {
    let (mut pair, mut met) = (trees.against(game.row()), None);
    while let Some(first) = next_visit(game) {
        let (row, mut visits) = (first.row, vec![first]);
        while visits.len() < WALKS_AT_ONCE && visits[visits.len() - 1].closes.is_none() {
            visits.push(next_visit(game).expect("a stratum's last visit closes it"));
        }
        if met.replace(row) != Some(row) {
            pair.meet(row, game.background().rows().row(row).cells());
        }
        let scored = match visits[0].walk {
            true => pair.walk(&Vec::from_iter(visits.iter().map(|visit| &visit.players[..]))),
            false => pair.enumerate(&visits[0].players),
        };
        let (payoffs, each) =
            (game.accept(row, &scored)?, visits[0].steps() * game.outputs().len());
        for (index, visit) in visits.iter().enumerate() {
            settle(game, visit, &payoffs[index * each..][..each]);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strata_combine_as_welch_and_satterthwaite_have_it() {
        let mut tally = Tally::new(1);
        // The means are 2 and 6, and their variances 1 and 4/3, on 1 and 2 degrees of freedom.
        for (weight, walks) in [(0.25, &[1.0, 3.0][..]), (0.75, &[4.0, 6.0, 8.0])] {
            tally.stratum[0] = walks.iter().copied().collect();
            tally.close_stratum(weight);
        }
        let Estimate { values, variances, freedom, .. } = tally.finish();
        assert_eq!(values[0], 5.0);
        assert!((variances[0] - 13.0 / 16.0).abs() < 1e-15);
        assert!((freedom[0] - 169.0 / 73.0).abs() < 1e-14);
    }
}
