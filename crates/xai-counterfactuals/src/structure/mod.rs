//! The search through a model's own trees or line, which can prove its answer.
//!
//! It never calls the model. A beam search finds a cheap answer quickly. Branch and bound then shows that
//! nothing is cheaper, or finds what is. Both count their steps against one budget, so that the result
//! does not depend on the machine.

mod beam;
mod bound;
mod compile;
mod leaves;
mod options;
mod problem;
mod proof;
mod sweep;

use xai_core::{Result, internal::evaluator::Resources};

pub(crate) use self::compile::Structure;
use self::problem::Problem;
use crate::space::{Point, Space};

/// Costs that differ by less than this share differ by rounding.
pub(crate) const SAME_COST: f64 = 1e-9;
/// The shares of the best cost below which a proof is tried in turn. The work grows so fast with the
/// limit that the early ones cost little, and each that ends leaves a lower bound.
const TREE_LIMITS: [f64; 4] = [0.4, 0.6, 0.8, 1.0];
const LINE_LIMITS: [f64; 4] = [0.5, 0.9, 0.995, 1.0];

/// What the search found.
pub(crate) struct Finding {
    pub point: Option<Point>,
    /// Nothing cheaper works. It is infinite if nothing works at all.
    pub lower_bound: f64,
    /// Whether some levels or combinations were left out, as there were too many.
    pub is_partial: bool,
}

/// The best answer so far, and the work that is left.
struct Progress<'a> {
    /// An option of each axis.
    best: Option<Vec<u32>>,
    best_cost: f64,
    work: u64,
    /// The current stage ends when `work` reaches this.
    stage_end: u64,
    resources: &'a Resources,
}

impl Progress<'_> {
    /// Only a point that costs less than this is an improvement.
    fn limit(&self) -> f64 {
        self.best_cost * (1.0 - SAME_COST)
    }

    fn offer(&mut self, cost: f64, point: impl FnOnce() -> Vec<u32>) {
        if cost < self.limit() {
            (self.best, self.best_cost) = (Some(point()), cost);
        }
    }

    fn is_spent(&self) -> bool {
        self.work >= self.stage_end || self.resources.monitor.is_cancelled()
    }
}

impl Structure {
    /// Searches for up to `budget` steps. A point must pass each threshold by the share `caution` of its
    /// size. The result is `None` if the structure is not known at the row's own values.
    pub fn search(
        &self,
        space: &Space<'_>,
        caution: f64,
        budget: u64,
        resources: &Resources,
    ) -> Result<Option<Finding>> {
        let Some(problem) = Problem::new(self, space, caution) else { return Ok(None) };
        let progress = &mut Progress {
            best: None,
            best_cost: f64::INFINITY,
            work: 0,
            stage_end: budget / 2,
            resources,
        };
        beam::search(&problem, progress, 2);
        if !self.has_line() {
            progress.stage_end = progress.stage_end.min(progress.work + budget / 5);
            beam::search(&problem, progress, 12);
        }

        progress.stage_end = progress.work + budget.saturating_sub(progress.work) / 5 * 3;
        let mut lower_bound = 0.0;
        if progress.best.is_none() && proof::search(&problem, progress, f64::INFINITY) {
            lower_bound = progress.best_cost;
        }
        if progress.best.is_some() {
            lower_bound = self.raise_bound(&problem, progress, lower_bound);
        }

        progress.stage_end = budget;
        let mut width = 48;
        while lower_bound < progress.limit() && !progress.is_spent() && width < 1 << 14 {
            beam::search(&problem, progress, width);
            width *= 4;
        }
        resources.check_cancelled()?;
        Ok(Some(Finding {
            point: progress.best.as_ref().map(|best| problem.places_of(best)),
            lower_bound: lower_bound.min(progress.best_cost).min(problem.cheapest_left_out),
            is_partial: problem.cheapest_left_out < progress.limit(),
        }))
    }

    fn raise_bound(
        &self,
        problem: &Problem<'_>,
        progress: &mut Progress<'_>,
        mut lower_bound: f64,
    ) -> f64 {
        for share in if self.has_line() { LINE_LIMITS } else { TREE_LIMITS } {
            let limit = share * progress.best_cost;
            if limit > lower_bound {
                if !proof::search(problem, progress, limit) {
                    break;
                }
                lower_bound = limit.min(progress.best_cost);
            }
        }
        lower_bound
    }
}
