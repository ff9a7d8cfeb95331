//! Interventional values of one row, by walking to every leaf that a hybrid of it and a reference
//! row can reach.
//!
//! Where the two part at a fork, the walk goes both ways: with the feature present, and with it
//! absent. A leaf that needs p features present and q absent is reached with chance tᵖ(1 − t)^q
//! when each is present with chance t, and Shapley values and interactions are integrals of that
//! chance's derivatives. Reference rows travel together for as long as they answer alike.

use super::{reference::Reference, shape::Term};

/// Where a feature takes its value from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Source {
    /// So far it has made no difference.
    Either,
    Row,
    Reference,
}

/// Some reference rows at a place.
#[derive(Debug, Clone, Copy)]
struct Party {
    place: u32,
    /// Their range in [`HybridWalk::order`].
    start: u32,
    end: u32,
    /// How many features had a source when the party was formed.
    settled: u32,
    /// The feature that gets one on the way here, unless it is `Either`.
    feature: u32,
    source: Source,
}

/// A feature with a source.
#[derive(Debug, Clone, Copy)]
struct Choice {
    feature: usize,
    /// p and q, counting this feature.
    present: f64,
    absent: f64,
    /// The integral of tᵖ(1 − t)^q.
    chance: f64,
    /// The sum over the leaves seen since of what each present feature gains, and of what each
    /// absent one loses.
    gain: f64,
    loss: f64,
}

/// Walks trees for one row at a time.
pub(super) struct HybridWalk<'a> {
    reference: &'a Reference,
    /// The reference rows' indices, in an order that keeps each party together.
    order: Vec<u32>,
    /// Whether those are draws, which have equal weights.
    are_draws: bool,
    sources: Vec<Source>,
    /// Starts with an entry that stands for no choice.
    choices: Vec<Choice>,
    waiting: Vec<Party>,
}

impl<'a> HybridWalk<'a> {
    pub fn new(reference: &'a Reference, features: usize) -> Self {
        let order = (0..reference.rows() as u32).collect();
        Self { order, are_draws: false, ..Self::of_draws(reference, features) }
    }

    /// A walk with the reference rows that [`HybridWalk::set_draws`] gives it.
    pub fn of_draws(reference: &'a Reference, features: usize) -> Self {
        let none =
            Choice { feature: 0, present: 0.0, absent: 0.0, chance: 1.0, gain: 0.0, loss: 0.0 };
        Self {
            reference,
            order: Vec::new(),
            are_draws: true,
            sources: vec![Source::Either; features],
            choices: vec![none],
            waiting: Vec::new(),
        }
    }

    pub fn set_draws(&mut self, rows: impl Iterator<Item = u32>) {
        self.order.clear();
        self.order.extend(rows);
    }

    /// Adds the row's values to `values`. With `PAIRS`, adds each pair's interaction to one of its
    /// two places in the matrix `pairs`.
    pub fn add<const PAIRS: bool>(
        &mut self,
        term: Term<'_>,
        row: &[f64],
        values: &mut [f64],
        pairs: &mut [f64],
    ) {
        let end = self.order.len() as u32;
        let unit_share =
            1.0 / if self.are_draws { f64::from(end) } else { self.reference.total_weight() };
        let source = Source::Either;
        self.waiting.push(Party { place: 0, start: 0, end, settled: 0, feature: 0, source });
        while let Some(party) = self.waiting.pop() {
            self.undo_choices(party.settled as usize, values);
            let (leaf, weight) = self.lead_to_leaf(term, row, party);
            let value = term.values[leaf] * weight * unit_share;
            let last = self.choices.last_mut().expect("the first entry stays");
            let scaled = value * last.chance * (last.present + last.absent + 1.0);
            // With no feature of a kind, its sum is never read.
            last.gain += scaled / last.present.max(1.0);
            last.loss += scaled / last.absent.max(1.0);
            if PAIRS {
                self.add_pairs(scaled, pairs);
            }
        }
        self.undo_choices(0, values);
    }

    /// Follows a party down, leaving those who part from it waiting. Returns the leaf, and the weight
    /// of the rows that reach it.
    #[inline(always)]
    fn lead_to_leaf(&mut self, term: Term<'_>, row: &[f64], party: Party) -> (usize, f64) {
        let Party { mut place, start, mut end, .. } = party;
        if party.source != Source::Either {
            self.choose(party.feature as usize, party.source);
        }
        while let Some(fork) = &term.shape.places[place as usize].fork {
            let left = fork.question.goes_left(row[fork.column as usize]);
            let (own, other) = if left { (place + 1, fork.right) } else { (fork.right, place + 1) };
            let (feature, source) = (fork.feature, self.sources[fork.feature as usize]);
            place = own;
            if source == Source::Row {
                continue;
            }
            let rows = &mut self.order[start as usize..end as usize];
            let middle = start + self.reference.partition(rows, fork, left) as u32;
            if middle == end {
                continue;
            }
            let settled = self.choices.len() as u32 - 1;
            let parted =
                |place, source| Party { place, start: middle, end, settled, feature, source };
            match (source, middle == start) {
                (Source::Reference, true) => place = other,
                (Source::Reference, false) => {
                    self.waiting.push(parted(other, Source::Either));
                    end = middle;
                }
                (_, true) => {
                    self.waiting.push(parted(other, Source::Reference));
                    self.choose(feature as usize, Source::Row);
                }
                (_, false) => {
                    self.waiting.push(parted(other, Source::Reference));
                    self.waiting.push(parted(own, Source::Row));
                    end = middle;
                }
            }
        }
        let rows = &self.order[start as usize..end as usize];
        let weight =
            if self.are_draws { f64::from(end - start) } else { self.reference.weight_of(rows) };
        (place as usize, weight)
    }

    #[inline(always)]
    fn choose(&mut self, feature: usize, source: Source) {
        let last = self.choices[self.choices.len() - 1];
        let is_row = source == Source::Row;
        let (present, absent) =
            (last.present + f64::from(is_row), last.absent + f64::from(!is_row));
        let chance =
            last.chance * (if is_row { present } else { absent } / (present + absent + 1.0));
        self.choices.push(Choice { feature, present, absent, chance, gain: 0.0, loss: 0.0 });
        self.sources[feature] = source;
    }

    /// Credits and forgets all choices but the first `kept`.
    #[inline(always)]
    fn undo_choices(&mut self, kept: usize, values: &mut [f64]) {
        for index in (kept + 1..self.choices.len()).rev() {
            let Choice { feature, gain, loss, .. } = self.choices[index];
            let source = std::mem::replace(&mut self.sources[feature], Source::Either);
            values[feature] += if source == Source::Row { gain } else { -loss };
            self.choices[index - 1].gain += gain;
            self.choices[index - 1].loss += loss;
        }
        self.choices.truncate(kept + 1);
    }

    fn add_pairs(&self, scaled: f64, pairs: &mut [f64]) {
        let Choice { present, absent, .. } = self.choices[self.choices.len() - 1];
        let scaled = scaled * (present + absent);
        // By how many of the two are present. One that divides by 0 has no such pair to read it.
        let interactions = [
            scaled / (absent * (absent - 1.0)),
            -scaled / (present * absent),
            scaled / (present * (present - 1.0)),
        ];
        let is_present = |choice: &Choice| usize::from(self.sources[choice.feature] == Source::Row);
        for (index, first) in self.choices.iter().enumerate().skip(1) {
            for second in &self.choices[1..index] {
                pairs[first.feature * self.sources.len() + second.feature] +=
                    interactions[is_present(first) + is_present(second)];
            }
        }
    }
}
