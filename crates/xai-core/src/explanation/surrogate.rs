//! A simple model that stands in for the black box near one row.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{AdditiveSurrogate, Attribution, Error, Result, Rule, Table, TreeSurrogate, Warning};

/// LIME's result for one output of one row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surrogate {
    /// What each feature adds to the surrogate's value at the row, with the run and its warnings.
    /// The shares sum to `local_prediction`, not to the model's prediction.
    #[serde(flatten)]
    pub attribution: Attribution,
    /// The surrogate's value at the row.
    pub local_prediction: f64,
    /// How well it follows the model.
    pub fidelity: Fidelity,
    /// The surrogate itself.
    #[serde(rename = "surrogate")]
    pub model: SurrogateModel,
}

impl Surrogate {
    /// What to know before relying on it.
    pub fn warnings(&self) -> &[Warning] {
        &self.attribution.run.warnings
    }
}

/// How well a [`Surrogate`] follows the model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fidelity {
    /// Kernel-weighted R² on samples that it was not fitted to. 1 is perfect; a constant gets 0.
    pub held_out_r2: f64,
    /// Kernel-weighted root mean squared error on those samples.
    pub held_out_rmse: f64,
    /// The surrogate's value at the row minus the model's.
    pub error_at_row: f64,
    /// How many equally weighted samples the fitted ones are worth: (Σw)² / Σw².
    pub effective_samples: f64,
}

/// The kinds of surrogate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SurrogateModel {
    /// An intercept and a weight per feature.
    Linear(LinearSurrogate),
    /// A regression tree.
    Tree(TreeSurrogate),
    /// An intercept and a curve per feature.
    Additive(AdditiveSurrogate),
}

impl SurrogateModel {
    /// The surrogate's value for each row. Columns and levels are matched by name.
    ///
    /// # Errors
    /// If a column that it uses is absent or of the wrong kind.
    pub fn predict(&self, rows: &Table) -> Result<Vec<f64>> {
        match self {
            Self::Linear(linear) => linear.predict(rows),
            Self::Tree(tree) => tree.predict(rows),
            Self::Additive(additive) => additive.predict(rows),
        }
    }

    /// The linear model, if it is one.
    pub fn as_linear(&self) -> Option<&LinearSurrogate> {
        if let Self::Linear(linear) = self { Some(linear) } else { None }
    }

    /// The tree, if it is one.
    pub fn as_tree(&self) -> Option<&TreeSurrogate> {
        if let Self::Tree(tree) = self { Some(tree) } else { None }
    }

    /// The sum of curves, if it is one.
    pub fn as_additive(&self) -> Option<&AdditiveSurrogate> {
        if let Self::Additive(additive) = self { Some(additive) } else { None }
    }
}

/// `intercept + Σ weight × basis`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinearSurrogate {
    /// The value where every basis is 0.
    pub intercept: f64,
    /// The selected features, from the largest absolute weight down.
    pub terms: Vec<Term>,
}

/// One feature of a [`LinearSurrogate`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Term {
    /// The column's or group's name.
    pub feature: Arc<str>,
    /// What the weight multiplies.
    pub basis: Basis,
    /// The change in the output per unit of the basis. Comparable between terms.
    pub weight: f64,
    /// How much the weight varies between sets of samples, given the features selected.
    pub std_error: f64,
}

/// How a [`Term`] reads a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// `(cell − mean) / std_dev`, and 0 for a missing cell.
    Standardised {
        /// The column's name.
        column: Arc<str>,
        /// Its mean in the reference data.
        mean: f64,
        /// Its standard deviation there.
        std_dev: f64,
    },
    /// 1 where the rule holds, as it does for the explained row, and 0 elsewhere.
    Holds(Rule),
}

impl Term {
    /// The weight per original unit of the column; for a rule, the weight itself.
    pub fn unit_weight(&self) -> f64 {
        match self.basis {
            Basis::Standardised { std_dev, .. } => self.weight / std_dev,
            Basis::Holds(_) => self.weight,
        }
    }

    fn basis_values(&self, rows: &Table) -> Result<Vec<f64>> {
        match &self.basis {
            Basis::Holds(rule) => Ok(rule.covers(rows)?.into_iter().map(f64::from).collect()),
            Basis::Standardised { column, mean, std_dev } => {
                let index = rows.schema().index_of(column)?;
                if rows.schema().columns()[index].levels().is_some() {
                    let cause = format!("column {column:?} holds categories, not numbers");
                    return Err(Error::Schema(cause));
                }
                let standardise = |x: f64| if x.is_nan() { 0.0 } else { (x - mean) / std_dev };
                Ok(rows.rows().map(|row| standardise(row[index])).collect())
            }
        }
    }
}

impl LinearSurrogate {
    /// The intercept that goes with [`Term::unit_weight`] and cells in their original units.
    pub fn unit_intercept(&self) -> f64 {
        self.terms.iter().fold(self.intercept, |intercept, term| match term.basis {
            Basis::Standardised { mean, .. } => intercept - term.unit_weight() * mean,
            Basis::Holds(_) => intercept,
        })
    }

    fn predict(&self, rows: &Table) -> Result<Vec<f64>> {
        let mut sums = vec![self.intercept; rows.len()];
        for term in &self.terms {
            let values = term.basis_values(rows)?;
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += term.weight * value);
        }
        Ok(sums)
    }
}

impl SurrogateModel {
    /// Every condition that it speaks of.
    pub(super) fn conditions(&self) -> Vec<&crate::Condition> {
        match self {
            Self::Linear(linear) => {
                let rules = linear.terms.iter().filter_map(|term| match &term.basis {
                    Basis::Holds(rule) => Some(rule),
                    Basis::Standardised { .. } => None,
                });
                rules.flat_map(Rule::conditions).collect()
            }
            Self::Tree(tree) => {
                tree.nodes.iter().flat_map(|node| &node.split).map(|s| &s.condition).collect()
            }
            Self::Additive(additive) => {
                let steps = additive.curves.iter().flat_map(crate::Curve::all_steps);
                steps.flat_map(|step| step.rule.conditions()).collect()
            }
        }
    }
}
