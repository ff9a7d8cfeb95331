//! A few rules that together describe where a model decides on one class.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{MeasuredOn, Result, Rule, Run, Status, Table};

/// A few rules for one class. A row is covered if it meets any of them.
///
/// Read [`RuleSet::status`] first. It is about the rules together, and not about any one of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleSet {
    /// The class that the rules predict.
    pub label: Arc<str>,
    /// Whether the rules together reach the precision that was asked for.
    pub status: Status,
    /// The rules, in the order in which they were chosen.
    pub rules: Vec<ListedRule>,
    /// What all the rules together do on the held-out real rows.
    pub held_out: HeldOut,
    /// The rows that the status and the bounds rest on.
    pub measured_on: MeasuredOn,
    /// A lower bound on the true joint precision, at the confidence in the settings.
    pub precision_lower: f64,
    /// An upper bound on it, at the same confidence.
    pub precision_upper: f64,
    /// Method, settings, cost and warnings.
    #[serde(flatten)]
    pub run: Run,
}

impl RuleSet {
    /// For each row, whether it meets any of the rules.
    ///
    /// # Errors
    /// As [`Rule::covers`].
    pub fn covers(&self, rows: &Table) -> Result<Vec<bool>> {
        let mut covered = vec![false; rows.len()];
        for listed in &self.rules {
            covered.iter_mut().zip(listed.rule.covers(rows)?).for_each(|(any, own)| *any |= own);
        }
        Ok(covered)
    }
}

/// One rule of a [`RuleSet`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedRule {
    /// Its conditions.
    #[serde(rename = "conditions")]
    pub rule: Rule,
    /// What it does alone on the held-out real rows.
    pub alone: HeldOut,
    /// What it and the rules before it do together on those rows.
    pub so_far: HeldOut,
    /// As [`Anchor::independent_precision`](crate::Anchor::independent_precision).
    pub independent_precision: Option<f64>,
    /// Those of its features that are [proxies](crate::FeatureEffect::is_proxy).
    pub proxies: Vec<Arc<str>>,
}

/// Counts of the reference rows that were kept out of the search for rules.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// All of them.
    pub rows: u64,
    /// Those to which the model gives the class.
    pub class_rows: u64,
    /// Those that are covered.
    pub covered_rows: u64,
    /// Those that are covered and get the class.
    pub agreeing_rows: u64,
}

impl HeldOut {
    /// The share of the covered rows that get the class, if any are covered.
    pub fn precision(self) -> Option<f64> {
        share(self.agreeing_rows, self.covered_rows)
    }

    /// The share of all the rows that are covered, if there are any.
    pub fn coverage(self) -> Option<f64> {
        share(self.covered_rows, self.rows)
    }

    /// The share of the class's rows that are covered, if there are any.
    pub fn class_coverage(self) -> Option<f64> {
        share(self.agreeing_rows, self.class_rows)
    }
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
