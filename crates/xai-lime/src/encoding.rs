//! A feature as the one number that a linear surrogate sees.

use ndarray::ArrayView2;
use xai_core::{Basis, Rule, Schema, internal::predicate::Predicate};

/// A [`Basis`] on column indices.
#[derive(Debug, Clone)]
pub(crate) enum Encoding {
    Standardised { column: usize, mean: f64, std_dev: f64 },
    Holds(Vec<Predicate>),
}

impl Encoding {
    #[inline]
    pub fn of(&self, point: &[f64]) -> f64 {
        match *self {
            Self::Standardised { column, .. } if point[column].is_nan() => 0.0,
            Self::Standardised { column, mean, std_dev } => (point[column] - mean) / std_dev,
            Self::Holds(ref predicates) => f64::from(predicates.iter().all(|p| p.holds(point))),
        }
    }

    /// What must hold for it to be 1, if it is only ever 0 or 1.
    pub fn predicates(&self) -> Option<&[Predicate]> {
        if let Self::Holds(predicates) = self { Some(predicates) } else { None }
    }

    pub fn to_basis(&self, schema: &Schema) -> Basis {
        match *self {
            Self::Standardised { column, mean, std_dev } => Basis::Standardised {
                column: schema.columns()[column].name().into(),
                mean,
                std_dev,
            },
            Self::Holds(ref predicates) => {
                Basis::Holds(Rule::new(predicates.iter().map(|p| p.to_condition(schema))))
            }
        }
    }
}

/// The rows of a matrix that was made row by row.
pub(crate) fn rows_of<'a>(points: &ArrayView2<'a, f64>) -> std::slice::ChunksExact<'a, f64> {
    points.to_slice().expect("points are contiguous").chunks_exact(points.ncols())
}
