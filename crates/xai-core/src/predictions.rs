//! A model's checked answers for a table.

use ndarray::{Array2, ArrayView2};

use crate::{
    Model, Result, Table,
    internal::{
        evaluator::{Evaluator, Resources},
        stats::argmax,
    },
};

/// Calls a model on a table, in batches, and checks what it returns.
///
/// # Errors
/// If the model refuses the columns, fails, or returns something other than it declares.
pub fn predict(model: &(impl Model + ?Sized), rows: &Table) -> Result<Predictions> {
    let resources = Resources::default();
    let scores = Evaluator::new(&model, rows.schema(), &resources)?.score(rows.values())?;
    Ok(Predictions { scores })
}

/// What [`predict`] returns.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    scores: Array2<f64>,
}

impl Predictions {
    /// Rows × outputs. Labels become 1 for the predicted class and 0 for the others.
    pub fn scores(&self) -> ArrayView2<'_, f64> {
        self.scores.view()
    }

    /// Each row's highest output, the first on a tie: a classifier's predicted class.
    pub fn labels(&self) -> Vec<usize> {
        self.scores.rows().into_iter().map(|row| argmax(row.iter().copied())).collect()
    }
}
