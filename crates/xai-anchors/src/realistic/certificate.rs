//! Testing a few candidates, which were chosen without the rows that test them.
//!
//! Three families of tests share δ, so the chance that any status or lower bound is wrong is at most δ.
//!
//! 1. On the held-out real rows, candidates are tested in a fixed order until one fails. A false claim
//!    needs the first imprecise one in that order to pass, so each may use the family's whole share.
//! 2. On the same rows, each candidate gets a bound of its own, with an equal part of the second share.
//! 3. On generated rows, likewise with the third share.

use xai_core::{MeasuredOn, Status, internal::stats::argmax};

use super::{Realistic, key_of};
use crate::{AnchorsBuilder, bits::Bits, bounds::Tally, real_rows::RealRows, space::Space};

const SHARES: [f64; 3] = [0.8, 0.1, 0.1];
/// The shares if the searched rows foretell too few held-out ones for any candidate to pass on them.
const SHARES_WITHOUT_REAL_ROWS: [f64; 3] = [0.05, 0.05, 0.9];
/// What is taken from the third share for a second round.
const SHARE_OF_SECOND_ROUND: f64 = 0.05;
/// A generator is only roughly right, so a rule that rests on it may miss just this part of 1 − τ there.
const GENERATED_MISSES: f64 = 0.5;
/// Real rows are enough to decide alone once a rule of precision τ would miss this many of them.
const ENOUGH_MISSES: f64 = 10.0;
/// Real rows veto a rule if one of precision τ would do as badly with less than this chance. That is far
/// stricter than a test at δ, but forgives one miss among a dozen rows.
const VETO_CHANCE: f64 = 1.0 / 3.0;
/// A candidate that rests on generated rows is preferred only if it is wider by more than this factor.
const PREFERENCE_FOR_REAL_ROWS: f64 = 1.25;

/// A row whose first candidates all fail gets a second round, of longer and narrower ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    /// For a user's rule or a set of rules, which get no second round.
    Only,
    First,
    /// It is tested on generated rows alone, with a part of the third family's share.
    Second,
}

/// A rule, or several rules together, as the rows that are covered.
pub(super) struct Candidate {
    pub searched: Tally,
    pub reference: Bits,
    pub generated: Bits,
    /// Whether it may be certified at all. One that may not is still a step in the order of tests.
    pub is_allowed: bool,
}

/// The candidate that is given to the user, and the evidence for it.
pub(super) struct Certificate {
    pub index: usize,
    pub status: Status,
    pub measured_on: MeasuredOn,
    pub tally: Tally,
    pub bounds: (f64, f64),
    /// Whether it passed its test, and then fell short on all the real rows that it covers.
    pub is_vetoed: bool,
}

/// The rows that test rules for one class.
pub(super) struct Jury<'a> {
    realistic: &'a Realistic,
    space: &'a Space,
    label: usize,
    held_out: Bits,
}

impl<'a> Jury<'a> {
    /// An explained `row` has helped to choose its rule, so it may not also vouch for it.
    pub fn new(
        realistic: &'a Realistic,
        space: &'a Space,
        label: usize,
        row: Option<&[f64]>,
    ) -> Self {
        let itself = row.and_then(|row| realistic.held_out_by_values.get(&key_of(row)).copied());
        let held_out = realistic.held_out.and_not(&Bits::of(space.labels().len(), itself));
        Self { realistic, space, label, held_out }
    }

    /// The tally of the held-out rows among these reference rows.
    pub fn on_real_rows(&self, reference: &Bits) -> Tally {
        let rows = reference.and(&self.held_out);
        Tally {
            hits: rows.count_shared(self.space.rows_of_class(self.label)),
            samples: rows.count(),
        }
    }

    pub fn on_generated_rows(&self, generated: &Bits) -> Tally {
        self.realistic.generated.tally(generated, self.label)
    }

