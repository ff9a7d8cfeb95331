//! Algorithms 3 and 5: grow rules a condition at a time, and keep the widest precise one.

use std::{cmp::Reverse, collections::HashSet};

use xai_core::{
    Result,
    internal::{predicate::Predicate, random::StreamKey},
};

use crate::{
    Procedure,
    conjunction::Conjunction,
    lucb, refine,
    trials::{Purpose, Trials},
};

/// The thesis accepts a rule whose lower bound is within this of τ.
const THESIS_SLACK: f64 = 0.05;

pub(crate) struct Found {
    /// The accepted rule that covers most, or else the most precise one seen.
    pub rule: Conjunction,
    pub accepted: bool,
    /// Whether the budget ended the search.
    pub cut_short: bool,
}

pub(crate) async fn search(trials: &mut Trials<'_>, row: &[f64]) -> Result<Found> {
    let predicates = trials.space.coarse_predicates(row);
    let mut found = Found { rule: Conjunction::default(), accepted: false, cut_short: false };
    let mut best_precision = trials.space.base_rate(trials.label);
    let mut beam = vec![Conjunction::default()];
    while !beam.is_empty() && !found.cut_short {
        let mut rules = candidates(trials, row, &beam, &predicates, &found);
        let affordable = (trials.room() / trials.settings.batch_size as u64) as usize;
        found.cut_short = rules.len() > affordable;
        rules.truncate(affordable);
        let first_batches: Vec<_> = rules.iter().map(|rule| (rule, 1)).collect();
        trials.reach_all(Purpose::Search, &first_batches).await?;

        beam = match trials.settings.procedure {
            Procedure::Thesis => thesis_step(trials, rules, &mut found).await?,
            Procedure::Certified => certified_step(trials, rules, &mut found).await?,
        };
        for rule in beam.iter().filter(|_| !found.accepted) {
            let precision = trials.tally(Purpose::Search, rule).mean();
            if precision > best_precision {
                (best_precision, found.rule) = (precision, rule.clone());
            }
        }
    }
    Ok(found)
}

/// Each rule of the beam with one more condition, unless it could not beat the accepted rule.
fn candidates(
    trials: &Trials<'_>,
    row: &[f64],
    beam: &[Conjunction],
    predicates: &[Predicate],
    found: &Found,
) -> Vec<Conjunction> {
    let (mut seen, mut rules) = (HashSet::new(), Vec::new());
    for parent in beam {
        // A boundary inside a bin is out of reach unless chosen conditions can be tightened.
        let chosen = parent
            .predicates()
            .iter()
            .filter(|_| trials.settings.procedure == Procedure::Certified);
        let tight = chosen
            .flat_map(|chosen| trials.space.tight_predicates(chosen.column, row[chosen.column]));
        for rule in predicates.iter().copied().chain(tight).map(|predicate| parent.and(predicate)) {
            let is_new = rule != *parent && seen.insert(rule.key_under(StreamKey::new(0, "")));
            if is_new && found.is_narrower_than(trials, &rule) {
                rules.push(rule);
            }
        }
    }
    rules
}

impl Found {
    fn is_narrower_than(&self, trials: &Trials<'_>, rule: &Conjunction) -> bool {
        !self.accepted || trials.covered_rows(&self.rule) < trials.covered_rows(rule)
    }

    fn accept(&mut self, rule: &Conjunction) {
        (self.rule, self.accepted) = (rule.clone(), true);
    }
}

/// Accepts first and ranks after, so that the beam is not filled by rules that are done.
async fn certified_step(
    trials: &mut Trials<'_>,
    mut rules: Vec<Conjunction>,
    found: &mut Found,
) -> Result<Vec<Conjunction>> {
    rules.sort_by_cached_key(|rule| Reverse(trials.covered_rows(rule)));
    let aim = refine::aim(trials);
    for rule in &rules {
        let promising = trials.tally(Purpose::Search, rule).mean() >= trials.settings.precision;
        if promising && refine::reaches(trials, rule, aim).await? {
            found.accept(rule);
            break;
        }
    }
    rules.retain(|rule| found.is_narrower_than(trials, rule));
    // Telling near-equal rules apart is costly and buys little, as the rule is refined afterwards.
    let most_samples = 2 * (rules.len() * trials.settings.batch_size) as u64;
    lucb::most_precise(trials, rules, most_samples.min(trials.room() / 4)).await
}

async fn thesis_step(
    trials: &mut Trials<'_>,
    rules: Vec<Conjunction>,
    found: &mut Found,
) -> Result<Vec<Conjunction>> {
    let beam = lucb::most_precise(trials, rules, u64::MAX).await?;
    let (tau, beta) = (trials.settings.precision, thesis_rate(trials));
    for rule in &beam {
        loop {
            let tally = trials.tally(Purpose::Search, rule);
            if tally.mean() >= tau && tally.kl_lower(beta) > tau - THESIS_SLACK {
                if found.is_narrower_than(trials, rule) {
                    found.accept(rule);
                }
                break;
            }
            let hopeless = tally.mean() < tau && tally.kl_upper(beta) < tau + THESIS_SLACK;
            if hopeless || !trials.reach(Purpose::Search, rule, tally.samples + 1).await? {
                break;
            }
        }
    }
    Ok(beam)
}

/// The β of the thesis's acceptance test.
pub(crate) fn thesis_rate(trials: &Trials<'_>) -> f64 {
    let rules = 1 + (trials.settings.beam_width - 1) * trials.space.schema().columns().len();
    (rules as f64 / trials.settings.delta).ln()
}
