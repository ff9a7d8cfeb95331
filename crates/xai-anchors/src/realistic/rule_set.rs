//! A few rules that together cover most of a class's decisions.
//!
//! Rules are searched for around some of the class's rows, and then chosen greedily by what each adds.
//! Precise rules need not be precise together, since their hits overlap more than their misses do. So it
//! is their union that is tested.

use std::{collections::HashSet, sync::Arc};

use xai_core::{
    Error, HeldOut, Result, RuleSet, Run, Warning, WarningKind,
    internal::{construct, contract::Noise, random::StreamKey, stats::argmax},
};

use super::{
    Realistic,
    certificate::{Candidate, Jury, Round},
    proxies,
    search::{Found, LEVELS, prices, risk},
    summary::stated,
};
use crate::{bits::Bits, bounds::Tally, conjunction::Conjunction, trials::Trials};

/// How many of the class's rows are searched around.
const SEEDS: usize = 200;
/// A further rule must cover this share of the class's rows that no earlier one does.
const LEAST_ADDITION: f64 = 0.01;

/// Some rules by their places in a list, and what the searched rows say of their union.
#[derive(Clone, PartialEq)]
struct Union {
    members: Vec<usize>,
    tally: Tally,
}

impl Realistic {
    pub async fn rule_set(
        &self,
        trials: &mut Trials<'_>,
        max_rules: usize,
        label: Arc<str>,
        run: Run,
        noise: Option<Noise>,
    ) -> Result<RuleSet> {
        let (space, class) = (trials.space, trials.label);
        let found = self.rules_of_class(trials);
        if found.is_empty() {
            return Err(Error::Unsupported(format!(
                "no rule for {label:?} was found: too few rows get that class, or min_coverage is too high"
            )));
        }
        let unions = self.unions(&found, class, trials.settings.precision, max_rules);
        let joined = |union: &Union| {
            let each = union.members.iter().map(|&at| self.candidate(trials, &found[at]));
            let all = each.reduce(|a, b| Candidate {
                reference: a.reference.or(&b.reference),
                generated: a.generated.or(&b.generated),
                ..a
            });
            Candidate { searched: union.tally, ..all.expect("a union has a rule") }
        };
        let jury = Jury::new(self, space, class, None);
        let certificate =
            jury.decide(&Vec::from_iter(unions.iter().map(joined)), trials.settings, Round::Only);
        let mut joint = stated(&certificate, label, trials, run);
        trials.charge(self.model_rows);
        trials.allow(1.0);

        let all = jury.on_real_rows(&space.meeting(&Conjunction::default()));
        let held_out = |rows: &Bits| {
            let (mut counts, own) = (HeldOut::default(), jury.on_real_rows(rows));
            (counts.rows, counts.class_rows) = (all.samples, all.hits);
            (counts.covered_rows, counts.agreeing_rows) = (own.samples, own.hits);
            counts
        };
        let (mut rules, mut covered) = (Vec::new(), Bits::of(space.labels().len(), []));
        for rule in unions[certificate.index].members.iter().map(|&at| &found[at].rule) {
            let (own, features) = (space.meeting(rule), space.features_of(rule));
            covered = covered.or(&own);
            let named = space.named(rule, features.iter().copied());
            let mut listed = construct::listed_rule(named, held_out(&own), held_out(&covered));
            listed.independent_precision = proxies::independent_precision(trials, rule).await?;
            for feature in features {
                if self.is_proxy(trials, rule, feature).await? {
                    listed.proxies.push(space.schema().features()[feature].name().into());
                }
            }
            if let Some(message) =
                proxies::warning(&Vec::from_iter(listed.proxies.iter().map(|name| &**name)))
            {
                let message = format!("in rule {}, {message}", rules.len() + 1);
                joint.run.warnings.push(Warning::new(WarningKind::Proxy, message));
            }
            rules.push(listed);
        }
        let share = held_out(&covered).class_coverage();
        if share.is_none_or(|share| share < 0.5) {
            let message = match share {
                Some(_) => {
                    "the rules cover under half of this class's held-out rows; try a larger max_rules or a lower precision"
                }
                None => "no held-out row gets this class; give more reference rows",
            };
            joint.run.warnings.push(Warning::new(WarningKind::LowCoverage, message));
        }
        joint.run.model_rows = trials.spent();
        noise.inspect(|noise| noise.withhold_certificate(&mut joint));
        Ok(construct::rule_set(joint, rules))
    }

