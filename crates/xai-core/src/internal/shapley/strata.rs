//! Cutting a background into strata of similar scores, for when not every row can be visited.

use std::{collections::BinaryHeap, ops::Range};

/// Rows in order of score, laid end to end by weight along the interval from 0 to 1.
#[derive(Debug, Clone)]
pub(super) struct Line {
    /// Where each row's stretch ends.
    ends: Vec<f64>,
    /// How far the score has moved since the first row, in its standard deviations.
    travels: Vec<f64>,
}

impl Line {
    /// Each row's count and score.
    pub fn new(counts: &[f64], scores: &[f64]) -> Self {
        let total: f64 = counts.iter().sum();
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            counts.iter().zip(scores).map(|(count, &score)| count * term(score)).sum::<f64>()
                / total
        };
        let mean = mean_of(&|score| score);
        let spread = mean_of(&|score| (score - mean).powi(2)).sqrt();
        let (mut end, mut travel, mut previous) = (0.0, 0.0, scores[0]);
        let place = |(count, &score): (&f64, &f64)| {
            end += count;
            travel += if spread > 0.0 { (score - previous).abs() / spread } else { 0.0 };
            previous = score;
            (end / total, travel)
        };
        let (ends, travels) = counts.iter().zip(scores).map(place).unzip();
        Self { ends, travels }
    }

    pub fn row_at(&self, point: f64) -> usize {
        self.ends.partition_point(|&end| end <= point).min(self.ends.len() - 1)
    }

    /// `count` stretches that make up the line, in order.
    ///
    /// The stretch that could hold most error, by its weight and its range of scores, is halved
    /// again and again. So a few rows with outlying scores get strata of their own, where equal
    /// strata would often miss them and show no sign of it.
    pub fn strata(&self, count: usize) -> Vec<Range<f64>> {
        let rows = |stretch: &Range<f64>| {
            self.row_at(stretch.start)..=self.row_at(stretch.end.next_down())
        };
        let travels = |stretch: &Range<f64>| {
            let rows = rows(stretch);
            (self.travels[*rows.start()], self.travels[*rows.end()])
        };
        // Positive numbers are ordered as their bits.
        let entry = |stretch: Range<f64>| {
            let (low, high) = travels(&stretch);
            [(stretch.end - stretch.start) * (1.0 + high - low), stretch.start, stretch.end]
                .map(f64::to_bits)
        };
        let stretch_of = |[_, start, end]: [u64; 3]| f64::from_bits(start)..f64::from_bits(end);
        let mut heap = BinaryHeap::from([entry(0.0..1.0)]);
        for _ in 1..count {
            let widest = stretch_of(heap.pop().expect("the heap only grows"));
            let (low, high) = travels(&widest);
            let cut = if high - low > 1.0 {
                self.ends[self.travels.partition_point(|&travel| travel <= (low + high) / 2.0) - 1]
            } else {
                (widest.start + widest.end) / 2.0
            };
            heap.extend([entry(widest.start..cut), entry(cut..widest.end)]);
        }
        let mut strata: Vec<_> = heap.into_iter().map(stretch_of).collect();
        strata.sort_by(|a, b| a.start.total_cmp(&b.start));
        strata
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strata_tile_the_line_and_set_outliers_apart() {
        let scores: Vec<f64> =
            (0..1000).map(|row| if row < 998 { f64::from(row) / 998.0 } else { 100.0 }).collect();
        let strata = Line::new(&[1.0; 1000], &scores).strata(9);
        assert!(
            strata[0].start == 0.0 && strata.windows(2).all(|pair| pair[0].end == pair[1].start)
        );
        assert_eq!((strata.len(), &strata[8]), (9, &(0.998..1.0)));
        assert!(
            strata[..8]
                .iter()
                .all(|stratum| (stratum.end - stratum.start - 0.998 / 8.0).abs() < 1e-12)
        );
    }
}
