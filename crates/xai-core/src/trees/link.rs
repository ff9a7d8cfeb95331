//! From the sums of leaves to a model's outputs.

use serde::{Deserialize, Serialize};

use crate::{Error, Outputs, Result, Scale, internal::settings::require_positive};

/// The function that turns the raw sums of a [`TreeEnsemble`](crate::TreeEnsemble) or a
/// [`Network`](crate::Network) into its outputs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TreeLink {
    /// The sums are the outputs.
    Identity,
    /// 1 / (1 + exp(−scale · sum)).
    Sigmoid {
        /// Above 0. At 1, the sum is the log-odds.
        scale: f64,
    },
    /// exp(sum), scaled so that the classes add up to 1.
    Softmax,
    /// exp(sum).
    Exp,
    /// ln(1 + exp(sum)).
    Softplus,
    /// sum · |sum|, for a model fitted to the target's square root.
    SignedSquare,
}

impl TreeLink {
    /// Turns one row's raw sums into outputs.
    pub fn apply(self, sums: &mut [f64]) {
        if self == Self::Softmax {
            let largest = sums.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            sums.iter_mut().for_each(|sum| *sum = (*sum - largest).exp());
            let total: f64 = sums.iter().sum();
            return sums.iter_mut().for_each(|share| *share /= total);
        }
        for sum in sums {
            *sum = match self {
                Self::Identity | Self::Softmax => *sum,
                Self::Sigmoid { scale } => 1.0 / (1.0 + (-scale * *sum).exp()),
                Self::Exp => sum.exp(),
                Self::Softplus => sum.max(0.0) + (-sum.abs()).exp().ln_1p(),
                Self::SignedSquare => *sum * sum.abs(),
            };
        }
    }

    /// Fails unless this link makes such `outputs` of `sums` raw sums.
    pub(crate) fn check(self, sums: usize, outputs: &Outputs) -> Result<()> {
        if let Self::Sigmoid { scale } = self {
            require_positive("the sigmoid's scale", scale)?;
        }
        let (count, scale) = (outputs.names().len(), outputs.scale());
        let (one_each, second_class_alone) = (sums == count, (sums, count) == (1, 2));
        let fits = match (self, scale) {
            (Self::Identity | Self::Softmax, Scale::Probability) => one_each,
            (Self::Identity, Scale::Margin) => one_each || second_class_alone,
            (Self::Sigmoid { .. }, Scale::Probability) => second_class_alone,
            (_, Scale::Value) => one_each && self != Self::Softmax,
            _ => false,
        };
        if fits {
            return Ok(());
        }
        Err(Error::Format(format!(
            "the link {self:?} cannot make {count} outputs on the {scale} scale of {sums} raw sums"
        )))
    }

    /// What the raw sums behind `outputs` are.
    pub(crate) fn raw_outputs(self, outputs: &Outputs) -> Outputs {
        if self == Self::Identity { outputs.clone() } else { outputs.before_link() }
    }
}
