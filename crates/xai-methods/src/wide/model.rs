//! Models of sparse rows.

use std::{ops::Range, sync::Arc};

use xai_core::{
    Model, ModelError, Outputs, Result, Schema, Table,
    internal::evaluator::{Evaluator, Resources},
    ndarray::{Array2, ArrayView2, Axis, s},
};

use super::SparseRows;
use crate::{Line, Subject};

/// The most cells that are written out at once for a model that takes only whole rows: 32 MiB.
const MOST_WRITTEN_CELLS: usize = 1 << 22;

/// Anything that predicts sparse rows. It is called from the thread that asked for the explanation.
pub trait SparseModel: Send + Sync {
    /// What [`SparseModel::predict`] returns.
    fn outputs(&self) -> &Outputs;

    /// One row of outputs for each row, as for [`Model::predict`].
    ///
    /// # Errors
    /// Any error stops the run.
    fn predict(&self, rows: SparseRows) -> Result<Array2<f64>, ModelError>;
}

/// The function that is explained: a model of sparse rows, with its structure where that is known.
#[derive(Clone)]
pub struct SparseSubject {
    pub(super) model: Arc<dyn SparseModel>,
    pub(super) read: Option<Arc<Read>>,
}

/// A model that was read, and the cell that it takes an absent entry for.
pub(super) struct Read {
    pub subject: Subject,
    pub absent: f64,
}

impl SparseSubject {
    /// A model that can only be called.
    pub fn called(model: impl SparseModel + 'static) -> Self {
        Self { model: Arc::new(model), read: None }
    }

    /// A model of whole rows, which takes an absent entry for the cell `absent`.
    pub fn read(subject: Subject, absent: f64) -> Self {
        let read = Arc::new(Read { subject, absent });
        Self { model: read.clone(), read: Some(read) }
    }

    /// The checked scores of these rows: rows × outputs.
    ///
    /// # Errors
    /// If the model fails, or the run is cancelled.
    pub fn score(&self, rows: &SparseRows, resources: &Resources) -> Result<Array2<f64>> {
        let (model, numbers) = (self.numbered(rows, rows), row_numbers(0..rows.len())?);
        let rendered_bytes = rows.bytes() / rows.len().max(1);
        let resources = Resources { rendered_bytes, ..resources.clone() };
        Evaluator::new(&model, numbers.schema(), &resources)?.score(numbers.values())
    }

    pub(super) fn numbered<'a>(
        &'a self,
        first: &'a SparseRows,
        then: &'a SparseRows,
    ) -> Numbered<'a> {
        Numbered { model: &*self.model, first, then }
    }
}

impl Read {
    /// The model's line, if its weights multiply the stored cells and nothing else.
    pub fn line(&self) -> Option<(&Line, ArrayView2<'_, f64>)> {
        let line = self.subject.line().filter(|_| self.absent == 0.0)?;
        Some((line, line.plain_weights()?))
    }
}

impl SparseModel for Read {
    fn outputs(&self) -> &Outputs {
        self.subject.outputs()
    }

    fn predict(&self, rows: SparseRows) -> Result<Array2<f64>, ModelError> {
        if let Some((line, weights)) = self.line() {
            let sum_of = |(row, sum): (usize, usize)| {
                let terms = rows.entries(row).map(|(c, cell)| weights[[c as usize, sum]] * cell);
                line.intercepts()[sum] + terms.sum::<f64>()
            };
            return Ok(Array2::from_shape_fn((rows.len(), weights.ncols()), sum_of));
        }
        // One small block is used for every row, so a row costs only as much as its entries.
        let at_once = (MOST_WRITTEN_CELLS / rows.width()).min(rows.len()).max(1);
        let mut block = Array2::from_elem((at_once, rows.width()), self.absent);
        let (model, mut all) = (self.subject.model(), None::<Array2<f64>>);
        for start in (0..rows.len()).step_by(at_once) {
            let count = at_once.min(rows.len() - start);
            let entries = || {
                (0..count).flat_map(|place| {
                    rows.entries(start + place).map(move |(c, cell)| ([place, c as usize], cell))
                })
            };
            entries().for_each(|(place, cell)| block[place] = cell);
            let answer = model.predict(block.slice(s![..count, ..]))?;
            entries().for_each(|(place, _)| block[place] = self.absent);
            match &mut all {
                Some(all) => all.append(Axis(0), answer.view())?,
                None => all = Some(answer),
            }
        }
        all.ok_or_else(|| "it was given no rows".into())
    }
}

/// A model of a table whose one column holds the numbers of sparse rows. Through it, sparse rows get
/// the same batching and the same checks of the model as any table's rows.
pub(super) struct Numbered<'a> {
    model: &'a dyn SparseModel,
    /// The rows that are numbered from 0, and those whose numbers follow.
    first: &'a SparseRows,
    then: &'a SparseRows,
}

impl Model for Numbered<'_> {
    fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    fn predict(&self, numbers: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let mut batch = SparseRows::without_rows(self.first.width());
        for &number in numbers {
            batch.push(match (number as usize).checked_sub(self.first.len()) {
                Some(row) => self.then.entries(row),
                None => self.first.entries(number as usize),
            });
        }
        self.model.predict(batch)
    }
}

/// The table that a [`Numbered`] model takes.
pub(super) fn row_numbers(rows: Range<usize>) -> Result<Table> {
    // An error about a model's input names this column.
    let schema = Schema::continuous(["its place among some sparse rows"])?;
    Table::new(schema, Array2::from_shape_fn((rows.len(), 1), |(row, _)| (rows.start + row) as f64))
}
