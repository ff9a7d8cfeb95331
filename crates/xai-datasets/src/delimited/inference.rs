//! Telling a column of numbers from a column of categories.

use std::collections::HashMap;

use super::number::resembles_number;

/// How many of a column's cells, and of its distinct cells, are like numbers.
#[derive(Default)]
pub struct Tally {
    number_cells: u64,
    word_cells: u64,
    distinct_numbers: u64,
    distinct_words: u64,
}

impl Tally {
    pub fn of_cells<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        cells.for_each(|cell| *counts.entry(cell).or_insert(0) += 1);
        Self::of_counts(counts)
    }

    pub fn of_counts<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> Self {
        let mut tally = Self::default();
        for (cell, count) in counts {
            if resembles_number(cell) {
                tally.number_cells += count;
                tally.distinct_numbers += 1;
            } else {
                tally.word_cells += count;
                tally.distinct_words += 1;
            }
        }
        tally
    }

    pub fn is_empty(&self) -> bool {
        self.number_cells + self.word_cells == 0
    }

    pub fn has_numbers(&self) -> bool {
        self.number_cells > 0
    }

    /// Distinct cells count too, since most of a numeric column may be one word such as "none".
    pub fn is_numeric(&self) -> bool {
        self.has_numbers()
            && (self.number_cells >= self.word_cells || self.distinct_numbers > self.distinct_words)
    }
}
