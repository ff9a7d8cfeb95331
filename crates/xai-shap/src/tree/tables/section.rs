//! The tables of a run of trees: few enough that a block's patterns stay in the cache.

use std::hint::black_box;

use rayon::prelude::*;
use xai_core::internal::simd::{Instructions, from_fn};
use xai_core::{Result, internal::evaluator::Resources};

use super::{
    BITS, Entry,
    bins::{Bins, Ladders, Probe},
    bundles::{Bundle, bundle},
    fill::{Absence, Count, Filler},
    patterns::{self, Patterns, Step},
    units::Unit,
};
use crate::tree::{
    quadrature::{rule, rule_size},
    reference::Reference,
    tiles::{TILE, Tiles},
};

/// The rows whose sums are held in the processor's registers at once.
const HELD_ROWS: usize = 8;

/// The units that are counted in step, as most rows add to the same count, and would wait in turn.
const TALLIED_UNITS: usize = 8;

/// From this many rows on, enough of a table is looked up to read all of it beforehand.
const ROWS_WORTH_FETCHING: usize = 256;

/// A section without its tables.
#[derive(Default)]
pub(super) struct Draft {
    pub steps: Vec<Step>,
    pub units: Vec<Unit>,
    pub registers: usize,
}

/// The reference rows, in blocks that all have `block_rows` but the last.
pub(super) struct Binned<'a> {
    pub reference: &'a Reference,
    pub block_rows: usize,
    pub blocks: Vec<Bins>,
}

/// For each unit, how much of the reference data has each pattern.
enum Counts {
    Rows(Vec<[u32; 1 << BITS]>),
    Weights(Vec<[u64; 1 << BITS]>),
}

#[derive(Debug)]
pub(super) struct Section {
    steps: Vec<Step>,
    /// By step.
    probes: Vec<Option<Probe>>,
    pub registers: usize,
    bundles: Vec<Bundle>,
    /// For each unit, its register and its entries.
    pub tables: Vec<(usize, Vec<Entry>)>,
    /// The mean of its leaves over the reference rows, if there are any.
    pub reference_mean: f64,
}

