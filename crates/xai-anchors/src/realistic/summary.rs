//! From a row, or a user's rule, to the result that people read.

use std::sync::Arc;

use xai_core::{
    Anchor, MeasuredOn, Result, Rule, Run, Status, Warning, WarningKind,
    internal::{construct, contract::Noise, predicate::Predicate, text::printable},
};

use super::{
    Realistic,
    certificate::{Candidate, Certificate, Jury, Round},
    proxies,
    search::Found,
};
use crate::{conjunction::Conjunction, space::Space, summary::on_real_rows, trials::Trials};

impl Realistic {
    /// The widest rule for `row` that can be certified.
    pub async fn explain(
        &self,
        trials: &mut Trials<'_>,
        row: &[f64],
        classes: &[Arc<str>],
        run: Run,
        noise: Option<Noise>,
    ) -> Result<Anchor> {
        let (space, label) = (trials.space, trials.label);
        let jury = Jury::new(self, space, label, Some(row));
        let (mut rule, mut certificate) = self.widest_rule(trials, &jury, row, Round::First);
        if certificate.status == Status::NotReached {
            let second = self.widest_rule(trials, &jury, row, Round::Second);
            if second.1.status != Status::NotReached {
                (rule, certificate) = second;
            }
        }
        let mut anchor = self.summarise(trials, &jury, &rule, &certificate, classes, run).await?;
        anchor.run.warnings.extend(unseen_levels(space, &rule, row));
        noise.inspect(|noise| noise.withhold_certificate(&mut anchor));
        Ok(anchor)
    }

    /// The widest certified rule of one round, or else the one that came closest.
    fn widest_rule(
        &self,
        trials: &Trials<'_>,
        jury: &Jury<'_>,
        row: &[f64],
        round: Round,
    ) -> (Conjunction, Certificate) {
        let (space, label) = (trials.space, trials.label);
        let mut found = self.search(row, label, trials.settings.precision, &space.limits, round);
        // The empty rule meets any limit, so there is always a rule to give.
        if found.iter().all(|found| !found.rule.is_empty()) {
            found.push(self.measured(Conjunction::default(), label));
        }
        let candidates = found.iter().map(|found| Candidate {
            is_allowed: space.allows(&found.rule),
            ..self.candidate(trials, found)
        });
        let certificate = jury.decide(&Vec::from_iter(candidates), trials.settings, round);
        (found.swap_remove(certificate.index).rule, certificate)
    }

    /// Tests a rule that the user has chosen.
    pub async fn score(
        &self,
        trials: &mut Trials<'_>,
        rule: &Conjunction,
        classes: &[Arc<str>],
        run: Run,
        noise: Option<Noise>,
    ) -> Result<Anchor> {
        let jury = Jury::new(self, trials.space, trials.label, None);
        let candidate = self.candidate(trials, &self.measured(rule.clone(), trials.label));
        let certificate = jury.decide(&[candidate], trials.settings, Round::Only);
        let mut anchor = self.summarise(trials, &jury, rule, &certificate, classes, run).await?;
        noise.inspect(|noise| noise.withhold_certificate(&mut anchor));
        Ok(anchor)
    }

    pub(super) fn candidate(&self, trials: &Trials<'_>, found: &Found) -> Candidate {
        Candidate {
            searched: found.tally,
            reference: trials.space.meeting(&found.rule),
            generated: self.generated.meeting(&found.rule),
            is_allowed: true,
        }
    }

    async fn summarise(
        &self,
        trials: &mut Trials<'_>,
        jury: &Jury<'_>,
        rule: &Conjunction,
        certificate: &Certificate,
        classes: &[Arc<str>],
        run: Run,
    ) -> Result<Anchor> {
        let (space, label) = (trials.space, trials.label);
        trials.charge(self.model_rows);
        trials.allow(1.0);
        let mut anchor = stated(certificate, classes[label].clone(), trials, run);
        if rule.is_empty() && anchor.status == Status::Certified {
            anchor.status = Status::NoConditionNeeded;
        }
        anchor.independent_precision = proxies::independent_precision(trials, rule).await?;

        let mut effects = Vec::new();
        for feature in space.features_of(rule) {
            let shorter = space.without_feature(rule, feature);
            let tally = match certificate.measured_on {
                MeasuredOn::RealRows => jury.on_real_rows(&space.meeting(&shorter)),
                _ => jury.on_generated_rows(&self.generated.meeting(&shorter)),
            };
            let name = space.schema().features()[feature].name();
            let mut effect =
                construct::effect(name.into(), (tally.samples > 0).then(|| tally.mean()));
            effect.is_proxy = self.is_proxy(trials, rule, feature).await?;
            effects.push((feature, effect));
        }
        let without =
            |effect: &xai_core::FeatureEffect| effect.precision_without.unwrap_or(f64::INFINITY);
        effects.sort_by(|a, b| without(&a.1).total_cmp(&without(&b.1)));
        anchor.rule = space.named(rule, effects.iter().map(|&(feature, _)| feature));
        anchor.effects = effects.into_iter().map(|(_, effect)| effect).collect();

        (anchor.base_rate, anchor.coverage) = (space.base_rate(label), trials.coverage(rule));
        let shortage = on_real_rows(trials, rule, classes, &mut anchor).shortage();
        let proxies =
            anchor.effects.iter().filter(|effect| effect.is_proxy).map(|effect| &*effect.feature);
        let proxies = proxies::warning(&Vec::from_iter(proxies));
        anchor
            .run
            .warnings
            .extend(shortage.map(|message| Warning::new(WarningKind::LowCoverage, message)));
        anchor
            .run
            .warnings
            .extend(proxies.map(|message| Warning::new(WarningKind::Proxy, message)));
        anchor.run.model_rows = trials.spent();
        Ok(anchor)
    }
}

/// A rule holds for the reference rows that meet it, and they show nothing about a level that they lack.
fn unseen_levels(space: &Space, rule: &Conjunction, row: &[f64]) -> Vec<Warning> {
    let (schema, features) = (space.schema(), space.features_of(rule));
    let columns = features.iter().flat_map(|&feature| schema.features()[feature].columns());
    let is_unseen = |&&at: &&usize| {
        let same = Predicate::same_as(at, row[at]);
        schema.columns()[at].levels().is_some()
            && !space.data().rows().any(|other| same.holds(other.cells()))
    };
    let warning = |&at: &usize| {
        let name = printable(schema.columns()[at].name());
        let message = format!(
            "no reference row has this row's {name}, so the rule is untested on rows like it"
        );
        Warning::new(WarningKind::UnseenValue, message)
    };
    columns.filter(is_unseen).map(warning).collect()
}

/// An anchor that has only what the certificate says.
pub(super) fn stated(
    certificate: &Certificate,
    label: Arc<str>,
    trials: &Trials<'_>,
    run: Run,
) -> Anchor {
    let mut anchor = construct::anchor(label, certificate.status, Rule::default(), run);
    (anchor.precision, anchor.precision_samples) =
        (certificate.tally.mean(), certificate.tally.samples);
    (anchor.precision_lower, anchor.precision_upper) = certificate.bounds;
    anchor.measured_on = certificate.measured_on;
    if certificate.status == Status::NotReached {
        anchor.run.warnings.push(crate::summary::not_shown(trials));
    }
    if certificate.is_vetoed {
        let message = format!(
            "it passed on {}s, but its precision on all the real rows that it covers is below {}",
            certificate.measured_on.noun(),
            trials.settings.precision
        );
        anchor.run.warnings.push(Warning::new(WarningKind::WorseOnRealRows, message));
    }
    anchor
}
