//! Weighted ridge regression with a free intercept.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use xai_core::{Error, Result, internal::linalg::invert_spd};

/// A design that is centred and scaled by the roots of its weights, ready for any response.
pub(crate) struct Regression {
    design: Array2<f64>,
    means: Array1<f64>,
    /// Each sample's share of the total weight.
    shares: Array1<f64>,
    roots: Array1<f64>,
    pub gram: Array2<f64>,
}

/// A response, centred and scaled likewise.
pub(crate) struct Response {
    values: Array1<f64>,
    mean: f64,
    /// Its product with each column of the design.
    pub moments: Array1<f64>,
}

/// A fit to some of the design's columns.
pub(crate) struct Line {
    pub columns: Vec<usize>,
    pub weights: Array1<f64>,
    pub std_errors: Array1<f64>,
    /// How far the penalty has pulled each weight from the least squares one.
    pub shrinkage: Array1<f64>,
    pub intercept: f64,
}

impl Regression {
    pub fn new(design: ArrayView2<'_, f64>, weights: &[f64]) -> Self {
        let weights = ArrayView1::from(weights);
        let (shares, roots) = (&weights / weights.sum(), weights.sqrt());
        // Measured from the first sample, so that a constant column becomes exactly 0.
        let mut centred = &design - &design.row(0);
        let shifts = shares.dot(&centred);
        for (mut row, root) in centred.rows_mut().into_iter().zip(&roots) {
            row.zip_mut_with(&shifts, |cell, shift| *cell = (*cell - shift) * root);
        }
        let gram = centred.t().dot(&centred);
        Self { design: centred, means: shifts + design.row(0), shares, roots, gram }
    }

    /// The columns that are not constant.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.gram.nrows()).filter(|&column| self.gram[[column, column]] > 0.0).collect()
    }

    pub fn response(&self, outputs: &[f64]) -> Response {
        let shifted = &ArrayView1::from(outputs) - outputs[0];
        let shift = self.shares.dot(&shifted);
        let values = (shifted - shift) * &self.roots;
        Response { moments: values.dot(&self.design), values, mean: outputs[0] + shift }
    }

    /// The inverse of these columns' penalised Gram matrix.
    pub fn inverse(&self, columns: &[usize], penalty: f64) -> Result<Array2<f64>> {
        let mut gram = submatrix(self.gram.view(), columns);
        gram.diag_mut().mapv_inplace(|variance| variance + penalty);
        invert_spd(gram.view()).ok_or_else(|| {
            let cause = "the weighted samples do not tell the features apart; raise the ridge \
                         penalty, the kernel's width or the number of samples";
            Error::Numeric(cause.into())
        })
    }

    pub fn fit(&self, response: &Response, columns: Vec<usize>, penalty: f64) -> Result<Line> {
        let inverse = self.inverse(&columns, penalty)?;
        let weights = inverse.dot(&response.moments.select(Axis(0), &columns));
        let intercept = response.mean - weights.dot(&self.means.select(Axis(0), &columns));

        // White's sandwich. The residuals are the surrogate's misfit and not noise of one size, so
        // the textbook formula would be wrong.
        let mut pulls = Array2::zeros((self.design.nrows(), columns.len()));
        for ((sample, mut pull), value) in
            self.design.rows().into_iter().zip(pulls.rows_mut()).zip(&response.values)
        {
            let fitted: f64 =
                columns.iter().zip(&weights).map(|(&c, weight)| sample[c] * weight).sum();
            pull.iter_mut()
                .zip(&columns)
                .for_each(|(pull, &c)| *pull = sample[c] * (value - fitted));
        }
        let covariance = inverse.dot(&pulls.t().dot(&pulls)).dot(&inverse);
        let std_errors = covariance.diag().mapv(|variance| variance.max(0.0).sqrt());
        // Without a unique least squares solution, the first-order pull has to do.
        let unshrunk = self.inverse(&columns, 0.0).unwrap_or(inverse);
        let shrinkage = unshrunk.dot(&weights) * penalty;
        Ok(Line { columns, weights, std_errors, shrinkage, intercept })
    }
}

impl Line {
    pub fn predict(&self, encoded: ArrayView1<'_, f64>) -> f64 {
        let terms = self.columns.iter().zip(&self.weights);
        self.intercept + terms.map(|(&column, weight)| weight * encoded[column]).sum::<f64>()
    }
}

pub(super) fn submatrix(matrix: ArrayView2<'_, f64>, indices: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((indices.len(), indices.len()), |(i, j)| matrix[[indices[i], indices[j]]])
}
