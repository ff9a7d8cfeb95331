//! Cells as bytes that say between which of the trees' thresholds they lie.
//!
//! A column is compared with hundreds of thresholds. Once its cells are bytes, one instruction answers
//! a fork for a whole tile.

use std::collections::BTreeMap;

use crate::tree::{
    question::Question,
    tiles::{TILE, Tiles},
};

/// The bin of a missing cell.
const MISSING: u8 = u8::MAX;

/// The most thresholds in a ladder, which leave one bin above them and one for missing cells.
const RUNGS: usize = MISSING as usize - 1;

/// With no more thresholds than this, comparing with all is quicker than a search.
const COUNTED_RUNGS: usize = 16;

/// Some of one column's thresholds. A cell's bin is the number of them that are below it.
#[derive(Debug)]
struct Ladder {
    column: u32,
    count: usize,
    /// In ascending order, and padded with infinity.
    thresholds: Box<[f64; 256]>,
}

/// The ladders of all columns, in the order of the columns and then of the thresholds.
#[derive(Debug)]
pub(super) struct Ladders(Vec<Ladder>);

/// A fork's question, as one about bins.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    ladder: u32,
    /// It is 1 if missing cells go left, which turns their bin into the lowest.
    shift: u8,
    bound: u8,
}

/// The bins of a block of rows, ladder by ladder.
pub(super) struct Bins {
    bytes: Vec<[u8; TILE]>,
    pub rows: usize,
}

impl Ladders {
    /// `forks` are questions with their columns.
    pub fn new<'a>(forks: impl Iterator<Item = (&'a Question, u32)>) -> Self {
        let mut by_column: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
        for (question, column) in forks {
            if let Question::AtMost { threshold, .. } = *question {
                by_column.entry(column).or_default().push(threshold);
            }
        }
        let mut ladders = Vec::new();
        for (column, mut all) in by_column {
            all.sort_unstable_by(f64::total_cmp);
            all.dedup();
            ladders.extend(all.chunks(RUNGS).map(|own| {
                let mut thresholds = Box::new([f64::INFINITY; 256]);
                thresholds[..own.len()].copy_from_slice(own);
                Ladder { column, count: own.len(), thresholds }
            }));
        }
        Self(ladders)
    }

    /// The probe for one of the forks that they were made from, if it has a threshold.
    pub fn probe(&self, question: &Question, column: u32) -> Option<Probe> {
        let Question::AtMost { threshold, missing_left } = *question else { return None };
        let ends_before =
            |own: &Ladder| (own.column, own.thresholds[own.count - 1]) < (column, threshold);
        let ladder = self.0.partition_point(ends_before);
        let rung = self.0[ladder].thresholds.partition_point(|&other| other < threshold);
        let shift = u8::from(missing_left);
        Some(Probe { ladder: ladder as u32, shift, bound: rung as u8 + shift })
    }

    #[inline(always)]
    pub fn bins(&self, rows: &Tiles) -> Bins {
        let mut bytes = Vec::with_capacity(self.0.len() * rows.count());
        for ladder in &self.0 {
            for tile in rows.iter() {
                bytes.push(ladder.bins(&tile[ladder.column as usize]));
            }
        }
        Bins { bytes, rows: rows.rows() }
    }
}

impl Ladder {
    #[inline(always)]
    fn bins(&self, cells: &[f64; TILE]) -> [u8; TILE] {
        let mut bins = [0_u8; TILE];
        if self.count <= COUNTED_RUNGS {
            let mut below = [0_u64; TILE];
            for &threshold in &self.thresholds[..self.count] {
                for (below, &cell) in below.iter_mut().zip(cells) {
                    *below = below.wrapping_add(u64::from(threshold < cell));
                }
            }
            for (bin, &below) in bins.iter_mut().zip(&below) {
                *bin = below as u8;
            }
        } else {
            // The rows search in step, so that none waits for its own last comparison.
            for power in (0..=self.count.ilog2()).rev() {
                let rungs_between = (1_u8 << power) - 1;
                for (bin, &cell) in bins.iter_mut().zip(cells) {
                    let threshold = self.thresholds[usize::from(*bin | rungs_between)];
                    *bin |= u8::from(threshold < cell) << power;
                }
            }
        }
        for (bin, cell) in bins.iter_mut().zip(cells) {
            *bin |= if cell.is_nan() { MISSING } else { 0 };
        }
        bins
    }
}

impl Probe {
    /// Its ladder's bins, by tile.
    #[inline(always)]
    pub fn among(self, bins: &Bins) -> &[[u8; TILE]] {
        let tiles = bins.rows.div_ceil(TILE);
        &bins.bytes[self.ladder as usize * tiles..][..tiles]
    }

    #[inline(always)]
    pub fn goes_left(self, bin: u8) -> bool {
        bin.wrapping_add(self.shift) <= self.bound
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probe_sends_every_cell_where_its_question_does() {
        for count in [1, 2, 16, 17, 31, 32, 33, 128, 253, 254, 255, 600] {
            let thresholds = (0..count).map(f64::from).chain([-0.0, f64::MIN, f64::INFINITY]);
            let forks: Vec<_> = (thresholds.take(count as usize + count as usize % 2 * 3))
                .flat_map(|threshold| {
                    [false, true].map(|missing_left| Question::AtMost { threshold, missing_left })
                })
                .flat_map(|question| [(question.clone(), 0), (question, 1)])
                .collect();
            let ladders = Ladders::new(forks.iter().map(|(question, column)| (question, *column)));
            let numbers = (-2..2 * count + 2).map(|half| f64::from(half) / 2.0);
            let numbers = numbers.chain([f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
            let cells: Vec<f64> = numbers.flat_map(|cell| [cell, 7.0 - cell]).collect();
            let bins = ladders.bins(&Tiles::from_rows(&cells, 2));
            for (question, column) in &forks {
                let probe = ladders.probe(question, *column).unwrap();
                for (row, &bin) in cells.chunks(2).zip(probe.among(&bins).as_flattened()) {
                    let cell = row[*column as usize];
                    assert_eq!(
                        probe.goes_left(bin),
                        question.goes_left(cell),
                        "{question:?} {cell}"
                    );
                }
            }
        }
    }
}
