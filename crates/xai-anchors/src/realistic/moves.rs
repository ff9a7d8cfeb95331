//! The conditions that could be added to a rule, each with the rows that it would leave.

use std::sync::Arc;

use xai_core::{
    Op,
    internal::{predicate::Predicate, random::StreamKey},
};

use super::{Realistic, certificate::Round};
use crate::{bits::Bits, conjunction::Conjunction, level_sets::MOST_LEVELS};

/// Moves are estimated from this many of a rule's hits and misses. Precision turns on the misses.
const COUNTED: [usize; 2] = [1024, 2048];

/// A condition that is true of the explained row.
pub(super) struct Move {
    column: usize,
    test: Test,
    /// Estimates of the searched rows that the longer rule covers, which get the class and do not.
    pub hits: f64,
    pub misses: f64,
    /// What the longer rule's coverage is worth, as a share of what the shorter one's is.
    pub discount: f64,
    pub is_new_condition: bool,
}

enum Test {
    Plain(Op, f64),
    /// The levels from this place in the list on are left out.
    LeavesOut(Arc<[usize]>, usize),
}

impl Move {
    pub fn applied_to(&self, rule: &Conjunction) -> Conjunction {
        match &self.test {
            &Test::Plain(op, operand) => rule.and(Predicate { column: self.column, op, operand }),
            Test::LeavesOut(levels, first) => rule.and_none_of(self.column, &levels[*first..]),
        }
    }
}

/// A condition must earn its `place`, counted from 0, by making the rule about this much wider at the same
/// precision. A rule of more than four is hard to take in, so those must earn more, unless no short
/// rule could be certified.
pub(super) fn discount_of_condition(place: usize, round: Round) -> f64 {
    if place < 4 || round == Round::Second { 0.97 } else { 0.8 }
}

/// A set of levels must also earn each name that it lists after the first.
pub(super) fn discount_of_set(left_out: usize, levels: usize) -> f64 {
    0.99_f64.powi(left_out.min(levels.saturating_sub(left_out)).saturating_sub(1) as i32)
}

/// The hits and misses of one column's slots, among the rows that meet a rule.
struct Counts<'a> {
    counts: [&'a [u16]; 2],
    scales: [f64; 2],
}

impl Counts<'_> {
    fn at(&self, slot: usize) -> [f64; 2] {
        [0, 1].map(|side| f64::from(self.counts[side][slot]) * self.scales[side])
    }

    fn sum(&self, slots: impl Iterator<Item = usize>) -> [f64; 2] {
        slots.map(|slot| self.at(slot)).fold([0.0; 2], plus)
    }
}

