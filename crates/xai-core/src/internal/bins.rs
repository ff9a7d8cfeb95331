//! Cutting a numeric column into bins.

use rayon::prelude::*;

use super::{lottery::Lottery, predicate::Predicate, stats::Moments};
use crate::{Column, Table};

/// A column's values but for the missing ones, in ascending order.
pub fn sorted_values(cells: impl IntoIterator<Item = f64>) -> Vec<f64> {
    // Integers in the order of `f64::total_cmp` sort twice as fast.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let cells = cells.into_iter();
    let mut keys = Vec::with_capacity(cells.size_hint().0);
    keys.extend(cells.filter(|cell| !cell.is_nan()).map(|cell| flip(cell.to_bits().cast_signed())));
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(flip(key).cast_unsigned())).collect()
}

/// A column's [`sorted_values`], with the weights of their rows.
#[derive(Debug, Clone, Default)]
pub struct SortedColumn {
    /// The values.
    pub values: Vec<f64>,
    weights: Option<Vec<f64>>,
}

impl SortedColumn {
    /// `weights` are those of [counted](super::weights::counted) rows, one for each cell.
    pub fn new(cells: impl Iterator<Item = f64>, weights: Option<&[f64]>) -> Self {
        let Some(weights) = weights else {
            return Self { values: sorted_values(cells), weights: None };
        };
        let pairs = cells.zip(weights.iter().copied());
        let mut pairs = Vec::from_iter(pairs.filter(|(cell, _)| !cell.is_nan()));
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (values, weights) = pairs.into_iter().unzip();
        Self { values, weights: Some(weights) }
    }

    /// The same without its infinite values.
    #[must_use]
    pub fn finite(self) -> Self {
        let cells = self.values.iter().map(|&cell| if cell.is_finite() { cell } else { f64::NAN });
        Self::new(cells, self.weights.as_deref())
    }

    /// The lottery that draws a position among the values.
    pub fn lottery(&self) -> Lottery {
        Lottery::new(self.values.len(), self.weights.as_deref())
    }

    /// As [`quantile_edges`], for bins of about equal weight.
    pub fn quantile_edges(&self, bins: usize) -> Vec<f64> {
        edges_by_tickets(&self.values, &self.lottery(), bins)
    }

    /// The sum of the values' weights.
    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.values.len() as f64, |weights| weights.iter().sum())
    }

    /// The mean and the unbiased variance, as if each value were repeated by its weight.
    pub fn mean_and_variance(&self) -> (f64, f64) {
        let Some(weights) = &self.weights else {
            let moments: Moments = self.values.iter().copied().collect();
            return (moments.mean(), moments.variance());
        };
        // This is West's form of Welford's method. It starts at the first value, so that a constant
        // column has exactly no variance.
        let (mut total, mut mean, mut squares) = (0.0, *self.values.first().unwrap_or(&0.0), 0.0);
        for (value, weight) in self.values.iter().zip(weights) {
            let (step, share) = (value - mean, weight / (total + weight));
            mean += step * share;
            squares += total * share * step * step;
            total += weight;
        }
        (mean, if self.values.len() < 2 { 0.0 } else { squares / (total - 1.0) })
    }
}

/// One column of a table of [counted](super::weights::counted) rows.
pub fn sorted_column(table: &Table, column: usize) -> SortedColumn {
    SortedColumn::new(table.rows().map(|row| row[column]), table.weights())
}

/// What `summarise` makes of each column's index and [`sorted_column`], on every core. Categories
/// have no order, so their list is empty.
pub fn summarise_columns<T: Send>(
    table: &Table,
    summarise: impl Fn(usize, SortedColumn) -> T + Sync,
) -> Vec<T> {
    let columns = table.schema().columns().par_iter().enumerate();
    let sorted = |index, column: &Column| {
        column.levels().map_or_else(|| sorted_column(table, index), |_| SortedColumn::default())
    };
    columns.map(|(index, column)| summarise(index, sorted(index, column))).collect()
}

