//! A surrogate that is a sum of one curve for each feature.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Result, Rule, Table};

/// `intercept + Σ curve(feature)`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AdditiveSurrogate {
    /// The surrogate's mean over the reference rows, which need not be the model's.
    pub intercept: f64,
    /// A curve for every feature, from the largest absolute value at the row down.
    pub curves: Vec<Curve>,
}

/// What one feature adds to an [`AdditiveSurrogate`]. Its mean over the reference rows is 0.
///
/// A row gets the value of `at_row` if it meets that rule, or else that of the first of the `steps`
/// whose rule it meets, or else 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Curve {
    /// The column's or group's name.
    pub feature: Arc<str>,
    /// The step for exactly the explained row's value. Its height is the feature's attribution.
    pub at_row: CurveStep,
    /// A number's bins in ascending order, or the commonest levels. A last step with an empty rule
    /// stands for all the rarer levels.
    pub steps: Vec<CurveStep>,
    /// The position of the step that the explained row's value lies in, if there is one.
    pub step_of_row: Option<usize>,
}

/// A flat part of a [`Curve`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurveStep {
    /// The values that it is for.
    pub rule: Rule,
    /// What it adds to the surrogate.
    pub value: f64,
    /// How much `value` varies between sets of samples, or `None` if that is not known.
    pub std_error: Option<f64>,
}

impl Curve {
    /// The steps in the order in which a row is tested against them.
    pub(super) fn all_steps(&self) -> impl DoubleEndedIterator<Item = &CurveStep> {
        [&self.at_row].into_iter().chain(&self.steps)
    }

    /// What the feature adds for each row. Columns and levels are matched by name.
    ///
    /// # Errors
    /// If a column that it uses is absent or of the wrong kind.
    pub fn predict(&self, rows: &Table) -> Result<Vec<f64>> {
        let mut values = vec![0.0; rows.len()];
        // The steps are taken backwards, so that an earlier one overwrites a later one.
        for step in self.all_steps().rev() {
            let covered = values.iter_mut().zip(step.rule.covers(rows)?);
            covered.filter(|(_, holds)| *holds).for_each(|(value, _)| *value = step.value);
        }
        Ok(values)
    }
}

impl AdditiveSurrogate {
    pub(super) fn predict(&self, rows: &Table) -> Result<Vec<f64>> {
        let mut sums = vec![self.intercept; rows.len()];
        for curve in &self.curves {
            sums.iter_mut().zip(curve.predict(rows)?).for_each(|(sum, value)| *sum += value);
        }
        Ok(sums)
    }
}
