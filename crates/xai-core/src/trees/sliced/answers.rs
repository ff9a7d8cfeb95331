//! The rows of a block that go left at each split.
//!
//! A column's cells are sorted into the gaps between all the edges that its splits have. That gives
//! the rows up to each edge, and every split's rows are an exclusive or of some of those.

use std::{
    collections::{BTreeMap, HashMap},
    hint::select_unpredictable,
};

use super::rows::Rows;
use crate::{Split, SplitTest, internal::simd::from_fn, trees::limit};

/// A column as some splits read it.
#[derive(Debug)]
struct Reading {
    column: usize,
    /// Cells up to this size are missing. It is negative if zeros are not.
    zero: f64,
    edges: Vec<f64>,
    /// The slot of the rows up to the first edge. The other edges' follow, then one for the rows
    /// above them all, and one for the missing.
    first_slot: usize,
}

#[derive(Debug)]
pub(super) struct Questions {
    readings: Vec<Reading>,
    /// A slot, and one that is added to it.
    toggles: Vec<[u32; 2]>,
    slots: usize,
}

impl Questions {
    /// Also gives the slot in which each of the `splits` finds its answer.
    pub fn new<'a>(splits: impl Iterator<Item = &'a Split> + Clone) -> (Self, Vec<u32>) {
        let key = |split: &Split| (split.column(), split.zero_is_missing());
        let mut edges = BTreeMap::<_, Vec<f64>>::new();
        splits.clone().for_each(|split| edges.entry(key(split)).or_default().extend(flips(split)));
        let (mut readings, mut slots) = (BTreeMap::new(), 0);
        for (key @ (column, zero_is_missing), mut edges) in edges {
            edges.sort_unstable_by(f64::total_cmp);
            edges.dedup();
            let (zero, first_slot) = (if zero_is_missing { Split::ZERO } else { -1.0 }, slots);
            slots += edges.len() + 2;
            readings.insert(key, Reading { column, zero, edges, first_slot });
        }

        let (mut toggles, mut combined) = (Vec::new(), HashMap::new());
        let slot_of = |split: &Split| {
            let reading = &readings[&key(split)];
            let gaps = flips(split).into_iter().map(|edge| reading.gaps_of([edge])[0]);
            let gaps = gaps.chain(split.missing_left().then_some(reading.edges.len() + 1));
            let parts: Vec<u32> = gaps.map(|gap| (reading.first_slot + gap) as u32).collect();
            match parts[..] {
                [only] => only,
                _ => *combined.entry(parts).or_insert_with_key(|parts| {
                    toggles.extend(parts.iter().map(|&part| [slots as u32, part]));
                    slots += 1;
                    slots as u32 - 1
                }),
            }
        };
        let answers = splits.map(slot_of).collect();
        (Self { readings: readings.into_values().collect(), toggles, slots }, answers)
    }

    /// Fills each slot for a block of rows of `width` cells.
    #[inline(always)]
    pub fn answer(&self, cells: &[f64], width: usize, slots: &mut Vec<Rows>) {
        slots.clear();
        slots.resize(self.slots, Rows::NONE);
        for reading in &self.readings {
            let missing = reading.edges.len() + 1;
            let slots = &mut slots[reading.first_slot..][..=missing];
            for (eight, rows) in cells.chunks(8 * width).enumerate() {
                let count = if rows.len() == 8 * width { 8 } else { rows.len() / width };
                let cells: [f64; 8] =
                    from_fn(|row| *rows.get(row * width + reading.column).unwrap_or(&0.0));
                let gaps = reading.gaps_of(cells);
                for row in 0..count {
                    let gap =
                        select_unpredictable(cells[row].abs() > reading.zero, gaps[row], missing);
                    slots[gap].insert(8 * eight + row);
                }
            }
            let mut so_far = Rows::NONE;
            for slot in &mut slots[..missing] {
                so_far = so_far | *slot;
                *slot = so_far;
            }
        }
        for &[slot, part] in &self.toggles {
            slots[slot as usize] = slots[slot as usize] ^ slots[part as usize];
        }
    }
}

impl Reading {
    /// For each cell, the index of the first edge that it does not exceed. The bisections run in
    /// step, so that none waits for its own last comparison.
    #[inline(always)]
    fn gaps_of<const N: usize>(&self, cells: [f64; N]) -> [usize; N] {
        let (mut gaps, mut open) = ([0; N], self.edges.len() + 1);
        while open > 1 {
            let half = open / 2;
            let edges = &self.edges[half - 1..];
            for (gap, &cell) in gaps.iter_mut().zip(&cells) {
                *gap = select_unpredictable(edges[*gap] < cell, *gap + half, *gap);
            }
            open -= half;
        }
        gaps
    }
}

/// The numbers just above which a split changes its answer. Above the last, cells go right.
fn flips(split: &Split) -> Vec<f64> {
    match split.test() {
        SplitTest::AtMost(threshold) => vec![limit(*threshold)],
        SplitTest::Alternating(edges) => edges.clone(),
        SplitTest::Levels(levels) => (levels.chunk_by(|a, b| a + 1 == *b))
            .flat_map(|run| [f64::from(run[0]), f64::from(run[run.len() - 1]) + 1.0])
            .map(f64::next_down)
            .collect(),
    }
}
