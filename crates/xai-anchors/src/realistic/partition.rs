//! Dividing rows into small clusters, within which the columns are nearly independent.
//!
//! A cluster is cut in two along a direction in which its columns vary together. That is found as in
//! homogeneity analysis: each row gets a random score, each column predicts the scores as well as it can,
//! and the sums of those predictions are the next scores.

use rand::RngExt;
use xai_core::internal::random::Stream;

use super::grid::Grid;

/// A cluster of fewer than twice this many rows is not cut.
const FEWEST_ROWS: usize = 10;

/// The scores are refined more often in a table of this many rows. In a smaller one that would make all
/// partitions alike, and the generator would miss the rows that lie between its few clusters.
const MANY_ROWS: usize = 2000;

/// The clusters of the rows whose cells have these `slots`.
pub(super) fn clusters(grid: &Grid, slots: &[u32], stream: &mut Stream) -> Vec<Vec<usize>> {
    let (mut open, mut done) = (vec![Vec::from_iter(0..slots.len() / grid.width())], Vec::new());
    let rounds = if open[0].len() < MANY_ROWS { 1 } else { 3 };
    while let Some(rows) = open.pop() {
        if rows.len() < 2 * FEWEST_ROWS {
            done.push(rows);
            continue;
        }
        let mut scored =
            Vec::from_iter(scores(grid, slots, &rows, rounds, stream).into_iter().zip(rows));
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The scores have a mean of 0. Cutting there, and not at the median, keeps natural groups whole.
        let least = FEWEST_ROWS.max(scored.len() / 8);
        let cut =
            scored.partition_point(|&(score, _)| score < 0.0).clamp(least, scored.len() - least);
        let (low, high) = scored.split_at(cut);
        open.extend([low, high].map(|half| half.iter().map(|&(_, row)| row).collect()));
    }
    done
}

fn scores(
    grid: &Grid,
    slots: &[u32],
    rows: &[usize],
    rounds: usize,
    stream: &mut Stream,
) -> Vec<f64> {
    let own =
        |row: usize| slots[row * grid.width()..][..grid.width()].iter().map(|&slot| slot as usize);
    let mut counts = vec![0.0; grid.slot_count()];
    rows.iter().flat_map(|&row| own(row)).for_each(|slot| counts[slot] += 1.0);
    let mut scores = Vec::from_iter(rows.iter().map(|_| stream.random::<f64>()));
    let mean = scores.iter().sum::<f64>() / rows.len() as f64;
    scores.iter_mut().for_each(|score| *score -= mean);
    for _ in 0..rounds {
        let mut sums = vec![0.0; grid.slot_count()];
        for (&row, score) in rows.iter().zip(&scores) {
            own(row).for_each(|slot| sums[slot] += score);
        }
        for column in 0..grid.width() {
            predict(
                &mut sums[grid.slots(column)],
                &counts[grid.slots(column)],
                grid.is_categorical(column),
            );
        }
        scores = rows.iter().map(|&row| own(row).map(|slot| sums[slot]).sum()).collect();
    }
    scores
}

/// Replaces the sum of the scores in each of a column's slots with the column's prediction there. That
/// is their mean for a level or a missing value, and a line through the bins' ranks for a number.
fn predict(sums: &mut [f64], counts: &[f64], is_categorical: bool) {
    let bins = if is_categorical { 0 } else { sums.len() - 1 };
    let (ordered, unordered) = sums.split_at_mut(bins);
    unordered.iter_mut().zip(&counts[bins..]).for_each(|(sum, count)| *sum /= count.max(1.0));

    let total: f64 = counts[..bins].iter().sum();
    let centred_ranks = || {
        counts[..bins].iter().scan(0.0, |before, count| {
            *before += count;
            Some(*before - count / 2.0 - total / 2.0)
        })
    };
    let spread: f64 = centred_ranks().zip(counts).map(|(rank, count)| count * rank * rank).sum();
    let trend: f64 = centred_ranks().zip(&*ordered).map(|(rank, sum)| rank * sum).sum();
    let mean = ordered.iter().sum::<f64>() / total.max(1.0);
    let slope = if spread > 0.0 { trend / spread } else { 0.0 };
    ordered.iter_mut().zip(centred_ranks()).for_each(|(sum, rank)| *sum = mean + slope * rank);
}
