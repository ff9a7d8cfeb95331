//! The weights of a linear regression.

use ndarray::{Array2, ArrayView1};
use xai_core::{Error, Result};

use super::design::{Design, Fit};
use crate::learn::signature::LARGEST_CELL;

/// Residuals below this share of the targets' size are rounding error.
const EXACT: f64 = 1e-13;

pub(super) fn fit(design: &Design, targets: &[f64], output: &str) -> Result<Fit> {
    if let Some(row) = targets.iter().position(|y| y.is_nan() || y.abs() > LARGEST_CELL) {
        let cause = match targets[row] {
            target if target.is_nan() => "the target is missing".into(),
            target => format!("the target {target:e} is too large"),
        };
        return Err(Error::Cell { row, column: output.into(), cause });
    }
    let (basis, targets) = (&design.basis, ArrayView1::from(targets));
    let mut weights = basis.t().dot(&targets);
    // The basis is orthonormal only to rounding, which a second pass makes up for.
    weights += &basis.t().dot(&(&targets - &basis.dot(&weights)));
    let residuals = &targets - &basis.dot(&weights);
    let squares = residuals.dot(&residuals);
    if squares <= EXACT.powi(2) * targets.dot(&targets) {
        return Err(Error::Numeric(format!(
            "{output:?} is constant or an exact linear function of the columns, so there is no \
             noise to estimate standard errors from"
        )));
    }
    let variance = squares / (basis.nrows() - basis.ncols()) as f64;
    Ok(Fit { weights, covariance: Array2::eye(basis.ncols()) * variance })
}
