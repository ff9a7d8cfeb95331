//! Activations that exporters spell as a value times a function of that same value.

use std::f64::consts::SQRT_2;

use xai_core::Activation;

use super::flow::{Flow, Stage, Stages, Step, Term};

/// The constants of such a spelling are rounded to 32 bits.
const ROUNDING: f64 = 1e-6;

/// `value` × `gate`, if that is a multiple of u · sigmoid(u), which is SiLU, or of
/// u · (1 + erf(u)), which is √2 · GELU(√2 · u).
pub(super) fn product(value: &Flow, gate: &Flow, stages: &mut Stages) -> Option<Flow> {
    let Stage { input, step } = &stages.all[gate.stage?];
    let (activation, offset, stretch) = match step {
        Step::Activation(Activation::Sigmoid) => (Activation::Silu, 0.0, 1.0),
        Step::Activation(Activation::Erf) => (Activation::Gelu, 1.0, SQRT_2),
        _ => return None,
    };
    if !value.has_units_of(input) || gate.width() != input.width() {
        return None;
    }
    let is_close = |a: f64, b: f64| (a - b).abs() <= ROUNDING * a.abs().max(b.abs());
    let factor = |(column, gate): (usize, &Term)| {
        let (value, argument) = (value.terms[column], input.terms[column]);
        let ratio = value.scale / argument.scale;
        let fits = gate.unit == column
            && ratio.is_finite()
            && is_close(value.shift, ratio * argument.shift)
            && is_close(gate.shift, offset * gate.scale);
        fits.then_some((ratio * gate.scale * stretch, 0.0))
    };
    let factors: Vec<_> = gate.terms.iter().enumerate().map(factor).collect::<Option<_>>()?;
    let argument = input.clone().affine(stretch, 0.0);
    Some(stages.activate(argument, activation).mapped(factors))
}