    /// The widest of the `candidates` that is certified, or else the one that came closest. They go
    /// from the narrowest to the widest, and one at least must be allowed.
    pub fn decide(
        &self,
        candidates: &[Candidate],
        settings: &AnchorsBuilder,
        round: Round,
    ) -> Certificate {
        let (tau, count) = (settings.precision, candidates.len());
        let real = Vec::from_iter(candidates.iter().map(|own| self.on_real_rows(&own.reference)));
        let [sequence_risk, real_risk, generated_risk] =
            risks(self.shares(candidates, tau, round), settings.delta, count);
        let first = likeliest_to_pass(candidates, tau);
        let passed =
            first..(first..count).find(|&at| !real[at].shows(tau, sequence_risk)).unwrap_or(count);

        // Each is certified or not by its evidence alone. The bounds are filled in for the one chosen.
        let judge = |index: usize| {
            let is_shown = round != Round::Second
                && (passed.contains(&index) || real[index].shows(tau, real_risk));
            let (status, measured_on, tally) = if is_shown {
                (Status::Certified, MeasuredOn::RealRows, real[index])
            } else if real[index].samples as f64 * (1.0 - tau) >= ENOUGH_MISSES {
                (Status::NotReached, MeasuredOn::RealRows, real[index])
            } else {
                let tally = self.on_generated_rows(&candidates[index].generated);
                let has_margin = 1.0 - tally.mean() <= GENERATED_MISSES * (1.0 - tau);
                let is_shown = has_margin && tally.shows(tau, generated_risk);
                let status =
                    if is_shown { Status::CertifiedOnGeneratedRows } else { Status::NotReached };
                (status, MeasuredOn::GeneratedRows, tally)
            };
            Certificate { index, status, measured_on, tally, bounds: (0.0, 1.0), is_vetoed: false }
        };
        let mut judged =
            Vec::from_iter((0..count).filter(|&at| candidates[at].is_allowed).map(judge));
        let width = |own: &Certificate| {
            let factor =
                if own.status == Status::Certified { PREFERENCE_FOR_REAL_ROWS } else { 1.0 };
            factor * candidates[own.index].searched.samples as f64
        };
        judged.sort_by(|a, b| width(b).total_cmp(&width(a)));
        let mut chosen = None;
        for (place, own) in
            judged.iter_mut().enumerate().filter(|(_, own)| own.status != Status::NotReached)
        {
            own.is_vetoed = self.vetoes(&candidates[own.index].reference, tau);
            if !own.is_vetoed {
                chosen = Some(place);
                break;
            }
            own.status = Status::NotReached;
        }

        let risk_of = |own: &Certificate| {
            if own.measured_on == MeasuredOn::RealRows { real_risk } else { generated_risk }
        };
        let closest = || argmax(judged.iter().map(|own| own.tally.exact_lower(risk_of(own))));
        let chosen = chosen.unwrap_or_else(closest);
        let mut certificate = judged.swap_remove(chosen);
        let (tally, risk) = (certificate.tally, risk_of(&certificate));
        let known = if certificate.status == Status::NotReached { 0.0 } else { tau };
        certificate.bounds = (tally.exact_lower(risk).max(known), tally.exact_upper(risk));
        certificate
    }

    /// How δ is shared. It depends on the searched rows alone, so it is fixed before any test.
    fn shares(&self, candidates: &[Candidate], tau: f64, round: Round) -> [f64; 3] {
        if round == Round::Second {
            return [0.0, 0.0, SHARE_OF_SECOND_ROUND];
        }
        let all = self.realistic.searched.rows().len() as u64;
        let rows = candidates.iter().map(|own| own.searched.samples);
        // The empty rule is a candidate whether or not it has a chance.
        let widest = rows.filter(|&rows| rows < all).max().unwrap_or(all);
        let expected_rows = widest as f64 / all as f64 * self.held_out.count() as f64;
        let [sequence, real, generated] =
            if expected_rows * (1.0 - tau) < 1.0 { SHARES_WITHOUT_REAL_ROWS } else { SHARES };
        let kept_back = if round == Round::First { SHARE_OF_SECOND_ROUND } else { 0.0 };
        [sequence, real, generated - kept_back]
    }

    /// Whatever a test says, no rule is certified if all the real rows that it covers speak against it.
    fn vetoes(&self, reference: &Bits, tau: f64) -> bool {
        let real = RealRows::new(self.space, &Vec::from_iter(reference.rows()), self.label);
        real.refutation(tau, VETO_CHANCE).is_some()
    }
}

/// The risk of each test in the three families, for this many candidates.
fn risks([sequence, real, generated]: [f64; 3], delta: f64, count: usize) -> [f64; 3] {
    let each = |share: f64| share * delta / count as f64;
    match count {
        // For a lone candidate the first two families are one test, whose shares can be joined.
        1 => [each(sequence + real), each(sequence + real), each(generated)],
        _ => [sequence * delta, each(real), each(generated)],
    }
}

/// Where the order of tests starts. A narrower rule is more precise, but has fewer rows to show it.
fn likeliest_to_pass(candidates: &[Candidate], tau: f64) -> usize {
    let promise =
        |own: &Candidate| (own.searched.mean() - tau) * (own.searched.samples as f64).sqrt();
    argmax(candidates.iter().map(promise))
}
