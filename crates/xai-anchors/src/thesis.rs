//! Algorithm 5 as the thesis ran it, which is as the `anchor-exp` package does.

use xai_core::{Result, Status};

use crate::{
    beam::{Best, Candidate, candidates, sample_each},
    bounds::Tally,
    conjunction::Conjunction,
    lucb,
    trials::{Purpose, Sample, Trials},
    verdict::{BY_END_OF_TESTING, Verdict},
};

/// A rule is accepted if its lower bound is within this of τ.
const SLACK: f64 = 0.05;

pub(crate) async fn find_rule(trials: &mut Trials<'_>, row: &[f64]) -> Result<Verdict> {
    trials.allow(BY_END_OF_TESTING);
    let predicates = trials.space.coarse_predicates(row);
    let (mut best, mut within_budget) = (Best::default(), true);
    // The beam's rules, and the samples that each has inherited or drawn.
    let (mut beam, mut samples) = (vec![Conjunction::default()], vec![Vec::<Sample>::new()]);
    while within_budget && !beam.is_empty() {
        let mut candidates = candidates(trials, &beam, &best, |_| predicates.clone());
        let inheritance = |&Candidate { parent, added, .. }: &Candidate| {
            samples[parent].iter().filter(move |sample| added.holds(&sample.cells))
        };
        for candidate in &candidates {
            let hits = inheritance(candidate).filter(|sample| sample.class == trials.label).count();
            let tally = Tally { hits: hits as u64, samples: inheritance(candidate).count() as u64 };
            trials.credit(&candidate.rule, tally);
        }
        within_budget = sample_each(trials, &mut candidates).await?;

        let rules: Vec<_> = candidates.iter().map(|candidate| &candidate.rule).collect();
        let (mut next_beam, mut next_samples) = (Vec::new(), Vec::new());
        for chosen in lucb::most_precise(trials, &rules, u64::MAX).await? {
            let rule = rules[chosen];
            if passes(trials, rule).await? && best.is_narrower_than(trials, rule) {
                best.accept(rule);
            }
            best.consider(trials, rule);
            let own = trials.samples(Purpose::Search, rule, |_| true)?;
            next_samples.push(inheritance(&candidates[chosen]).cloned().chain(own).collect());
            next_beam.push(rule.clone());
        }
        (beam, samples) = (next_beam, next_samples);
    }

    let status = match best.accepted {
        true => Status::Accepted,
        false if within_budget && !trials.ran_out() => Status::NotReached,
        false => Status::BudgetSpent,
    };
    if best.rule.is_empty() {
        return Ok(Verdict { status, ..Verdict::of_empty_rule(trials) });
    }
    let (tally, beta) = (trials.tally(Purpose::Search, &best.rule), acceptance_rate(trials));
    let bounds = (tally.kl_lower(beta), tally.kl_upper(beta));
    Ok(Verdict {
        rule: best.rule,
        status,
        purpose: Purpose::Search,
        tally,
        bounds,
        cut_short: !within_budget,
    })
}

async fn passes(trials: &mut Trials<'_>, rule: &Conjunction) -> Result<bool> {
    let (tau, beta) = (trials.settings.precision, acceptance_rate(trials));
    loop {
        let tally = trials.tally(Purpose::Search, rule);
        let above = tally.mean() >= tau;
        let settled = if above {
            tally.kl_lower(beta) > tau - SLACK
        } else {
            tally.kl_upper(beta) < tau + SLACK
        };
        if settled || !trials.reach(Purpose::Search, rule, tally.samples + 1).await? {
            return Ok(settled && above);
        }
    }
}

/// The β of the acceptance test.
fn acceptance_rate(trials: &Trials<'_>) -> f64 {
    let rules = 1 + (trials.settings.beam_width - 1) * trials.space.schema().columns().len();
    (rules as f64 / trials.settings.delta).ln()
}
