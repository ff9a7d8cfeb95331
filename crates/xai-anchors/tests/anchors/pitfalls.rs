//! Small inputs on which other tools give a wrong answer.

use ndarray::ArrayView2;
use xai_anchors::{
    Anchors, AnchorsBuilder, Condition, Error, FnModel, Op, Outputs, Rule, Status, Table, Value,
    WarningKind,
};

use crate::{classifier, coin, explain, uniform};

#[test]
fn a_class_that_nearly_every_row_gets_needs_no_condition() {
    let data = Table::builder().integer("x", 1..=100).build().unwrap();
    let found = explain(Anchors::builder(), |x| x[0] == 100.0, &data, &[7.0]);
    assert_eq!(
        (found.status, found.base_rate, found.coverage),
        (Status::NoConditionNeeded, 0.99, 1.0)
    );
    assert_eq!(found.counter_examples[0].reference_row, Some(99));
    insta::assert_snapshot!(found);
}

#[test]
fn a_threshold_inside_a_bin_is_found() {
    let data = uniform(2000, 3);
    for (boundary, cell) in [(0.9, 0.95), (0.99, 0.998)] {
        let found = explain(Anchors::builder(), |x| x[1] > boundary, &data, &[0.5, cell, 0.5]);
        let [Condition { feature, op: Op::Above, value: Value::Number(threshold), .. }] =
            found.rule.conditions()
        else {
            panic!("{found}")
        };
        assert!(
            &**feature == "x1"
                && (threshold - boundary).abs() < 0.01
                && found.status == Status::Certified,
            "{found}"
        );
    }
    let quartiles = explain(AnchorsBuilder::thesis(), |x| x[1] > 0.9, &data, &[0.5, 0.95, 0.5]);
    assert!(quartiles.status == Status::NotReached && (quartiles.precision - 0.4).abs() < 0.15);
    insta::assert_snapshot!(explain(Anchors::builder(), |x| x[1] > 0.9, &data, &[0.5, 0.95, 0.5]));
}

#[test]
fn when_no_rule_is_precise_enough_the_best_comes_with_its_bounds() {
    let f = |x: &[f64]| coin(x, if x[0] > 0.5 { 0.8 } else { 0.1 });
    let data = uniform(20_000, 3);
    let row = data.rows().find(|row| row[0] > 0.8 && f(row)).unwrap();
    let found = explain(Anchors::builder().budget(50_000), f, &data, row.cells());
    assert!(found.status == Status::NotReached && found.run.model_rows <= 50_000, "{found}");
    assert!(
        found.precision_lower < 0.8 && 0.8 < found.precision_upper && found.precision_upper < 0.95
    );
    assert!(&*found.effects[0].feature == "x0" && found.run.has_warning(WarningKind::Uncertified));
    insta::assert_snapshot!(found);
}

#[test]
fn probabilities_are_never_compared_as_labels() {
    let data = uniform(500, 2);
    let probability = |rows: ArrayView2<'_, f64>| rows.column(0).to_owned();
    let found =
        Anchors::new(FnModel::new(Outputs::probabilities(["no", "yes"]), probability), &data)
            .unwrap()
            .explain([0.9, 0.5])
            .unwrap();
    assert_eq!(found, explain(Anchors::builder(), |x| x[0] > 0.5, &data, &[0.9, 0.5]));

    let undeclared = Anchors::new(FnModel::new(Outputs::labels(["no", "yes"]), probability), &data);
    assert!(
        matches!(undeclared, Err(Error::ModelOutput(cause)) if cause.contains("declared to return labels"))
    );
    assert!(matches!(
        Anchors::new(FnModel::new(Outputs::regression("y"), probability), &data),
        Err(Error::Unsupported(_))
    ));
}

#[test]
fn coverage_is_counted_and_not_sampled() {
    let data = Table::builder().integer("x", 1..=100).build().unwrap();
    let found = explain(Anchors::builder(), |x| x[0] <= 25.0, &data, &[3.0]);
    assert_eq!(
        (found.rule.to_string(), found.coverage, found.covered_rows),
        ("x <= 25".into(), 0.25, 25)
    );
}

#[test]
fn rules_speak_of_levels_and_missing_values_and_apply_to_new_rows() {
    let incomes = (0..120).map(|i| if i % 4 == 0 { f64::NAN } else { f64::from(i) });
    let data = Table::builder()
        .continuous("income", incomes)
        .categorical("job", ["clerk", "nurse", "pilot"].repeat(40));
    let found = explain(
        Anchors::builder(),
        |x| x[0].is_nan() && x[1] == 2.0,
        &data.build().unwrap(),
        &[f64::NAN, 2.0],
    );
    assert_eq!(
        found.rule,
        Rule::new([Condition::missing("income"), Condition::equals("job", "pilot")])
    );

    // Another order of columns, and other codes for the levels.
    let new = Table::builder()
        .categorical("job", ["pilot", "pilot", "welder"])
        .continuous("income", [f64::NAN, 3.0, f64::NAN]);
    assert_eq!(found.rule.covers(&new.build().unwrap()).unwrap(), [true, false, false]);
}

#[test]
fn a_printed_rule_is_true_of_its_row() {
    let data = Table::builder().continuous("x", [0.001, 0.002, 0.003, 0.004]).build().unwrap();
    let found = explain(Anchors::builder(), |x| x[0] == 0.002, &data, &[0.002]);
    assert_eq!(found.rule.to_string(), "0.001 < x <= 0.002");
}

#[test]
fn a_value_beyond_the_reference_data_gets_a_rule_and_a_warning() {
    let found = explain(Anchors::builder(), |x| x[0] > 50.0, &uniform(200, 2), &[100.0, 0.5]);
    assert_eq!((found.rule.to_string(), found.status), ("x0 = 100".into(), Status::Certified));
    assert!(found.reference_precision.is_none() && found.run.has_warning(WarningKind::LowCoverage));
}

#[test]
fn samples_keep_whole_numbers_whole_and_one_hot_groups_one_hot() {
    let data = Table::builder()
        .integer("week", (0..156).map(|i| i % 52 + 1))
        .integer("red", [1, 0, 0].repeat(52))
        .integer("blue", [0, 1, 0].repeat(52))
        .integer("grey", [0, 0, 1].repeat(52));
    let data = data.build().unwrap().with_group("colour", ["red", "blue", "grey"]).unwrap();
    let model = classifier(|x| {
        assert!(
            x[0].fract() == 0.0 && (1.0..=52.0).contains(&x[0]) && x[1] + x[2] + x[3] == 1.0,
            "{x:?}"
        );
        x[0] > 40.0 && x[2] == 1.0
    });
    let found = Anchors::new(model, &data).unwrap().explain([45.0, 0.0, 1.0, 0.0]).unwrap();
    assert_eq!((found.status, found.covered_rows), (Status::Certified, 12));
    assert_eq!(
        found.effects.iter().map(|effect| &*effect.feature).collect::<Vec<_>>(),
        ["week", "colour"]
    );
}
