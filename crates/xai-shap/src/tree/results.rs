//! What Tree SHAP returns besides attributions.

use ndarray::{Array1, Array3};
use serde::{Deserialize, Serialize};
use xai_core::{Attribution, Outputs, Schema};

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
    pub(super) fn new(attribution: Attribution, pairs: &[f64]) -> Self {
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

/// The exact Shapley values of many rows, as plain arrays.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DenseValues {
    /// Rows × features × outputs.
    pub values: Array3<f64>,
    /// For each output, what a row's values are added to.
    pub base_values: Array1<f64>,
    /// Its [`features`](Schema::features) name the second axis.
    pub schema: Schema,
    /// The names of the third axis, and the scale of every number.
    pub outputs: Outputs,
}
