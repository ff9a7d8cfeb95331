//! Drawing rows in proportion to their weights.

use std::ops::Range;

use rand::RngExt;

use super::random::Stream;

/// Weights that are not whole numbers share about this many tickets.
const TICKETS: f64 = (1_u64 << 62) as f64;

/// Whole numbers in proportion to the `weights` of [counted](super::weights::counted) rows, whose
/// sum is below 2⁶³. Unlike sums of floats, sums of these do not depend on their order.
pub fn tickets(weights: &[f64]) -> Vec<u64> {
    let total: f64 = weights.iter().sum();
    let are_whole = total <= TICKETS && weights.iter().all(|weight| weight.fract() == 0.0);
    let scale = if are_whole { 1.0 } else { TICKETS / total };
    weights.iter().map(|weight| ((weight * scale).round() as u64).max(1)).collect()
}

/// Rows that hold consecutive runs of [`tickets`].
#[derive(Debug, Clone)]
pub struct Lottery {
    rows: usize,
    /// The tickets before each row, and then all of them. Without weights, each row has one.
    starts: Option<Vec<u64>>,
}

impl Lottery {
    /// A lottery of this many `rows`, by their `weights` if they have any.
    pub fn new(rows: usize, weights: Option<&[f64]>) -> Self {
        let starts = weights.map(|weights| {
            let mut starts = vec![0];
            tickets(weights).iter().for_each(|own| starts.push(starts[starts.len() - 1] + own));
            starts
        });
        Self { rows, starts }
    }

    /// The number of tickets that the rows before `row` hold.
    #[inline]
    pub fn before(&self, row: usize) -> u64 {
        self.starts.as_ref().map_or(row as u64, |starts| starts[row])
    }

    /// The row that holds a ticket.
    #[inline]
    pub fn holder(&self, ticket: u64) -> usize {
        let search = |starts: &Vec<u64>| starts.partition_point(|&start| start <= ticket) - 1;
        self.starts.as_ref().map_or(ticket as usize, search)
    }

    /// Draws one of the rows, of which there must be some.
    #[inline]
    pub fn draw(&self, stream: &mut Stream) -> usize {
        self.draw_among(0..self.rows, stream)
    }

    /// Draws one of these `rows`, of which there must be some.
    #[inline]
    pub fn draw_among(&self, rows: Range<usize>, stream: &mut Stream) -> usize {
        let Some(starts) = &self.starts else {
            return rows.start + stream.random_range(0..rows.len());
        };
        let count = starts[rows.end] - starts[rows.start];
        let ticket = match u32::try_from(count) {
            // This is the draw that would be made among repeated rows.
            Ok(count) => stream.random_range(0..count as usize) as u64,
            // This one stays the same when another scale of the weights rounds the count otherwise.
            Err(_) => ((stream.random::<f64>() * count as f64) as u64).min(count - 1),
        };
        self.holder(starts[rows.start] + ticket)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::internal::random::StreamKey;

    #[test]
    fn rows_are_drawn_in_proportion_to_their_weights() {
        let stream = &mut StreamKey::new(0, "lottery").stream();
        for weights in [[9.0, 1.0, 3.0, 6.0, 2.0], [1e12, 1.3, 3.9, 7.8, 1.0]] {
            let (lottery, mut counts) = (Lottery::new(5, Some(&weights)), [0.0_f64; 5]);
            (0..40_000).for_each(|_| counts[lottery.draw_among(1..4, stream)] += 1.0);
            for (count, share) in counts.into_iter().zip([0.0, 0.1, 0.3, 0.6, 0.0_f64]) {
                let spread = (40_000.0 * share * (1.0 - share)).sqrt();
                assert!((count - 40_000.0 * share).abs() <= 4.0 * spread, "{counts:?}");
            }
        }
    }
}
