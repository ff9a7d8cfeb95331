//! A graph's constants as checked matrices.

use ndarray::Array2;
use xai_core::Result;

use super::no_network;
use crate::import::{
    damaged,
    onnx::proto::{Constant, DOUBLE, FLOAT},
};

/// A constant of up to two dimensions. One with fewer becomes a single row, as in broadcasting.
pub(super) fn matrix(constant: &Constant) -> Result<Array2<f64>> {
    let Constant { name, sizes, .. } = constant;
    let element_bytes = match constant.element {
        FLOAT => size_of::<f32>(),
        DOUBLE => size_of::<f64>(),
        _ => return Err(no_network(format!("{name:?} holds neither floats nor doubles"))),
    };
    let (rows, columns) = match sizes[..] {
        [] => (1, 1),
        [columns] => (1, columns),
        [rows, columns] => (rows, columns),
        _ => return Err(no_network(format!("{name:?} has more than two dimensions"))),
    };
    // The stated shape is only compared with the numbers that are there, and never allocated.
    let numbers = Vec::from_iter(constant.fractions());
    let count = numbers.len();
    if let Some(number) = numbers.iter().find(|number| !number.is_finite()) {
        return Err(damaged(format!("the ONNX tensor {name:?} holds {number}")));
    }
    let shape = usize::try_from(rows).ok().zip(usize::try_from(columns).ok());
    let shape = shape.filter(|_| count > 0 && constant.raw.len().is_multiple_of(element_bytes));
    let shape = shape.filter(|(rows, columns)| rows.checked_mul(*columns) == Some(count));
    shape.and_then(|shape| Array2::from_shape_vec(shape, numbers).ok()).ok_or_else(|| {
        damaged(format!("the ONNX tensor {name:?} has the shape {sizes:?}, but {count} numbers"))
    })
}

/// One number for each of `width` columns, from a single row of that many numbers or of one.
pub(super) fn for_each_column(numbers: &Array2<f64>, width: usize) -> Option<Vec<f64>> {
    numbers.broadcast((1, width)).map(|row| row.iter().copied().collect())
}
