//! A few explanations that stand for many.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{FeatureAttribution, Scale, Warning};

/// The result of submodular pick: rows whose leading features cover the most global importance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pick {
    /// In the order picked. Fewer than the budget if no other row would add a feature.
    pub rows: Vec<PickedRow>,
    /// The share of all global importance that they cover, from 0 to 1. It is 0, and no row is
    /// picked, if every attribution is 0.
    pub coverage: f64,
    /// Each feature that some row kept, with its global importance, the largest first.
    pub importances: Vec<(Arc<str>, f64)>,
    /// The most features that a row kept.
    pub top_features: usize,
    /// The unit of every prediction and attribution.
    pub scale: Scale,
    /// How many explanations were picked from.
    pub explanations: u64,
    /// How many of those have a warning. They count towards the importances like the others.
    pub warned: u64,
}

/// One row of a [`Pick`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PickedRow {
    /// The row's position, from 0.
    pub row: u64,
    /// The text that identifies the row, if its record had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The class or output that was explained.
    pub output: Arc<str>,
    /// The model's output for the row.
    pub prediction: f64,
    /// The features that it kept, from the largest absolute attribution down.
    pub features: Vec<FeatureAttribution>,
    /// The names of those that no row before it kept.
    pub adds: Vec<Arc<str>>,
    /// The coverage of this row and those before it.
    pub coverage: f64,
    /// The warnings of its explanation.
    pub warnings: Vec<Warning>,
}

impl Pick {
    /// The positions of the picked rows, in the order picked.
    pub fn indices(&self) -> Vec<usize> {
        self.rows.iter().map(|picked| picked.row as usize).collect()
    }
}
