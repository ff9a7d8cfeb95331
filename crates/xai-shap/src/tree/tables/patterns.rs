//! Finding every unit's pattern for a block of rows.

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
    #[inline(always)]
    pub fn find(&mut self, steps: &[Step], registers: usize, rows: &Tiles) {
        let tiles = rows.count();
        self.tiles = tiles;
        if self.bytes.len() < registers * tiles {
            self.bytes.resize(registers * tiles, [0; TILE]);
        }
        let start = |register: u32| register as usize * tiles;
        for step in steps {
            match *step {
                Step::Start { register } => self.bytes[start(register)..][..tiles].fill([0; TILE]),
                Step::Above { ref question, column, bit, left, right } => {
                    let (lower, right) = self.bytes.split_at_mut(start(right));
                    let registers = lower[start(left)..].iter_mut().zip(right);
                    asking!(question, |goes_left| {
                        for (tile, (left, right)) in rows.iter().zip(registers) {
                            let went_left = answers(&tile[column as usize], goes_left, bit);
                            let before = *left;
                            (*left, *right) =
                                (with(before, went_left, bit), with(before, went_left, 0));
                        }
                    });
                }
                Step::Inside { ref question, column, bit, register } => {
                    asking!(question, |goes_left| {
                        for (tile, bytes) in rows.iter().zip(&mut self.bytes[start(register)..]) {
                            let went_left = answers(&tile[column as usize], goes_left, bit);
                            *bytes = with(*bytes, went_left, bit);
                        }
                    })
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
fn answers(cells: &[f64; TILE], goes_left: impl Fn(f64) -> bool, bit: u8) -> [u8; TILE] {
    let mut answers = [0; TILE];
    for (answer, &cell) in answers.iter_mut().zip(cells) {
        *answer = if goes_left(cell) { bit } else { 0 };
    }
    answers
}
