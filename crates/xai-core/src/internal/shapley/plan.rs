//! How to spend a budget of model rows on the background's rows.

use std::ops::Range;

use rand::RngExt;

use super::{Background, Game};
use crate::internal::{random::Stream, stats::Moments};

/// The most differing features whose coalitions are ever enumerated.
pub const MOST_ENUMERATED: usize = 20;

/// The fewest pairs of walks that give an estimate and a usable error.
const FEWEST_PAIRS: u64 = 8;

/// A part of the background, whose mean Shapley values are estimated on their own.
#[derive(Debug)]
pub(super) enum Stratum {
    /// One row, with every coalition of the features on which it differs.
    Enumerated { row: usize },
    /// One row, with this many pairs of walks.
    Repeated { row: usize, pairs: usize },
    /// Many rows of this total weight, of which two were drawn for a pair of walks each.
    Drawn { weight: f64, rows: [usize; 2] },
}

/// What is done for each part of the background.
#[derive(Debug)]
pub struct Plan {
    pub(super) strata: Vec<Stratum>,
}

impl Plan {
    /// The least budget that [`Plan::within`] accepts for any row, that row's own score aside.
    pub fn least_budget(background: &Background) -> u64 {
        let features = background.schema().features().len();
        let exact = enumeration_cost(features).saturating_mul(background.rows().len() as u64);
        exact.min(FEWEST_PAIRS * pair_cost(features))
    }

    /// The model rows that exact values take; `u64::MAX` past [`MOST_ENUMERATED`] features.
    pub fn exact_cost(game: &Game<'_>) -> u64 {
        total_enumeration_cost(&differences(game))
    }

    /// The least budget with which every background row is visited, and none is left to chance.
    pub fn covering_cost(game: &Game<'_>) -> u64 {
        let cost = |size: usize| {
            let (walking, enumerating) = (2 * pair_cost(size), enumeration_cost(size));
            if is_worth_enumerating(enumerating, walking) { enumerating } else { walking }
        };
        differences(game).into_iter().map(cost).fold(0, u64::saturating_add)
    }

    /// Enumerates if `budget` allows. Otherwise gives every background row at least two pairs of
    /// walks, and if even that is too much, draws rows from strata.
    pub fn within(game: &Game<'_>, budget: u64, stream: &mut Stream) -> Self {
        let sizes = differences(game);
        let rows = 0..sizes.len();
        if total_enumeration_cost(&sizes) <= budget {
            return Self { strata: rows.map(|row| Stratum::Enumerated { row }).collect() };
        }
        let claims = claims_on_budget(game);
        let stratum = |row: usize, density: f64| {
            // Rounding at a different point for each row lets the total come close to the budget.
            let dither = (row as f64 * 0.618_033_988_749_895).fract();
            let pairs = ((density * claims[row] + dither) as u64).max(2);
            let (walking, enumerating) =
                (pairs.saturating_mul(pair_cost(sizes[row])), enumeration_cost(sizes[row]));
            if is_worth_enumerating(enumerating, walking) {
                (Stratum::Enumerated { row }, enumerating)
            } else {
                (Stratum::Repeated { row, pairs: pairs as usize }, walking)
            }
        };
        let fits = |density: f64| {
            let costs = rows.clone().map(|row| stratum(row, density).1);
            costs.fold(0, u64::saturating_add) <= budget
        };
        if !fits(0.0) {
            return Self::drawing_rows(game.background(), &sizes, budget, stream);
        }
        let (mut low, mut high) = (0.0, 1.0);
        while fits(high) && high < 1e18 {
            (low, high) = (high, 2.0 * high);
        }
        for _ in 0..10 {
            let middle = (low + high) / 2.0;
            *(if fits(middle) { &mut low } else { &mut high }) = middle;
        }
        Self { strata: rows.map(|row| stratum(row, low).0).collect() }
    }

    fn drawing_rows(
        background: &Background,
        sizes: &[usize],
        budget: u64,
        stream: &mut Stream,
    ) -> Self {
        let costs = || sizes.iter().map(|&size| pair_cost(size) as f64);
        let mean: f64 = costs().zip(background.weights()).map(|(cost, w)| cost * w).sum();
        let spread = costs().collect::<Moments>().variance().sqrt();
        let room = budget as f64;
        // Four standard deviations of slack make a redraw, and the bias it brings, negligible.
        let likely = (room - 4.0 * spread * (room / mean).sqrt()) / mean;
        let certain = room / costs().fold(1.0, f64::max);
        let mut count = (likely.max(certain).min(room) as usize / 2).max(1);
        loop {
            let draw = |stretch: Range<f64>| {
                let rows =
                    [(); 2].map(|()| background.line.row_at(stream.random_range(stretch.clone())));
                (stretch.end - stretch.start, rows)
            };
            let drawn: Vec<_> = background.line.strata(count).into_iter().map(draw).collect();
            let cost: u64 =
                drawn.iter().flat_map(|(_, rows)| rows).map(|&row| pair_cost(sizes[row])).sum();
            if cost <= budget || count == 1 {
                let strata =
                    drawn.into_iter().map(|(weight, rows)| Stratum::Drawn { weight, rows });
                return Self { strata: strata.collect() };
            }
            count -= count.div_ceil(20);
        }
    }

    /// Whether some background rows go unvisited, so that the values need not add up.
    pub fn draws_rows(&self) -> bool {
        matches!(self.strata[0], Stratum::Drawn { .. })
    }

