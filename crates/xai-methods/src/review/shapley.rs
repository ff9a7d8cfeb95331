//! Where the Shapley values for a difference come from, within the budget.

use std::collections::HashSet;

use xai_core::{
    Monitor, Result, Table, Tree,
    internal::{lottery::Lottery, random::StreamKey, weights},
    review::Scope,
};

use super::Reviewer;
use crate::{Method, Prepared, Subject};

/// Exact values call no model, so it is this that bounds their time.
const MOST_EXACT_ROWS: usize = 50_000;
/// Tree SHAP's time grows with rows plus reference rows on trees up to this size. On larger ones it may
/// grow with their product.
const SMALL_TREE: (usize, usize) = (8, 127);
/// The most reference rows of sampled values, each of which looks at them all.
const REFERENCE_ROWS: usize = 1000;
/// No row's sampled values get more model rows than this.
const MOST_PER_ROW: u64 = 50_000;

/// An explainer for each of some models.
pub(super) struct Explainers {
    pub each: Vec<Prepared>,
    /// How many rows they may be asked about.
    pub most_rows: usize,
    reference_rows: usize,
}

impl Explainers {
    /// The models share the budget of the last, and have the same rows as their reference.
    pub fn new(reviewers: &[&Reviewer], monitor: &Monitor) -> Result<Self> {
        let request = &reviewers[reviewers.len() - 1].request;
        let is_exact = |own: &Reviewer| {
            let is_small =
                |tree: &Tree| tree.depth() <= SMALL_TREE.0 || tree.nodes().len() <= SMALL_TREE.1;
            let trees = own.subject.sum_of_trees();
            own.subject.line().is_some()
                || trees.is_some_and(|all| all.trees().iter().all(is_small))
        };
        let called = reviewers.iter().filter(|own| !is_exact(own)).count() as u64;
        let (mut each, mut most_rows, mut reference_rows) = (Vec::new(), MOST_EXACT_ROWS, 0);
        for own in reviewers {
            let mut reference = weights::counted(&own.data)?;
            let (mut shap, mut subject) = (request.for_method(Method::Shap)?, own.subject.clone());
            shap.always_tables = true;
            if !is_exact(own) {
                // Many rough values tell more about a mean than a few good ones do.
                let least = 1 + 16 * reference.schema().features().len() as u64;
                let (budget, distinct) = (request.budget() / called, distinct_rows(&reference));
                let per_row = (budget / distinct).min(MOST_PER_ROW).max(least);
                if per_row * distinct > budget {
                    most_rows = most_rows.min((budget / per_row) as usize);
                }
                (shap, subject) =
                    (shap.with("budget", per_row)?, Subject::new(subject.model(), None));
            }
            if called > 0 && reference.len() > REFERENCE_ROWS {
                reference = draw(&reference, request.contents.seed)?;
            }
            reference_rows = reference.len();
            each.push(shap.prepare(&subject, (&reference).into(), monitor.clone())?);
        }
        Ok(Self { each, most_rows, reference_rows })
    }

    /// Says in `scope` what the values were taken against.
    pub fn state(&self, scope: &mut Scope) {
        let settings = std::sync::Arc::make_mut(&mut scope.run.settings);
        settings.insert("reference_rows".into(), self.reference_rows.to_string());
    }
}

fn distinct_rows(rows: &Table) -> u64 {
    let hashes = rows.rows().map(|row| StreamKey::new(0, "").with_row(&row).word());
    HashSet::<u64>::from_iter(hashes).len() as u64
}

/// Rows that are drawn by weight, and so count equally.
fn draw(rows: &Table, seed: u64) -> Result<Table> {
    let lottery = Lottery::new(rows.len(), rows.weights());
    let stream = &mut StreamKey::new(seed, "reference").stream();
    let drawn = (0..REFERENCE_ROWS).map(|_| rows.row(lottery.draw(stream)));
    Table::from_rows(rows.schema().clone(), drawn)
}
