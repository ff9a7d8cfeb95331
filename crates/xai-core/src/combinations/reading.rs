//! The first step of a question: from one cell to a small whole number, its code.

use crate::{Schema, Split, SplitTest};

/// One way to turn the cells of a column into codes.
#[derive(Debug, Clone)]
pub struct Reading {
    column: usize,
    coding: Coding,
    /// For each code, the number that stands for it in a [`Question`](super::Question)'s key.
    labels: Vec<u64>,
}

#[derive(Debug, Clone)]
enum Coding {
    /// The code is 1 above the threshold, and 0 up to it.
    Above { threshold: f64, if_missing: bool },
    /// The code of each level, and last that of a missing cell.
    ByLevel(Vec<u32>),
}

impl Reading {
    /// Gives each level a code of its own. `labels` has one for each level, and last one for a
    /// missing cell.
    pub fn of_levels(column: usize, labels: Vec<u64>) -> Self {
        Self { column, coding: Coding::ByLevel((0..labels.len() as u32).collect()), labels }
    }

    /// Gives the code and label 0 to cells that go left, and 1 to the others.
    ///
    /// # Panics
    /// If the column holds numbers, and the split is not at one threshold.
    pub fn of_split(split: &Split, schema: &Schema) -> Self {
        let coding = match (schema.columns()[split.column()].levels(), split.test()) {
            (Some(levels), _) => {
                let cells = (0..levels.len()).map(|level| level as f64).chain([f64::NAN]);
                Coding::ByLevel(cells.map(|cell| u32::from(!split.goes_left(cell))).collect())
            }
            (None, &SplitTest::AtMost(threshold)) => {
                Coding::Above { threshold, if_missing: !split.missing_left() }
            }
            (None, test) => panic!("a column of numbers is read by a threshold, not by {test:?}"),
        };
        Self { column: split.column(), coding, labels: vec![0, 1] }
    }

    /// The column that is read.
    pub fn column(&self) -> usize {
        self.column
    }

    /// One label for each code.
    pub fn labels(&self) -> &[u64] {
        &self.labels
    }

    /// Writes the code of each of the column's `cells`.
    #[inline(always)]
    pub fn read(&self, cells: &[f64], codes: &mut [u32]) {
        match &self.coding {
            &Coding::Above { threshold, if_missing } => {
                for (code, &cell) in codes.iter_mut().zip(cells) {
                    *code = u32::from((cell > threshold) | (if_missing & cell.is_nan()));
                }
            }
            Coding::ByLevel(by_level) => {
                let missing = by_level.len() - 1;
                for (code, &cell) in codes.iter_mut().zip(cells) {
                    let level = if cell >= 0.0 { cell as u32 as usize } else { missing };
                    *code = by_level[level.min(missing)];
                }
            }
        }
    }
}