    /// The different rules that the search finds for the first searched rows of the class.
    fn rules_of_class(&self, trials: &Trials<'_>) -> Vec<Found> {
        let (pool, label, limits) = (&self.searched, trials.label, &trials.space.limits);
        let seeds = pool.of_class(label).rows().take(SEEDS).map(|row| pool.rows().row(row).cells());
        let found = seeds.flat_map(|row| {
            self.search(row, label, trials.settings.precision, limits, Round::Only)
        });
        let mut seen = HashSet::new();
        let found = found.filter(|found| seen.insert(found.rule.key_under(StreamKey::new(0, ""))));
        // Coverage on the searched rows is checked by the search. That on the reference rows involves
        // the held-out ones, and so may play no part in choosing candidates.
        found.collect()
    }

    /// The union that covers most of the class at each level of precision, from the narrowest on.
    fn unions(&self, found: &[Found], label: usize, tau: f64, max_rules: usize) -> Vec<Union> {
        let rows = Vec::from_iter(found.iter().map(|found| self.searched.meeting(&found.rule)));
        let base = self.measured(Conjunction::default(), label).tally;
        let mut unions = Vec::new();
        for level in LEVELS.iter().rev() {
            let choose =
                |price| self.choose(found, &rows, label, (level * (1.0 - tau), price), max_rules);
            let chosen = prices(base, tau).into_iter().filter_map(choose);
            unions.extend(
                chosen.reduce(
                    |best, next| if next.tally.hits > best.tally.hits { next } else { best },
                ),
            );
        }
        unions.dedup();
        unions.sort_by_key(|union| union.tally.samples);
        if unions.is_empty() {
            let best = argmax(found.iter().map(|own| -risk(own.tally.hits as f64, own.misses())));
            unions.push(Union { members: vec![best], tally: found[best].tally });
        }
        unions
    }

    /// Adds the rule that gains most at this `price` of a miss, for as long as the union's share of
    /// misses is `allowed`. `rows` are those that each rule covers.
    fn choose(
        &self,
        found: &[Found],
        rows: &[Bits],
        label: usize,
        (allowed, price): (f64, f64),
        max_rules: usize,
    ) -> Option<Union> {
        let (class, mut open) =
            (self.searched.of_class(label), self.searched.meeting(&Conjunction::default()));
        let (mut members, mut tally) = (Vec::new(), Tally::default());
        let least = LEAST_ADDITION * class.count() as f64;
        while members.len() < max_rules {
            let open_hits = open.and(class);
            let options = (0..found.len()).filter_map(|at| {
                let hits = rows[at].count_shared(&open_hits);
                let misses = rows[at].count_shared(&open) - hits;
                let joint =
                    Tally { hits: tally.hits + hits, samples: tally.samples + hits + misses };
                let is_precise =
                    risk(joint.hits as f64, (joint.samples - joint.hits) as f64) <= allowed;
                (is_precise && hits as f64 >= least)
                    .then(|| (found[at].gain(hits as f64, misses as f64, price), at, joint))
            });
            let Some((_, at, joint)) =
                options.reduce(|best, next| if next.0 > best.0 { next } else { best })
            else {
                break;
            };
            members.push(at);
            (open, tally) = (open.and_not(&rows[at]), joint);
        }
        // A later rule may take in all of an earlier one.
        for at in members.clone() {
            let others = members.iter().filter(|&&other| other != at);
            if others.fold(rows[at].clone(), |own, &other| own.and_not(&rows[other])).count() == 0 {
                members.retain(|&other| other != at);
            }
        }
        (!members.is_empty()).then_some(Union { members, tally })
    }
}
