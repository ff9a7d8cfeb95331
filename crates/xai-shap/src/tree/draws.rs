//! Estimating one raw sum's values from reference rows that are drawn anew for each tree.
//!
//! A *replicate* explains every tree against a few draws of its own, which gives an unbiased estimate.
//! The spread among independent replicates gives the error.

use xai_core::{
    Result,
    internal::{
        lottery::Lottery,
        random::{Stream, StreamKey},
        shapley::Estimate,
        stats::Moments,
    },
};

use super::{
    engine::Engine, hybrid_walk::HybridWalk, method::Method, plan::Plan, reference::Reference,
};

const REPLICATES: usize = 32;

/// In the first round a replicate has at least this many draws over all the trees, so that it is
/// near enough to normal.
const FEWEST_DRAWS: usize = 128;

/// A draw takes about as long as this many reference rows do in the exact walk.
const COST_OF_A_DRAW: usize = 16;

/// One row's values.
pub(super) enum Solution {
    Exact(Vec<f64>),
    /// From this many `draws` for each tree, over all the rounds.
    Estimated {
        estimate: Estimate,
        draws: u64,
    },
}

/// One round for one row.
struct Round {
    /// The row's position among the questions.
    question: usize,
    /// The draws for each tree and replicate.
    size: usize,
    earlier_draws: u64,
    stream: Stream,
    /// Replicates × features.
    values: Vec<f64>,
}

pub(super) struct Sampler<'a> {
    engine: &'a Engine,
    sum: usize,
    reference: &'a Reference,
}

impl<'a> Sampler<'a> {
    pub fn new(engine: &'a Engine, sum: usize) -> Self {
        let reference = engine.reference.as_deref().expect("the values are interventional");
        Self { engine, sum, reference }
    }

    /// Answers each question, which is a row's cells and the total of its values.
    ///
    /// Each round starts afresh at the size that the last one predicts. Topping up until the error
    /// first dips below the target would favour samples that understate it.
    pub fn solve(
        &self,
        questions: &[(&[f64], f64)],
        target_error: f64,
        key: StreamKey,
    ) -> Result<Vec<Solution>> {
        let first_size = FEWEST_DRAWS.div_ceil(self.engine.terms(self.sum).count().max(1));
        let start = |question: usize, size, earlier_draws| Round {
            question,
            size,
            earlier_draws,
            stream: key.with_row(questions[question].0).with(earlier_draws).stream(),
            values: vec![0.0; REPLICATES * self.engine.features],
        };
        let mut rounds: Vec<_> =
            (0..questions.len()).map(|row| start(row, first_size, 0)).collect();
        let mut solutions = Vec::with_capacity(questions.len());
        while !rounds.is_empty() {
            let is_too_large = |round: &mut Round| {
                round.size * REPLICATES * COST_OF_A_DRAW > self.reference.rows()
            };
            for Round { question, .. } in rounds.extract_if(.., is_too_large) {
                let plan = Plan::new(self.engine, self.sum, Method::SETS)?;
                solutions.push((question, Solution::Exact(plan.values(questions[question].0)?)));
            }
            self.play(&mut rounds, questions)?;
            for round in std::mem::take(&mut rounds) {
                let estimate = self.summarise(&round, questions[round.question].1);
                let draws = round.earlier_draws + (REPLICATES * round.size) as u64;
                let excess = estimate.largest_error() / target_error;
                if excess <= 1.0 {
                    solutions.push((round.question, Solution::Estimated { estimate, draws }));
                } else {
                    // The factor leaves room for the next round's error to be a fifth larger.
                    let growth = (1.5 * excess * excess).clamp(2.0, 100.0);
                    rounds.push(start(
                        round.question,
                        (round.size as f64 * growth) as usize,
                        draws,
                    ));
                }
            }
        }
        solutions.sort_by_key(|&(question, _)| question);
        Ok(solutions.into_iter().map(|(_, solution)| solution).collect())
    }

    /// The rows take turns at each tree, so that it is fetched from memory once.
    fn play(&self, rounds: &mut [Round], questions: &[(&[f64], f64)]) -> Result<()> {
        let (features, lottery): (_, &Lottery) = (self.engine.features, self.reference.lottery());
        let mut walk = HybridWalk::of_draws(self.reference, features);
        for term in self.engine.terms(self.sum) {
            for Round { question, size, stream, values, .. } in &mut *rounds {
                self.engine.resources.check_cancelled()?;
                for values in values.chunks_exact_mut(features) {
                    walk.set_draws((0..*size).map(|_| lottery.draw(stream) as u32));
                    walk.add::<false>(term, questions[*question].0, values, &mut []);
                }
            }
        }
        Ok(())
    }

    /// The values must add up to the `total`, and how far a replicate's miss it says something of each
    /// one's error. So each value is read, at a gap of 0, from its least-squares line on the gaps. The
    /// slopes add up to 1, which closes the gap.
    fn summarise(&self, round: &Round, total: f64) -> Estimate {
        let (features, count) = (self.engine.features, REPLICATES as f64);
        let replicates = || round.values.chunks_exact(features);
        let gaps: Vec<f64> =
            replicates().map(|values| values.iter().sum::<f64>() - total).collect();
        let gap: Moments = gaps.iter().copied().collect();
        let (used, widest_range) = self.engine.reach(self.sum);
        // Gaps that differ only by rounding have no slope to show.
        let is_steady = gap.variance().sqrt() <= 1e-9 * widest_range;
        let spread = if is_steady { f64::INFINITY } else { gap.variance() * (count - 1.0) };
        let mut estimate = Estimate::zeros(features);
        estimate.allow_for_unseen(widest_range / (count * round.size as f64));
        for &feature in used {
            let mean = replicates().map(|values| values[feature]).sum::<f64>() / count;
            let centred = || {
                replicates()
                    .zip(&gaps)
                    .map(|(values, own)| (own - gap.mean(), values[feature] - mean))
            };
            let slope = centred().map(|(x, y)| x * y).sum::<f64>() / spread;
            let residual = centred().map(|(x, y)| (y - slope * x).powi(2)).sum::<f64>();
            let variance = residual / (count - 2.0) * (1.0 / count + gap.mean().powi(2) / spread);
            estimate.values[feature] = mean - slope * gap.mean();
            estimate.variances[feature] = variance.max(estimate.unseen_variance);
            estimate.freedom[feature] = count - 2.0;
        }
        estimate.close_gap(total, used);
        estimate
    }
}
