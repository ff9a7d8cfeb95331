//! Sets of rows, one bit for each.

/// The rows in a block. Its bits fill one cache line.
pub const BLOCK_ROWS: usize = 512;

/// Some of the rows of one block.
pub type Block = [u64; BLOCK_ROWS / 64];

/// Some of the rows of a table.
#[derive(Clone)]
pub struct Bits(pub Vec<Block>);

impl Bits {
    /// None of this many `rows`.
    pub fn none(rows: usize) -> Self {
        Self(vec![Block::default(); rows.div_ceil(BLOCK_ROWS)])
    }

    /// The rows whose `codes` pass a `test`.
    #[inline(always)]
    pub fn passing(codes: &[u32], test: impl Fn(u32) -> bool) -> Self {
        let mut bits = Self::none(codes.len());
        for (word, codes) in bits.0.as_flattened_mut().iter_mut().zip(codes.chunks(64)) {
            for (place, &code) in codes.iter().enumerate() {
                *word |= u64::from(test(code)) << place;
            }
        }
        bits
    }

    /// For each of `count` classes, the rows that are in it.
    pub fn of_classes(count: usize, classes: impl ExactSizeIterator<Item = usize>) -> Vec<Self> {
        let mut sets = vec![Self::none(classes.len()); count];
        for (row, class) in classes.enumerate() {
            sets[class].0.as_flattened_mut()[row / 64] |= 1 << (row % 64);
        }
        sets
    }

    pub fn contains(&self, row: usize) -> bool {
        self.0.as_flattened()[row / 64] >> (row % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for (own, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own |= other;
        }
    }

    /// The number of rows that are in both.
    #[inline(always)]
    pub fn count_common(&self, other: &Self) -> u64 {
        let mut count = 0;
        for (own, other) in self.0.as_flattened().iter().zip(other.0.as_flattened()) {
            count += u64::from((own & other).count_ones());
        }
        count
    }
}

/// The sum of the `weights` of the rows in `words`, or without weights their number.
#[inline(always)]
pub fn weigh(words: &[u64], weights: Option<&[f64]>) -> f64 {
    let Some(weights) = weights else { return count(words) as f64 };
    let mut sum = 0.0;
    for_each(words, |row| sum += weights[row]);
    sum
}

#[inline(always)]
pub fn count(words: &[u64]) -> usize {
    let mut count = 0;
    for word in words {
        count += word.count_ones() as usize;
    }
    count
}

#[inline(always)]
pub fn for_each(words: &[u64], mut visit: impl FnMut(usize)) {
    for (index, &word) in words.iter().enumerate() {
        let mut left = word;
        while left != 0 {
            visit(index * 64 + left.trailing_zeros() as usize);
            left &= left - 1;
        }
    }
}

/// Writes the places of the rows of a block at the start of `places`, and anything after them. At
/// least four of the block's rows must be absent.
#[inline(always)]
pub fn list(rows: &Block, places: &mut [u16; BLOCK_ROWS]) {
    let mut start = 0;
    for (index, &word) in rows.iter().enumerate() {
        let (mut left, end) = (word, start + word.count_ones() as usize);
        // Most words have four rows at most, and writing four regardless spares a wrong guess.
        loop {
            for _ in 0..4 {
                places[start % BLOCK_ROWS] = (index * 64) as u16 + left.trailing_zeros() as u16;
                (left, start) = (left & left.wrapping_sub(1), start + 1);
            }
            if left == 0 {
                break;
            }
        }
        start = end;
    }
}
