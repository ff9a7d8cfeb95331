//! What a certificate promises.

use xai_anchors::{Anchors, AnchorsBuilder, Condition, Rule, Status, Table, Value, WarningKind};

use crate::{classifier, coin, explain, uniform};

/// Every rule here has a precision a hair below τ at best, so every certificate is a false one.
#[test]
fn rules_just_below_tau_are_certified_less_often_than_delta_and_the_thesis_accepts_them() {
    let f = |x: &[f64]| x[0] > 0.5 && coin(x, 0.945);
    let data = uniform(50_000, 3);
    let row = data.rows().find(|row| row[0] > 0.8 && f(row)).unwrap();
    let share = |settings: AnchorsBuilder, status| {
        (0..40)
            .filter(|&seed| {
                explain(settings.clone().seed(seed), f, &data, row.cells()).status == status
            })
            .count() as f64
            / 40.0
    };
    assert!(share(Anchors::builder(), Status::Certified) <= 0.05);
    assert!(share(AnchorsBuilder::thesis(), Status::Accepted) > 0.5);
}

#[test]
fn the_lower_bound_of_a_found_rule_is_below_its_true_precision() {
    // With one column, a rule's samples are just the reference values that it covers.
    let (data, f) = (uniform(3000, 1), |x: &[f64]| coin(x, (1.25 * x[0]).min(1.0)));
    let mut too_high = 0;
    for seed in 0..100 {
        let found = explain(Anchors::builder().seed(seed), f, &data, &[0.99]);
        assert!(
            found.status == Status::Certified
                && found.precision_lower >= 0.95
                && found.coverage > 0.25,
            "{found}"
        );
        too_high += usize::from(found.precision_lower > found.reference_precision.unwrap());
    }
    assert!(too_high <= 5, "{too_high}");
}

/// a and b are equal in the data. Redrawing a alone breaks that half of the time.
fn twins() -> Table {
    Table::builder()
        .integer("a", [0, 1].repeat(50))
        .integer("b", [0, 1].repeat(50))
        .build()
        .unwrap()
}

#[test]
fn a_users_rule_is_scored_under_the_perturbation_and_on_real_rows() {
    let anchors = Anchors::new(classifier(|x| x[1] == 1.0), &twins()).unwrap();
    let wrong = anchors.score(&Rule::new([Condition::above("a", 0.0)]), "yes").unwrap();
    assert!(wrong.status == Status::NotReached && (wrong.precision - 0.5).abs() < 0.02);
    assert_eq!((wrong.reference_precision, wrong.precision_samples), (Some(1.0), 10_000));
    let example = &wrong.counter_examples[0];
    assert_eq!((example.reference_row, &*example.label), (None, "no"));
    assert_eq!(
        example.values,
        [("a".into(), Value::Number(1.0)), ("b".into(), Value::Number(0.0))]
    );

    let right = anchors.score(&Rule::new([Condition::equals("b", 1.0)]), "yes").unwrap();
    assert!(right.status == Status::Certified && right.counter_examples.is_empty());
    assert!((right.precision_lower - 0.05_f64.powf(1e-4)).abs() < 1e-8);
}

#[test]
fn a_rule_that_holds_only_on_perturbed_rows_gets_a_warning() {
    let rare = (0..1000).map(|i| i32::from(i < 20));
    let data = Table::builder().integer("a", rare.clone()).integer("b", rare).build().unwrap();
    let anchors = Anchors::new(classifier(|x| x[0] > x[1]), &data).unwrap();
    let found = anchors.score(&Rule::new([Condition::above("a", 0.0)]), "yes").unwrap();
    assert_eq!((found.status, found.reference_precision), (Status::Certified, Some(0.0)));
    assert!(found.run.has_warning(WarningKind::WorseOnRealRows));
}

