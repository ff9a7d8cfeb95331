//! Finding every unit's pattern for a block of rows.

use crate::tree::{
    question::asking,
    shape::Fork,
    tiles::{TILE, Tiles},
};

/// An instruction that works on registers of a byte per row.
#[derive(Debug)]
pub(super) enum Step {
    /// At the root, no row has strayed.
    Start { register: usize },
    /// A fork above the units. Its own patterns are in `left`, which is below `right`.
    Above { fork: Fork, left: usize, right: usize },
    /// A fork inside a unit.
    Inside { fork: Fork, register: usize, bit: u8 },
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
        for step in steps {
            match *step {
                Step::Start { register } => self.bytes[register * tiles..][..tiles].fill([0; TILE]),
                Step::Above { ref fork, left, right } => {
                    let (lower, right) = self.bytes.split_at_mut(right * tiles);
                    let registers = lower[left * tiles..].iter_mut().zip(right);
                    let bit = 1 << fork.slot;
                    asking!(&fork.question, |goes_left| {
                        for (tile, (left, right)) in rows.iter().zip(registers) {
                            let went_left = answers(&tile[fork.column as usize], goes_left, bit);
                            let before = *left;
                            (*left, *right) =
                                (with(before, went_left, bit), with(before, went_left, 0));
                        }
                    });
                }
                Step::Inside { ref fork, register, bit } => asking!(&fork.question, |goes_left| {
                    for (tile, bytes) in rows.iter().zip(&mut self.bytes[register * tiles..]) {
                        let went_left = answers(&tile[fork.column as usize], goes_left, bit);
                        *bytes = with(*bytes, went_left, bit);
                    }
                }),
            }
        }
    }

    /// By tile.
    #[inline(always)]
    pub fn register(&self, index: usize) -> &[[u8; TILE]] {
        &self.bytes[index * self.tiles..][..self.tiles]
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
