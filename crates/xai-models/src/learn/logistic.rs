//! Logistic regression: smartcore finds the coefficients, and they are checked to be the optimum.

use std::panic::catch_unwind;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use smartcore::{linalg::basic::arrays::Array, linear::logistic_regression as smart};
use xai_core::{
    Error, Model, ModelError, Result, Table, TreeLink, internal::settings::require_between,
};

use super::{
    adapter::{failed, matrix},
    signature::{Signature, declared_by_signature},
    standardise::Standardised,
    training::Training,
};

/// The steepest slope of the loss, per training row, that counts as converged. It is
/// scikit-learn's default.
const TOLERANCE: f64 = 1e-4;

/// Logistic regression with a ridge penalty; multinomial with more than two classes.
///
/// The penalty is on the coefficients of standardised columns, so answers do not depend on units.
/// That is scikit-learn's `LogisticRegression(C = 1 / penalty)` after a `StandardScaler`.
#[derive(Debug, Clone)]
pub struct LogisticRegression {
    signature: Signature,
    weights: Array2<f64>,
    intercepts: Array1<f64>,
}

impl LogisticRegression {
    /// The default settings: a penalty of 1.
    pub fn builder() -> LogisticRegressionBuilder {
        LogisticRegressionBuilder::default()
    }

    /// The slopes of each class's margin in the columns' own units: classes × columns. With two
    /// classes there is one row, for the second's log-odds.
    pub fn weights(&self) -> ArrayView2<'_, f64> {
        self.weights.view()
    }

    /// The margins of a row of zeros: one for each row of [`LogisticRegression::weights`].
    pub fn intercepts(&self) -> ArrayView1<'_, f64> {
        self.intercepts.view()
    }

    /// smartcore's optimiser does not say whether it converged.
    fn require_optimum(&self, rows: &Array2<f64>, labels: &[usize], penalty: f64) -> Result<()> {
        let mut errors = self.predict(rows.view()).map_err(Error::Model)?;
        labels.iter().enumerate().for_each(|(row, &label)| errors[[row, label]] -= 1.0);
        let (_, errors) = errors.view().split_at(Axis(1), errors.ncols() - self.intercepts.len());
        let slopes = errors.t().dot(rows) + &self.weights * penalty;
        let flat = |slope: &f64| slope.abs() <= TOLERANCE * labels.len() as f64;
        if slopes.iter().chain(&errors.sum_axis(Axis(0))).all(flat) {
            return Ok(());
        }
        Err(not_converged())
    }
}

fn not_converged() -> Error {
    Error::Numeric("logistic regression did not converge; try a larger penalty".into())
}

impl Model for LogisticRegression {
    declared_by_signature!();

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        self.signature.predict_each(rows, |row, scores| {
            // Of two classes, the first keeps a margin of 0.
            let first = scores.len() - self.intercepts.len();
            let lines = self.weights.rows().into_iter().zip(&self.intercepts);
            for (score, (slopes, intercept)) in scores[first..].iter_mut().zip(lines) {
                *score = intercept + slopes.iter().zip(row).map(|(w, x)| w * x).sum::<f64>();
            }
            TreeLink::Softmax.apply(scores);
        })
    }
}

/// The settings of a [`LogisticRegression`].
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct LogisticRegressionBuilder {
    penalty: f64,
}

impl Default for LogisticRegressionBuilder {
    fn default() -> Self {
        Self { penalty: 1.0 }
    }
}

impl LogisticRegressionBuilder {
    /// The loss is the sum of the rows' log losses, plus half this times the sum of the squared
    /// coefficients. From 1e-6 to 1e6; default 1.
    pub fn penalty(mut self, penalty: f64) -> Self {
        self.penalty = penalty;
        self
    }

    /// Fits to `table`, each of whose rows has a label that is an index into `classes`.
    ///
    /// # Errors
    /// As [`NearestNeighboursBuilder::fit`](crate::NearestNeighboursBuilder::fit), and if the fit
    /// does not converge.
    pub fn fit(
        &self,
        table: &Table,
        labels: &[usize],
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<LogisticRegression> {
        require_between("penalty", self.penalty, 1e-6, 1e6)?;
        let training = Training::new(table, labels, classes)?;
        let signature = training.numeric_signature("logistic regression")?;
        let Standardised { values, means, spreads } = Standardised::new(table);
        let settings = smart::LogisticRegressionParameters::default().with_alpha(self.penalty);
        let (rows, targets) = (matrix(values.view())?, labels.to_vec());
        // Its line search panics where it fails.
        let fitted = catch_unwind(|| smart::LogisticRegression::fit(&rows, &targets, settings));
        let fitted = fitted.map_err(|_| not_converged())?.map_err(failed)?;

        let (slopes, intercepts) = (fitted.coefficients(), fitted.intercept());
        let mut model = LogisticRegression {
            signature,
            weights: Array2::from_shape_fn(slopes.shape(), |index| *slopes.get(index)),
            intercepts: intercepts.iter().copied().collect(),
        };
        model.require_optimum(&values, labels, self.penalty)?;
        let per_unit = spreads.iter().map(|&spread| if spread > 0.0 { 1.0 / spread } else { 0.0 });
        model.weights *= &Array1::from_iter(per_unit);
        model.intercepts -= &model.weights.dot(&Array1::from(means));
        Ok(model)
    }
}
