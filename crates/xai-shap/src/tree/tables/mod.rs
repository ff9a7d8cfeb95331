//! Values that are worked out once for every pattern of answers, and then looked up.
//!
//! A leaf's part in a row's values depends only on which features the row strays from its path on,
//! and so does a reference row's part. Counting the reference rows' patterns once makes the cost
//! that of rows plus reference rows, and not of their product.

mod bins;
mod bundles;
mod fill;
mod patterns;
mod section;
mod units;

use rayon::prelude::*;
use xai_core::{Result, internal::evaluator::Resources};

use self::{
    bins::Ladders,
    patterns::{Patterns, Step},
    section::{Binned, Draft, Section},
    units::Cut,
};
use xai_core::internal::simd::{Instructions, from_fn};

use super::{
    reference::Reference,
    shape::{Shape, Term},
    tiles::{TILE, Tiles},
};

/// The bits in a pattern, and the features in an entry.
pub(super) const BITS: usize = 8;

/// A section ends with the tree that brings it to this many registers.
const SECTION_REGISTERS: usize = 1024;

/// Fewer rows than this are quicker to look up one by one than in a padded tile.
const ROWS_WORTH_A_TILE: usize = 4;

/// What one pattern gives to each feature of a bundle. It fills one line of the cache.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Entry([f64; BITS]);

impl Entry {
    const ZERO: Self = Self([0.0; BITS]);

    #[inline(always)]
    fn add_scaled(&mut self, other: &Self, scale: f64) {
        *self = Self(from_fn(|lane| self.0[lane] + scale * other.0[lane]));
    }
}

/// What is left of a tree for the walks.
#[derive(Debug)]
enum Rest {
    Nothing,
    /// The tree with a leaf of 0 in place of each unit.
    Part(Shape),
    All,
}

/// The tables of one raw sum.
#[derive(Debug)]
pub(super) struct Tables {
    ladders: Ladders,
    sections: Vec<Section>,
    /// By term.
    rest: Vec<Rest>,
}

impl Tables {
    /// Tabulates trees, in their order, as far as `memory` bytes go.
    pub fn new<'a>(
        terms: impl Iterator<Item = Term<'a>>,
        reference: Option<&'a Reference>,
        mut memory: usize,
        instructions: Instructions,
        resources: &Resources,
    ) -> Result<Self> {
        let (mut drafts, mut rest, mut draft) = (Vec::new(), Vec::new(), Draft::default());
        let mut terms = terms.peekable();
        while let Some(term) = terms.next() {
            rest.push(Cut::new(term, draft.registers, memory).map_or(Rest::All, |cut| {
                memory -= cut.bytes;
                draft.steps.extend(cut.steps);
                draft.units.extend(cut.units);
                draft.registers = cut.registers_end;
                if cut.whole { Rest::Nothing } else { Rest::Part(term.without(&cut.tabulated)) }
            }));
            let is_last = terms.peek().is_none() && draft.registers > 0;
            if is_last || draft.registers >= SECTION_REGISTERS {
                drafts.push(std::mem::take(&mut draft));
            }
        }
        let ladders =
            Ladders::new(drafts.iter().flat_map(|draft| &draft.steps).filter_map(Step::fork));
        let block_rows = block_rows(drafts.iter().map(|draft| draft.registers).max().unwrap_or(0));
        let bin = |reference: &'a Reference| {
            let width = reference.width();
            let bins = |cells| {
                resources.check_cancelled()?;
                let rows = Tiles::from_rows(cells, width);
                Ok(instructions.run(
                    #[inline(always)]
                    || ladders.bins(&rows),
                ))
            };
            let blocks: Result<_> =
                reference.cells().par_chunks(block_rows * width).map(bins).collect();
            blocks.map(|blocks| Binned { reference, block_rows, blocks })
        };
        let binned = reference.filter(|_| !drafts.is_empty()).map(bin).transpose()?;
        let section =
            |draft| Section::new(draft, &ladders, binned.as_ref(), instructions, resources);
        let sections = drafts.into_par_iter().map(section).collect::<Result<_>>()?;
        Ok(Self { ladders, sections, rest })
    }

    /// What the tables leave out of the `terms` that they were made from.
    pub fn rest<'a>(&'a self, terms: impl Iterator<Item = Term<'a>>) -> Vec<Term<'a>> {
        let rest = |(term, rest): (Term<'a>, &'a Rest)| match rest {
            Rest::Nothing => None,
            Rest::Part(shape) => Some(shape.term(0)),
            Rest::All => Some(term),
        };
        terms.zip(&self.rest).filter_map(rest).collect()
    }

    /// The mean of the tabulated leaves over the reference rows.
    pub fn reference_mean(&self) -> f64 {
        self.sections.iter().map(|section| section.reference_mean).sum()
    }

    /// The rows that are best looked up together.
    pub fn block_rows(&self) -> usize {
        block_rows(self.sections.iter().map(|section| section.registers).max().unwrap_or(0))
    }

    #[cfg(test)]
    pub fn entry_bytes(&self) -> usize {
        let tables = self.sections.iter().flat_map(|section| &section.tables);
        tables.map(|(_, entries)| size_of_val(&entries[..])).sum()
    }

    /// Adds the values of rows, given one after another, to `values`.
    pub fn add(&self, cells: &[f64], width: usize, values: &mut Tiles, instructions: Instructions) {
        let mut tiles: Vec<_> = values.iter_mut().collect();
        if cells.len() < ROWS_WORTH_A_TILE * width {
            let mut registers = Vec::new();
            for section in &self.sections {
                for (place, row) in cells.chunks_exact(width).enumerate() {
                    instructions.run(
                        #[inline(always)]
                        || section.add_row(row, &mut registers, tiles[0], place),
                    );
                }
            }
            return;
        }
        let (mut patterns, block_rows) = (Patterns::default(), self.block_rows());
        for (cells, values) in
            cells.chunks(block_rows * width).zip(tiles.chunks_mut(block_rows / TILE))
        {
            let rows = &Tiles::from_rows(cells, width);
            let bins = &instructions.run(
                #[inline(always)]
                || self.ladders.bins(rows),
            );
            for section in &self.sections {
                instructions.run(
                    #[inline(always)]
                    || section.add(rows, bins, &mut patterns, values),
                );
            }
        }
    }
}

/// Whole tiles of enough rows to use a fetched entry several times, in about 4 MiB of patterns.
fn block_rows(registers: usize) -> usize {
    ((4 << 20) / registers.max(1) / TILE).clamp(1, 64) * TILE
}
