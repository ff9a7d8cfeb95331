//! The inputs and outputs of a model that needs a number in every cell.

use ndarray::{Array2, ArrayView2};
use xai_core::{Error, ModelError, Outputs, Result, Schema};

/// Squares of cells up to this size can be summed without overflow.
pub(super) const LARGEST_CELL: f64 = 1e100;

#[derive(Debug, Clone)]
pub(super) struct Signature {
    /// What to call the model in a message.
    pub model: &'static str,
    pub schema: Schema,
    pub outputs: Outputs,
}

impl Signature {
    pub fn check_rows(&self, rows: ArrayView2<'_, f64>) -> Result<()> {
        let (expected, found) = (self.schema.columns().len(), rows.ncols());
        if found != expected {
            return Err(Error::WrongWidth { expected, found });
        }
        let usable = |cell: &f64| cell.abs() <= LARGEST_CELL;
        // Without an early exit this vectorises, and it runs on every batch.
        if rows.fold(true, |all, cell| all & usable(cell)) {
            return Ok(());
        }
        let ((row, column), cell) =
            rows.indexed_iter().find(|(_, cell)| !usable(cell)).expect("one is unusable");
        let cause = match cell.is_nan() {
            true => format!("{} cannot take a missing value", self.model),
            false => format!("{} cannot take {cell:e}, which is too large", self.model),
        };
        Err(Error::Cell { row, column: self.schema.columns()[column].name().into(), cause })
    }

    /// Checks `rows`, and has `write` fill in the outputs of each, which start at 0.
    pub fn predict_each(
        &self,
        rows: ArrayView2<'_, f64>,
        mut write: impl FnMut(&[f64], &mut [f64]),
    ) -> Result<Array2<f64>, ModelError> {
        self.check_rows(rows)?;
        let (rows, outputs) = (rows.as_standard_layout(), self.outputs.names().len());
        let cells = rows.as_slice().expect("the layout is standard");
        let mut answers = vec![0.0; rows.nrows() * outputs];
        let pairs = cells.chunks_exact(rows.ncols()).zip(answers.chunks_exact_mut(outputs));
        pairs.for_each(|(row, answer)| write(row, answer));
        Ok(Array2::from_shape_vec((rows.nrows(), outputs), answers)?)
    }
}

/// Writes all of `Model` but `predict`, for a `Sync` type with a field `signature`.
macro_rules! declared_by_signature {
    () => {
        fn outputs(&self) -> &xai_core::Outputs {
            &self.signature.outputs
        }

        fn as_sync(&self) -> Option<&(dyn xai_core::Model + Sync)> {
            Some(self)
        }

        fn check_schema(&self, schema: &xai_core::Schema) -> xai_core::Result<()> {
            xai_core::internal::columns::require_same_columns(&self.signature.schema, schema)
        }
    };
}

pub(super) use declared_by_signature;
