//! The rescale rule: a function's slope between two points stands in for its derivative.

use xai_core::internal::{
    forward::Units,
    lanes::{LANES, Lanes},
    simd::Instructions,
};

/// Between points that are closer than this share of their size, a slope is mostly rounding.
const TOO_CLOSE: f64 = 1e-8;

/// The share of a point's size over which the function's own slope there is measured.
const STEP: f64 = 1e-5;

/// Where the explained row stands on the curve of one function.
#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    before: f64,
    after: f64,
    /// A reference row that is at most this far away gets `own_slope`.
    reach: f64,
    own_slope: f64,
}

impl Point {
    pub fn on(function: impl Fn(f64) -> f64, before: f64) -> Self {
        // A function that passes through the origin keeps its digits there, and may well have a
        // corner there, so its points can be told apart however small they are.
        let size = if function(0.0) == 0.0 { before.abs() } else { before.abs().max(1.0) };
        let step = if size.is_normal() { STEP * size } else { STEP };
        let (low, high) = (before - step, before + step);
        let own_slope = (function(high) - function(low)) / (high - low);
        Self { before, after: function(before), reach: TOO_CLOSE * size, own_slope }
    }
}

/// Replaces `slopes` with the slope from each of the row's `points` to the same unit's value in
/// each of the `reference` rows.
pub(super) fn slopes_between(points: &[Point], reference: &Units, slopes: &mut Vec<Lanes>) {
    slopes.resize(points.len(), [0.0; LANES]);
    Instructions::Widest.run(
        #[inline(always)]
        || {
            let others = reference.before.iter().zip(&reference.after);
            for ((slopes, &point), (&before, &after)) in slopes.iter_mut().zip(points).zip(others) {
                let mut found = [0.0; LANES];
                for lane in 0..LANES {
                    let run = point.before - before[lane];
                    let slope = (point.after - after[lane]) / run;
                    found[lane] = if run.abs() <= point.reach { point.own_slope } else { slope };
                }
                *slopes = found;
            }
        },
    );
}
