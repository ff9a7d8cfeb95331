//! An attribution's distance from the Shapley values, from independent estimates of them.

use ndarray::{Array1, Array2, Axis, aview1};
use serde::{Deserialize, Serialize};
use xai_core::{
    Result,
    internal::{
        random::StreamKey,
        shapley::{self, Game, Plan},
        stats::{Moments, t_95},
    },
};

const ESTIMATES: usize = 16;

/// How far an attribution is from the true Shapley values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Audit {
    /// An unbiased estimate of Σ (attribution − Shapley value)². It can be negative when the
    /// attribution is closer than the audit can resolve.
    pub squared_error: f64,
    /// A 95% interval for it, cut off at 0.
    pub interval: (f64, f64),
    /// An unbiased estimate of Σ (Shapley value)², which is what all zeros would score.
    pub squared_size: f64,
    /// Whether the Shapley values were enumerated, so that these figures have no sampling error.
    pub exact: bool,
    /// The model rows spent.
    pub model_rows: u64,
}

impl Audit {
    /// The error's length over the Shapley values': 0 is right, 1 is no better than all zeros, and
    /// 2 is the opposite. `None` if the values cannot be told from 0.
    pub fn relative_error(&self) -> Option<f64> {
        (self.squared_size > 0.0).then(|| (self.squared_error.max(0.0) / self.squared_size).sqrt())
    }
}

/// Enough for each estimate to walk eight pairs.
pub(super) fn least_budget(features: usize) -> u64 {
    1 + (ESTIMATES * 16 * features) as u64
}

pub(super) async fn run(
    game: &mut Game<'_>,
    claimed: &[f64],
    budget: u64,
    key: StreamKey,
) -> Result<Audit> {
    let (room, stream) = (budget - game.spent(), &mut key.stream());
    let count = if Plan::exact_cost(game) <= room { 1 } else { ESTIMATES };
    let mut estimates = Array2::zeros((count, claimed.len()));
    for index in 0..count {
        let plan = Plan::within(game, room / count as u64, stream);
        let values = shapley::estimate(game, &plan, stream).await?.remove(0).values;
        estimates.row_mut(index).assign(&aview1(&values));
    }
    let (squared_error, std_error) = squared_mean(&(&estimates - &aview1(claimed)));
    let margin = std_error * t_95((ESTIMATES - 1) as f64);
    Ok(Audit {
        squared_error,
        interval: ((squared_error - margin).max(0.0), (squared_error + margin).max(0.0)),
        squared_size: squared_mean(&estimates).0,
        exact: count == 1,
        model_rows: game.spent(),
    })
}

/// The mean product of two different rows, and its jackknife standard error. One row is exact.
fn squared_mean(rows: &Array2<f64>) -> (f64, f64) {
    let (count, sum) = (rows.nrows() as f64, rows.sum_axis(Axis(0)));
    if rows.nrows() == 1 {
        return (sum.dot(&sum), 0.0);
    }
    let with_others: Array1<f64> =
        rows.rows().into_iter().map(|row| row.dot(&(&sum - &row))).collect();
    let total = with_others.sum();
    let left_out: Moments = with_others
        .iter()
        .map(|own| (total - 2.0 * own) / ((count - 1.0) * (count - 2.0)))
        .collect();
    (total / (count * (count - 1.0)), (count - 1.0) * left_out.variance_of_mean().sqrt())
}
