//! The one matrix operation that least squares needs, on either back end.

use ndarray::{Array1, Array2, ArrayView2};

/// A column that the others explain to within this share of its variance counts as dependent.
const SINGULAR: f64 = 1e-12;

/// The inverse of a symmetric positive definite matrix, or `None` if it is singular to rounding.
pub fn invert_spd(matrix: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    #[cfg(feature = "lapack")]
    return invert_scaled(matrix, lapack);
    #[cfg(not(feature = "lapack"))]
    return invert_scaled(matrix, pure_rust);
}

/// Scales the diagonal to 1 first, so that units do not decide what is singular.
fn invert_scaled(
    matrix: ArrayView2<'_, f64>,
    invert: fn(Array2<f64>) -> Option<Array2<f64>>,
) -> Option<Array2<f64>> {
    if matrix.is_empty() {
        return Some(matrix.to_owned());
    }
    let scales: Array1<f64> = matrix.diag().mapv(|variance| variance.sqrt().recip());
    let rescale = |m: ArrayView2<'_, f64>| {
        Array2::from_shape_fn(m.dim(), |(i, j)| m[[i, j]] * scales[i] * scales[j])
    };
    let scaled = Some(rescale(matrix)).filter(|m| m.iter().all(|x| x.is_finite()))?;
    let inverse = invert(scaled)?;
    let regular = inverse.diag().iter().all(|&inflation| inflation < 1.0 / SINGULAR);
    regular.then(|| rescale(inverse.view()))
}

#[cfg(any(test, not(feature = "lapack")))]
fn pure_rust(matrix: Array2<f64>) -> Option<Array2<f64>> {
    let size = matrix.nrows();
    let inverse =
        nalgebra::DMatrix::from_fn(size, size, |i, j| matrix[[i, j]]).cholesky()?.inverse();
    Some(Array2::from_shape_fn((size, size), |index| inverse[index]))
}

#[cfg(feature = "lapack")]
fn lapack(matrix: Array2<f64>) -> Option<Array2<f64>> {
    ndarray_linalg::InverseCInto::invc_into(matrix).ok()
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::RngExt;

    use super::*;
    use crate::internal::random::StreamKey;

    fn random_gram(size: usize) -> Array2<f64> {
        let mut stream = StreamKey::new(size as u64, "gram").stream();
        let design = Array2::from_shape_fn((3 * size, size), |_| stream.random_range(-1.0..1.0));
        design.t().dot(&design)
    }

    #[test]
    fn the_inverse_times_the_matrix_is_the_identity() {
        for size in [1, 2, 7, 40] {
            let gram = random_gram(size);
            let residual = invert_spd(gram.view()).unwrap().dot(&gram) - Array2::<f64>::eye(size);
            assert!(residual.iter().all(|x| x.abs() < 1e-10), "size {size}");
        }
    }

    #[test]
    fn singular_is_about_dependence_and_not_about_units() {
        assert!(invert_spd(array![[1.0, 2.0], [2.0, 4.0]].view()).is_none());
        assert!(invert_spd(array![[1.0, 0.0], [0.0, 0.0]].view()).is_none());
        assert!(invert_spd(array![[1e-20, 0.5], [0.5, 1e20]].view()).is_some());
    }

    #[cfg(feature = "lapack")]
    #[test]
    fn lapack_agrees_with_the_default_solver() {
        for size in [1, 2, 7, 40, 150] {
            let gram = random_gram(size);
            let ours = invert_scaled(gram.view(), pure_rust).unwrap();
            let difference = ours - invert_scaled(gram.view(), lapack).unwrap();
            assert!(difference.iter().all(|x| x.abs() < 1e-11), "size {size}");
        }
    }
}
