//! Random streams that depend on what they are for, never on when they are asked for.

use rand::SeedableRng;

/// A generator whose output is the same on every platform.
pub type Stream = rand_xoshiro::Xoshiro256PlusPlus;

/// Names a stream: a seed, a purpose, and whatever else tells it from its siblings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StreamKey(u64);

impl StreamKey {
    /// The key for one purpose under one seed.
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self(0).with(seed).with_all(purpose.bytes().map(u64::from))
    }

    /// A child key. The mixing step is SplitMix64's.
    #[must_use]
    pub fn with(self, word: u64) -> Self {
        let mix = |mut z: u64| {
            z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            z ^ (z >> 31)
        };
        Self(mix(self.0.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ mix(word)))
    }

    /// A child key for a sequence of words.
    #[must_use]
    pub fn with_all(self, words: impl IntoIterator<Item = u64>) -> Self {
        words.into_iter().fold(self, Self::with)
    }

    /// A child key for a row's values.
    #[must_use]
    pub fn with_row(self, row: &[f64]) -> Self {
        self.with_all(row.iter().map(|cell| cell.to_bits()))
    }

    /// The key itself, which is a hash of all that went into it.
    pub fn word(self) -> u64 {
        self.0
    }

    /// The stream that this key names, from its start.
    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }
}
