//! Choosing the few rows whose answers stand for a model.

use std::collections::BTreeMap;

use ndarray::Axis;
use rand::RngExt;

use super::random::StreamKey;
use crate::{Feature, Result, Table, explanation::places_in_alphabet};

/// The most rows that are witnesses for having a rare value.
const MOST_RARE_ROWS: usize = 32;

/// Up to `count` distinct rows of `data`; as many mixtures of their features, which is what the
/// methods ask a model about; and rows with rare values, as a refit may bear on those alone.
///
/// Rows are chosen by their `hashes`, so the order of the rows and columns plays no part.
pub(super) fn witnesses(data: &Table, hashes: &[u64], count: usize) -> Result<Table> {
    let ordinary = lowest(hashes.iter().copied().zip(0..), count);
    let mut rare = rare_rows(data, hashes);
    rare.retain(|row| !ordinary.contains(row));
    let rare = lowest(rare.into_iter().map(|row| (hashes[row], row)), MOST_RARE_ROWS);

    let mut rows = data.values().select(Axis(0), &[&ordinary[..], &ordinary, &rare].concat());
    let features = data.schema().features();
    for (feature, place) in
        features.iter().zip(places_in_alphabet(features.iter().map(Feature::name)))
    {
        let stream = &mut StreamKey::new(place, "witnesses").stream();
        for mut mixture in rows.rows_mut().into_iter().skip(ordinary.len()).take(ordinary.len()) {
            let donor = data.row(ordinary[stream.random_range(0..ordinary.len())]);
            feature.columns().iter().for_each(|&column| mixture[column] = donor[column]);
        }
    }
    Table::new(data.schema().clone(), rows)
}

/// The rows with the `count` lowest distinct hashes.
fn lowest(rows: impl Iterator<Item = (u64, usize)>, count: usize) -> Vec<usize> {
    let mut lowest = BTreeMap::new();
    for (hash, row) in rows {
        if lowest.len() < count || lowest.last_key_value().is_some_and(|(&last, _)| hash < last) {
            lowest.insert(hash, row);
            if lowest.len() > count {
                lowest.pop_last();
            }
        }
    }
    lowest.into_values().collect()
}

/// A row for each column's gaps, and for each of its levels or for its lowest and highest number.
fn rare_rows(data: &Table, hashes: &[u64]) -> Vec<usize> {
    let columns = data.schema().columns();
    let levels = Vec::from_iter(columns.iter().map(|column| column.levels().map(<[_]>::len)));
    // For each column, the least key so far and its row: first for gaps, and then for the rest.
    let nothing = ((f64::INFINITY, u64::MAX), None);
    let mut best = Vec::from_iter(levels.iter().map(|count| vec![nothing; 1 + count.unwrap_or(2)]));
    for ((row, cells), &hash) in data.rows().enumerate().zip(hashes) {
        for ((&cell, best), levels) in cells.iter().zip(&mut best).zip(&levels) {
            let mut offer = |slot: usize, value: f64| {
                if (value, hash) < best[slot].0 {
                    best[slot] = ((value, hash), Some(row));
                }
            };
            if cell.is_nan() {
                offer(0, 0.0);
            } else if levels.is_some() {
                offer(1 + cell as usize, 0.0);
            } else {
                offer(1, cell);
                offer(2, -cell);
            }
        }
    }
    best.into_iter().flatten().filter_map(|(_, row)| row).collect()
}
