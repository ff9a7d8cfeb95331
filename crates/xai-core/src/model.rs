//! The interface between a black box and the explainers.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::{ModelError, Outputs, Result, Schema, internal::form::Form};

/// Anything that predicts a batch of rows. [`FnModel`](crate::FnModel) makes one of a closure.
///
/// A model is called from the thread that asked for the explanation, in few large batches, unless
/// it opts in to parallel calls with [`Model::as_sync`]. Its answer for a row must not depend on
/// the rest of the batch.
pub trait Model {
    /// What [`Model::predict`] returns.
    fn outputs(&self) -> &Outputs;

    /// One row of outputs for each row of input, in the form that [`Model::outputs`] declares.
    ///
    /// Columns are in the reference data's order. A missing cell is NaN, and a categorical cell
    /// is the index of its level.
    ///
    /// # Errors
    /// Any error stops the run and comes back inside [`Error::Model`](crate::Error::Model).
    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError>;

    /// Return `Some(self)` to be called from every thread at once, in smaller batches.
    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        None
    }

    /// Refuses columns that the model was not trained on. It is asked before the first call.
    ///
    /// # Errors
    /// If the model knows its columns and these are others.
    fn check_schema(&self, _schema: &Schema) -> Result<()> {
        Ok(())
    }

    /// How its scores are made of trees or lines, if they are. Only this workspace's models say.
    #[doc(hidden)]
    fn form(&self) -> Option<Form> {
        None
    }
}

macro_rules! forward_model {
    ($($pointer:ty),*) => {$(
        impl<M: Model + ?Sized> Model for $pointer {
            fn outputs(&self) -> &Outputs {
                (**self).outputs()
            }

            fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
                (**self).predict(rows)
            }

            fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
                (**self).as_sync()
            }

            fn check_schema(&self, schema: &Schema) -> Result<()> {
                (**self).check_schema(schema)
            }

            fn form(&self) -> Option<Form> {
                (**self).form()
            }
        }
    )*};
}

forward_model!(&M, Box<M>, Arc<M>);
