//! The default procedure: search, refine, and certify.

use xai_core::{Result, Status, internal::predicate::Predicate};

use crate::{
    beam::{Best, Candidate, candidates, sample_each},
    conjunction::Conjunction,
    level_sets, lucb, refine, screening,
    trials::{Purpose, Trials},
    verdict::{Attempts, BY_END_OF_TESTING, Verdict},
};

/// The share of the budget that may have been spent by the end of each step.
const BY_END_OF_SEARCH: f64 = 0.4;
const BY_END_OF_REFINING: f64 = 0.8;

/// A rule that misses τ anyway may lose this much precision to become readable.
const AFFORDABLE_LOSS: f64 = 0.03;
const FAIR_SAMPLES: u64 = 2000;

/// How many conditions the search goes on with after its first step.
const SHORTLIST: usize = 32;
/// How many of a wide table's features the first step tries.
const SCREENED: usize = 48;

pub(crate) async fn find_rule(trials: &mut Trials<'_>, row: &[f64]) -> Result<Verdict> {
    trials.allow(BY_END_OF_SEARCH);
    let ranked = match screening::applies(trials.space) {
        true => Some(screening::ranked_features(trials, row).await?),
        false => None,
    };
    let ranked = ranked.as_deref();
    let mut best = search(trials, row, ranked).await?;

    trials.allow(BY_END_OF_REFINING);
    let (mut level, tau) = (refine::aim(trials), trials.settings.precision);
    let (mut undecided, searched) = (false, best.rule.clone());
    if !best.accepted {
        // The search is blind to a condition that helps only when it is very narrow, or only with
        // several others. The smallest box around the row has them all.
        let smallest_box = refine::sufficient_box(trials, row, ranked, level).await?;
        if refine::reaches(trials, &smallest_box, level).await? {
            best.accept(&smallest_box);
        } else {
            undecided = trials.ran_out();
            best.consider(trials, &smallest_box);
            level = level_within_reach(trials, &best.rule).await?;
        }
    }
    let mut rules = refine::widest_first(trials, row, best.rule.clone(), level).await?;
    rules.retain(|rule| trials.space.allows(rule));
    if rules.is_empty() {
        // The smallest box has led outside the limits. The search's own rule is within them, and stays
        // so as it is loosened.
        level = level_within_reach(trials, &searched).await?;
        rules = refine::widest_first(trials, row, searched.clone(), level).await?;
        rules.retain(|rule| trials.space.allows(rule));
        if rules.is_empty() {
            rules.push(searched);
        }
    }
    if trials.settings.level_sets {
        let wider = level_sets::widen(trials, rules[0].clone(), level).await?;
        if wider != rules[0] {
            rules.truncate(1);
            rules.insert(0, wider);
        }
    }
    if level < tau {
        rules.truncate(1);
    }
    let mut ran_out = trials.ran_out();

    let mut attempts = Attempts::default();
    trials.allow(BY_END_OF_TESTING);
    for rule in &rules {
        if attempts.is_open() {
            attempts.make(trials, rule).await?;
        }
    }
    if attempts.is_open() && level >= tau {
        trials.allow(BY_END_OF_REFINING);
        let last_resort = refine::last_resort(trials, row, ranked, &best.rule, &rules).await?;
        ran_out |= trials.ran_out();
        trials.allow(BY_END_OF_TESTING);
        if let Some(rule) = last_resort.filter(|rule| trials.space.allows(rule)) {
            attempts.make(trials, &rule).await?;
        }
    }
    let mut verdict = attempts.verdict();
    verdict.cut_short |= ran_out;
    if (undecided || (ran_out && level >= tau)) && verdict.status == Status::NotReached {
        verdict.status = Status::BudgetSpent;
    }
    Ok(verdict)
}

/// The precision to keep while loosening a rule that the search did not accept.
async fn level_within_reach(trials: &mut Trials<'_>, rule: &Conjunction) -> Result<f64> {
    // The best of many small samples flatters its rule.
    trials.reach(Purpose::Search, rule, FAIR_SAMPLES).await?;
    let (precision, tau) = (trials.estimate(rule), trials.settings.precision);
    Ok(if precision > tau {
        refine::aim(trials).min((precision + tau) / 2.0)
    } else {
        precision - AFFORDABLE_LOSS
    })
}