fn plus(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

impl Realistic {
    /// Every move from `rule` on these `columns`, for the explained `row` and its class.
    pub(super) fn moves(
        &self,
        rule: &Conjunction,
        label: usize,
        row: &[f64],
        columns: impl Iterator<Item = usize>,
        round: Round,
    ) -> Vec<Move> {
        let covered = self.searched.meeting(rule);
        let tally = self.searched.tally(&covered, label);
        let totals = [tally.hits, tally.samples - tally.hits];
        let scales = [0, 1].map(|side| (totals[side] as f64 / COUNTED[side] as f64).max(1.0));
        let histogram = self.histogram(rule, &covered, label);
        let (hits, misses) = histogram.split_at(self.grid.slot_count());

        let mut moves = Vec::with_capacity(self.grid.slot_count());
        let per_condition = discount_of_condition(rule.conditions().count(), round);
        for column in columns {
            let slots = self.grid.slots(column);
            let (own, gap) =
                (self.grid.slot_of(column, row[column]) - slots.start, slots.len() - 1);
            let counts = Counts { counts: [&hits[slots.clone()], &misses[slots]], scales };
            let ops = Vec::from_iter(
                rule.predicates().iter().filter(|p| p.column == column).map(|p| p.op),
            );
            let mut add = |test: Test, [hits, misses]: [f64; 2], discount: f64| {
                // A bound takes the place of a looser one, and any condition that of "not missing".
                let replaces = |op: &Op| {
                    *op == Op::NotMissing || matches!(test, Test::Plain(new, _) if new == *op)
                };
                let is_new_condition = !ops.iter().any(replaces);
                let discount = if is_new_condition { discount * per_condition } else { discount };
                moves.push(Move { column, test, hits, misses, discount, is_new_condition });
            };
            if own == gap {
                add(Test::Plain(Op::Missing, 0.0), counts.at(gap), 1.0);
                continue;
            }
            if counts.at(gap) != [0.0; 2] {
                add(Test::Plain(Op::NotMissing, 0.0), counts.sum(0..gap), 1.0);
            }
            if !self.grid.is_categorical(column) {
                bounds(&counts, self.grid.edges(column), own, add);
            } else if ops.iter().all(|&op| op == Op::NotMissing) {
                add(Test::Plain(Op::Equals, own as f64), counts.at(own), 1.0);
                if gap <= MOST_LEVELS {
                    sets(&counts, gap, own, add);
                }
            }
        }
        moves
    }

    /// The count in each slot of the rule's first hits, and then of its first misses.
    fn histogram(&self, rule: &Conjunction, covered: &Bits, label: usize) -> Arc<[u16]> {
        let key = rule.key_under(StreamKey::new(label as u64, "histogram"));
        if let Some(histogram) = self.histograms.get(key) {
            return histogram;
        }
        let (class, width) = (self.searched.of_class(label), self.grid.width());
        let mut histogram = vec![0_u16; 2 * self.grid.slot_count()];
        let sides = [covered.and(class), covered.and_not(class)].into_iter().zip(COUNTED);
        for (counts, (rows, most)) in histogram.chunks_mut(self.grid.slot_count()).zip(sides) {
            for row in rows.rows().take(most) {
                self.slots[row * width..][..width]
                    .iter()
                    .for_each(|&slot| counts[slot as usize] += 1);
            }
        }
        let histogram: Arc<[u16]> = histogram.into();
        self.histograms.insert(key, histogram.clone());
        histogram
    }
}

/// Each threshold on either side of the row's `own` bin, unless a tighter one covers the same rows.
fn bounds(
    counts: &Counts<'_>,
    edges: &[f64],
    own: usize,
    mut add: impl FnMut(Test, [f64; 2], f64),
) {
    let mut left = counts.sum(0..own);
    for (bin, &edge) in edges.iter().enumerate().skip(own) {
        left = plus(left, counts.at(bin));
        if bin == own || counts.at(bin) != [0.0; 2] {
            add(Test::Plain(Op::AtMost, edge), left, 1.0);
        }
    }
    let mut left = counts.sum(own + 1..edges.len() + 1);
    for bin in (1..=own).rev() {
        left = plus(left, counts.at(bin));
        if bin == own || counts.at(bin) != [0.0; 2] {
            add(Test::Plain(Op::Above, edges[bin - 1]), left, 1.0);
        }
    }
}

/// The row's `own` level with the one, two, three… other levels that are most precise.
fn sets(counts: &Counts<'_>, levels: usize, own: usize, mut add: impl FnMut(Test, [f64; 2], f64)) {
    // Each level's share of misses is drawn towards the rule's, so that rare levels rank in the middle.
    const PRIOR_ROWS: f64 = 5.0;
    let [hits, misses] = counts.sum(0..levels);
    let prior = PRIOR_ROWS * misses / (hits + misses).max(1.0);
    let risk = |level: usize| {
        let [hits, misses] = counts.at(level);
        (misses + prior) / (hits + misses + PRIOR_ROWS)
    };
    let mut others =
        Vec::from_iter((0..levels).filter(|&level| level != own).map(|level| (risk(level), level)));
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    let all: Arc<[usize]> = others.iter().map(|&(_, level)| level).collect();
    // A level that no row has is never worth naming, so a short list leaves such levels out, and a long
    // one, which names the levels that it leaves out, keeps them in.
    let (seen, unseen): (Vec<_>, Vec<_>) =
        all.iter().partition(|&&level| counts.at(level) != [0.0; 2]);
    let orders: [Arc<[usize]>; 2] =
        [[&seen[..], &unseen].concat().into(), [&unseen[..], &seen].concat().into()];
    let mut left = counts.at(own);
    for kept in 0..seen.len() {
        let dropped = seen.len() - kept;
        let (order, first) =
            if kept < dropped { (&orders[0], kept) } else { (&orders[1], unseen.len() + kept) };
        if kept > 0 {
            add(
                Test::LeavesOut(order.clone(), first),
                left,
                discount_of_set(order.len() - first, levels),
            );
        }
        left = plus(left, counts.at(seen[kept]));
    }
}
