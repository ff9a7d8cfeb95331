//! A set of rows, as one bit for each.

use xai_core::internal::simd::Instructions;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Bits(pub Vec<u64>);

impl Bits {
    /// These `members` among this many `rows`.
    pub fn of(rows: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut words = vec![0; rows.div_ceil(64)];
        members.into_iter().for_each(|row| words[row / 64] |= 1 << (row % 64));
        Self(words)
    }

    pub fn count(&self) -> u64 {
        self.count_shared(self)
    }

    pub fn count_shared(&self, other: &Self) -> u64 {
        Instructions::Widest.run(
            #[inline(always)]
            || {
                let words = self.0.iter().zip(&other.0);
                words.map(|(a, b)| u64::from((a & b).count_ones())).fold(0, u64::wrapping_add)
            },
        )
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a | b)
    }

    pub fn and_not(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & !b)
    }

    /// The rows in ascending order.
    pub fn rows(&self) -> impl Iterator<Item = usize> + '_ {
        let (mut next_word, mut word) = (0, 0_u64);
        std::iter::from_fn(move || {
            while word == 0 {
                word = *self.0.get(next_word)?;
                next_word += 1;
            }
            let row = 64 * (next_word - 1) + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(row)
        })
    }

    fn combined(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(&a, &b)| combine(a, b)).collect())
    }
}
