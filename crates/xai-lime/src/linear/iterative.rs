//! Ridge regression on many columns, by conjugate gradients. Each step is one pass over the samples, and
//! the Gram matrix is never formed.
//!
//! The features are drawn independently, so they are nearly orthogonal and a few dozen steps are enough,
//! unless there are about as many features as samples.

use ndarray::Array1;
use xai_core::{Result, internal::evaluator::Resources};

/// The residual, as a share of the moments, at which to stop. The weights only rank the features, and
/// their sampling error is thousands of times as large.
const TOLERANCE: f64 = 1e-7;

/// The solution of (G + `penalty`) w = `moments`, given the `product` of G with a vector and its diagonal.
pub(super) fn solve(
    product: impl Fn(&Array1<f64>) -> Array1<f64>,
    diagonal: &Array1<f64>,
    moments: &Array1<f64>,
    penalty: f64,
    resources: &Resources,
) -> Result<Array1<f64>> {
    let mut weights = Array1::zeros(moments.len());
    // The moments are scaled so that their squares neither overflow nor vanish.
    let size = moments.fold(0.0, |most: f64, moment| most.max(moment.abs()));
    if size == 0.0 {
        return Ok(weights);
    }
    let scales = (diagonal + penalty).recip();
    let mut residual = moments / size;
    let mut direction = &residual * &scales;
    let mut error = residual.dot(&direction);
    let enough = TOLERANCE.powi(2) * error;
    // Without rounding it would end within one step for each column.
    for _ in 0..4 * moments.len() {
        resources.check_cancelled()?;
        let mut change = product(&direction);
        change.scaled_add(penalty, &direction);
        let curvature = direction.dot(&change);
        if curvature <= 0.0 {
            break;
        }
        weights.scaled_add(error / curvature, &direction);
        residual.scaled_add(-error / curvature, &change);
        let scaled = &residual * &scales;
        let before = std::mem::replace(&mut error, residual.dot(&scaled));
        if error <= enough {
            break;
        }
        direction = scaled + direction * (error / before);
    }
    Ok(weights * size)
}
