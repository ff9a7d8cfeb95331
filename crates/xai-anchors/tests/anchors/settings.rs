//! Each setting changes something, and stays within its range.

use xai_anchors::{Anchors, AnchorsBuilder, Monitor, Procedure, Status, Stop, Table, WarningKind};

use crate::{classifier, explain, uniform};

fn sum_is_large(x: &[f64]) -> bool {
    x.iter().sum::<f64>() > 2.2
}

/// The rows that building an explainer scores, by which a later call can tell a changed model. A
/// few more may be there for their extreme values.
const WITNESSES: std::ops::RangeInclusive<u64> = 128..=128 + 16;

#[test]
fn each_setting_changes_the_result() {
    let (data, row) = (uniform(1000, 4), [0.9, 0.8, 0.7, 0.6]);
    let outcome = |settings| {
        let found = explain(settings, sum_is_large, &data, &row);
        (found.rule, found.precision_lower, found.run.model_rows)
    };
    for base in [Anchors::builder(), AnchorsBuilder::thesis()] {
        let usual = outcome(base.clone());
        for changed in [
            base.clone().seed(1),
            base.clone().precision(0.8),
            base.clone().delta(0.001),
            base.clone().epsilon(0.9),
            base.clone().beam_width(5),
            base.clone().batch_size(37),
            base.clone().bins(10),
            base.clone().budget(2000),
        ] {
            assert_ne!(outcome(changed.clone()), usual, "{changed:?}");
        }
    }
    assert_ne!(
        outcome(Anchors::builder().procedure(Procedure::Thesis)),
        outcome(Anchors::builder())
    );
}

#[test]
fn a_wider_beam_finds_a_rule_that_the_greedy_search_misses() {
    // Alone, a is the best condition, but it needs the rare d. Together, b and c cover far more.
    let bit = |period: i32, ones: i32| (0..2000).map(move |i| i32::from(i % period < ones));
    let data = Table::builder()
        .integer("a", bit(7, 1))
        .integer("b", bit(2, 1))
        .integer("c", bit(5, 2))
        .integer("d", bit(3, 2));
    let (data, f) = (data.build().unwrap(), |x: &[f64]| x[0] * x[3] == 1.0 || x[1] * x[2] == 1.0);
    let coverage = |width| {
        explain(AnchorsBuilder::thesis().epsilon(0.05).beam_width(width), f, &data, &[1.0; 4])
            .coverage
    };
    assert!(coverage(1) < 0.1 && coverage(3) == 0.2);
}

#[test]
fn the_budget_is_never_exceeded_and_running_out_is_said() {
    let data = uniform(1000, 8);
    for settings in [Anchors::builder(), AnchorsBuilder::thesis()] {
        for budget in [1000, 1777, 5000, 20_000] {
            let monitor = Monitor::new();
            let settings = settings.clone().budget(budget).check(false).monitor(monitor.clone());
            let found = explain(settings, |x| x.iter().all(|&x| x > 0.3), &data, &[0.4; 8]);
            assert!(
                found.run.model_rows <= budget
                    && monitor.progress().model_rows <= 1000 + WITNESSES.end() + budget
            );
            assert!(budget > 1000 || found.run.stop == Stop::BudgetSpent, "{found}");
        }
    }
    // Showing a precision of 0.999 takes thousands of samples, even if none of them misses.
    let found =
        explain(Anchors::builder().precision(0.999).budget(1000), |x| x[0] > 0.5, &data, &[0.9; 8]);
    assert_eq!(found.status, Status::BudgetSpent);
}

#[test]
fn rows_share_samples_and_count_them_all_the_same() {
    let (data, monitor) = (uniform(300, 3), Monitor::new());
    let anchors = Anchors::builder()
        .monitor(monitor.clone())
        .build(classifier(|x| x[0] > 0.6), &data)
        .unwrap();
    let counted: u64 =
        anchors.explain_batch(&data).unwrap().iter().map(|found| found.run.model_rows).sum();
    assert!(monitor.progress().model_rows < counted / 5, "{:?} of {counted}", monitor.progress());
}

