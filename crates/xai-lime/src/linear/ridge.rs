//! Weighted ridge regression with a free intercept.

use std::cell::RefCell;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use xai_core::{
    Error, Result,
    internal::{evaluator::Resources, linalg::invert_spd},
};

use super::iterative;
use crate::design::Design;

/// With more columns than this, the whole Gram matrix costs more than the few products with it that
/// choosing some columns needs.
const WIDEST_GRAM: usize = 160;

/// The first samples of a design with their weights, ready for any response.
pub(crate) struct Regression<'a> {
    design: &'a Design,
    weights: &'a [f64],
    means: Array1<f64>,
    /// The Gram matrix's diagonal, and the whole of it unless the design is wide.
    pub spreads: Array1<f64>,
    gram: Option<Array2<f64>>,
    /// The moments and the solution of the last fit to all columns of a wide design.
    solved: RefCell<Option<[Array1<f64>; 2]>>,
}

/// A response less its weighted mean.
pub(crate) struct Response {
    centred: Array1<f64>,
    mean: f64,
    /// Its weighted product with each column of the centred design.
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
    /// Its value at each sample that has no weight.
    pub held_out: Vec<f64>,
}

impl<'a> Regression<'a> {
    pub fn new(design: &'a Design, weights: &'a [f64]) -> Self {
        Self::with_gram(design, weights, design.width() <= WIDEST_GRAM)
    }

    pub(super) fn with_gram(design: &'a Design, weights: &'a [f64], is_formed: bool) -> Self {
        let (means, spreads, gram) = if is_formed {
            let (means, gram) = design.means_and_scatter(weights);
            (means, gram.diag().to_owned(), Some(gram))
        } else {
            let (means, spreads) = design.means_and_spreads(weights);
            (means, spreads, None)
        };
        Self { design, weights, means, spreads, gram, solved: RefCell::default() }
    }

    /// One column of the Gram matrix.
    pub fn overlaps(&self, column: usize) -> Array1<f64> {
        match &self.gram {
            Some(gram) => gram.row(column).to_owned(),
            None => self.design.scatter_column(self.weights, self.means.view(), column),
        }
    }

    /// The weights of the `varying` columns in a fit to all of them.
    pub fn solve(
        &self,
        response: &Response,
        varying: &[usize],
        penalty: f64,
        resources: &Resources,
    ) -> Result<Array1<f64>> {
        if self.gram.is_some() {
            return Ok(self
                .inverse(varying, penalty)?
                .dot(&response.moments.select(Axis(0), varying)));
        }
        // The second of two classes mirrors the first, so one solution serves both.
        let size = |numbers: &Array1<f64>| numbers.fold(0.0, |most: f64, x| most.max(x.abs()));
        let mirrors = |[moments, _]: &[Array1<f64>; 2]| {
            size(&(moments + &response.moments)) <= 1e-12 * size(moments)
        };
        let product = |slopes: &Array1<f64>| {
            self.design.scatter_times(self.weights, self.means.view(), slopes.view())
        };
        let weights = match self.solved.take().filter(mirrors) {
            Some([_, weights]) => -weights,
            None => {
                iterative::solve(product, &self.spreads, &response.moments, penalty, resources)?
            }
        };
        let of_varying = weights.select(Axis(0), varying);
        self.solved.replace(Some([response.moments.clone(), weights]));
        Ok(of_varying)
    }

    /// The columns that are not constant.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.spreads.len()).filter(|&column| self.spreads[column] > 0.0).collect()
    }

    pub fn response(&self, outputs: &[f64]) -> Response {
        let weights = ArrayView1::from(self.weights);
        // Measured from the first sample, so that a constant response becomes exactly 0.
        let mut centred: Array1<f64> = outputs.iter().map(|output| output - outputs[0]).collect();
        let shift = weights.dot(&centred) / weights.sum();
        centred -= shift;
        let cells = centred.as_slice().expect("a new array is contiguous");
        let weighted: Vec<f64> = cells.iter().zip(self.weights).map(|(y, w)| y * w).collect();
        let moments = self.design.moments(&weighted, self.means.view());
        Response { centred, mean: outputs[0] + shift, moments }
    }

    /// The inverse of these columns' penalised Gram matrix.
    fn inverse(&self, columns: &[usize], penalty: f64) -> Result<Array2<f64>> {
        let mut gram = match &self.gram {
            Some(gram) => submatrix(gram.view(), columns),
            None => self
                .design
                .select(columns)
                .scatter(self.weights, self.means.select(Axis(0), columns).view()),
        };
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
        let (design, means) = (self.design.select(&columns), self.means.select(Axis(0), &columns));
        let intercept = response.mean - weights.dot(&means);
        let mut fitted = design.combine(weights.view(), means.view());
        let held_out = fitted.drain(self.weights.len()..).map(|y| y + response.mean).collect();

        // White's sandwich. The residuals are the surrogate's misfit and not noise of one size, so
        // the textbook formula would be wrong.
        let mut pulls = fitted;
        let centred = response.centred.as_slice().expect("a new array is contiguous");
        for ((pull, output), weight) in pulls.iter_mut().zip(centred).zip(self.weights) {
            *pull = (weight * (output - *pull)).powi(2);
        }
        let covariance = inverse.dot(&design.scatter(&pulls, means.view())).dot(&inverse);
        let std_errors = covariance.diag().mapv(|variance| variance.max(0.0).sqrt());
        // Without a unique least squares solution, the first-order pull has to do.
        let unshrunk = self.inverse(&columns, 0.0).unwrap_or(inverse);
        let shrinkage = unshrunk.dot(&weights) * penalty;
        Ok(Line { columns, weights, std_errors, shrinkage, intercept, held_out })
    }
}

fn submatrix(matrix: ArrayView2<'_, f64>, indices: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((indices.len(), indices.len()), |(i, j)| matrix[[indices[i], indices[j]]])
}