/// Algorithm 5, but any precise candidate is accepted before the beam is chosen, so that the beam
/// is not filled by rules that are done.
async fn search(trials: &mut Trials<'_>, row: &[f64], ranked: Option<&[usize]>) -> Result<Best> {
    let space = trials.space;
    let mut predicates = space.coarse_predicates(row);
    if let Some(ranked) = ranked {
        let place = |&own: &Predicate| {
            ranked.iter().take(SCREENED).position(|&f| f == space.feature_of(own))
        };
        predicates.retain(|predicate| place(predicate).is_some());
        // A small budget then drops the conditions that matter least.
        predicates.sort_by_cached_key(place);
    }
    let (mut best, mut beam, mut within_budget) =
        (Best::default(), vec![Conjunction::default()], true);
    while within_budget && !beam.is_empty() {
        // A boundary inside a bin is out of reach unless chosen conditions can be tightened.
        let additions = |parent: &Conjunction| {
            let tight = parent
                .predicates()
                .iter()
                .flat_map(|p| space.tight_predicates(p.column, row[p.column]));
            predicates.iter().copied().chain(tight).collect()
        };
        let mut candidates = candidates(trials, &beam, &best, additions);
        within_budget = sample_each(trials, &mut candidates).await?;
        if beam[0].is_empty() {
            predicates = shortlist(trials, &candidates);
        }

        candidates.sort_by_cached_key(|candidate| trials.narrowness(&candidate.rule));
        for Candidate { rule, .. } in &candidates {
            let promising = trials.estimate(rule) >= trials.settings.precision;
            if promising && refine::is_acceptable(trials, rule).await? {
                best.accept(rule);
                break;
            }
        }
        let rules = candidates.iter().map(|candidate| &candidate.rule);
        let rules: Vec<_> = rules.filter(|rule| best.is_narrower_than(trials, rule)).collect();
        // Telling near-equal rules apart is costly and buys little, as the rule is refined later.
        let most_samples =
            ((rules.len() * trials.settings.batch_size) as u64).min(trials.room() / 4);
        let mut chosen = lucb::most_precise(trials, &rules, most_samples).await?;
        // Precision alone favours rare values, so the beam also gets the best bargain.
        let others = (0..rules.len()).filter(|index| !chosen.contains(index));
        let value = |&index: &usize| value_for_coverage(trials, rules[index]);
        chosen.extend(others.rev().max_by(|a, b| value(a).total_cmp(&value(b))));
        beam = chosen.into_iter().map(|index| rules[index].clone()).collect();
        beam.iter().for_each(|rule| best.consider(trials, rule));
    }
    Ok(best)
}

/// The log-odds that a rule adds to the base rate, per factor e by which it cuts coverage.
fn value_for_coverage(trials: &Trials<'_>, rule: &Conjunction) -> f64 {
    let log_odds = |hits: f64, samples: f64| ((hits + 1.0) / (samples - hits + 1.0)).ln();
    let (tally, rows) = (trials.tally(Purpose::Search, rule), trials.space.size());
    let gain = log_odds(tally.hits as f64, tally.samples as f64)
        - log_odds(trials.space.base_rate(trials.label) * rows, rows);
    // The constant keeps sampling noise from making a bargain of a rule that covers nearly all.
    gain / (0.3 + (trials.coverage(rule) + 0.5 / rows).recip().ln())
}

/// The conditions that did best alone. Trying all at every step would, on a wide table, spend the
/// budget within a few steps.
fn shortlist(trials: &Trials<'_>, singles: &[Candidate]) -> Vec<Predicate> {
    let mut ranked: Vec<_> =
        singles.iter().map(|single| (trials.estimate(&single.rule), single.added)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(SHORTLIST).map(|(_, predicate)| predicate).collect()
}
