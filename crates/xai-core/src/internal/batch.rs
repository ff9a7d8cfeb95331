//! The first steps of every explainer.

use ndarray::Array2;

use super::{evaluator::Evaluator, stats::argmax};
use crate::{AsRow, Error, ExplainOptions, Explanation, Result, Schema, Table};

/// Refuses reference data without rows.
pub fn require_reference(data: &Table) -> Result<()> {
    if data.is_empty() { Err(Error::NoRows { what: "the reference data" }) } else { Ok(()) }
}

/// Explains one row as a batch of one.
pub fn explain_one<T>(
    schema: &Schema,
    row: impl AsRow,
    explain_batch: impl FnOnce(&Table) -> Result<Vec<T>>,
) -> Result<T> {
    Ok(explain_batch(&Table::from_rows(schema.clone(), [row])?)?.remove(0))
}

/// Each row's results of one method, as the explanations that any method returns.
pub fn as_explanations(
    rows: impl IntoIterator<Item: IntoIterator<Item: Into<Explanation>>>,
) -> Vec<Vec<Explanation>> {
    rows.into_iter().map(|row| row.into_iter().map(Into::into).collect()).collect()
}

/// Rows to explain, in the reference data's columns, with the model's scores.
pub struct ScoredRows {
    rows: Table,
    scores: Array2<f64>,
}

impl ScoredRows {
    /// Matches `rows` to `schema` by name, and scores them in as few calls as possible.
    pub fn new(evaluator: &Evaluator<'_>, schema: &Schema, rows: &Table) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to explain" });
        }
        let rows = rows.aligned_to(schema)?;
        Ok(Self { scores: evaluator.score(rows.values())?, rows })
    }

    /// The rows.
    pub fn table(&self) -> &Table {
        &self.rows
    }

    /// One row's cells.
    pub fn cells(&self, row: usize) -> &[f64] {
        self.rows.row(row).cells()
    }

    /// One row's score for each output.
    pub fn scores(&self, row: usize) -> &[f64] {
        self.scores.row(row).to_slice().expect("the evaluator returns rows contiguously")
    }

    /// One row's predicted class.
    pub fn label(&self, row: usize) -> usize {
        argmax(self.scores(row).iter().copied())
    }
}

/// Which outputs of each row to explain.
#[derive(Debug, Clone, Copy)]
pub enum Wanted {
    /// This one, or with `None` the row's predicted class.
    One(Option<usize>),
    /// Every one.
    All,
}

impl Wanted {
    /// What `options` ask of an explainer with this `target`.
    pub fn new(options: &ExplainOptions, target: Option<usize>) -> Self {
        if options.all_outputs { Self::All } else { Self::One(target) }
    }

    /// The outputs' indices for one row.
    pub fn of(self, rows: &ScoredRows, row: usize) -> Vec<usize> {
        match self {
            Self::One(output) => vec![output.unwrap_or_else(|| rows.label(row))],
            Self::All => (0..rows.scores(row).len()).collect(),
        }
    }
}
