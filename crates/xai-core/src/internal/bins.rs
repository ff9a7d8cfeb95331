//! Cutting a numeric column into bins.

use rayon::prelude::*;

use super::predicate::Predicate;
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

/// One of a table's columns, as [`sorted_values`].
pub fn sorted_column(table: &Table, column: usize) -> Vec<f64> {
    sorted_values(table.rows().map(|row| row[column]))
}

/// What `summarise` makes of each column's index and [`sorted_column`], on every core. Categories
/// have no order, so their list is empty.
pub fn summarise_columns<T: Send>(
    table: &Table,
    summarise: impl Fn(usize, Vec<f64>) -> T + Sync,
) -> Vec<T> {
    let columns = table.schema().columns().par_iter().enumerate();
    let sorted = |index, column: &Column| {
        column.levels().map_or_else(|| sorted_column(table, index), |_| Vec::new())
    };
    columns.map(|(index, column)| summarise(index, sorted(index, column))).collect()
}

/// Ascending edges that cut `sorted` into up to `bins` non-empty bins of about equal size. A value
/// on an edge belongs to the bin below.
///
/// Where ties make quantiles coincide, the fullest remaining bins are halved instead, so one
/// common value does not leave the rest of the column in a single bin.
pub fn quantile_edges(sorted: &[f64], bins: usize) -> Vec<f64> {
    let Some(last) = sorted.len().checked_sub(1) else { return Vec::new() };
    let after = |value: f64| sorted.partition_point(|&other| other <= value);
    let mut cuts: Vec<usize> = (1..bins).map(|bin| after(sorted[last * bin / bins])).collect();
    cuts.insert(0, 0);
    cuts.push(sorted.len());
    cuts.dedup();
    while cuts.len() <= bins {
        let divisible = (1..cuts.len()).filter(|&i| sorted[cuts[i - 1]] < sorted[cuts[i] - 1]);
        let Some(fullest) = divisible.rev().max_by_key(|&i| cuts[i] - cuts[i - 1]) else { break };
        let (start, end) = (cuts[fullest - 1], cuts[fullest]);
        let median = sorted[(start + end - 1) / 2];
        let around = [after(median), sorted.partition_point(|&other| other < median)];
        let inside = around.into_iter().filter(|&cut| start < cut && cut < end);
        let cut = inside.min_by_key(|&cut| (2 * cut).abs_diff(start + end));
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
    candidates.into_iter().find(|t| (below..above).contains(t)).unwrap_or(below) + 0.0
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
    }
}
