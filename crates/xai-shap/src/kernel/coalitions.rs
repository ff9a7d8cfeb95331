//! Which coalitions Kernel SHAP scores, and the weight of each.

use rand::{RngExt, seq::index};
use xai_core::internal::random::Stream;

/// A coalition that stands for itself and its complement.
#[derive(Debug, Clone)]
pub(super) struct Pair {
    pub members: Vec<bool>,
    pub weight: f64,
    pub sampled: bool,
}

/// The number of pairs of a proper coalition and its complement.
pub(super) fn pair_count(players: usize) -> u64 {
    if players > 64 { u64::MAX } else { (1 << players.saturating_sub(1)) - 1 }
}

/// All pairs of the smallest sizes, then pairs drawn by the kernel's weight from the other sizes.
/// A drawn pair is not weighted by the kernel again: all get the same share of what is left.
pub(super) struct Coalitions {
    players: usize,
    enumerated_sizes: usize,
    /// The next coalition to enumerate, as ascending indices.
    cursor: Vec<usize>,
    /// The kernel's weight on each size that is sampled.
    sampled_masses: Vec<f64>,
    samples: u64,
    samples_left: u64,
}

impl Coalitions {
    /// Enumerates each size for which sampling would spend at least as many pairs anyway.
    pub fn enumerating(players: usize, mut pairs: u64) -> Self {
        if pairs >= pair_count(players) {
            return Self::new(players, players / 2, 0);
        }
        let mut sizes = 0;
        loop {
            let count = pairs_of_size(players, sizes + 1);
            let rest: f64 = (sizes + 1..=players / 2).map(|size| mass(players, size)).sum();
            let share = pairs as f64 * mass(players, sizes + 1) / rest;
            // Single features are always enumerated: they make the regression solvable.
            if sizes > 0 && (share < count || pairs as f64 - count < 2.0 * players as f64) {
                return Self::new(players, sizes, pairs);
            }
            pairs -= count as u64;
            sizes += 1;
        }
    }

    /// Draws every pair.
    pub fn sampling(players: usize, pairs: u64) -> Self {
        Self::new(players, 0, pairs)
    }

    fn new(players: usize, enumerated_sizes: usize, samples: u64) -> Self {
        let sampled_masses =
            (enumerated_sizes + 1..=players / 2).map(|s| mass(players, s)).collect();
        Self {
            players,
            enumerated_sizes,
            cursor: vec![0],
            sampled_masses,
            samples,
            samples_left: samples,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.sampled_masses.is_empty()
    }

    pub fn next(&mut self, stream: &mut Stream) -> Option<Pair> {
        let mut members = vec![false; self.players];
        let size = self.cursor.len();
        if size <= self.enumerated_sizes {
            self.cursor.iter().for_each(|&player| members[player] = true);
            self.advance_cursor();
            let weight = mass(self.players, size) / pairs_of_size(self.players, size);
            return Some(Pair { members, weight, sampled: false });
        }
        self.samples_left = self.samples_left.checked_sub(1)?;
        let total: f64 = self.sampled_masses.iter().sum();
        let mut point = stream.random::<f64>() * total;
        let passed = self.sampled_masses.iter().take_while(|&&mass| {
            point -= mass;
            point >= 0.0
        });
        let size = (self.enumerated_sizes + 1 + passed.count()).min(self.players / 2);
        index::sample(stream, self.players, size).iter().for_each(|player| members[player] = true);
        Some(Pair { members, weight: total / self.samples as f64, sampled: true })
    }

    fn advance_cursor(&mut self) {
        let size = self.cursor.len();
        // Of two complementary halves, the one with player 0 stands for both.
        let first_movable = usize::from(2 * size == self.players);
        match (first_movable..size).rfind(|&i| self.cursor[i] < self.players - size + i) {
            Some(place) => {
                let start = self.cursor[place] + 1;
                self.cursor[place..].iter_mut().zip(start..).for_each(|(slot, next)| *slot = next);
            }
            None => self.cursor = (0..=size).collect(),
        }
    }
}

/// The Shapley kernel summed over the coalitions of `size` and their complements, up to a constant.
fn mass(players: usize, size: usize) -> f64 {
    let sides = if 2 * size == players { 1.0 } else { 2.0 };
    sides / (size * (players - size)) as f64
}

fn pairs_of_size(players: usize, size: usize) -> f64 {
    let coalitions = (0..size).fold(1.0, |count, i| count * (players - i) as f64 / (i + 1) as f64);
    if 2 * size == players { coalitions / 2.0 } else { coalitions }
}
