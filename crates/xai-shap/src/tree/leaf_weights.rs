//! The Shapley values of a single leaf between a row and a reference row.

use std::{hint::black_box, sync::LazyLock};

use xai_core::internal::simd::from_fn;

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

/// The features that are credited together.
pub(super) const LANES: usize = 8;

/// Each byte's bits as numbers.
static FLAGS: [[f64; LANES]; 256] = {
    let mut flags = [[0.0; LANES]; 256];
    let mut index = 0;
    while index < 256 * LANES {
        flags[index / LANES][index % LANES] = ((index / LANES) >> (index % LANES) & 1) as f64;
        index += 1;
    }
    flags
};

/// Of a leaf of 1, what each slot of one `run` gains, and what each of the `absent` features loses. The
/// `partners` are patterns of reference rows that can reach the leaf, with their weights.
#[inline(always)]
pub(super) fn shares_of_partners(
    partners: &[(u64, f64)],
    absent: usize,
    run: usize,
) -> ([f64; LANES], f64) {
    let (weights, mut gains, mut loss) = (&WEIGHTS[absent], [0.0; LANES], 0.0);
    for &(present, size) in partners {
        let weights = weights[present.count_ones() as usize];
        let (gain, flags) = (size * weights.gain, flags(present, run));
        gains = from_fn(|lane| gains[lane] + gain * flags[lane]);
        loss += size * weights.loss;
    }
    // Stored as a whole, the gains are also summed as whole vectors.
    (black_box(gains), loss)
}

/// The bits of one `run` of a pattern's slots, as numbers.
#[inline(always)]
pub(super) fn flags(pattern: u64, run: usize) -> &'static [f64; LANES] {
    &FLAGS[usize::from((pattern >> (run * LANES)) as u8)]
}