/// Ascending edges that cut `sorted` into up to `bins` non-empty bins of about equal size. A value
/// on an edge belongs to the bin below.
///
/// Where ties make quantiles coincide, the fullest remaining bins are halved instead, so one
/// common value does not leave the rest of the column in a single bin.
pub fn quantile_edges(sorted: &[f64], bins: usize) -> Vec<f64> {
    edges_by_tickets(sorted, &Lottery::new(sorted.len(), None), bins)
}

/// A bin's size is the number of tickets that its values hold in the `lottery`.
fn edges_by_tickets(sorted: &[f64], lottery: &Lottery, bins: usize) -> Vec<f64> {
    let before = |position| lottery.before(position);
    let Some(last) = before(sorted.len()).checked_sub(1) else { return Vec::new() };
    let value_at = |ticket| sorted[lottery.holder(ticket)];
    let quantile = |bin: usize| value_at((u128::from(last) * bin as u128 / bins as u128) as u64);
    let after = |value: f64| sorted.partition_point(|&other| other <= value);
    let mut cuts: Vec<usize> = (1..bins).map(|bin| after(quantile(bin))).collect();
    cuts.insert(0, 0);
    cuts.push(sorted.len());
    cuts.dedup();
    while cuts.len() <= bins {
        let divisible = (1..cuts.len()).filter(|&i| sorted[cuts[i - 1]] < sorted[cuts[i] - 1]);
        let size = |&i: &usize| before(cuts[i]) - before(cuts[i - 1]);
        let Some(fullest) = divisible.rev().max_by_key(size) else { break };
        let (start, end) = (cuts[fullest - 1], cuts[fullest]);
        let twice_middle = before(start) + before(end);
        let median = value_at((twice_middle - 1) / 2);
        let around = [after(median), sorted.partition_point(|&other| other < median)];
        let inside = around.into_iter().filter(|&cut| start < cut && cut < end);
        let cut = inside.min_by_key(|&cut| (2 * before(cut)).abs_diff(twice_middle));
        cuts.insert(fullest, cut.expect("the bin holds two different values"));
    }
    cuts[1..cuts.len() - 1]
        .iter()
        .map(|&cut| short_threshold(sorted[cut - 1], sorted[cut]))
        .collect()
}

/// The `edges` between a column's `sorted` cells. In a column of times, each is moved within its gap
/// to just short of a round time, so that a rule reads `day >= 2024-05-01`.
pub fn readable_edges(column: &Column, sorted: &[f64], mut edges: Vec<f64>) -> Vec<f64> {
    let Some(kind) = column.time_kind() else { return edges };
    for edge in &mut edges {
        let after = sorted.partition_point(|cell| cell <= edge);
        if let Some(&[below, above, ..]) = after.checked_sub(1).map(|last| &sorted[last..]) {
            let time = kind.roundest(below as i64, above as i64) as f64;
            *edge = time.next_down().max(below);
        }
    }
    edges
}

/// A number `t` with `below <= t < above` and few digits, so that it can be printed in full.
pub fn short_threshold(below: f64, above: f64) -> f64 {
    if below.fract() == 0.0 {
        return below;
    }
    if below == f64::NEG_INFINITY {
        return if above.is_finite() {
            (above - above.abs().max(1.0)).floor().max(f64::MIN)
        } else {
            0.0
        };
    }
    // A rounded midpoint lies in the gap as soon as any number of that length does.
    let middle = below / 2.0 + above / 2.0;
    let rounded = |digits: usize| [middle, below].map(|x| format!("{x:.digits$e}").parse::<f64>());
    let candidates = (0..17).flat_map(rounded).flatten();
    // In a column of 32-bit floats, 0.3 stands for a cell just above 0.3, so `<= 0.3` would mislead.
    let are_coarse = [below, above].iter().all(|&x| f64::from(x as f32) == x);
    let reads_as_above = |t: f64| are_coarse && t as f32 == above as f32;
    let mut fitting = candidates.filter(|&t| (below..above).contains(&t) && !reads_as_above(t));
    fitting.next().unwrap_or(below) + 0.0
}

