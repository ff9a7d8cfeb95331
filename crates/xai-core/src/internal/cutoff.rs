//! The one rule by which a cut-off turns a probability into a class.

use ndarray::{Array2, ArrayView2, Axis};

use super::settings::require_fraction;
use crate::{Error, FnModel, Model, ModelError, Outputs, Result, Scale, Schema};

/// When 30 of a forest's 100 trees vote for a class, their sum may fall short of 0.3 by rounding.
const ROUNDING: f64 = 1e-13;

/// Whether `score` is at or above `cutoff`.
pub fn reaches(score: f64, cutoff: f64) -> bool {
    score >= cutoff - ROUNDING
}

/// Fails unless `cutoff` is a probability, and a model with these `outputs` can be cut at one.
pub fn require_cutoff(outputs: &Outputs, cutoff: f64) -> Result<()> {
    require_fraction("cutoff", cutoff)?;
    let found = match (outputs.scale(), outputs.names().len()) {
        (Scale::Probability, 2) => return Ok(()),
        (Scale::Probability, classes) => format!("has {classes} classes"),
        (Scale::Value, _) => "is a regression".into(),
        (scale, _) => format!("returns {scale}s"),
    };
    Err(Error::Unsupported(format!(
        "a cut-off needs the probabilities of two classes, and this model {found}"
    )))
}

/// The model of the classes that `model` decides on: at `cutoff`, or else by its highest score.
pub fn deciding<'a>(
    model: &'a dyn Model,
    schema: &Schema,
    cutoff: Option<f64>,
) -> Result<Box<dyn Model + 'a>> {
    let Some(cutoff) = cutoff else { return Ok(Box::new(model)) };
    require_cutoff(model.outputs(), cutoff)?;
    model.check_schema(schema)?;
    let labels = Outputs::labels(model.outputs().names());
    Ok(match model.as_sync() {
        Some(model) => {
            Box::new(FnModel::new(labels, move |rows| decide(model, rows, cutoff)).parallel())
        }
        None => Box::new(FnModel::new(labels, move |rows| decide(model, rows, cutoff))),
    })
}

fn decide(
    model: &dyn Model,
    rows: ArrayView2<'_, f64>,
    cutoff: f64,
) -> Result<Array2<f64>, ModelError> {
    let scores = model.outputs().to_scores(model.predict(rows)?, rows, None)?;
    Ok(scores.column(1).mapv(|second| f64::from(reaches(second, cutoff))).insert_axis(Axis(1)))
}