#[test]
fn a_rule_that_cannot_be_scored_is_refused_by_name() {
    let anchors = Anchors::new(classifier(|x| x[1] == 1.0), &twins()).unwrap();
    for (conditions, label, expected) in [
        (vec![Condition::above("a", 5.0)], "yes", "no value of column \"a\""),
        (
            vec![Condition::equals("a", 0.0), Condition::missing("a")],
            "yes",
            "no value of column \"a\"",
        ),
        (vec![Condition::above("c", 0.0)], "yes", "no column named \"c\""),
        (vec![Condition::equals("a", "one")], "yes", "needs a finite number"),
        (vec![Condition::above("a", f64::NAN)], "yes", "needs a finite number"),
        (vec![], "maybe", "one of [\"no\", \"yes\"]"),
    ] {
        let message = anchors.score(&Rule::new(conditions), label).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn effects_are_the_precisions_left_without_each_feature() {
    let found =
        explain(Anchors::builder(), |x| x[0] > 0.4 && x[2] > 0.8, &uniform(5000, 3), &[0.9; 3]);
    let effects: Vec<_> =
        found.effects.iter().map(|e| (&*e.feature, e.precision_without.unwrap())).collect();
    assert_eq!((effects[0].0, effects[1].0, effects.len()), ("x2", "x0", 2));
    assert!((effects[0].1 - 0.2).abs() < 0.08 && (effects[1].1 - 0.6).abs() < 0.1);
    assert_eq!(&*found.rule.conditions()[0].feature, "x2");
}

#[test]
fn on_correlated_columns_the_thesis_accepts_a_rule_that_is_far_from_precise() {
    // All five bits are equal in every row, and the model needs them all.
    let data =
        Table::from_array(ndarray::Array2::from_shape_fn((100, 5), |(row, _)| (row % 2) as f64))
            .unwrap();
    let f = |x: &[f64]| x.iter().all(|&bit| bit == 1.0);
    let accepted = explain(AnchorsBuilder::thesis(), f, &data, &[1.0; 5]);
    assert!(accepted.status == Status::Accepted && accepted.precision == 1.0);
    let scored = Anchors::new(classifier(f), &data).unwrap().score(&accepted.rule, "yes").unwrap();
    assert!((scored.precision - 0.5).abs() < 0.02);

    let certified = explain(Anchors::builder(), f, &data, &[1.0; 5]);
    assert_eq!((certified.status, certified.rule.conditions().len()), (Status::Certified, 5));
}

#[test]
fn a_last_resort_keeps_no_needless_condition() {
    // Wide rules are a hair too weak to certify, and the search adds noise while it tries them.
    let f = |x: &[f64]| x[0] > 0.97 || (x[0] > 0.5 && coin(x, 0.955));
    let (data, row) = (uniform(5000, 4), [0.99, 0.4, 0.6, 0.3]);
    let found = (0..40).map(|seed| explain(Anchors::builder().seed(seed), f, &data, &row));
    let narrow: Vec<_> = found.filter(|found| found.coverage < 0.1).collect();
    assert!(!narrow.is_empty());
    for found in narrow {
        assert_eq!(found.effects.len(), 1, "{found}");
    }
}

#[test]
fn a_rule_that_passes_the_search_by_luck_does_not_cost_the_certificate() {
    // The many wide rules are just short of τ. Only a narrow band of x1 is sure.
    let f = |x: &[f64]| x[0] > 0.5 && (x[1] < 0.02 || coin(x, 0.945));
    let (data, row) = (uniform(5000, 8), [0.9, 0.01, 0.6, 0.3, 0.2, 0.7, 0.4, 0.8]);
    for seed in 0..40 {
        let found = explain(Anchors::builder().seed(seed), f, &data, &row);
        assert_eq!(found.status, Status::Certified, "seed {seed}: {found}");
    }
}

#[test]
fn a_first_look_takes_a_tenth_of_delta() {
    let found = explain(Anchors::builder(), |x| x[0] == 1.0, &twins(), &[1.0, 1.0]);
    assert_eq!((found.precision, found.precision_samples), (1.0, 400));
    assert!((found.precision_lower - 0.005_f64.powf(1.0 / 400.0)).abs() < 1e-8);
}

#[test]
fn only_values_that_break_a_rule_are_redrawn() {
    let data = Table::builder().integer("a", 0..1000).integer("b", 0..1000).build().unwrap();
    let anchors = Anchors::new(classifier(|x| x[0] == x[1]), &data).unwrap();
    let found = anchors.score(&Rule::new([Condition::above("a", 699.0)]), "yes").unwrap();
    assert!((found.precision - 0.3).abs() < 0.02, "{found}");
}

#[test]
fn the_thesis_accepts_no_rule_on_too_few_samples() {
    // Without a miss, the lower bound 0.1^(1/n) passes τ − 0.05 from n = 22 on.
    let settings = AnchorsBuilder::thesis().batch_size(10).epsilon(0.99);
    let data = Table::builder().integer("a", [0, 1]).build().unwrap();
    let found = explain(settings, |x| x[0] == 1.0, &data, &[1.0]);
    assert_eq!((found.status, found.precision_samples), (Status::Accepted, 30));
}
