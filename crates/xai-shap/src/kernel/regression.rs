//! Kernel SHAP's constrained regression, and its errors.
//!
//! With d players and a total Δ, write φ = Δ/d + ψ, where ψ sums to 0. A coalition z of size s and
//! its complement then say the same thing with opposite signs:
//! (v(z) − v(1−z) + Δ)/2 − sΔ/d ≈ (z − s/d)·ψ. So each pair is one observation.

use ndarray::{Array2, Axis, linalg::general_mat_mul};
use xai_core::{
    Error, Result,
    internal::{linalg::invert_spd, shapley::Estimate},
};

use super::coalitions::Pair;

/// Observations become a dense matrix this many at a time.
const BLOCK: usize = 1024;

pub(super) struct Observation {
    pub pair: Pair,
    /// v(z) − v(1−z) for each output.
    pub contrasts: Vec<f64>,
}

/// A block's design and responses, each row scaled by the root of its weight.
fn weighted(block: &[Observation], players: usize, totals: &[f64]) -> (Array2<f64>, Array2<f64>) {
    let mut design = Array2::zeros((block.len(), players));
    let mut responses = Array2::zeros((block.len(), totals.len()));
    for (index, Observation { pair, contrasts }) in block.iter().enumerate() {
        let root = pair.weight.sqrt();
        let share = pair.members.iter().filter(|&&member| member).count() as f64 / players as f64;
        for (cell, &member) in design.row_mut(index).iter_mut().zip(&pair.members) {
            *cell = root * (f64::from(member) - share);
        }
        for (slot, total) in totals.iter().enumerate() {
            responses[[index, slot]] = root * ((contrasts[slot] + total) / 2.0 - share * total);
        }
    }
    (design, responses)
}

pub(super) fn fit(
    players: usize,
    observations: &[Observation],
    totals: &[f64],
) -> Result<Vec<Estimate>> {
    // The design's rows sum to 0. Adding a constant pins that direction and changes no other.
    let mut gram = Array2::from_elem((players, players), 1.0 / (players * players) as f64);
    let mut moments = Array2::zeros((players, totals.len()));
    for block in observations.chunks(BLOCK) {
        let (design, responses) = weighted(block, players, totals);
        general_mat_mul(1.0, &design.t(), &design, 1.0, &mut gram);
        general_mat_mul(1.0, &design.t(), &responses, 1.0, &mut moments);
    }
    let inverse = invert_spd(gram.view()).ok_or_else(|| {
        Error::Numeric(
            "the sampled coalitions do not tell the features apart; raise the budget".into(),
        )
    })?;
    let deviations = inverse.dot(&moments);

    // The jackknife over sampled pairs: each one's pull on the solution, were it left out.
    let sampled = &observations[observations.partition_point(|o| !o.pair.sampled)..];
    let mut sums = [(); 3].map(|()| Array2::<f64>::zeros((totals.len(), players)));
    for block in sampled.chunks(BLOCK) {
        let (design, responses) = weighted(block, players, totals);
        let influence = design.dot(&inverse);
        let leverages = (&influence * &design).sum_axis(Axis(1));
        let residuals = responses - design.dot(&deviations);
        for ((index, slot), residual) in residuals.indexed_iter() {
            let left_out = residual / (1.0 - leverages[index]).max(1e-6);
            for (player, influence) in influence.row(index).iter().enumerate() {
                let pull = influence * left_out;
                for (sum, power) in sums.iter_mut().zip([pull, pull.powi(2), pull.powi(4)]) {
                    sum[[slot, player]] += power;
                }
            }
        }
    }

    let [pulls, squares, fourths] = sums;
    let count = sampled.len().max(1) as f64;
    let estimate = |(slot, total): (usize, &f64)| {
        let mut estimate = Estimate::zeros(players);
        for player in 0..players {
            let at = [slot, player];
            estimate.values[player] = total / players as f64 + deviations[[player, slot]];
            estimate.variances[player] = (squares[at] - pulls[at].powi(2) / count).max(0.0);
            if fourths[at] > 0.0 {
                // A variance that rests on a few large pulls is itself uncertain.
                let freedom = 3.0 * squares[at].powi(2) / fourths[at];
                estimate.freedom[player] = freedom.min(count - 1.0);
            }
        }
        estimate
    };
    Ok(totals.iter().enumerate().map(estimate).collect())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use xai_core::internal::random::StreamKey;

    use super::*;

    #[test]
    fn errors_are_those_of_refitting_without_each_pair() {
        let observations = |without: usize| {
            let stream = &mut StreamKey::new(0, "pairs").stream();
            let observe = |_| {
                let members = (0..5).map(|_| stream.random()).collect();
                let pair = Pair { members, weight: 0.1, sampled: true };
                Observation { pair, contrasts: vec![stream.random()] }
            };
            let all = (0..30).map(observe).enumerate();
            Vec::from_iter(all.filter(|&(index, _)| index != without).map(|(_, kept)| kept))
        };
        let fit_without = |pair| fit(5, &observations(pair), &[1.0]).unwrap().remove(0);
        let whole = fit_without(usize::MAX);
        for player in 0..5 {
            let pull = |pair| whole.values[player] - fit_without(pair).values[player];
            let pulls = ndarray::Array1::from_shape_fn(30, pull);
            assert!((whole.variances[player] - 30.0 * pulls.var(0.0)).abs() < 1e-12);
            let freedom = 3.0 * pulls.pow2().sum().powi(2) / pulls.powi(4).sum();
            assert!((whole.freedom[player] - freedom.min(29.0)).abs() < 1e-8);
        }
        assert!(whole.freedom.iter().any(|&freedom| freedom < 29.0));
    }
}
