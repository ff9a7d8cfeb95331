//! The search for wide rules among the searched rows. It never looks at a row that tests rules.
//!
//! It keeps the widest rule at each of several levels of precision, and the test then decides how far
//! the evidence reaches. To find them it maximises `hits − price × misses` one condition at a time, at
//! a series of rising prices. A price, unlike a bound on the misses, lets one condition give way to another.

use std::{collections::HashMap, rc::Rc};

use xai_core::{
    Op,
    internal::{predicate::Predicate, random::StreamKey},
};

use super::{
    Realistic,
    certificate::Round,
    moves::{Move, discount_of_condition, discount_of_set},
};
use crate::{bounds::Tally, conjunction::Conjunction, limits::Limits};

/// The share of misses that each level allows, as a multiple of 1 − τ. The first are above 1, since a
/// rule may be more precise on real rows than on generated ones.
pub(super) const LEVELS: [f64; 18] = [
    1.6, 1.4, 1.25, 1.12, 1.0, 0.92, 0.85, 0.77, 0.7, 0.64, 0.58, 0.52, 0.46, 0.4, 0.33, 0.25,
    0.17, 0.05,
];
/// A rule at this level is likely to be certified.
const SAFE_LEVEL: usize = 14;
/// The first round has tried rules like the bolder ones, so the second keeps only this many.
const PUREST_IN_SECOND_ROUND: usize = 4;
const PRICES: usize = 7;
/// No rule has more conditions than this, whatever the limits, in the first round and in the second.
const MOST_CONDITIONS: [usize; 2] = [8, 12];
/// How often the conditions are gone through at one price.
const SWEEPS: usize = 3;

/// A rule, and what the searched rows say of it.
#[derive(Clone)]
pub(super) struct Found {
    pub rule: Conjunction,
    pub tally: Tally,
    /// What its coverage is worth, given its length.
    discount: f64,
}

impl Found {
    pub fn misses(&self) -> f64 {
        (self.tally.samples - self.tally.hits) as f64
    }

    pub fn gain(&self, hits: f64, misses: f64, price: f64) -> f64 {
        hits * self.discount - price * misses
    }

    fn value(&self, price: f64) -> f64 {
        self.gain(self.tally.hits as f64, self.misses(), price)
    }

    fn worth(&self) -> f64 {
        self.tally.samples as f64 * self.discount
    }

    fn risk(&self) -> f64 {
        risk(self.tally.hits as f64, self.misses())
    }
}

/// A cautious estimate of a rule's share of misses, since the best of many rules is flattered.
pub(super) fn risk(hits: f64, misses: f64) -> f64 {
    (misses + misses.sqrt() + 1.0) / (hits + misses)
}

/// The prices of a miss, from one at which any sensible rule gains up to one that only the purest bear.
pub(super) fn prices(base: Tally, tau: f64) -> [f64; PRICES] {
    let highest = 2.0 * tau.max(0.5) / (1.0 - tau);
    let odds = (base.hits as f64 + 1.0) / ((base.samples - base.hits) as f64 + 1.0);
    let lowest = odds.min(1.0);
    std::array::from_fn(|step| lowest * (highest / lowest).powf(step as f64 / (PRICES - 1) as f64))
}

struct Search<'a> {
    realistic: &'a Realistic,
    limits: &'a Limits,
    row: &'a [f64],
    label: usize,
    tau: f64,
    round: Round,
    fewest_rows: f64,
    moves: HashMap<StreamKey, Rc<[Move]>>,
    measured: HashMap<StreamKey, Found>,
    widest: [Option<Found>; LEVELS.len()],
    most_precise: Found,
}

impl Realistic {
    /// Different rules that are true of `row`, from the narrowest to the widest. There is at least one.
    pub(super) fn search(
        &self,
        row: &[f64],
        label: usize,
        tau: f64,
        limits: &Limits,
        round: Round,
    ) -> Vec<Found> {
        let (size, empty) =
            (self.searched.rows().len() as f64, self.measured(Conjunction::default(), label));
        // A rule that covers fewer rows could not be certified even if it never missed.
        let fewest_rows = (5.0 / (1.0 - tau)).min(size / 20.0).max(limits.min_coverage * size);
        let (moves, measured, widest) = Default::default();
        let mut search = Search {
            realistic: self,
            limits,
            row,
            label,
            tau,
            round,
            fewest_rows,
            moves,
            measured,
            widest,
            most_precise: empty.clone(),
        };
        search.keep(&empty);
        let prices = prices(empty.tally, tau);
        for first in 0..PRICES - 1 {
            prices[first..].iter().fold(empty.clone(), |found, &price| search.climb(found, price));
            // Near the model's boundary a climb can get stuck. A higher first price starts it elsewhere.
            if round != Round::Second && search.widest[SAFE_LEVEL].is_some() {
                break;
            }
        }

        let mut found = Vec::from_iter(search.widest.into_iter().rev().flatten());
        found.dedup_by(|a, b| a.rule == b.rule);
        found.sort_by_key(|found| found.tally.samples);
        if found.is_empty() {
            found.push(search.most_precise);
        }
        if round == Round::Second {
            found.truncate(PUREST_IN_SECOND_ROUND);
            let tighter = [1.0, 0.5, 0.25]
                .map(|share| self.measured(self.pulled_in(&found[0].rule, row, share), label));
            let is_large_enough = |own: &Found| own.tally.samples as f64 >= fewest_rows;
            found.splice(..0, tighter.into_iter().filter(is_large_enough));
            found.dedup_by(|a, b| a.rule == b.rule);
        }
        found
    }

