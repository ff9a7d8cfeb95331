//! Testing a rule on samples that played no part in choosing it.

use xai_core::{Result, Status};

use crate::{
    bounds::Tally,
    conjunction::Conjunction,
    space::Population,
    trials::{Purpose, Trials},
};

/// The share of the budget that may be spent by now. The rest measures the features' effects.
pub(crate) const BY_END_OF_TESTING: f64 = 0.95;
/// How δ is shared among the rules that are tried, in order.
const SHARES_OF_DELTA: [f64; 3] = [0.5, 0.25, 0.2];
/// The rest is for the empty rule, where its precision is only estimated.
const SHARE_OF_EMPTY_RULE: f64 = 0.05;
/// A rule's share is divided again among this many looks, each at twice the samples of the last.
const LOOKS: u32 = 5;

/// A rule with its status, and the evidence for it.
pub(crate) struct Verdict {
    pub rule: Conjunction,
    pub status: Status,
    /// The streams that `tally` comes from.
    pub purpose: Purpose,
    pub tally: Tally,
    pub bounds: (f64, f64),
    /// Whether more budget might have given a wider rule.
    pub cut_short: bool,
}

impl Verdict {
    /// The empty rule's samples are the space's own rows.
    pub fn of_empty_rule(trials: &Trials<'_>) -> Self {
        let (rate, samples) =
            (trials.space.base_rate(trials.label), trials.space.labels().len() as u64);
        let tally = Tally { hits: (rate * samples as f64).round() as u64, samples };
        let risk = SHARE_OF_EMPTY_RULE * trials.settings.delta;
        let bounds = match trials.space.population {
            Population::Reference => (rate, rate),
            Population::Masks => (tally.exact_lower(risk), tally.exact_upper(risk)),
        };
        let enough = bounds.0 >= trials.settings.precision;
        let status = if enough { Status::NoConditionNeeded } else { Status::NotReached };
        Self {
            rule: Conjunction::default(),
            status,
            purpose: Purpose::Certify,
            tally,
            bounds,
            cut_short: false,
        }
    }

    fn from_samples(trials: &Trials<'_>, purpose: Purpose, rule: &Conjunction, risk: f64) -> Self {
        let tally = trials.tally(purpose, rule);
        let bounds = (tally.exact_lower(risk), tally.exact_upper(risk));
        let status = if bounds.0 >= trials.settings.precision {
            Status::Certified
        } else {
            Status::NotReached
        };
        Self { rule: rule.clone(), status, purpose, tally, bounds, cut_short: false }
    }

    fn is_refuted(&self, trials: &Trials<'_>) -> bool {
        self.bounds.1 < trials.settings.precision
    }
}

/// Up to three rules that are tested in turn, until one is certified.
///
/// By the union bound over every rule and look, the chance that any lower bound is too high is at
/// most δ.
#[derive(Default)]
pub(crate) struct Attempts {
    made: usize,
    best: Option<Verdict>,
}

impl Attempts {
    /// Whether another rule is worth testing.
    pub fn is_open(&self) -> bool {
        self.best.as_ref().is_none_or(|best| best.status == Status::NotReached)
    }

    pub async fn make(&mut self, trials: &mut Trials<'_>, rule: &Conjunction) -> Result<()> {
        let risk = risk_of_each_look(trials.settings.delta, self.made);
        test(trials, rule, risk).await.map(|verdict| self.record(verdict))
    }

    fn record(&mut self, verdict: Verdict) {
        let status = verdict.status;
        let better = self.best.take().filter(|best| best.bounds.0 >= verdict.bounds.0);
        self.best = Some(Verdict { status, ..better.unwrap_or(verdict) });
        self.made += 1;
    }

    /// The rule that is certified, or else the one with the best lower bound.
    pub fn verdict(self) -> Verdict {
        self.best.expect("there is a rule to certify")
    }
}

fn risk_of_each_look(delta: f64, attempt: usize) -> f64 {
    delta * SHARES_OF_DELTA[attempt] / f64::from(LOOKS)
}

async fn test(trials: &mut Trials<'_>, rule: &Conjunction, risk: f64) -> Result<Verdict> {
    if rule.is_empty() {
        return Ok(Verdict::of_empty_rule(trials));
    }
    let first = trials.samples_to_expect(20.0).max(400);
    let mut look = 0;
    loop {
        let affordable = trials.tally(Purpose::Certify, rule).samples + trials.room();
        let wanted = first << look;
        trials.reach(Purpose::Certify, rule, wanted.min(affordable)).await?;
        let mut verdict = Verdict::from_samples(trials, Purpose::Certify, rule, risk);
        look += 1;
        if verdict.status == Status::Certified || verdict.is_refuted(trials) {
            return Ok(verdict);
        }
        if affordable < wanted {
            verdict.status = Status::BudgetSpent;
        }
        if affordable < wanted || look == LOOKS {
            return Ok(verdict);
        }
    }
}

/// One look at a rule that was fixed beforehand, with all of δ.
pub(crate) async fn score(trials: &mut Trials<'_>, rule: &Conjunction) -> Result<Verdict> {
    if rule.is_empty() {
        return Ok(Verdict::of_empty_rule(trials));
    }
    let (wanted, room) = (trials.samples_to_expect(500.0).max(10_000), trials.room());
    trials.reach(Purpose::Score, rule, wanted.min(room)).await?;
    let mut verdict = Verdict::from_samples(trials, Purpose::Score, rule, trials.settings.delta);
    if room < wanted && verdict.status == Status::NotReached && !verdict.is_refuted(trials) {
        verdict.status = Status::BudgetSpent;
    }
    Ok(verdict)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_the_looks_together_risk_no_more_than_delta() {
        let rules = (0..SHARES_OF_DELTA.len()).map(|attempt| risk_of_each_look(1.0, attempt));
        assert!(SHARE_OF_EMPTY_RULE + f64::from(LOOKS) * rules.sum::<f64>() <= 1.0 + 1e-15);
    }

    #[test]
    fn of_rules_that_all_fail_the_one_with_the_best_lower_bound_is_kept() {
        let mut attempts = Attempts::default();
        for lower in [0.7, 0.9, 0.8] {
            let (rule, tally) = Default::default();
            let (status, purpose) = (Status::NotReached, Purpose::Certify);
            let bounds = (lower, 0.94);
            attempts.record(Verdict { rule, status, purpose, tally, bounds, cut_short: false });
        }
        assert_eq!(attempts.verdict().bounds.0, 0.9);
    }
}
