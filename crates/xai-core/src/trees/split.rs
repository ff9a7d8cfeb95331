//! The question that a node asks of one cell.

use serde::{Deserialize, Serialize};

/// Which of the cells that are not missing go left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SplitTest {
    /// Those with `cell <= threshold` in 64-bit arithmetic. A library that compares in 32 bits, or
    /// with `<`, is imported with the threshold that sends every cell the same way. The
    /// threshold `f64::MAX` stands for no limit, so an infinite cell goes left there too.
    AtMost(f64),
    /// Those that are one of these level indices, listed in ascending order. A fraction counts as
    /// its whole part, and a negative cell is no level.
    Levels(Vec<u32>),
    /// Those that are at most an odd number of these edges, listed in ascending order. So `[1, 2]`
    /// sends the cells above 1 and up to 2 to the left.
    Alternating(Vec<f64>),
}

/// Sends each cell of one column left or right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Split {
    column: usize,
    test: SplitTest,
    missing_left: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    zero_is_missing: bool,
}

impl Split {
    /// The magnitude up to which a cell is zero to [`Split::zero_is_missing`]. It is LightGBM's.
    pub const ZERO: f64 = 1e-35_f32 as f64;

    /// Cells up to `threshold` go left. Missing cells go right.
    pub fn at_most(column: usize, threshold: f64) -> Self {
        Self::new(column, SplitTest::AtMost(threshold))
    }

    /// Cells that are one of `levels` go left. Missing cells go right.
    pub fn levels(column: usize, levels: impl IntoIterator<Item = u32>) -> Self {
        let mut levels = Vec::from_iter(levels);
        levels.sort_unstable();
        levels.dedup();
        Self::new(column, SplitTest::Levels(levels))
    }

    /// Cells go right above the last of the `edges`, and change sides at each edge on the way down.
    /// Missing cells go right.
    pub fn alternating(column: usize, edges: Vec<f64>) -> Self {
        match edges[..] {
            [threshold] => Self::at_most(column, threshold),
            _ => Self::new(column, SplitTest::Alternating(edges)),
        }
    }

    fn new(column: usize, test: SplitTest) -> Self {
        Self { column, test, missing_left: false, zero_is_missing: false }
    }

    /// Sets whether missing cells go left.
    #[must_use]
    pub fn with_missing_left(self, missing_left: bool) -> Self {
        Self { missing_left, ..self }
    }

    /// Sets whether zeros go the way of missing cells.
    #[must_use]
    pub fn with_zero_as_missing(self, zero_is_missing: bool) -> Self {
        Self { zero_is_missing, ..self }
    }

    /// The index of the column that is asked about.
    pub fn column(&self) -> usize {
        self.column
    }

    /// What is asked of a cell that is not missing.
    pub fn test(&self) -> &SplitTest {
        &self.test
    }

    /// Whether missing cells go left.
    pub fn missing_left(&self) -> bool {
        self.missing_left
    }

    /// Whether cells within [`Split::ZERO`] of 0 go the way of missing ones.
    pub fn zero_is_missing(&self) -> bool {
        self.zero_is_missing
    }

    /// Whether a row with this cell in [`Split::column`] goes left.
    #[inline]
    pub fn goes_left(&self, cell: f64) -> bool {
        if cell.is_nan() || (self.zero_is_missing && cell.abs() <= Self::ZERO) {
            return self.missing_left;
        }
        match &self.test {
            SplitTest::AtMost(threshold) => cell <= limit(*threshold),
            SplitTest::Levels(levels) => {
                (0.0..f64::from(u32::MAX) + 1.0).contains(&cell)
                    && levels.binary_search(&(cell as u32)).is_ok()
            }
            SplitTest::Alternating(edges) => {
                (edges.len() - edges.partition_point(|&edge| edge < cell)) % 2 == 1
            }
        }
    }

    pub(super) fn fault(&self) -> Option<&'static str> {
        match &self.test {
            SplitTest::AtMost(threshold) if !threshold.is_finite() => {
                Some("has a threshold that is not finite")
            }
            SplitTest::Levels(levels) if !levels.is_sorted_by(|a, b| a < b) => {
                Some("has levels that are not in ascending order")
            }
            SplitTest::Alternating(edges)
                if edges.is_empty()
                    || !edges.iter().all(|edge| edge.is_finite())
                    || !edges.is_sorted_by(|a, b| a < b) =>
            {
                Some("has edges that are not one or more finite numbers in ascending order")
            }
            _ => None,
        }
    }
}

/// The largest cell that goes left at [`SplitTest::AtMost`] this `threshold`.
#[inline]
pub fn limit(threshold: f64) -> f64 {
    if threshold == f64::MAX { f64::INFINITY } else { threshold }
}
