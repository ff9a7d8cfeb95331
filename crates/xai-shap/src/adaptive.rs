//! Algorithm 6: sampled contributions, most of them for the features that vary most.

use rand::RngExt;
use xai_core::{
    Result,
    internal::{
        random::Stream,
        shapley::{Estimate, Game, Hybrid, Job},
        stats::{Moments, argmax},
    },
};

const FEWEST_SAMPLES: u64 = 10;
const WARM_UP_SAMPLES: u64 = 100;
const PRIOR_SAMPLES: f64 = 50.0;
/// The variances are updated between rounds, so that the model gets batches.
const ROUNDS: u64 = 16;

/// One sampled contribution: an input without the feature, then with it.
struct Contribution {
    feature: usize,
    background_row: usize,
    predecessors: Vec<usize>,
}

impl Job for Contribution {
    fn steps(&self) -> usize {
        2
    }

    fn advance(&self, step: usize, hybrid: &mut Hybrid<'_>) {
        if step == 0 {
            hybrid.start_from(self.background_row);
            self.predecessors.iter().for_each(|&feature| hybrid.set(feature, true));
        } else {
            hybrid.set(self.feature, true);
        }
    }
}

pub(crate) fn least_budget(features: usize) -> u64 {
    2 * FEWEST_SAMPLES * features as u64
}

pub(crate) async fn estimate(
    game: &mut Game<'_>,
    rows: u64,
    stream: &mut Stream,
) -> Result<Vec<Estimate>> {
    let active = game.active_features();
    let mut moments = vec![vec![Moments::default(); game.features()]; game.outputs().len()];
    if !active.is_empty() {
        let each = rows / 2 / active.len() as u64;
        let warm_up = (each / 2).clamp(FEWEST_SAMPLES, WARM_UP_SAMPLES);
        let mut left = rows / 2 - warm_up * active.len() as u64;
        let mut counts = vec![warm_up; active.len()];
        for rounds_left in (0..=ROUNDS).rev() {
            sample(game, &active, counts, stream, &mut moments).await?;
            let size = left.checked_div(rounds_left).unwrap_or(0);
            counts = allot(size, &active, &moments);
            left -= size;
        }
    }
    let outputs = moments.iter().zip(game.totals());
    Ok(outputs.map(|(moments, total)| summarise(moments, total, &active)).collect())
}

/// Gives each of `size` samples to the feature with the largest σ²/m − σ²/(m+1).
fn allot(size: u64, active: &[usize], moments: &[Vec<Moments>]) -> Vec<u64> {
    let variance = |&feature: &usize| moments.iter().map(|m| m[feature].variance()).sum::<f64>();
    let typical = active.iter().map(variance).sum::<f64>() / active.len() as f64;
    // A feature that has shown little variance may only be rarely active. Starving it would lock
    // in its wrong value, so each variance is drawn towards the typical one.
    let hedged = |feature: &usize| {
        let samples = moments[0][*feature].count() as f64;
        (samples * variance(feature) + PRIOR_SAMPLES * typical) / (samples + PRIOR_SAMPLES)
    };
    let variances: Vec<f64> =
        active.iter().map(|f| if typical > 0.0 { hedged(f) } else { 1.0 }).collect();
    let mut counts = vec![0; active.len()];
    for _ in 0..size {
        let gains = active.iter().zip(&variances).zip(&counts).map(|((&feature, v), &more)| {
            let samples = moments[0][feature].count() as f64 + more as f64;
            v / (samples * (samples + 1.0))
        });
        let next = argmax(gains);
        counts[next] += 1;
    }
    counts
}

async fn sample(
    game: &mut Game<'_>,
    active: &[usize],
    mut counts: Vec<u64>,
    stream: &mut Stream,
    moments: &mut [Vec<Moments>],
) -> Result<()> {
    let mut place = 0;
    let next = |game: &Game<'_>| {
        place += counts[place..].iter().position(|&count| count > 0)?;
        counts[place] -= 1;
        let feature = active[place];
        // Ranking features by uniform draws is a uniform permutation.
        let rank: f64 = stream.random();
        let others = active.iter().copied().filter(|&other| other != feature);
        let predecessors = others.filter(|_| stream.random::<f64>() < rank).collect();
        let background_row = game.background().draw(0, 1, stream);
        Some(Contribution { feature, background_row, predecessors })
    };
    let settle = |_: &Game<'_>, job: &Contribution, scores: &[f64]| {
        let (without, with) = scores.split_at(moments.len());
        for (slot, moments) in moments.iter_mut().enumerate() {
            moments[job.feature].push(with[slot] - without[slot]);
        }
    };
    game.play(next, settle).await
}

fn summarise(moments: &[Moments], total: f64, active: &[usize]) -> Estimate {
    let mut estimate = Estimate {
        values: moments.iter().map(Moments::mean).collect(),
        variances: moments.iter().map(Moments::variance_of_mean).collect(),
        freedom: moments.iter().map(|moments| moments.count() as f64 - 1.0).collect(),
        unseen_variance: 0.0,
    };
    let shares = estimate.close_gap(total, active);
    // A steady feature may yet vary, now and then, as much as the least steady one does.
    let size = moments.iter().map(|moments| 2.0 * moments.variance().sqrt()).fold(0.0, f64::max);
    let steady = active.iter().filter(|&&feature| shares[feature] < 1e-12);
    if let Some(fewest) = steady.map(|&feature| moments[feature].count()).min() {
        estimate.allow_for_unseen(size / fewest as f64);
    }
    // The features' samples are independent, so knowing the sum removes just this much variance.
    // What a steady feature might be hiding was moved along with the gap.
    for (variance, share) in estimate.variances.iter_mut().zip(&shares) {
        *variance = *variance * (1.0 - share) + share * share * estimate.unseen_variance;
    }
    estimate.doubt_steady_values(active);
    estimate
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Samples that alternate around 0.
    fn seen(count: usize, spread: f64) -> Moments {
        (0..count).map(|index| if index % 2 == 0 { spread } else { -spread }).collect()
    }

    #[test]
    fn samples_end_up_in_proportion_to_the_standard_deviations() {
        let counts = allot(200_000, &[0, 1], &[vec![seen(100_000, 1.0), seen(100_000, 2.0)]]);
        let ratio = (100_000 + counts[1]) as f64 / (100_000 + counts[0]) as f64;
        assert!((ratio - 2.0).abs() < 0.01, "{counts:?}");
    }

    #[test]
    fn a_feature_that_has_not_varied_yet_is_not_starved() {
        let counts = allot(1000, &[0, 1], &[vec![seen(100, 0.0), seen(100, 1.0)]]);
        assert!(counts[0] > 100 && counts[1] > counts[0], "{counts:?}");
    }
}
