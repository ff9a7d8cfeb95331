//! A user's own smartcore model behind the checks that smartcore lacks.

use std::{
    fmt,
    marker::PhantomData,
    panic::{AssertUnwindSafe, catch_unwind},
};

use ndarray::{Array2, ArrayView2};
use smartcore::{
    api::Predictor, error::Failed, linalg::basic::matrix::DenseMatrix, numbers::basenum::Number,
};
use xai_core::{Error, Model, ModelError, Outputs, Result, Schema};

use super::signature::{Signature, declared_by_signature};

/// A fitted smartcore model as a [`Model`]. smartcore panics on a missing cell or a wrong width,
/// so both are refused first. Its classifiers give labels, and no probabilities.
///
/// smartcore keeps no record of columns, so it is for the caller to give the training schema.
///
/// ```
/// use xai_models::smartcore::{linalg::basic::matrix::DenseMatrix, naive_bayes::gaussian::GaussianNB};
/// use xai_models::{Schema, SmartcoreModel, Table, predict};
///
/// let x = DenseMatrix::from_2d_array(&[&[1.0], &[2.0], &[8.0], &[9.0]])?;
/// let fitted = GaussianNB::fit(&x, &vec![3u32, 3, 7, 7], Default::default())?;
///
/// let schema = Schema::continuous(["income"])?;
/// let classes = [(3, "declined"), (7, "approved")];
/// let model = SmartcoreModel::classifier(fitted, schema.clone(), classes)?;
/// assert_eq!(predict(&model, &Table::from_rows(schema, [[1.5], [8.5]])?)?.labels(), [0, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SmartcoreModel<M, Y> {
    model: M,
    signature: Signature,
    /// What smartcore calls each class. Empty for a regression.
    labels: Vec<f64>,
    answer: PhantomData<fn() -> Y>,
}

impl<M, Y> SmartcoreModel<M, Y>
where
    M: Predictor<DenseMatrix<f64>, Vec<Y>> + Sync,
    Y: Number,
{
    /// A classifier that was fitted to columns `schema`. `classes` pairs each label that it was
    /// fitted to with a name.
    ///
    /// # Errors
    /// If a label is given twice, or the model fails on a row of the schema's width.
    pub fn classifier(
        model: M,
        schema: Schema,
        classes: impl IntoIterator<Item = (Y, impl AsRef<str>)>,
    ) -> Result<Self> {
        let (labels, names): (Vec<f64>, Vec<_>) =
            classes.into_iter().map(|(label, name)| (to_number(label), name)).unzip();
        if let Some(index) = (0..labels.len()).find(|&i| labels[..i].contains(&labels[i])) {
            return Err(Error::Schema(format!("the label {} is given twice", labels[index])));
        }
        Self::new(model, schema, Outputs::labels(names), labels)
    }

    /// A regression that was fitted to columns `schema`, whose output is called `name`.
    ///
    /// # Errors
    /// If the model fails on a row of the schema's width.
    pub fn regression(model: M, schema: Schema, name: impl AsRef<str>) -> Result<Self> {
        Self::new(model, schema, Outputs::regression(name), Vec::new())
    }

    fn new(model: M, schema: Schema, outputs: Outputs, labels: Vec<f64>) -> Result<Self> {
        ask(&model, Array2::zeros((1, schema.columns().len())).view())?;
        let signature = Signature { model: "a smartcore model", schema, outputs };
        Ok(Self { model, signature, labels, answer: PhantomData })
    }

    fn output(&self, answer: f64) -> Result<f64, ModelError> {
        if !self.signature.outputs.is_classifier() {
            return Ok(answer);
        }
        let class = self.labels.iter().position(|&label| label == answer);
        Ok(class.ok_or_else(|| format!("it predicted {answer}, a label with no name"))? as f64)
    }
}

impl<M, Y> Model for SmartcoreModel<M, Y>
where
    M: Predictor<DenseMatrix<f64>, Vec<Y>> + Sync,
    Y: Number,
{
    declared_by_signature!();

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        self.signature.check_rows(rows)?;
        if rows.is_empty() {
            return Ok(Array2::zeros((0, 1)));
        }
        let answers = ask(&self.model, rows)?.into_iter();
        let outputs = answers.map(|y| self.output(to_number(y))).collect::<Result<_, _>>()?;
        Ok(Array2::from_shape_vec((rows.nrows(), 1), outputs)?)
    }
}

impl<M, Y> fmt::Debug for SmartcoreModel<M, Y> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SmartcoreModel").field("signature", &self.signature).finish_non_exhaustive()
    }
}

/// smartcore does not tell a model's width, and a tree finds a column lacking only on a path that
/// uses it. So a schema that is too narrow can show as a panic in any call.
fn ask<Y>(
    model: &impl Predictor<DenseMatrix<f64>, Vec<Y>>,
    rows: ArrayView2<'_, f64>,
) -> Result<Vec<Y>> {
    let (matrix, width) = (matrix(rows)?, rows.ncols());
    catch_unwind(AssertUnwindSafe(|| model.predict(&matrix)))
        .map_err(|_| Error::Schema(format!("smartcore panicked on rows of {width} columns")))?
        .map_err(failed)
}

fn to_number(answer: impl Number) -> f64 {
    answer.to_f64().unwrap_or(f64::NAN)
}

/// Column-major, which is what smartcore's own constructors make.
pub(super) fn matrix(rows: ArrayView2<'_, f64>) -> Result<DenseMatrix<f64>> {
    let cells = rows.t().iter().copied().collect();
    DenseMatrix::new(rows.nrows(), rows.ncols(), cells, true).map_err(failed)
}

pub(super) fn failed(cause: Failed) -> Error {
    Error::Model(cause.to_string().into())
}
