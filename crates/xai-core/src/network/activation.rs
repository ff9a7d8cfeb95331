//! The functions that a layer applies to each of its sums.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use serde::{Deserialize, Serialize};

use super::exponential::{exp, exp_m1};
use crate::{Error, Result, internal::simd::Instructions};

/// The function that a [`Layer`](crate::Layer) applies to each of its sums, here called x.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Activation {
    /// x itself.
    Identity,
    /// x above 0, and 0 below.
    Relu,
    /// x above 0, and slope · x below.
    LeakyRelu {
        /// The slope below 0.
        slope: f64,
    },
    /// x, kept between two bounds.
    Clip {
        /// The lower bound, which is finite.
        least: f64,
        /// The upper bound, which is finite.
        most: f64,
    },
    /// 1 / (1 + exp(−x)).
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
    /// The error function.
    Erf,
    /// x / (1 + |x|).
    Softsign,
    /// x above 0, and alpha · (exp(x) − 1) below.
    Elu {
        /// How far below 0 it can go.
        alpha: f64,
    },
    /// ln(1 + exp(x)).
    Softplus,
    /// x times the standard normal distribution function of x.
    Gelu,
    /// The usual approximation of GELU by a hyperbolic tangent.
    GeluTanh,
    /// x times the sigmoid of x, which is also called swish.
    Silu,
}

impl Activation {
    /// Its value at `x`.
    pub fn apply(self, x: f64) -> f64 {
        let mut one = [x];
        self.apply_to_all(Instructions::Portable, &mut one);
        one[0]
    }

    /// The choice of function is made outside the loop, so that the loop can use vectors.
    pub(crate) fn apply_to_all(self, instructions: Instructions, sums: &mut [f64]) {
        macro_rules! each {
            ($x:ident => $value:expr) => {
                instructions.run(
                    #[inline(always)]
                    || {
                        for sum in sums {
                            let $x = *sum;
                            *sum = $value;
                        }
                    },
                )
            };
        }
        match self {
            Self::Identity => {}
            Self::Relu => each!(x => if x < 0.0 { 0.0 } else { x }),
            Self::LeakyRelu { slope } => each!(x => if x < 0.0 { slope * x } else { x }),
            Self::Clip { least, most } => {
                each!(x => if x < least { least } else if x > most { most } else { x });
            }
            Self::Sigmoid => each!(x => sigmoid(x)),
            Self::Tanh => each!(x => tanh(x)),
            Self::Erf => each!(x => libm::erf(x)),
            Self::Softsign => each!(x => x / (1.0 + x.abs())),
            Self::Elu { alpha } => each!(x => if x < 0.0 { alpha * exp_m1(-x.abs()) } else { x }),
            Self::Softplus => each!(x => x.max(0.0) + exp(-x.abs()).ln_1p()),
            Self::Gelu => each!(x => 0.5 * x * libm::erfc(-x * FRAC_1_SQRT_2)),
            Self::GeluTanh => {
                // Half of 1 + tanh(u) is the sigmoid of 2u.
                let scale = 2.0 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
                each!(x => x * sigmoid(scale * (x + 0.044715 * x * x * x)));
            }
            Self::Silu => each!(x => x * sigmoid(x)),
        }
    }

    pub(super) fn check(self) -> Result<()> {
        let is_sound = match self {
            Self::LeakyRelu { slope: number } | Self::Elu { alpha: number } => number.is_finite(),
            Self::Clip { least, most } => least.is_finite() && most.is_finite() && least <= most,
            _ => true,
        };
        if is_sound {
            return Ok(());
        }
        Err(Error::Format(format!("the activation {self:?} has a number that is out of range")))
    }
}

#[inline(always)]
fn sigmoid(x: f64) -> f64 {
    let small = exp(-x.abs());
    (if x < 0.0 { small } else { 1.0 }) / (1.0 + small)
}

#[inline(always)]
fn tanh(x: f64) -> f64 {
    let shortfall = exp_m1(-2.0 * x.abs());
    (shortfall / (2.0 + shortfall)).copysign(x)
}