#[test]
fn less_memory_for_the_cache_costs_model_rows_and_changes_no_result() {
    let data = uniform(300, 3);
    let rows = data.select(0..30).unwrap();
    let run = |bytes| {
        let monitor = Monitor::new();
        let settings = Anchors::builder().cache_memory(bytes).check(false).monitor(monitor.clone());
        let anchors = settings.build(classifier(|x| x[0] + x[1] > 1.2), &data).unwrap();
        let witnesses = monitor.progress().model_rows - 300;
        // One at a time, as two threads may both miss the same batch.
        let found: Vec<_> = rows.rows().map(|row| anchors.explain(row).unwrap()).collect();
        (found, monitor.progress().model_rows - witnesses)
    };
    let [none, some, ample] = [0, 500_000, 64 << 20].map(run);
    assert!(none.0 == ample.0 && some.0 == ample.0);
    assert!(none.1 > some.1 && some.1 > ample.1, "{} {} {}", none.1, some.1, ample.1);
    let counted: u64 = none.0.iter().map(|found| found.run.model_rows).sum();
    assert_eq!(none.1, data.len() as u64 + counted);
}

#[test]
fn settings_out_of_range_are_named() {
    for (settings, expected) in [
        (Anchors::builder().precision(1.0), "precision is 1, but must be above 0 and below 1"),
        (Anchors::builder().delta(0.0), "delta is 0"),
        (Anchors::builder().epsilon(f64::NAN), "epsilon is NaN"),
        (Anchors::builder().beam_width(0), "beam_width is 0"),
        (Anchors::builder().batch_size(1), "batch_size is 1"),
        (Anchors::builder().bins(1), "bins is 1"),
        (Anchors::builder().budget(10), "budget is 10, but must be from 1000 to"),
    ] {
        let message =
            settings.build(classifier(|_| true), &uniform(5, 1)).err().unwrap().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn printed_thesis_rule() {
    insta::assert_snapshot!(explain(
        AnchorsBuilder::thesis(),
        sum_is_large,
        &uniform(1000, 4),
        &[0.9, 0.8, 0.7, 0.6]
    ));
}

#[test]
fn a_rule_that_the_budget_left_narrow_says_so() {
    let f = |x: &[f64]| x[..3].iter().all(|&x| x > 0.4);
    let run = |budget| {
        explain(Anchors::builder().precision(0.999).budget(budget), f, &uniform(2000, 8), &[0.9; 8])
    };
    let (short, ample) = (run(200_000), run(20_000_000));
    assert!(short.coverage < ample.coverage);
    assert_eq!((short.run.stop, ample.run.stop), (Stop::BudgetSpent, Stop::Finished));
    assert_eq!((short.status, ample.status), (Status::Certified, Status::Certified));
    assert!(short.run.has_warning(WarningKind::CutShort) && ample.run.warnings.is_empty());
}

#[test]
fn under_the_thesis_each_row_has_samples_of_its_own() {
    let (data, monitor) = (uniform(300, 3), Monitor::new());
    let settings = AnchorsBuilder::thesis().check(false).monitor(monitor.clone());
    let anchors = settings.build(classifier(|x| x[0] > 0.6), &data).unwrap();
    let counted: u64 =
        data.rows().take(20).map(|row| anchors.explain(row).unwrap().run.model_rows).sum();
    assert!(WITNESSES.contains(&(monitor.progress().model_rows - 300 - counted)));
}

#[test]
fn a_cutoff_decides_the_class_that_a_rule_is_for() {
    use xai_anchors::{Anchors, FnModel, Outputs};

    let data = crate::uniform(1000, 2);
    let risk =
        FnModel::new(Outputs::probabilities(["no", "yes"]), |rows| rows.column(0).to_owned());
    let anchors = Anchors::builder().cutoff(0.3).build(&risk, &data).unwrap();
    let found = anchors.explain([0.4, 0.5]).unwrap();
    let expected = crate::explain(Anchors::builder(), |row| row[0] >= 0.3, &data, &[0.4, 0.5]);
    assert_eq!((&*found.label, &found.rule), ("yes", &expected.rule));

    let mut saved = Vec::new();
    anchors.save(&mut saved).unwrap();
    assert_eq!(Anchors::load(&saved[..], &risk).unwrap().explain([0.4, 0.5]).unwrap(), found);
    let of_labels = Anchors::builder().cutoff(0.3).build(crate::classifier(|_| true), &data);
    assert!(of_labels.err().unwrap().to_string().contains("returns labels"));
}
