//! From a verdict to the result that people read.

use std::sync::Arc;

use xai_core::{
    Anchor, Result, Rule, Run, Status, Stop, Warning, WarningKind,
    internal::{construct, contract::Noise},
};

use crate::{
    conjunction::Conjunction,
    real_rows::RealRows,
    space::Population,
    trials::{Purpose, Sample, Trials},
    verdict::Verdict,
};

const COUNTER_EXAMPLES: usize = 3;
const EFFECT_SAMPLES: u64 = 400;

pub(crate) async fn summarise(
    trials: &mut Trials<'_>,
    verdict: Verdict,
    classes: &[Arc<str>],
    run: Run,
    noise: Option<Noise>,
) -> Result<Anchor> {
    let (space, label, rule) = (trials.space, trials.label, &verdict.rule);
    let schema = space.schema();
    let effects = effects(trials, rule).await?;
    let in_order = effects.iter().flat_map(|&(feature, _)| {
        rule.predicates().iter().filter(move |&&predicate| space.feature_of(predicate) == feature)
    });
    let named = Rule::new(in_order.map(|predicate| predicate.to_condition(schema)));

    let mut anchor = construct::anchor(classes[label].clone(), verdict.status, named, run);
    (anchor.precision, anchor.precision_samples) = (verdict.tally.mean(), verdict.tally.samples);
    (anchor.precision_lower, anchor.precision_upper) = verdict.bounds;
    anchor.base_rate = space.base_rate(label);
    if rule.is_empty() {
        // The empty rule's samples are the reference rows, whose weights a tally cannot hold.
        anchor.precision = anchor.base_rate;
    }
    anchor.effects = (effects.into_iter())
        .map(|(feature, without)| {
            construct::effect(schema.features()[feature].name().into(), without)
        })
        .collect();

    anchor.coverage = trials.coverage(rule);
    let is_table = space.population == Population::Reference;
    let real = is_table.then(|| on_real_rows(trials, rule, classes, &mut anchor));
    let misses = trials.samples(verdict.purpose, rule, |class| class != label)?;
    for Sample { cells, class } in misses.take(COUNTER_EXAMPLES) {
        let example = construct::counter_example(schema, &cells, None, classes[class].clone());
        let shown = &mut anchor.counter_examples;
        if shown.len() < COUNTER_EXAMPLES
            && shown.iter().all(|other| other.values != example.values)
        {
            shown.push(example);
        }
    }

    anchor.run.model_rows = trials.spent();
    anchor.run.warnings = warnings(trials, &verdict, real);
    anchor.run.stop = match verdict.status {
        Status::BudgetSpent => Stop::BudgetSpent,
        Status::NoConditionNeeded if is_table => Stop::Exact,
        _ if verdict.cut_short => Stop::BudgetSpent,
        _ => Stop::Finished,
    };
    noise.inspect(|noise| noise.withhold_certificate(&mut anchor));
    Ok(anchor)
}

/// Fills in what the reference rows say of the rule.
fn on_real_rows(
    trials: &Trials<'_>,
    rule: &Conjunction,
    classes: &[Arc<str>],
    anchor: &mut Anchor,
) -> RealRows {
    let (space, rows) = (trials.space, trials.space.covered(rule));
    let misses = rows.iter().filter(|&&row| space.labels()[row] != trials.label);
    anchor.counter_examples.extend(misses.take(COUNTER_EXAMPLES).map(|&row| {
        let (cells, class) = (space.data().row(row).cells(), classes[space.labels()[row]].clone());
        construct::counter_example(space.schema(), cells, Some(space.position(row)), class)
    }));
    let real = RealRows::new(space, &rows, trials.label);
    (anchor.covered_rows, anchor.reference_precision) = (rows.len() as u64, real.precision());
    real
}

/// Each of the rule's features with the precision left without it, lowest first.
async fn effects(trials: &mut Trials<'_>, rule: &Conjunction) -> Result<Vec<(usize, Option<f64>)>> {
    trials.allow(1.0);
    let (space, features) = (trials.space, trials.space.features_of(rule));
    let shorter: Vec<_> =
        features.iter().map(|&feature| space.without_feature(rule, feature)).collect();
    for samples in [1, EFFECT_SAMPLES] {
        let goals: Vec<_> =
            shorter.iter().filter(|rule| !rule.is_empty()).map(|rule| (rule, samples)).collect();
        trials.reach_all(Purpose::Search, &goals).await?;
    }
    let precision = |rule: &Conjunction| match trials.tally(Purpose::Search, rule) {
        _ if rule.is_empty() => Some(space.base_rate(trials.label)),
        tally => (tally.samples > 0).then(|| tally.mean()),
    };
    let mut effects: Vec<_> = features.into_iter().zip(shorter.iter().map(precision)).collect();
    effects.sort_by(|a, b| a.1.unwrap_or(f64::INFINITY).total_cmp(&b.1.unwrap_or(f64::INFINITY)));
    Ok(effects)
}

fn warnings(trials: &Trials<'_>, verdict: &Verdict, real: Option<RealRows>) -> Vec<Warning> {
    let (tau, mut warnings) = (trials.settings.precision, Vec::new());
    let mut warn = |kind, message| warnings.push(Warning::new(kind, message));
    let status = verdict.status;
    match status {
        Status::Certified if verdict.cut_short => warn(
            WarningKind::CutShort,
            "the rule holds, but the budget ran out, so it may have conditions that it does not need".into(),
        ),
        Status::Certified | Status::NoConditionNeeded => {}
        Status::Accepted => warn(
            WarningKind::Uncertified,
            "the precision comes from the samples that chose the rule, so it is overstated".into(),
        ),
        _ => warn(
            WarningKind::Uncertified,
            format!("the rule was not shown to have precision {tau}"),
        ),
    }
    if let Some(real) = real {
        if status == Status::Certified
            && let Some(message) = real.refutation(tau, trials.settings.delta)
        {
            warn(WarningKind::WorseOnRealRows, message);
        }
        if let Some(message) = real.shortage() {
            warn(WarningKind::LowCoverage, message);
        }
    }
    warnings
}