impl Section {
    pub fn new(
        draft: Draft,
        ladders: &Ladders,
        reference: Option<&Binned<'_>>,
        instructions: Instructions,
        resources: &Resources,
    ) -> Result<Self> {
        resources.check_cancelled()?;
        let Draft { steps, units, registers } = draft;
        let (bundles, units) = bundle(units);
        let probe = |step: &Step| {
            step.fork().and_then(|(question, column)| ladders.probe(question, column))
        };
        let probes = steps.iter().map(probe).collect();
        let mut section =
            Self { steps, probes, registers, bundles, tables: Vec::new(), reference_mean: 0.0 };
        let count = |rows: &Binned<'_>| match rows.reference.weights() {
            None => section.count(&units, rows, |_| 1, instructions, resources).map(Counts::Rows),
            Some(weights) => section
                .count(&units, rows, |row| weights[row], instructions, resources)
                .map(Counts::Weights),
        };
        let counts = reference.map(count).transpose()?;
        let points = rule(rule_size(BITS))[0];
        let lanes: Vec<_> = (section.bundles.iter())
            .flat_map(|bundle| bundle.units.clone().map(|_| &bundle.features))
            .collect();
        let fill = |filler: &mut Box<Filler>, index: usize| {
            let patterns = 1 << units[index].bits;
            let absence = match &counts {
                Some(Counts::Rows(counts)) => Absence::Reference(&counts[index][..patterns]),
                Some(Counts::Weights(sums)) => Absence::WeightedReference(&sums[index][..patterns]),
                None => Absence::Covers(&points),
            };
            instructions.run(
                #[inline(always)]
                || filler.fill(&units[index], lanes[index], absence),
            )
        };
        let filled: Vec<_> = (0..units.len()).into_par_iter().map_init(Filler::new, fill).collect();
        for (unit, (entries, mean)) in units.iter().zip(filled) {
            section.tables.push((unit.register, entries));
            section.reference_mean += mean;
        }
        Ok(section)
    }

    /// For each unit, the sum of `weight` over the reference rows that have each pattern.
    fn count<C: Count>(
        &self,
        units: &[Unit],
        binned: &Binned<'_>,
        weight: impl Fn(usize) -> C + Sync,
        instructions: Instructions,
        resources: &Resources,
    ) -> Result<Vec<[C; 1 << BITS]>> {
        let (width, block_rows) = (binned.reference.width(), binned.block_rows);
        let share = binned.blocks.len().div_ceil(rayon::current_num_threads());
        let mut forks =
            self.steps.iter().zip(&self.probes).filter(|(step, _)| step.fork().is_some());
        let needs_cells = forks.any(|(_, probe)| probe.is_none());
        let count_share = |(index, blocks): (usize, &[Bins])| {
            let (mut counts, mut patterns) = (
                vec![[C::default(); 1 << BITS]; units.len().next_multiple_of(TALLIED_UNITS)],
                Patterns::default(),
            );
            for (first_row, bins) in (index * share * block_rows..).step_by(block_rows).zip(blocks)
            {
                resources.check_cancelled()?;
                let cells = &binned.reference.cells()[first_row * width..][..bins.rows * width];
                let rows = Tiles::from_rows(if needs_cells { cells } else { &[] }, width);
                instructions.run(
                    #[inline(always)]
                    || patterns.find(&self.steps, &self.probes, self.registers, bins, &rows),
                );
                for (units, counts) in units.chunks(TALLIED_UNITS).zip(counts.as_chunks_mut().0) {
                    // The counts that pad the last run tally its last unit again, and are never read.
                    let register = |index: usize| units[index.min(units.len() - 1)].register;
                    tally(
                        std::array::from_fn(|index| {
                            &patterns.register(register(index)).as_flattened()[..bins.rows]
                        }),
                        |row| weight(first_row + row),
                        counts,
                    );
                }
            }
            Ok(counts)
        };
        let merge = |mut counts: Vec<[C; 1 << BITS]>, more: Vec<[C; 1 << BITS]>| {
            let pairs = counts.as_flattened_mut().iter_mut().zip(more.as_flattened());
            pairs.for_each(|(count, &more)| *count += more);
            Ok(counts)
        };
        let shares = binned.blocks.par_chunks(share).enumerate().map(count_share);
        shares.try_reduce_with(merge).expect("the reference data has rows")
    }

    /// Adds the values of `rows` to the tiles of `values`.
    #[inline(always)]
    pub fn add(
        &self,
        rows: &Tiles,
        bins: &Bins,
        patterns: &mut Patterns,
        values: &mut [&mut [[f64; TILE]]],
    ) {
        patterns.find(&self.steps, &self.probes, self.registers, bins, rows);
        let (mut lookups, mut sums) = (Vec::new(), [[Entry::ZERO; HELD_ROWS]; TILE / HELD_ROWS]);
        for bundle in &self.bundles {
            lookups.clear();
            lookups.extend(self.tables[bundle.units.clone()].iter().map(|(register, entries)| {
                (patterns.register(*register).as_flattened().as_chunks().0, &entries[..])
            }));
            if rows.rows() >= ROWS_WORTH_FETCHING {
                lookups.iter().for_each(|(_, entries)| fetch(entries));
            }
            for (index, tile) in values.iter_mut().enumerate() {
                let runs = TILE.min(rows.rows() - index * TILE).div_ceil(HELD_ROWS);
                for (run, sums) in sums[..runs].iter_mut().enumerate() {
                    *sums = look_up(&lookups, index * (TILE / HELD_ROWS) + run);
                }
                // Seeing the sums read across rows below, the compiler would add them across
                // rows too, a number at a time instead of an entry at a time.
                let sums = black_box(&sums[..runs]);
                for (lane, &feature) in bundle.features.iter().enumerate().take(BITS) {
                    for (values, sums) in
                        tile[feature as usize].as_chunks_mut::<HELD_ROWS>().0.iter_mut().zip(sums)
                    {
                        *values = from_fn(|row| values[row] + sums[row].0[lane]);
                    }
                }
            }
        }
    }

    /// The same sums in the same order, for one row whose values are at `place` in `tile`.
    #[inline(always)]
    pub fn add_row(
        &self,
        row: &[f64],
        registers: &mut Vec<u8>,
        tile: &mut [[f64; TILE]],
        place: usize,
    ) {
        registers.resize(self.registers, 0);
        patterns::of_row(&self.steps, row, registers);
        for bundle in &self.bundles {
            let mut sum = Entry::ZERO;
            for (register, entries) in &self.tables[bundle.units.clone()] {
                sum.add_scaled(&entries[usize::from(registers[*register])], 1.0);
            }
            for (&feature, value) in bundle.features.iter().zip(sum.0) {
                tile[feature as usize][place] += value;
            }
        }
    }
}

fn tally<C: Count>(
    patterns: [&[u8]; TALLIED_UNITS],
    weight: impl Fn(usize) -> C,
    counts: &mut [[C; 1 << BITS]; TALLIED_UNITS],
) {
    // Slices that are known to be equally long need no checks in the loop.
    let rows = patterns[0].len();
    let patterns: [&[u8]; TALLIED_UNITS] = std::array::from_fn(|unit| &patterns[unit][..rows]);
    for row in 0..rows {
        let weight = weight(row);
        for (patterns, counts) in patterns.iter().zip(&mut *counts) {
            counts[usize::from(patterns[row])] += weight;
        }
    }
}

/// Reads a table in order, which brings it into the cache much sooner than look-ups would.
#[inline(always)]
fn fetch(entries: &[Entry]) {
    black_box(entries.iter().fold(0, |seen, entry| seen | entry.0[0].to_bits()));
}

/// The sum of the units' entries, for each row of one run.
#[inline(always)]
fn look_up(units: &[(&[[u8; HELD_ROWS]], &[Entry])], run: usize) -> [Entry; HELD_ROWS] {
    let mut sums = [Entry::ZERO; HELD_ROWS];
    for &(patterns, entries) in units {
        for (sum, &pattern) in sums.iter_mut().zip(&patterns[run]) {
            sum.add_scaled(&entries[usize::from(pattern)], 1.0);
        }
    }
    sums
}
