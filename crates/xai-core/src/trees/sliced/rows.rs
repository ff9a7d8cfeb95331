//! A set of the rows in a block.

use std::ops::{BitAnd, BitOr, BitXor, Not};

const WORDS: usize = 8;

/// The rows that are predicted together.
pub(crate) const BLOCK_ROWS: usize = 64 * WORDS;

/// One bit for each row, in the order that lets [`bytes_of`] come out in the order of the rows.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Rows([u64; WORDS]);

impl Rows {
    pub const NONE: Self = Self([0; WORDS]);

    #[inline(always)]
    pub fn insert(&mut self, row: usize) {
        self.0[row / 8 % WORDS] |= 1 << (row % 8 * 8 + row / 64 % 8);
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64; WORDS] {
        &self.0
    }

    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for word in 0..WORDS {
            self.0[word] = combine(self.0[word], other.0[word]);
        }
        self
    }
}

macro_rules! bitwise {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Rows {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        }
    )*};
}

bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Rows {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.zip(self, |word, _| !word)
    }
}

/// For each row, the byte whose bit k says whether the row is in `planes[k]`. Row r's is byte r % 8
/// of word r / 8.
#[inline(always)]
pub(super) fn bytes_of(planes: &[Rows; 8]) -> [Rows; 8] {
    // Transposes 8 × 8 bits by swapping the corners of ever smaller squares. It is written out, as
    // the compiler would vectorise a loop across the planes and not along them.
    let [a, b, c, d, e, f, g, h] = *planes;
    let ((a, e), (b, f), (c, g), (d, h)) =
        (swap::<4>(a, e), swap::<4>(b, f), swap::<4>(c, g), swap::<4>(d, h));
    let ((a, c), (b, d), (e, g), (f, h)) =
        (swap::<2>(a, c), swap::<2>(b, d), swap::<2>(e, g), swap::<2>(f, h));
    let ((a, b), (c, d), (e, f), (g, h)) =
        (swap::<1>(a, b), swap::<1>(c, d), swap::<1>(e, f), swap::<1>(g, h));
    [a, b, c, d, e, f, g, h]
}

/// Trades the high half of each run of 2 × `SIDE` bits in `upper` for the low half in `lower`.
#[inline(always)]
fn swap<const SIDE: usize>(upper: Rows, lower: Rows) -> (Rows, Rows) {
    let low_halves = u64::MAX / ((1 << SIDE) + 1);
    let changes = upper.zip(lower, |upper, lower| (upper >> SIDE ^ lower) & low_halves);
    (upper.zip(changes, |word, change| word ^ change << SIDE), lower ^ changes)
}
