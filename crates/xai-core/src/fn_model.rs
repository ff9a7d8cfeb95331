//! A closure as a model.

use std::fmt;

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{Model, ModelError, Outputs, Result, Schema, internal::columns::require_same_columns};

/// A closure over a batch of rows, with a declaration of what it returns.
///
/// ```
/// use xai_core::{FnModel, Outputs};
///
/// let price = FnModel::new(Outputs::regression("price"), |rows| {
///     &rows.column(0) * 3.0 + &rows.column(1)
/// });
/// let price = price.parallel(); // The closure is `Sync`, so every core may call it.
/// ```
#[derive(Clone)]
pub struct FnModel<F> {
    outputs: Outputs,
    predict: F,
    schema: Option<Schema>,
    share: fn(&Self) -> Option<&(dyn Model + Sync)>,
}

impl<F, R> FnModel<F>
where
    F: Fn(ArrayView2<'_, f64>) -> R,
    R: ModelAnswer,
{
    /// A model that is called from the caller's thread alone, in few large batches.
    pub fn new(outputs: Outputs, predict: F) -> Self {
        Self { outputs, predict, schema: None, share: |_| None }
    }

    /// States the columns and levels that the closure expects. A table with others, or with them in
    /// another order, is then refused rather than misread.
    #[must_use]
    pub fn with_schema(self, schema: &Schema) -> Self {
        Self { schema: Some(schema.clone()), ..self }
    }

    /// Lets every thread call the closure at once.
    #[must_use]
    pub fn parallel(self) -> Self
    where
        F: Sync,
    {
        Self { share: |model| Some(model), ..self }
    }
}

impl<F, R> Model for FnModel<F>
where
    F: Fn(ArrayView2<'_, f64>) -> R,
    R: ModelAnswer,
{
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        (self.predict)(rows).into_matrix()
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        (self.share)(self)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.schema.as_ref().map_or(Ok(()), |own| require_same_columns(own, schema))
    }
}

impl<F> fmt::Debug for FnModel<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnModel").field("outputs", &self.outputs).finish_non_exhaustive()
    }
}

/// What the closure of an [`FnModel`] may return: a matrix with a row per input; a vector with a
/// number, an array of them, a class index or a `bool` per input; or a `Result` of either.
pub trait ModelAnswer {
    /// The answer as rows × columns.
    ///
    /// # Errors
    /// The model's own error, if the answer is one.
    fn into_matrix(self) -> Result<Array2<f64>, ModelError>;
}

impl ModelAnswer for Array2<f64> {
    fn into_matrix(self) -> Result<Array2<f64>, ModelError> {
        Ok(self)
    }
}

impl ModelAnswer for Array1<f64> {
    fn into_matrix(self) -> Result<Array2<f64>, ModelError> {
        Ok(self.insert_axis(Axis(1)))
    }
}

impl ModelAnswer for Vec<f64> {
    fn into_matrix(self) -> Result<Array2<f64>, ModelError> {
        Array1::from(self).into_matrix()
    }
}

impl ModelAnswer for Vec<usize> {
    fn into_matrix(self) -> Result<Array2<f64>, ModelError> {
        Array1::from_iter(self.into_iter().map(|class| class as f64)).into_matrix()
    }
}

impl ModelAnswer for Vec<bool> {
    /// `true` is the second of two classes.
    fn into_matrix(self) -> Result<Array2<f64>, ModelError> {
        Array1::from_iter(self.into_iter().map(f64::from)).into_matrix()
    }
}

impl<const N: usize> ModelAnswer for Vec<[f64; N]> {
    fn into_matrix(self) -> Result<Array2<f64>, ModelError> {
        Ok(self.into())
    }
}

impl<T: ModelAnswer, E: Into<ModelError>> ModelAnswer for Result<T, E> {
    fn into_matrix(self) -> Result<Array2<f64>, ModelError> {
        self.map_err(Into::into)?.into_matrix()
    }
}
