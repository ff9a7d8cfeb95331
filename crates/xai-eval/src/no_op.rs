//! Metrics that replace features with a "no information" value (sections 1.5.1.2.2 and 1.5.3.2).
//!
//! Few tables have such a value, and a model with redundant features hardly reacts to the loss of
//! one. Prefer [`Faithfulness`](crate::Faithfulness).

use serde::{Deserialize, Serialize};
use xai_core::{
    AsRow, Attribution, Model, Result, Schema, Table, internal::stats::Moments, predict,
};

use crate::pairing::values_for;

/// What [`no_op_correlation`] returns.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NoOpCorrelation {
    /// From −1 to 1, higher being better; `None` if the attributions or the outputs are all equal.
    pub correlation: Option<f64>,
    /// The features whose replacement changed the output at all. With few, the correlation says
    /// little.
    pub features_that_moved: usize,
}

/// What [`monotonicity`] returns. Both are shares from 0 to 1, higher being better.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Monotonicity {
    /// The steps that did not lower the output. The thesis's test is that this is 1.
    pub rising: f64,
    /// The steps that raised it no less than the step before did. Unlike `rising`, this depends on
    /// the order even when the model is additive.
    pub ordered: f64,
}

/// Minus the correlation between each feature's attribution and the model's output once that
/// feature alone takes its value from `no_op`.
///
/// Few tables have a value that carries no information, and a model with redundant features hardly
/// reacts to the loss of one. Prefer [`Faithfulness`](crate::Faithfulness).
///
/// # Errors
/// If `row` or `no_op` does not fit `schema`, the attribution is of another row or model, or the
/// model fails.
pub fn no_op_correlation(
    model: impl Model,
    schema: &Schema,
    row: impl AsRow,
    attribution: &Attribution,
    no_op: impl AsRow,
) -> Result<NoOpCorrelation> {
    let both = Table::from_rows(schema.clone(), [&row as &dyn AsRow, &no_op])?;
    let (row, no_op) = (both.row(0).cells(), both.row(1).cells());
    let values = values_for(attribution, schema, row)?;
    let replaced =
        (0..values.len()).map(|feature| with_feature(schema, row.to_vec(), feature, no_op));
    let outputs = outputs(model, schema, attribution, [row.to_vec()].into_iter().chain(replaced))?;
    let (original, replaced) = (outputs[0], &outputs[1..]);

    let [a, b] =
        [&values[..], replaced].map(|numbers| numbers.iter().copied().collect::<Moments>());
    let products = values.iter().zip(replaced).map(|(x, y)| (x - a.mean()) * (y - b.mean()));
    let scale = (values.len() - 1) as f64 * (a.variance() * b.variance()).sqrt();
    Ok(NoOpCorrelation {
        correlation: (scale > 0.0).then(|| (-products.sum::<f64>() / scale).clamp(-1.0, 1.0)),
        features_that_moved: replaced.iter().filter(|&&output| output != original).count(),
    })
}

/// Starts from `no_op` and restores the row's features one at a time, from the lowest attribution
/// to the highest, watching the output.
///
/// # Errors
/// As [`no_op_correlation`].
pub fn monotonicity(
    model: impl Model,
    schema: &Schema,
    row: impl AsRow,
    attribution: &Attribution,
    no_op: impl AsRow,
) -> Result<Monotonicity> {
    let both = Table::from_rows(schema.clone(), [&row as &dyn AsRow, &no_op])?;
    let (row, no_op) = (both.row(0).cells(), both.row(1).cells());
    let values = values_for(attribution, schema, row)?;
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut inputs = vec![no_op.to_vec()];
    for (step, feature) in order.into_iter().enumerate() {
        inputs.push(with_feature(schema, inputs[step].clone(), feature, row));
    }
    let outputs = outputs(model, schema, attribution, inputs)?;

    let rounding =
        1e-12 * outputs.iter().fold(0.0, |largest: f64, output| largest.max(output.abs()));
    let steps = |numbers: &[f64]| -> Vec<f64> {
        numbers.windows(2).map(|pair| pair[1] - pair[0]).collect()
    };
    let share_up = |steps: &[f64]| {
        let down = steps.iter().filter(|&&step| step < -rounding).count();
        1.0 - down as f64 / steps.len().max(1) as f64
    };
    let gains = steps(&outputs);
    Ok(Monotonicity { rising: share_up(&gains), ordered: share_up(&steps(&gains)) })
}

fn with_feature(schema: &Schema, mut cells: Vec<f64>, feature: usize, source: &[f64]) -> Vec<f64> {
    schema.features()[feature].columns().iter().for_each(|&column| cells[column] = source[column]);
    cells
}

fn outputs(
    model: impl Model,
    schema: &Schema,
    attribution: &Attribution,
    inputs: impl IntoIterator<Item = Vec<f64>>,
) -> Result<Vec<f64>> {
    let output = model.outputs().index_of(&attribution.output)?;
    Ok(predict(&model, &Table::from_rows(schema.clone(), inputs)?)?
        .scores()
        .column(output)
        .to_vec())
}
