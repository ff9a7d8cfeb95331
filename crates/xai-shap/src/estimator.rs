//! The ways of computing Shapley values, and when each stops.

use serde::{Deserialize, Serialize};
use xai_core::{
    Error, Result, Stop,
    internal::{
        random::StreamKey,
        shapley::{self, Background, Estimate, Game, MOST_ENUMERATED, Plan},
    },
};

use crate::{adaptive, kernel};

/// How Shapley values are computed. Every estimator aims at the same values, makes them sum to
/// the prediction minus the base, and selects no features.
///
/// Error bars come from the samples, so they can miss an effect that is both rare and large. A
/// feature whose samples never varied is therefore given the error that such an effect could cause,
/// if any features were seen to interact.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Estimator {
    /// Exact where `Exact` would be within the budget, and otherwise the most accurate of these
    /// for its cost.
    ///
    /// Each reference row gets its own random orders of the features on which it differs from the
    /// explained row, each order also reversed. Rows that differ in few features are enumerated.
    /// If the budget does not reach every row, rows are drawn from strata of similar predictions,
    /// and that counts in the error. The default budget is 50,000 model rows, or 200 per feature
    /// if that is more.
    #[default]
    Auto,
    /// Every coalition against every reference row. It refuses a row that needs more than the
    /// budget, by default 100 million model rows, or that differs from a reference row in more
    /// than 20 features.
    Exact,
    /// Štrumbelj and Kononenko's sampling (Algorithm 6 of Skluzáček, 2020): after up to 100
    /// contributions per feature, each further one goes where it lowers the squared error most.
    /// What the sum then lacks is shared out by variance. The default budget is `Auto`'s.
    Sampling,
    /// Lundberg and Lee's weighted regression (Algorithm 7), with paired coalitions and the sum
    /// as a constraint. The smallest and largest coalitions are enumerated as far as the budget
    /// allows; with few features all are, and the values are exact.
    ///
    /// The default budget scores 2 × features + 2,048 coalitions against every reference row, up
    /// to 1,000 distinct rows, and is `Auto`'s above that. Where the budget cannot afford all
    /// rows for each coalition, each pair of coalitions draws one. To bound its memory, it scores
    /// at most about a million pairs, and fewer above 128 features.
    Kernel,
}

impl Estimator {
    pub(crate) fn method_name(self) -> &'static str {
        match self {
            Self::Auto => "shap",
            Self::Exact => "exact-shap",
            Self::Sampling => "sampling-shap",
            Self::Kernel => "kernel-shap",
        }
    }

    pub(crate) fn default_budget(self, background: &Background, has_target: bool) -> u64 {
        let features = background.schema().features().len() as u64;
        let rows = background.rows().len() as u64;
        match self {
            Self::Exact => 100_000_000,
            _ if has_target => 10_000_000,
            Self::Kernel if rows <= 1000 => 1 + rows * (2 * features + 2048),
            _ => 50_000.max(200 * features),
        }
        .max(self.least_budget(background))
    }

    /// Counts the explained row's own score, as budgets do.
    pub(crate) fn least_budget(self, background: &Background) -> u64 {
        let features = background.schema().features().len();
        1 + match self {
            Self::Auto => Plan::least_budget(background),
            Self::Exact => 0,
            Self::Sampling => adaptive::least_budget(features),
            Self::Kernel => kernel::least_budget(features, background.rows().len()),
        }
    }

    /// Estimates within `budget`, or until the errors are at most `target_error`.
    pub(crate) async fn solve(
        self,
        game: &mut Game<'_>,
        budget: u64,
        target_error: Option<f64>,
        key: StreamKey,
    ) -> Result<(Vec<Estimate>, Stop)> {
        let Some(target) = target_error.filter(|_| self != Self::Exact) else {
            return self.spend(game, budget - game.spent(), key).await;
        };
        // Each round starts afresh at the size that the last one predicts. Topping up until the
        // error first dips below the target would favour samples that understate it.
        let mut size = 4000.max(8 * self.least_budget(game.background()));
        // Visiting every reference row ends the error of choosing among them, which is all the error
        // that a line has. No smaller round can foresee that drop, so that size is always tried.
        let covering = if self == Self::Auto { Plan::covering_cost(game) } else { 0 };
        size = if covering <= 4 * size { size.max(covering) } else { size };
        for round in 0.. {
            let left = budget - game.spent();
            let is_last = size.saturating_mul(3) > left;
            size = if is_last { left } else { size };
            let (estimates, stop) = self.spend(game, size, key.with(round)).await?;
            let error = estimates.iter().map(Estimate::largest_error).fold(0.0, f64::max);
            if stop != Stop::Exact && error <= target {
                return Ok((estimates, Stop::TargetReached));
            }
            if stop == Stop::Exact || is_last {
                return Ok((estimates, stop));
            }
            let growth = (1.25 * (error / target).powi(2)).max(2.0);
            size = match size < covering && size as f64 * growth >= covering as f64 {
                true => covering,
                false => (size as f64 * growth.min(50.0)) as u64,
            };
        }
        unreachable!("rounds grow until one takes the rest of the budget")
    }

    async fn spend(
        self,
        game: &mut Game<'_>,
        rows: u64,
        key: StreamKey,
    ) -> Result<(Vec<Estimate>, Stop)> {
        let stream = &mut key.stream();
        let stop = |exact| if exact { Stop::Exact } else { Stop::BudgetSpent };
        match self {
            Self::Sampling => Ok((adaptive::estimate(game, rows, stream).await?, stop(false))),
            Self::Kernel => kernel::estimate(game, rows, stream).await.map(|(e, x)| (e, stop(x))),
            Self::Auto | Self::Exact => {
                if self == Self::Exact {
                    require_affordable(game, rows)?;
                }
                let plan = Plan::within(game, rows, stream);
                let mut estimates = shapley::estimate(game, &plan, stream).await?;
                let active = game.active_features();
                for (estimate, total) in estimates.iter_mut().zip(game.totals()) {
                    if plan.draws_rows() {
                        estimate.close_gap(total, &active);
                    }
                    estimate.doubt_steady_values(&active);
                }
                Ok((estimates, stop(plan.is_exact())))
            }
        }
    }
}

fn require_affordable(game: &Game<'_>, rows: u64) -> Result<()> {
    let cause = match Plan::exact_cost(game) {
        u64::MAX => format!("exact values are limited to {MOST_ENUMERATED} differing features"),
        cost if cost > rows => {
            format!("exact values need a budget of {} model rows, not {}", cost + 1, rows + 1)
        }
        _ => return Ok(()),
    };
    Err(Error::Unsupported(format!(
        "{cause}; leave out the request for exact values to get sampled ones with error bars"
    )))
}
