//! A regression tree as a surrogate.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Condition, Error, Result, Row, Table,
    internal::{predicate::Predicate, text::path_step},
};

/// A small regression tree fitted to the model's outputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TreeSurrogate {
    /// The nodes. The root is first, and children come after their parent.
    pub nodes: Vec<SurrogateNode>,
    /// The explained row's way from the root to its leaf. Empty in a global surrogate.
    pub path: Vec<PathStep>,
    /// The features that it splits on, each with its share of the variance that the tree
    /// explains, largest first.
    pub importances: Vec<(Arc<str>, f64)>,
}

/// A node of a [`TreeSurrogate`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SurrogateNode {
    /// The weighted mean output of the samples that reach it.
    pub value: f64,
    /// Their share of all the weight.
    pub weight: f64,
    /// How it divides them; `None` in a leaf.
    pub split: Option<SurrogateSplit>,
}

/// The question that a [`SurrogateNode`] asks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SurrogateSplit {
    /// The test.
    pub condition: Condition,
    /// The index of the next node where it holds.
    pub yes: usize,
    /// The index of the next node where it does not.
    pub no: usize,
}

/// One decision on the explained row's way through a [`TreeSurrogate`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PathStep {
    /// The test.
    pub condition: Condition,
    /// Whether the row meets it.
    pub holds: bool,
    /// The tree's value after this step.
    pub value: f64,
}

impl fmt::Display for PathStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&path_step(self, None))
    }
}

impl TreeSurrogate {
    pub(super) fn predict(&self, rows: &Table) -> Result<Vec<f64>> {
        // The fields are public and may come from a file, so the walk must be shown to end.
        let mut splits = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let later = index + 1..self.nodes.len();
            splits.push(match &node.split {
                Some(split) if later.contains(&split.yes) && later.contains(&split.no) => {
                    Some((Predicate::bind(&split.condition, rows.schema())?, split.yes, split.no))
                }
                Some(_) => {
                    let cause = format!("the children of tree node {index} do not follow it");
                    return Err(Error::Format(cause));
                }
                None => None,
            });
        }
        if splits.is_empty() {
            return Err(Error::Format("the surrogate tree has no nodes".into()));
        }
        let leaf_value = |row: Row<'_>| {
            let mut node = 0;
            while let Some((predicate, yes, no)) = splits[node] {
                node = if predicate.holds(row.cells()) { yes } else { no };
            }
            self.nodes[node].value
        };
        Ok(rows.rows().map(leaf_value).collect())
    }
}
