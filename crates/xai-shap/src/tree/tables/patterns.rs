//! Finding every unit's pattern for a block of rows.

use super::bins::{Bins, Probe};
use crate::tree::{
    question::{Question, asking},
    shape::Fork,
    tiles::{TILE, Tiles},
};

/// An instruction that works on registers of a byte per row. A single row reads every step once, so
/// they are kept small.
#[derive(Debug)]
pub(super) enum Step {
    /// At the root, no row has strayed.
    Start { register: u32 },
    /// A fork above the units. Its own patterns are in `left`, which is below `right`.
    Above { question: Question, column: u32, bit: u8, left: u32, right: u32 },
    /// A fork inside a unit.
    Inside { question: Question, column: u32, bit: u8, register: u32 },
}

impl Step {
    pub fn above(fork: &Fork, left: usize, right: usize) -> Self {
        let (question, column, bit) = (fork.question.clone(), fork.column, 1 << fork.slot);
        Self::Above { question, column, bit, left: left as u32, right: right as u32 }
    }

    /// A fork's question and its column.
    pub fn fork(&self) -> Option<(&Question, u32)> {
        match self {
            Self::Start { .. } => None,
            Self::Above { question, column, .. } | Self::Inside { question, column, .. } => {
                Some((question, *column))
            }
        }
    }

    pub fn inside(fork: &Fork, register: usize, bit: u8) -> Self {
        let (question, column) = (fork.question.clone(), fork.column);
        Self::Inside { question, column, bit, register: register as u32 }
    }
}

/// The registers of one block.
#[derive(Default)]
pub(super) struct Patterns {
    bytes: Vec<[u8; TILE]>,
    tiles: usize,
}

impl Patterns {
    /// Each step has a probe or not. The cells of the `rows` are read only for forks that have none.
    #[inline(always)]
    pub fn find(
        &mut self,
        steps: &[Step],
        probes: &[Option<Probe>],
        registers: usize,
        bins: &Bins,
        rows: &Tiles,
    ) {
        self.tiles = bins.rows.div_ceil(TILE);
        if self.bytes.len() < registers * self.tiles {
            self.bytes.resize(registers * self.tiles, [0; TILE]);
        }
        for (step, &probe) in steps.iter().zip(probes) {
            match (step.fork(), probe) {
                (_, Some(probe)) => {
                    self.take(step, probe.among(bins).iter(), |bin| probe.goes_left(bin))
                }
                (Some((question, column)), None) => {
                    let cells = rows.iter().map(|tile| &tile[column as usize]);
                    asking!(question, |goes_left| self.take(step, cells, goes_left));
                }
                (None, None) => self.take(step, [].iter(), |_: u8| true),
            }
        }
    }

    #[inline(always)]
    fn take<'a, C: Copy + 'a>(
        &mut self,
        step: &Step,
        cells: impl Iterator<Item = &'a [C; TILE]>,
        goes_left: impl Fn(C) -> bool + Copy,
    ) {
        let tiles = self.tiles;
        let start = |register: u32| register as usize * tiles;
        match *step {
            Step::Start { register } => self.bytes[start(register)..][..tiles].fill([0; TILE]),
            Step::Above { bit, left, right, .. } => {
                let (lower, right) = self.bytes.split_at_mut(start(right));
                for (cells, (left, right)) in cells.zip(lower[start(left)..].iter_mut().zip(right))
                {
                    let (before, went_left) = (*left, answers(cells, goes_left, bit));
                    (*left, *right) = (with(before, went_left, bit), with(before, went_left, 0));
                }
            }
            Step::Inside { bit, register, .. } => {
                for (cells, bytes) in cells.zip(&mut self.bytes[start(register)..]) {
                    *bytes = with(*bytes, answers(cells, goes_left, bit), bit);
                }
            }
        }
    }

    /// By tile.
    #[inline(always)]
    pub fn register(&self, index: usize) -> &[[u8; TILE]] {
        &self.bytes[index * self.tiles..][..self.tiles]
    }
}

/// What [`Patterns::find`] gives for one row, without the cost of a whole tile.
#[inline(always)]
pub(super) fn of_row(steps: &[Step], row: &[f64], registers: &mut [u8]) {
    let answer = |question: &Question, column: u32, bit: u8| {
        u8::from(question.goes_left(row[column as usize])) * bit
    };
    for step in steps {
        match *step {
            Step::Start { register } => registers[register as usize] = 0,
            Step::Above { ref question, column, bit, left, right } => {
                let (before, went_left) = (registers[left as usize], answer(question, column, bit));
                registers[left as usize] = before | (went_left ^ bit);
                registers[right as usize] = before | went_left;
            }
            Step::Inside { ref question, column, bit, register } => {
                registers[register as usize] |= answer(question, column, bit) ^ bit;
            }
        }
    }
}

/// The patterns with the answers' bits set, after flipping the bit `flip` in each answer.
#[inline(always)]
fn with(mut patterns: [u8; TILE], answers: [u8; TILE], flip: u8) -> [u8; TILE] {
    for (pattern, answer) in patterns.iter_mut().zip(&answers) {
        *pattern |= answer ^ flip;
    }
    patterns
}

/// `bit` for the rows that go left, and 0 for the others.
#[inline(always)]
fn answers<C: Copy>(cells: &[C; TILE], goes_left: impl Fn(C) -> bool, bit: u8) -> [u8; TILE] {
    let mut answers = [0; TILE];
    for (answer, &cell) in answers.iter_mut().zip(cells) {
        *answer = if goes_left(cell) { bit } else { 0 };
    }
    answers
}
