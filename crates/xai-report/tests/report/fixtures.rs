//! Explanations whose every number is known.

use std::sync::Arc;

use xai_core::{
    Basis, Condition, Fidelity, Rule, Run, Status, SurrogateModel, internal::construct,
};
use xai_report::{
    Anchor, Attribution, Explanation, Record, Scale, Schema, Summary, Surrogate, Value, Warning,
    WarningKind,
};

pub const MARKUP: &str = "</script><b>x";

/// Each feature's name, attribution and margin of error, from a base of 0.5.
pub fn shares(features: &[(&str, f64, Option<f64>)]) -> Attribution {
    let schema = Schema::continuous(features.iter().map(|feature| feature.0)).unwrap();
    let (row, values): (Vec<_>, Vec<_>) =
        (1..).map(f64::from).zip(features.iter().map(|f| f.1)).unzip();
    let mut new =
        Attribution::new(&schema, &row, "declined", Scale::Probability, 0.5, &values).unwrap();
    for (feature, &(.., margin)) in new.features.iter_mut().zip(features) {
        (feature.margin_of_error, feature.std_error) = (margin, margin.map(|margin| margin / 2.0));
    }
    new
}

pub fn applicant() -> Attribution {
    let mut applicant = shares(&[
        ("age", 0.01, Some(0.02)),
        ("income", 0.3, Some(0.05)),
        ("housing", -0.2, Some(0.01)),
        ("年収", 0.1, Some(0.0)),
        ("debt", -0.04, Some(0.01)),
    ]);
    applicant.features[2].value = "own".into();
    applicant.features[3].value = Value::Missing;
    applicant
}

pub fn warned(mut attribution: Attribution, kind: WarningKind) -> Attribution {
    attribution.run.warnings.push(Warning::new(kind, format!("{kind:?} at {MARKUP}")));
    attribution
}

pub fn compared_with(mut attribution: Attribution, group: &str) -> Attribution {
    Arc::make_mut(&mut attribution.run.settings).insert("reference".into(), group.into());
    attribution
}

/// Its shares lead to 0.67, where the model gives 0.9. A poor fit is warned of, as by LIME.
fn surrogate(held_out_r2: f64, model: SurrogateModel) -> Surrogate {
    let (mut attribution, mut fidelity) = (applicant(), Fidelity::default());
    attribution.prediction = 0.9;
    if held_out_r2 < 0.5 {
        attribution.run.warnings.push(Warning::new(WarningKind::PoorFit, "the fit is poor"));
    }
    (fidelity.held_out_r2, fidelity.effective_samples) = (held_out_r2, 13.0);
    construct::surrogate(attribution, fidelity, model)
}

pub fn linear(held_out_r2: f64) -> Surrogate {
    let slope = Basis::Standardised { column: "income".into(), mean: 40.0, std_dev: 20.0 };
    let owns = Basis::Holds(Rule::new([Condition::equals("housing", "own")]));
    let terms = vec![
        construct::term("income".into(), slope, -0.4, 0.05),
        construct::term("housing".into(), owns, 0.2, 0.01),
    ];
    surrogate(held_out_r2, construct::linear(0.5, terms))
}

pub fn tree(held_out_r2: f64) -> Surrogate {
    let path = vec![
        construct::step(Condition::at_most("income", 30.25), true, 0.8),
        construct::step(Condition::equals("housing", "rent"), false, 0.67),
    ];
    let importances = vec![("income".into(), 0.75), ("housing".into(), 0.25)];
    surrogate(
        held_out_r2,
        construct::tree(vec![construct::node(0.5, 1.0, None)], path, importances),
    )
}

pub fn anchor(status: Status) -> Anchor {
    let (low, high) = (Condition::above("income", 0.00123456), Condition::at_most("income", 30.0));
    let rule = Rule::new([low, high, Condition::equals("housing", "rent")]);
    let mut anchor = construct::anchor("declined".into(), status, rule, Run::new("anchors"));
    (anchor.precision_lower, anchor.precision, anchor.precision_upper) = (0.95099, 0.97, 0.98001);
    (anchor.precision_samples, anchor.coverage, anchor.covered_rows) = (2000, 0.25, 25);
    (anchor.reference_precision, anchor.base_rate) = (Some(0.9996), 0.3);
    anchor.effects = vec![
        construct::effect("income".into(), Some(0.4)),
        construct::effect("housing".into(), None),
    ];
    let schema = Schema::continuous(["income", MARKUP]).unwrap();
    anchor.counter_examples =
        vec![construct::counter_example(&schema, &[29.0, f64::NAN], Some(7), "approved".into())];
    anchor
}

pub fn one_of_each_kind() -> [Explanation; 4] {
    [applicant().into(), linear(0.9).into(), tree(0.9).into(), anchor(Status::Certified).into()]
}

/// Row `row` of a population in which `x` gets twice its value, `level` is one of three, and `gappy`
/// is missing in every fifth row.
pub fn member(row: u64) -> Attribution {
    let (x, level) = ((row as f64).sin(), (row % 3) as usize);
    let gappy = if row.is_multiple_of(5) { f64::NAN } else { (row as f64 * 0.3).cos() };
    let mut member = shares(&[
        ("level", level as f64 - 1.0, Some(0.0)),
        ("x", 2.0 * x, Some(0.1)),
        ("gappy", if gappy.is_nan() { 0.75 } else { gappy / 4.0 }, Some(0.0)),
    ]);
    let values = [["low", "mid", MARKUP][level].into(), x.into(), gappy.into()];
    member.features.iter_mut().zip(values).for_each(|(feature, value)| feature.value = value);
    member
}

pub fn records(explanations: impl IntoIterator<Item: Into<Explanation>>) -> Vec<Record> {
    (0..).zip(explanations).map(|(row, explanation)| Record::new(row, explanation)).collect()
}

pub fn summary(records: &[Record]) -> Summary {
    let mut summary = Summary::new();
    records.iter().for_each(|record| summary.push(record).unwrap());
    summary
}