/// The bounds of the bin that a finite `cell` falls in: none, one or two.
pub fn bin_of(column: usize, edges: &[f64], cell: f64) -> impl Iterator<Item = Predicate> + use<> {
    let bin = edges.partition_point(|&edge| edge < cell);
    let lower = bin.checked_sub(1).map(|below| Predicate::above(column, edges[below]));
    lower.into_iter().chain(edges.get(bin).map(|&edge| Predicate::at_most(column, edge)))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn counts(sorted: &[f64], edges: &[f64]) -> Vec<usize> {
        let mut counts = vec![0; edges.len() + 1];
        sorted.iter().for_each(|&x| counts[edges.partition_point(|&edge| edge < x)] += 1);
        counts
    }

    #[test]
    fn distinct_values_get_equal_bins() {
        let sorted = sorted_values((1..=100).map(f64::from));
        assert_eq!(quantile_edges(&sorted, 4), [25.0, 50.0, 75.0]);
    }

    #[test]
    fn missing_values_are_left_out() {
        assert_eq!(quantile_edges(&sorted_values([1.0, 2.0, f64::NAN, 4.0]), 4), [1.0, 2.0]);
    }

    #[test]
    fn a_common_value_gets_a_bin_and_the_rest_is_still_split() {
        let low = sorted_values([0.0; 80].into_iter().chain((1..=20).map(f64::from)));
        assert_eq!(counts(&low, &quantile_edges(&low, 4)), [80, 5, 5, 10]);
        let high = sorted_values(low.iter().map(|x| -x));
        assert_eq!(counts(&high, &quantile_edges(&high, 4)), [5, 5, 10, 80]);
    }

    #[test]
    fn thresholds_are_as_short_as_the_gap_allows() {
        assert_eq!(short_threshold(0.49738291, 0.50112), 0.5);
        assert_eq!(short_threshold(0.001, 0.002), 0.001);
        assert_eq!(short_threshold(0.2_f32.into(), 0.3_f32.into()), 0.25);
        assert_eq!(short_threshold(-0.31234, -0.3091), -0.31);
        assert_eq!(short_threshold(0.1_f64.next_down(), 0.1), 0.1_f64.next_down());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn bins_are_never_empty_and_as_many_as_the_values_allow(
            cells in prop::collection::vec(prop_oneof![(0..3).prop_map(f64::from), -1e3..1e3], 1..60),
            bins in 2..12_usize,
        ) {
            let (sorted, mut expected) = (sorted_values(cells.clone()), cells);
            expected.sort_by(f64::total_cmp);
            prop_assert_eq!(&sorted, &expected);
            let counts = counts(&sorted, &quantile_edges(&sorted, bins));
            prop_assert!(counts.iter().all(|&count| count > 0));
            prop_assert_eq!(counts.len(), bins.min(sorted.chunk_by(|a, b| a == b).count()));
        }

        #[test]
        fn whole_weights_give_the_edges_and_moments_of_repeated_values(
            pairs in prop::collection::vec(((0..20).prop_map(f64::from), 1..30_usize), 1..40),
            bins in 2..12_usize,
        ) {
            let weights = Vec::from_iter(pairs.iter().map(|pair| pair.1 as f64));
            let weighted = SortedColumn::new(pairs.iter().map(|pair| pair.0), Some(&weights));
            let repeated = SortedColumn::new(pairs.iter().flat_map(|&(x, n)| vec![x; n]), None);
            prop_assert_eq!(weighted.quantile_edges(bins), repeated.quantile_edges(bins));
            let (found, expected) = (weighted.mean_and_variance(), repeated.mean_and_variance());
            prop_assert!((found.0 - expected.0).abs() + (found.1 - expected.1).abs() < 1e-10);
        }
    }
}
