//! An intercept and weights, and the data that they can describe.

use serde::{Deserialize, Serialize};
use xai_core::{
    Error, Outputs, Result, Scale, Schema, Table,
    internal::{construct, settings::require},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Line {
    pub intercept: f64,
    pub weights: Vec<f64>,
}

impl Line {
    pub fn at(&self, row: &[f64]) -> f64 {
        let terms = self.weights.iter().zip(row).map(|(&weight, &cell)| weighted(weight, cell));
        self.intercept + terms.sum::<f64>()
    }

    fn negated(&self) -> Self {
        Self { intercept: -self.intercept, weights: self.weights.iter().map(|w| -w).collect() }
    }
}

/// A column without weight counts for nothing, even where it is missing.
pub(super) fn weighted(weight: f64, cell: f64) -> f64 {
    if weight == 0.0 { 0.0 } else { weight * cell }
}

pub(super) fn one_line_per_output(mut lines: Vec<Line>, outputs: &Outputs) -> Result<Vec<Line>> {
    let (names, scale) = (outputs.names(), outputs.scale());
    if !matches!(scale, Scale::Value | Scale::Margin) {
        return Err(Error::Unsupported(format!(
            "a linear model's sums are values or margins, not on the {scale} scale"
        )));
    }
    construct::check_outputs(outputs)?;
    if (scale, names.len(), lines.len()) == (Scale::Margin, 2, 1) {
        lines.insert(0, lines[0].negated());
    }
    require(lines.len() == names.len(), "the number of intercepts", lines.len(), names.len())?;
    Ok(lines)
}

pub(super) fn check_line(line: &Line, schema: &Schema) -> Result<()> {
    let (found, columns) = (line.weights.len(), schema.columns());
    require(found == columns.len(), "the number of weights", found, columns.len())?;
    require(line.intercept.is_finite(), "the intercept", line.intercept, "finite")?;
    for (&weight, column) in line.weights.iter().zip(columns) {
        require(weight.is_finite(), "a weight", weight, "finite")?;
        if weight != 0.0 && column.levels().is_some_and(|levels| levels.len() > 2) {
            return Err(Error::Unsupported(format!(
                "column {:?} holds more than two categories, which one weight cannot describe; \
                 encode it as a group of indicator columns",
                column.name()
            )));
        }
    }
    Ok(())
}

pub(super) fn require_present(lines: &[Line], table: &Table) -> Result<()> {
    let matters = |column: usize| lines.iter().any(|line| line.weights[column] != 0.0);
    let values = table.values();
    let missing =
        values.indexed_iter().find(|&((_, column), cell)| cell.is_nan() && matters(column));
    missing.map_or(Ok(()), |((row, column), _)| {
        let column = table.schema().columns()[column].name().into();
        let cause = "it is missing, and a linear model needs a number".into();
        Err(Error::Cell { row, column, cause })
    })
}
