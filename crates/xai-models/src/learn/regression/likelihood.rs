//! The weights of a logistic regression, by Newton's method.
//!
//! Where the classes are separated, every Newton step moves some row's margin by at least 1: a
//! smaller step would give positive weights under which the two classes' rows have the same sum.
//! So a small step shows that the maximum exists, which a small change in the loss would not.

use ndarray::{Array1, Array2, Axis};
use xai_core::{Error, Result, internal::linalg::invert_spd};

use super::design::{Design, Fit};

const MOST_STEPS: usize = 200;
const MOST_HALVINGS: usize = 30;
/// The change in the margins that counts as converged. The step after it is about its square.
const TOLERANCE: f64 = 1e-7;
/// Beyond this variance in the orthonormal basis, rounding could pass for convergence.
const LARGEST_VARIANCE: f64 = 1e11;

pub(super) fn maximise(design: &Design, labels: &[usize]) -> Result<Fit> {
    let separating = design.terms().filter(|(_, cells)| separates(cells.iter().copied(), labels));
    let separating: Vec<&str> = separating.map(|(name, _)| name.as_str()).collect();
    if !separating.is_empty() {
        return Err(separation(&separating.join(" and by ")));
    }
    // With the first class's rows negated, a positive margin is a right answer.
    let signs = Array2::from_shape_fn((labels.len(), 1), |(row, _)| [-1.0, 1.0][labels[row]]);
    let rows = &design.basis * &signs;
    let mut weights = Array1::zeros(rows.ncols());
    let (mut step, mut converged) = (weights.clone(), false);
    for _ in 0..MOST_STEPS {
        let margins = rows.dot(&weights);
        let wrong = margins.mapv(|margin| 1.0 / (1.0 + margin.exp()));
        let Some(covariance) = covariance(&rows, &wrong) else { break };
        if converged {
            return Ok(Fit { weights, covariance });
        }
        step = covariance.dot(&rows.t().dot(&wrong));
        let moves = rows.dot(&step);
        converged =
            moves.iter().zip(&margins).all(|(by, at)| by.abs() <= TOLERANCE * at.abs().max(1.0));
        weights.scaled_add(safe_share(&margins, &moves), &step);
    }
    Err(separation(&format!("a combination of {}", design.terms_along(&step))))
}

/// The inverse of the information, given each row's probability of the class that it is not.
fn covariance(rows: &Array2<f64>, wrong: &Array1<f64>) -> Option<Array2<f64>> {
    let variances = wrong.mapv(|p| p * (1.0 - p)).insert_axis(Axis(1));
    let inverse = invert_spd(rows.t().dot(&(rows * &variances)).view())?;
    inverse.diag().iter().all(|&variance| variance < LARGEST_VARIANCE).then_some(inverse)
}

/// The share of a step that does not raise the loss by more than rounding does.
fn safe_share(margins: &Array1<f64>, moves: &Array1<f64>) -> f64 {
    let of_row = |margin: f64| (-margin).max(0.0) + (-margin.abs()).exp().ln_1p();
    let loss =
        |share: f64| margins.iter().zip(moves).map(|(at, by)| of_row(at + share * by)).sum::<f64>();
    let allowed = loss(0.0) * (1.0 + 1e-10);
    let shares = std::iter::successors(Some(1.0), |share| Some(share / 2.0));
    shares.take(MOST_HALVINGS).find(|&share| loss(share) <= allowed).unwrap_or(0.0)
}

/// Whether the two classes' ranges of a term share at most one value.
fn separates(cells: impl Iterator<Item = f64>, labels: &[usize]) -> bool {
    let (mut least, mut most) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
    for (cell, &label) in cells.zip(labels) {
        (least[label], most[label]) = (least[label].min(cell), most[label].max(cell));
    }
    most[0] <= least[1] || most[1] <= least[0]
}

fn separation(by: &str) -> Error {
    Error::Numeric(format!(
        "the classes are separated, in all rows or in some, by {by}, so no finite odds ratio fits \
         best; leave a column out, merge rare levels, or add rows"
    ))
}
