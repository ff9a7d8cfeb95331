//! A model's checked answers for a table.

use ndarray::{Array2, ArrayView2};

use crate::{
    Decision, Error, Model, Outputs, Result, Table,
    internal::{
        construct,
        cutoff::require_cutoff,
        evaluator::{Evaluator, Resources},
        stats::argmax,
    },
};

/// Calls a model on a table, in batches, and checks what it returns.
///
/// The model gets the table's own order of columns and codes of levels. Give new rows those that it
/// was trained on with [`Table::aligned_to`]. Only a model that knows its columns, as after
/// [`FnModel::with_schema`](crate::FnModel::with_schema), can refuse others.
///
/// # Errors
/// If the model refuses the columns, fails, or returns something other than it declares.
pub fn predict(model: &(impl Model + ?Sized), rows: &Table) -> Result<Predictions> {
    let resources = Resources::default();
    let scores = Evaluator::new(&model, rows.schema(), &resources)?.score(rows.values())?;
    Ok(Predictions { scores, outputs: model.outputs().clone() })
}

/// What [`predict`] returns.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    scores: Array2<f64>,
    outputs: Outputs,
}

impl Predictions {
    /// Rows × outputs. Labels become 1 for the predicted class and 0 for the others.
    pub fn scores(&self) -> ArrayView2<'_, f64> {
        self.scores.view()
    }

    /// The index of each row's highest output, the first on a tie: a classifier's predicted class.
    pub fn labels(&self) -> Vec<usize> {
        self.scores.rows().into_iter().map(|row| argmax(row.iter().copied())).collect()
    }

    /// Each row's decision when the second of two classes is decided on at a probability of
    /// `cutoff` or above. Put one in an explanation's [`Run`](crate::Run) for views to show it.
    ///
    /// # Errors
    /// Unless the scores are the probabilities of two classes, and `cutoff` is between 0 and 1.
    pub fn decisions(&self, cutoff: f64) -> Result<Vec<Decision>> {
        require_cutoff(&self.outputs, cutoff)?;
        let decide = |&second: &f64| construct::decision(self.outputs.names(), second, cutoff);
        Ok(self.scores.column(1).iter().map(decide).collect())
    }

    /// The positions of the rows whose predicted class is `label`, as [`Table::select`] takes them.
    ///
    /// # Errors
    /// If the model has no such class.
    pub fn rows_labelled(&self, label: &str) -> Result<Vec<usize>> {
        if !self.outputs.is_classifier() {
            return Err(Error::Unsupported("a regression has no predicted class".into()));
        }
        let (class, labels) = (self.outputs.find("label", label)?, self.labels());
        Ok((0..labels.len()).filter(|&row| labels[row] == class).collect())
    }
}
