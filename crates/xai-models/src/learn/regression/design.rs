//! The training rows in an orthonormal basis, where correlated columns cost little accuracy.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate, s};
use xai_core::{
    Error, Result, Table,
    internal::settings::{require, require_between},
};

use super::terms::{Terms, constant};
use crate::learn::standardise::Standardised;

const MOST_TERMS: usize = 1000;
/// A column is dependent if the earlier ones leave less than this share of its standard deviation.
const DEPENDENT: f64 = 1e-7;
/// A column is constant if its standard deviation is below this share of its mean.
const CONSTANT: f64 = 1e-13;
/// A column has no part in a combination if its weight is below this share of the largest.
const NO_PART: f64 = 1e-4;

pub(super) struct Design {
    /// Rows × (1 + terms), with orthonormal columns.
    pub basis: Array2<f64>,
    /// From weights of the basis to weights of the intercept and the standardised terms.
    to_standard: Array2<f64>,
    standard: Standardised,
    names: Vec<String>,
}

/// Weights, of which the first is the intercept's, and their covariance.
pub(super) struct Fit {
    pub weights: Array1<f64>,
    pub covariance: Array2<f64>,
}

impl Design {
    pub fn new(table: &Table, terms: &Terms) -> Result<Self> {
        let (rows, width, names) = (table.len(), terms.len() + 1, terms.quoted());
        require_between(
            "the number of weights, one for each column or level,",
            terms.len(),
            1,
            MOST_TERMS,
        )?;
        let allowed = format_args!("above {width}, the number of weights with the intercept");
        require(rows > width, "the number of rows", rows, allowed)?;

        let cells = table.rows().flat_map(|row| terms.values(row.cells())).collect();
        let cells =
            Array2::from_shape_vec((rows, terms.len()), cells).expect("a cell for each term");
        let standard = Standardised::new(&Table::from_array(cells)?);
        let is_constant = |&j: &usize| standard.spreads[j] <= CONSTANT * standard.means[j].abs();
        if let Some(term) = (0..terms.len()).find(is_constant) {
            return Err(constant(&names[term]));
        }
        let columns = concatenate![Axis(1), Array2::ones((rows, 1)), standard.values];
        let triangle = DMatrix::from_fn(rows, width, |i, j| columns[[i, j]]).qr().unpack_r();
        let floor = DEPENDENT * (rows as f64).sqrt();
        let regular = (0..width).take_while(|&j| triangle[(j, j)].abs() > floor).count();
        let leading = triangle.view((0, 0), (regular, regular)).into_owned();
        let inverse = (leading.solve_upper_triangular(&DMatrix::identity(regular, regular)))
            .expect("the diagonal is above the floor");
        let to_standard = Array2::from_shape_fn((regular, regular), |index| inverse[index]);
        if regular < width {
            let reach = Array1::from_shape_fn(regular, |i| triangle[(i, regular)]);
            return Err(Error::Numeric(format!(
                "the design is singular: column {} is determined by {}; leave one of them out",
                names[regular - 1],
                with_a_part(to_standard.dot(&reach).view(), &names)
            )));
        }
        Ok(Self { basis: columns.dot(&to_standard), to_standard, standard, names })
    }

    /// A fit to the basis as one to the columns as they were given.
    pub fn in_own_units(&self, fit: &Fit) -> Fit {
        let Standardised { means, spreads, .. } = &self.standard;
        let mut change = Array2::eye(fit.weights.len());
        for (term, (mean, spread)) in means.iter().zip(spreads).enumerate() {
            (change[[0, term + 1]], change[[term + 1, term + 1]]) = (-mean / spread, 1.0 / spread);
        }
        let change = change.dot(&self.to_standard);
        let covariance = change.dot(&fit.covariance).dot(&change.t());
        Fit { weights: change.dot(&fit.weights), covariance }
    }

    /// Each term's quoted name and standardised values.
    pub fn terms(&self) -> impl Iterator<Item = (&String, ArrayView1<'_, f64>)> {
        self.names.iter().zip(self.standard.values.columns())
    }

    /// The quoted names of the terms that make up a direction in the basis.
    pub fn terms_along(&self, direction: &Array1<f64>) -> String {
        with_a_part(self.to_standard.dot(direction).view(), &self.names)
    }
}

/// The first of `weights` is the intercept's, which has no name.
fn with_a_part(weights: ArrayView1<'_, f64>, names: &[String]) -> String {
    let weights = weights.slice(s![1..]);
    let largest = weights.fold(0.0, |largest, weight| weight.abs().max(largest));
    let parts = names.iter().zip(weights).filter(|(_, weight)| weight.abs() >= NO_PART * largest);
    parts.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
}
