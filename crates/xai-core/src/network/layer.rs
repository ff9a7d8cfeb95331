//! One layer of a dense network.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::Activation;
use crate::{Error, Result};

/// Units that each take a weighted sum of all inputs, add a bias, and apply an activation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Layer(Parts);

/// The stored form, which goes through the constructor's checks when it is read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Parts {
    /// The first input's weight in each unit, then the second's, and so on.
    weights: Vec<f64>,
    biases: Vec<f64>,
    activation: Activation,
}

impl Layer {
    /// `weights` has a row for each input and a column for each unit, as scikit-learn's `coefs_`
    /// have. PyTorch's are the transpose of that.
    ///
    /// # Errors
    /// If there is no weight, there is not one bias for each unit, or a number is not finite.
    pub fn new(weights: Array2<f64>, biases: Vec<f64>, activation: Activation) -> Result<Self> {
        let (units, found) = (weights.ncols(), biases.len());
        if units != found {
            return Err(Error::Format(format!("a layer of {units} units has {found} biases")));
        }
        Parts { weights: weights.iter().copied().collect(), biases, activation }.try_into()
    }

    /// Inputs × units.
    pub fn weights(&self) -> ArrayView2<'_, f64> {
        let Parts { weights, biases, .. } = &self.0;
        ArrayView2::from_shape((weights.len() / biases.len(), biases.len()), weights)
            .expect("the shape was checked")
    }

    /// One for each unit.
    pub fn biases(&self) -> &[f64] {
        &self.0.biases
    }

    /// What each unit applies to its sum.
    pub fn activation(&self) -> Activation {
        self.0.activation
    }
}

impl TryFrom<Parts> for Layer {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let (weights, units) = (parts.weights.len(), parts.biases.len());
        if weights == 0 || !weights.is_multiple_of(units) {
            return Err(Error::Format(format!("a layer of {units} units has {weights} weights")));
        }
        if let Some(number) = parts.weights.iter().chain(&parts.biases).find(|x| !x.is_finite()) {
            return Err(Error::Format(format!("a layer has {number} as a weight or a bias")));
        }
        parts.activation.check().map(|()| Self(parts))
    }
}

impl From<Layer> for Parts {
    fn from(layer: Layer) -> Self {
        layer.0
    }
}