    /// The rule with each threshold moved by this `share` of the bins between it and the row. That makes
    /// a rule safer where the searched rows have no miss left to show the way.
    fn pulled_in(&self, rule: &Conjunction, row: &[f64], share: f64) -> Conjunction {
        let pull = |&bound: &Predicate| {
            let edges = self.grid.edges(bound.column);
            let position = |cell: f64| edges.partition_point(|&edge| edge < cell);
            let nearest = match bound.op {
                Op::AtMost => position(row[bound.column]),
                Op::Above => position(row[bound.column]) - 1,
                _ => return bound,
            };
            let now = position(bound.operand) as f64;
            let moved = (now + share * (nearest as f64 - now)).round() as usize;
            Predicate { operand: edges[moved], ..bound }
        };
        rule.predicates().iter().map(pull).collect()
    }

    pub(super) fn measured(&self, rule: Conjunction, label: usize) -> Found {
        self.measured_in(Round::First, rule, label)
    }

    fn measured_in(&self, round: Round, rule: Conjunction, label: usize) -> Found {
        let of_condition = |(place, predicates): (usize, &[Predicate])| {
            let levels = self.grid.slots(predicates[0].column).len() - 1;
            let is_set = predicates[0].op == Op::NoneOf;
            discount_of_condition(place, round)
                * if is_set { discount_of_set(predicates.len(), levels) } else { 1.0 }
        };
        let tally = self.searched.tally(&self.searched.meeting(&rule), label);
        Found { discount: rule.conditions().enumerate().map(of_condition).product(), rule, tally }
    }
}

impl Search<'_> {
    /// Replaces, drops and adds conditions for as long as that raises the rule's value.
    fn climb(&mut self, mut best: Found, price: f64) -> Found {
        for _ in 0..SWEEPS {
            let before = best.value(price);
            for condition in Vec::from_iter(best.rule.conditions().map(<[_]>::to_vec)) {
                let shorter = self.measure(best.rule.without(|own| condition.contains(&own)));
                for other in self.extend(&shorter, price).into_iter().chain([shorter]) {
                    if other.value(price) > best.value(price) {
                        best = other;
                    }
                }
            }
            if let Some(longer) =
                self.extend(&best, price).filter(|longer| longer.value(price) > best.value(price))
            {
                best = longer;
            }
            if best.value(price) <= before {
                break;
            }
        }
        best
    }

    /// The rule with the condition that seems best at this price.
    fn extend(&mut self, found: &Found, price: f64) -> Option<Found> {
        let moves = self.moves_from(found);
        let values = moves
            .iter()
            .map(|step| (found.gain(step.hits * step.discount, step.misses, price), step));
        let (_, best) = values.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        Some(self.measure(best.applied_to(&found.rule)))
    }

    /// The first time that a rule's moves are listed, the widest at each level is tried too.
    fn moves_from(&mut self, found: &Found) -> Rc<[Move]> {
        let key = found.rule.key_under(StreamKey::new(0, ""));
        if let Some(moves) = self.moves.get(&key) {
            return moves.clone();
        }
        let columns = (0..self.row.len()).filter(|&column| !self.limits.excludes(column));
        let mut moves =
            self.realistic.moves(&found.rule, self.label, self.row, columns, self.round);
        let most = MOST_CONDITIONS[usize::from(self.round == Round::Second)];
        let has_room = found.rule.conditions().count() < self.limits.max_conditions.min(most);
        moves.retain(|step| {
            step.hits + step.misses >= self.fewest_rows && (has_room || !step.is_new_condition)
        });

        let mut widest =
            self.widest.each_ref().map(|own| (own.as_ref().map_or(0.0, Found::worth), None));
        for step in &moves {
            let rows = step.hits + step.misses;
            if step.misses <= self.allowed(0) * rows {
                let (worth, risk) =
                    (rows * step.discount * found.discount, risk(step.hits, step.misses));
                for level in (0..LEVELS.len()).take_while(|&level| risk <= self.allowed(level)) {
                    if worth > widest[level].0 {
                        widest[level] = (worth, Some(step));
                    }
                }
            }
        }
        let mut rules = Vec::from_iter(
            widest.iter().filter_map(|(_, step)| Some((*step)?.applied_to(&found.rule))),
        );
        rules.dedup();
        for rule in rules {
            self.measure(rule);
        }
        self.moves.entry(key).or_insert(moves.into()).clone()
    }

    fn allowed(&self, level: usize) -> f64 {
        LEVELS[level] * (1.0 - self.tau)
    }

    fn measure(&mut self, rule: Conjunction) -> Found {
        let key = rule.key_under(StreamKey::new(0, ""));
        if let Some(found) = self.measured.get(&key) {
            return found.clone();
        }
        let found = self.realistic.measured_in(self.round, rule, self.label);
        self.measured.insert(key, found.clone());
        if found.tally.samples as f64 >= self.fewest_rows {
            self.keep(&found);
        }
        found
    }

    fn keep(&mut self, found: &Found) {
        for level in 0..LEVELS.len() {
            let is_wider =
                self.widest[level].as_ref().is_none_or(|own| found.worth() > own.worth());
            if is_wider && found.risk() <= self.allowed(level) {
                self.widest[level] = Some(found.clone());
            }
        }
        if found.risk() < self.most_precise.risk() {
            self.most_precise = found.clone();
        }
    }
}
