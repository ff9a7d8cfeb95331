//! The Shapley values of a single leaf between a row and a reference row.

use std::sync::LazyLock;

/// The most distinct features on a path for which the weights are listed.
pub(super) const MOST_LISTED: usize = 64;

/// What each feature gains or loses of a leaf's value of 1.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Weights {
    /// For a feature that must be present: one on which only the reference row strays.
    pub gain: f64,
    /// For a feature that must be absent: one on which only the explained row strays.
    pub loss: f64,
}

/// The weights by the number of features that must be absent, and then present.
pub(super) static WEIGHTS: LazyLock<Vec<[Weights; MOST_LISTED + 1]>> = LazyLock::new(|| {
    let factorials: Vec<f64> =
        (0..=2 * MOST_LISTED).map(|n| (1..=n).map(|k| k as f64).product()).collect();
    let weight = |own: usize, others: usize| match own {
        0 => 0.0,
        _ => factorials[own - 1] * factorials[others] / factorials[own + others],
    };
    let weights =
        |absent, present| Weights { gain: weight(present, absent), loss: weight(absent, present) };
    (0..=MOST_LISTED)
        .map(|absent| std::array::from_fn(|present| weights(absent, present)))
        .collect()
});
