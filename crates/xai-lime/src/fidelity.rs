//! Judging a surrogate on samples that it was not fitted to.

use ndarray::{Array1, aview1};
use xai_core::{Fidelity, Warning, WarningKind, internal::text::short_r2};

use crate::kernel::Weights;

/// Below this held-out R², the surrogate misses more of the model than it explains.
const POOR_R2: f64 = 0.5;
/// The error at the row that earns a warning, in standard deviations of the outputs near it.
const WRONG_AT_ROW: f64 = 0.5;
pub(crate) const FEWEST_SAMPLES_PER_PARAMETER: usize = 10;

/// What the warnings tell the user to do, which depends on the surrogate and the data.
#[derive(Clone, Copy)]
pub(crate) struct Advice {
    pub on_poor_fit: Option<&'static str>,
    pub on_few_samples: &'static str,
}

/// The weighted spread of a model's outputs, and of a surrogate's errors on them.
pub(crate) struct Spreads {
    outputs: f64,
    errors: f64,
}

impl Spreads {
    pub fn new(outputs: &[f64], fitted: &[f64], weights: &[f64]) -> Self {
        let (outputs, weights) = (aview1(outputs), aview1(weights));
        let mean = |terms: &Array1<f64>| weights.dot(terms) / weights.sum();
        // Measured from one output, so that a constant model's spread is exactly 0.
        let shifted = &outputs - outputs[0];
        let spread = |deviations: Array1<f64>| mean(&deviations.pow2()).sqrt();
        Self {
            outputs: spread(&shifted - mean(&shifted)),
            errors: spread(&outputs - &aview1(fitted)),
        }
    }

    /// Where the outputs are constant, 1 for matching them and 0 otherwise.
    pub fn r2(&self) -> f64 {
        let r2 = 1.0 - (self.errors / self.outputs).powi(2);
        if r2.is_finite() { r2 } else { f64::from(self.errors == 0.0) }
    }
}

/// The figures and warnings of a surrogate with this many `parameters`, shrunk by `ridge`.
pub(crate) fn judge(
    held_out: &Spreads,
    error_at_row: f64,
    weights: &Weights,
    parameters: usize,
    ridge: f64,
    advice: Advice,
) -> (Fidelity, Vec<Warning>) {
    let mut fidelity = Fidelity::default();
    // Samples that all get one output fit any constant, but say nothing of a row that gets another.
    let missed_the_row = held_out.outputs == 0.0 && error_at_row != 0.0;
    fidelity.held_out_r2 = if missed_the_row { 0.0 } else { held_out.r2() };
    fidelity.held_out_rmse = held_out.errors;
    fidelity.error_at_row = error_at_row;
    fidelity.effective_samples = weights.effective_samples();

    let mut warnings = Vec::new();
    let mut warn = |kind, message| warnings.push(Warning::new(kind, message));
    let (r2, effective) = (fidelity.held_out_r2, fidelity.effective_samples);
    let advised = |fault: &str| match advice.on_poor_fit {
        Some(remedy) => format!("{fault}; {remedy}"),
        None => fault.into(),
    };
    if missed_the_row {
        warn(WarningKind::PoorFit, advised("no held-out sample got an output like this row's"));
    } else if r2 < POOR_R2 {
        let r2 = short_r2(r2);
        let message =
            format!("the surrogate does not follow the model near this row (held-out R² {r2})");
        warn(WarningKind::PoorFit, advised(&message));
    }
    if error_at_row.abs() > WRONG_AT_ROW * held_out.outputs {
        let message = format!("the surrogate is off by {error_at_row:+.3} at the row itself");
        warn(WarningKind::WrongAtRow, message);
    }
    if effective < (FEWEST_SAMPLES_PER_PARAMETER * parameters) as f64 {
        let message = format!(
            "the weighted samples are worth only {effective:.0}; {}",
            advice.on_few_samples
        );
        warn(WarningKind::FewSamples, message);
    } else if weights.total() < 50.0 * ridge {
        let message = format!(
            "the samples weigh only {:.1} in all, so the ridge penalty shrinks the weights; widen \
             the kernel or lower the penalty",
            weights.total()
        );
        warn(WarningKind::FewSamples, message);
    }
    (fidelity, warnings)
}
