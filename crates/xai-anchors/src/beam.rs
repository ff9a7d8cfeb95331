//! What both searches share: Algorithm 3's candidates, and the best rule so far.

use std::collections::HashSet;

use xai_core::{
    Result,
    internal::{predicate::Predicate, random::StreamKey},
};

use crate::{
    conjunction::Conjunction,
    trials::{Purpose, Trials},
};

/// A rule of the beam with one more condition.
pub(crate) struct Candidate {
    pub rule: Conjunction,
    pub parent: usize,
    pub added: Predicate,
}

/// The accepted rule that covers most or, until there is one, the most precise rule seen.
#[derive(Default)]
pub(crate) struct Best {
    pub rule: Conjunction,
    pub accepted: bool,
}

impl Best {
    /// Whether `rule`, were it accepted, would take this one's place.
    pub fn is_narrower_than(&self, trials: &Trials<'_>, rule: &Conjunction) -> bool {
        !self.accepted || trials.coverage(&self.rule) < trials.coverage(rule)
    }

    pub fn accept(&mut self, rule: &Conjunction) {
        (self.rule, self.accepted) = (rule.clone(), true);
    }

    /// Keeps `rule` as the fallback if it is the most precise yet.
    pub fn consider(&mut self, trials: &Trials<'_>, rule: &Conjunction) {
        if !self.accepted && trials.estimate(rule) > trials.estimate(&self.rule) {
            self.rule = rule.clone();
        }
    }
}

/// Each rule of the beam with each of its `additions`, unless it could not beat the best rule:
/// another condition can only lower coverage.
pub(crate) fn candidates(
    trials: &Trials<'_>,
    beam: &[Conjunction],
    best: &Best,
    additions: impl Fn(&Conjunction) -> Vec<Predicate>,
) -> Vec<Candidate> {
    let (mut seen, mut candidates) = (HashSet::new(), Vec::new());
    for (parent, shorter) in beam.iter().enumerate() {
        for added in additions(shorter) {
            let rule = shorter.and(added);
            let is_new = rule != *shorter && seen.insert(rule.key_under(StreamKey::new(0, "")));
            if is_new && trials.space.allows(&rule) && best.is_narrower_than(trials, &rule) {
                candidates.push(Candidate { rule, parent, added });
            }
        }
    }
    candidates
}

/// Draws a first batch for each candidate that has no sample. If the budget cannot pay for all,
/// the last ones are dropped and the answer is false.
pub(crate) async fn sample_each(
    trials: &mut Trials<'_>,
    candidates: &mut Vec<Candidate>,
) -> Result<bool> {
    let (wanted, mut batches) =
        (candidates.len(), trials.room() / trials.settings.batch_size as u64);
    candidates.retain(|candidate| {
        let sampled = trials.tally(Purpose::Search, &candidate.rule).samples > 0;
        sampled || batches.checked_sub(1).map(|left| batches = left).is_some()
    });
    let goals: Vec<_> = candidates.iter().map(|candidate| (&candidate.rule, 1)).collect();
    trials.reach_all(Purpose::Search, &goals).await?;
    Ok(candidates.len() == wanted)
}