    /// The mean number of inputs that one background row is mixed into, if every row is visited.
    pub(super) fn inputs_per_row(&self, game: &Game<'_>) -> Option<u64> {
        let sizes = differences(game);
        let inputs = self.strata.iter().map(|stratum| match *stratum {
            Stratum::Enumerated { row } => Some(enumeration_cost(sizes[row])),
            Stratum::Repeated { row, pairs } => Some(pairs as u64 * pair_cost(sizes[row])),
            Stratum::Drawn { .. } => None,
        });
        Some(inputs.sum::<Option<u64>>()? / self.strata.len() as u64)
    }

    /// Whether the values will have no sampling error.
    pub fn is_exact(&self) -> bool {
        self.strata.iter().all(|stratum| matches!(stratum, Stratum::Enumerated { .. }))
    }
}

/// Each row's weight, raised where its score is unusually far from the explained row's: there is
/// more to share out against such a row, and so more to get wrong.
fn claims_on_budget(game: &Game<'_>) -> Vec<f64> {
    let (background, weights) = (game.background(), game.background().weights());
    let outputs = || game.outputs().iter().zip(game.predictions());
    let gap =
        |row| outputs().map(|(&output, own)| (own - background.score(row, output)).powi(2)).sum();
    let gaps: Vec<f64> = (0..weights.len()).map(gap).collect();
    let usual = gaps
        .iter()
        .zip(weights)
        .map(|(gap, weight)| gap * weight)
        .sum::<f64>()
        .max(f64::MIN_POSITIVE);
    gaps.iter().zip(weights).map(|(gap, weight)| weight * (1.0 + gap / usual).sqrt()).collect()
}

/// Ending one row's variance is worth as much as the same cost again spent elsewhere.
fn is_worth_enumerating(enumerating: u64, walking: u64) -> bool {
    enumerating < u64::MAX && enumerating / 2 <= walking
}

fn differences(game: &Game<'_>) -> Vec<usize> {
    (0..game.background().rows().len()).map(|row| game.differing(row).count()).collect()
}

fn total_enumeration_cost(sizes: &[usize]) -> u64 {
    sizes.iter().map(|&size| enumeration_cost(size)).fold(0, u64::saturating_add)
}

/// The empty and the full coalition are known already.
fn enumeration_cost(features: usize) -> u64 {
    if features > MOST_ENUMERATED { u64::MAX } else { (1_u64 << features).saturating_sub(2) }
}

fn pair_cost(features: usize) -> u64 {
    2 * features.saturating_sub(1) as u64
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, ArrayView2, Axis};

    use super::*;
    use crate::{
        FnModel, Outputs, Table,
        internal::{evaluator::Evaluator, random::StreamKey},
    };

    /// Checks the game of a row of zeros under the sum of the cells.
    fn with_game(cells: Array2<f64>, check: impl Fn(&Game<'_>) + Sync) {
        let sum = |rows: ArrayView2<'_, f64>| rows.sum_axis(Axis(1));
        let (model, resources) = (FnModel::new(Outputs::regression("y"), sum), Default::default());
        let (row, data) = (&vec![0.0; cells.ncols()], Table::from_array(cells).unwrap());
        let evaluator = Evaluator::new(&model, data.schema(), &resources).unwrap();
        let (background, check) = (&Background::new(&evaluator, &data, false).unwrap(), &check);
        let task = |_, scorer| async move {
            check(&Game::new(background, row, &[0.0], vec![0], scorer));
            Ok(())
        };
        evaluator.run(1, 1, task).unwrap();
    }

    fn plan(game: &Game<'_>, budget: u64, seed: u64) -> Vec<Stratum> {
        Plan::within(game, budget, &mut StreamKey::new(seed, "plan").stream()).strata
    }

    #[test]
    fn drawn_rows_are_weighted_without_bias_and_stay_within_the_budget() {
        // One row in fifty differs in every feature, and so has both a far score and a high cost.
        let cell =
            |(row, column)| if column < 2 || row % 50 == 0 { 1.0 + row as f64 / 1e3 } else { 0.0 };
        with_game(Array2::from_shape_fn((1000, 40), cell), |game| {
            let background = game.background();
            let estimate = |seed| {
                let (mut mean, mut cost) = (0.0, 0);
                for stratum in plan(game, 500, seed) {
                    let Stratum::Drawn { weight, rows } = stratum else { panic!("{stratum:?}") };
                    for row in rows {
                        mean += weight / 2.0 * background.score(row, 0);
                        cost += pair_cost(game.differing(row).count());
                    }
                }
                assert!(cost <= 500, "{cost}");
                mean
            };
            let means: Moments = (0..200).map(estimate).collect();
            assert!(
                (means.mean() - background.base()[0]).abs() < 4.0 * means.variance_of_mean().sqrt()
            );
        });
    }

    #[test]
    fn a_near_row_is_enumerated_and_a_far_score_gets_more_walks() {
        let cell = |(row, column)| match row {
            0 => f64::from(column < 3),
            9 => 100.0,
            _ => row as f64,
        };
        with_game(Array2::from_shape_fn((10, 18), cell), |game| {
            // The rows are in order of their scores.
            let strata = plan(game, 30_000, 0);
            let [
                Stratum::Enumerated { .. },
                Stratum::Repeated { pairs: near, .. },
                ..,
                Stratum::Repeated { pairs: far, .. },
            ] = strata[..]
            else {
                panic!("{strata:?}");
            };
            assert!(far > 2 * near, "{far} and {near}");
        });
    }
}
