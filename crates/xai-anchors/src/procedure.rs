//! The steps from a row to a verdict, and each step's share of the budget.

use xai_core::{Result, Status};

use crate::{
    Procedure,
    beam::{self, Found},
    certify::{Verdict, certify},
    conjunction::Conjunction,
    refine,
    trials::{Purpose, Trials},
};

/// What may have been spent by the end of each step. The rest measures the features' effects.
const BY_END_OF_SEARCH: f64 = 0.45;
const BY_END_OF_REFINING: f64 = 0.75;
pub(crate) const BY_END_OF_TESTING: f64 = 0.95;

/// A rule that misses τ anyway may lose this much precision to become readable.
const AFFORDABLE_LOSS: f64 = 0.02;

pub(crate) async fn find_rule(trials: &mut Trials<'_>, row: &[f64]) -> Result<Verdict> {
    let empty = Verdict::of_empty_rule(trials);
    match trials.settings.procedure {
        _ if empty.status == Status::NoConditionNeeded => Ok(empty),
        Procedure::Certified => certified(trials, row).await,
        Procedure::Thesis => thesis(trials, row).await,
    }
}

async fn certified(trials: &mut Trials<'_>, row: &[f64]) -> Result<Verdict> {
    trials.allow(BY_END_OF_SEARCH);
    let Found { mut rule, accepted, .. } = beam::search(trials, row).await?;

    trials.allow(BY_END_OF_REFINING);
    let mut level = refine::aim(trials);
    if !accepted {
        // The search is blind to a condition that helps only when it is very narrow, or only with
        // several others. The smallest box around the row has them all.
        let tight = row
            .iter()
            .enumerate()
            .flat_map(|(column, &cell)| trials.space.tight_predicates(column, cell));
        let smallest_box: Conjunction = tight.collect();
        if refine::reaches(trials, &smallest_box, level).await? {
            rule = smallest_box;
        } else {
            let precision = |rule: &Conjunction| match rule.is_empty() {
                true => trials.space.base_rate(trials.label),
                false => trials.tally(Purpose::Search, rule).mean(),
            };
            if precision(&smallest_box) > precision(&rule) {
                rule = smallest_box;
            }
            let (best, tau) = (precision(&rule), trials.settings.precision);
            level = if best > tau { level.min((best + tau) / 2.0) } else { best - AFFORDABLE_LOSS };
        }
    }
    let mut stages = refine::loosen(trials, rule, level).await?;
    stages.reverse();
    if level < trials.settings.precision {
        stages.truncate(1);
    }
    let ran_out = trials.room() == 0;

    trials.allow(BY_END_OF_TESTING);
    let mut verdict = certify(trials, &stages).await?;
    if ran_out && verdict.status == Status::NotReached {
        verdict.status = Status::BudgetSpent;
    }
    Ok(verdict)
}

async fn thesis(trials: &mut Trials<'_>, row: &[f64]) -> Result<Verdict> {
    trials.allow(BY_END_OF_TESTING);
    let Found { rule, accepted, cut_short } = beam::search(trials, row).await?;
    let status = match (accepted, cut_short) {
        (true, _) => Status::Accepted,
        (false, true) => Status::BudgetSpent,
        (false, false) => Status::NotReached,
    };
    if rule.is_empty() {
        return Ok(Verdict { status, ..Verdict::of_empty_rule(trials) });
    }
    let (tally, beta) = (trials.tally(Purpose::Search, &rule), beam::thesis_rate(trials));
    let bounds = (tally.kl_lower(beta), tally.kl_upper(beta));
    Ok(Verdict { rule, status, purpose: Purpose::Search, tally, bounds })
}
