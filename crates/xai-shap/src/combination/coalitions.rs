//! One tree's Shapley values, from the worth of every coalition of its features.

use xai_core::{Result, internal::evaluator::Resources};

use super::{
    classes::Classes,
    profiles::{Game, Profiles},
};

/// The products that are added side by side, so that no addition waits for the one before.
const LANES: usize = 4;

/// A visit to every coalition, for the profiles of some explained rows.
pub(super) struct Coalitions<'a> {
    pub game: &'a Game<'a>,
    pub rows: &'a Profiles,
    pub reference: &'a Profiles,
    /// Each reference profile's share of the reference rows.
    pub shares: &'a [f64],
    pub resources: &'a Resources,
}

impl Coalitions<'_> {
    /// Raw sums × players × the profiles of the explained rows. No profile's arithmetic depends on
    /// which others there are.
    pub fn values(&self) -> Result<Vec<f64>> {
        let (sums, players) = (self.game.tree.values_by_sum().len(), self.game.features.len());
        let mut values = vec![0.0; sums * players * self.rows.count()];
        let (rows, reference) = (self.rows.count(), self.reference.count());
        self.visit(0, 0, &Classes::whole(rows), &Classes::whole(reference), &mut values)?;
        Ok(values)
    }

    /// Visits the coalitions that have `present` of the players before `next`. The explained rows are
    /// classed by those players, and the reference rows by the other players before `next`.
    fn visit(
        &self,
        next: usize,
        present: u32,
        rows: &Classes,
        reference: &Classes,
        values: &mut [f64],
    ) -> Result<()> {
        if next == self.game.features.len() {
            self.credit(present, &self.worths(present, rows, reference), rows, values);
            return self.resources.check_cancelled();
        }
        let finer = rows.split_by(&self.rows.attributes[next]);
        self.visit(next + 1, present | 1 << next, &finer, reference, values)?;
        let finer = reference.split_by(&self.reference.attributes[next]);
        self.visit(next + 1, present, rows, &finer, values)
    }

    /// Raw sums × classes of rows: the tree's mean with the `present` players taken from the row.
    fn worths(&self, present: u32, rows: &Classes, reference: &Classes) -> Vec<f64> {
        // Most questions are answered by one side alone, and only the others by each pair.
        let (mut own_bits, mut other_bits) = (vec![0; rows.count()], vec![0; reference.count()]);
        let mut shared = Vec::new();
        for (level, (question, asked)) in self.game.questions().zip(&self.game.asked).enumerate() {
            let own = || self.rows.keys(level, present, rows);
            let others = || self.reference.keys(level, !present, reference);
            match (asked & present, asked & !present) {
                (_, 0) => question.mark(0, &own(), level, &mut own_bits),
                (0, _) => question.mark(0, &others(), level, &mut other_bits),
                _ => shared.push((level, question, own(), others())),
            }
        }

        let shares = reference.totals(self.shares.iter().copied());
        let by_sum = self.game.tree.values_by_sum();
        let (mut worths, mut leaves) = (vec![0.0; by_sum.len() * rows.count()], other_bits.clone());
        for (class, &own_bits) in own_bits.iter().enumerate() {
            leaves.iter_mut().zip(&other_bits).for_each(|(leaf, bits)| *leaf = bits | own_bits);
            for (level, question, own, others) in &shared {
                question.mark(own[class], others, *level, &mut leaves);
            }
            for (sum, values) in by_sum.clone().enumerate() {
                worths[sum * rows.count() + class] = weighted_mean(values, &leaves, &shares);
            }
        }
        worths
    }

    /// Adds a coalition's worth to the values of its players, and takes it from those of the others.
    fn credit(&self, present: u32, worths: &[f64], rows: &Classes, values: &mut [f64]) {
        let (players, size) = (self.game.features.len(), present.count_ones() as usize);
        let gain = size.checked_sub(1).map_or(0.0, |before| chance(before, players));
        let loss = if size < players { chance(size, players) } else { 0.0 };
        let mut values = values.chunks_exact_mut(self.rows.count());
        for worths in worths.chunks_exact(rows.count()) {
            let worths = Vec::from_iter(rows.of_items.iter().map(|&class| worths[class as usize]));
            for (player, values) in (0..players).zip(&mut values) {
                let weight = if present >> player & 1 == 1 { gain } else { -loss };
                values.iter_mut().zip(&worths).for_each(|(value, worth)| *value += weight * worth);
            }
        }
    }
}

/// The chance that, in a random order of the `players`, one of them comes right after a given set of
/// `before` others.
fn chance(before: usize, players: usize) -> f64 {
    (1..=before).map(|k| k as f64 / (players - k) as f64).product::<f64>() / players as f64
}

#[inline(always)]
fn weighted_mean(values: &[f64], leaves: &[u16], shares: &[f64]) -> f64 {
    let ((leaves, last_leaves), (shares, last_shares)) =
        (leaves.as_chunks::<LANES>(), shares.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (leaves, shares) in leaves.iter().zip(shares) {
        for lane in 0..LANES {
            sums[lane] += shares[lane] * values[usize::from(leaves[lane])];
        }
    }
    for (&leaf, share) in last_leaves.iter().zip(last_shares) {
        sums[0] += share * values[usize::from(leaf)];
    }
    sums.iter().sum()
}
