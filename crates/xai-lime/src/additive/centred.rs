//! One feature's fitted heights, measured from their mean over the reference rows.

use xai_core::internal::stats::t_95;

use super::steps::OWN;

/// A curve's numbers, by the code of the step.
pub(super) struct Centred {
    /// What was taken from every height.
    pub mean: f64,
    /// A step that no sample landed on has the height 0, with an unknown error.
    pub heights: Vec<f64>,
    pub std_errors: Vec<Option<f64>>,
    /// Half the width of the 95% interval of the height at the row's own value.
    pub margin_of_error: Option<f64>,
}

impl Centred {
    /// `counts` are the steps' samples, and `shares` their shares of the reference rows.
    pub fn new(heights: &[f64], variances: Option<&[f64]>, counts: &[f64], shares: &[f64]) -> Self {
        let codes = || 0..heights.len();
        let sampled = || codes().filter(|&code| counts[code] > 0.0);
        let total: f64 = sampled().map(|code| shares[code]).sum();
        let mean = sampled().map(|code| shares[code] / total * heights[code]).sum();
        // The steps have no sample in common, so their errors are independent. These are the parts
        // that each step adds to the variance of one centred height.
        let parts = |variances: &[f64], of: usize| {
            let weight = |code| f64::from(code == of) - shares[code] / total;
            Vec::from_iter(sampled().map(|code| (weight(code).powi(2) * variances[code], code)))
        };
        let std_error = |code: usize| {
            let parts = parts(variances.filter(|_| counts[code] > 0.0)?, code);
            Some(parts.iter().map(|part| part.0).sum::<f64>().sqrt())
        };
        let std_errors = Vec::from_iter(codes().map(std_error));
        let margin_of_error =
            variances.zip(std_errors[usize::from(OWN)]).map(|(variances, error)| {
                if error == 0.0 {
                    return 0.0;
                }
                // Welch's degrees of freedom are few where a rare step brings most of the error.
                let parts = parts(variances, OWN.into()).into_iter();
                let doubt = parts.map(|(part, code)| (part / error / error).powi(2) / counts[code]);
                error * t_95(doubt.sum::<f64>().recip())
            });
        let height =
            |code: usize| if counts[code] > 0.0 { heights[code] - mean + 0.0 } else { 0.0 };
        Self { mean, heights: codes().map(height).collect(), std_errors, margin_of_error }
    }
}
