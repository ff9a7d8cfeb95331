//! Splitting values into main effects and pairwise interactions.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xai_core::{
    AsRow, Attribution, Result, Table,
    internal::{batch::explain_one, settings::require},
};

use super::{TreeShap, method::Method, plan::Plan, sums::require_finite};

/// One row's matrix of interactions takes 128 MiB at this many features.
const MOST_INTERACTING: usize = 4096;

/// The numbers that take 4 GiB.
const MOST_IN_AN_ARRAY: usize = 1 << 29;

/// Refuses to make an array of this many `matrices` of interactions, if it would be too large.
#[doc(hidden)]
pub fn require_room(features: usize, matrices: usize) -> Result<()> {
    let allowed = format_args!("at most {MOST_INTERACTING} for interactions");
    require(features <= MOST_INTERACTING, "the number of features", features, allowed)?;
    let most = MOST_IN_AN_ARRAY / (features * features).max(1);
    let allowed = format_args!(
        "at most {most} for the interactions of {features} features, or they would take over 4 GiB; explain fewer rows at a time"
    );
    require(matrices <= most, "rows × outputs", matrices, allowed)
}

/// One row's Shapley values, each split into a main effect and interactions with other features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interactions {
    /// The values that are split, with the features' names, the output and its scale.
    pub attribution: Attribution,
    /// A symmetric matrix of features × features, whose rows add up to the Shapley values.
    ///
    /// A pair's Shapley interaction index is shared equally between its two places, so its whole
    /// effect is twice the entry. The diagonal holds what is left: the main effects.
    pub values: Vec<Vec<f64>>,
}

impl Interactions {
    /// `pairs` holds each interaction index, spread in any way over the pair's two places.
    fn new(attribution: Attribution, pairs: &[f64]) -> Self {
        let count = attribution.features.len();
        let split = |(own, value): (usize, f64)| {
            let half = |other| (pairs[own * count + other] + pairs[other * count + own]) / 2.0;
            let mut row: Vec<f64> = (0..count).map(half).collect();
            row[own] = value - row.iter().sum::<f64>();
            row
        };
        let values = attribution.values().into_iter().enumerate().map(split).collect();
        Self { attribution, values }
    }
}

impl TreeShap {
    /// Splits one row's values into main effects and pairwise interactions.
    ///
    /// # Errors
    /// As [`TreeShap::interactions_batch`], and if the row does not fit the columns.
    pub fn interactions(&self, row: impl AsRow) -> Result<Interactions> {
        explain_one(&self.schema, row, |rows| self.interactions_batch(rows))
    }

    /// The interactions of each row, on every core. For the interventional kind, each row takes
    /// time in proportion to the reference rows.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`], and if there are more than 4,096 features.
    pub fn interactions_batch(&self, rows: &Table) -> Result<Vec<Interactions>> {
        let resources = &self.settings.resources;
        require_room(self.engine.features, 1)?;
        let rows = self.score(rows)?;
        let walk = |sum| Plan::new(&self.engine, sum, Method::WALK);
        let plans = (0..self.sums.count()).map(walk).collect::<Result<Vec<_>>>()?;
        let explain = |row| {
            resources.check_cancelled()?;
            let output = self.target.unwrap_or_else(|| rows.label(row));
            let sum = self.sums.behind(output);
            let (values, mut pairs) = plans[sum].interactions(rows.cells(row))?;
            pairs.iter_mut().for_each(|pair| *pair = self.sums.signed(output, *pair));
            let result = Interactions::new(self.attribution(&rows, row, output, &values)?, &pairs);
            result.values.iter().try_for_each(|row| require_finite(row))?;
            resources.count_explained(1);
            Ok(result)
        };
        (0..rows.table().len()).into_par_iter().map(explain).collect()
    }
}
