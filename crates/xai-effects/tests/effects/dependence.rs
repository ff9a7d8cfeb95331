//! Partial dependence of models that are called.

use std::sync::atomic::{AtomicU64, Ordering};

use xai_effects::{
    Effects, Error, FnModel, Monitor, Outputs, Sweep, Table, Value, WarningKind,
    review::{Finding, IntervalOver},
};

use crate::world::{assert_fails, assert_near, normals, regression, stream};

fn people() -> Table {
    Table::builder()
        .continuous("age", [20.0, 30.0, 30.0, f64::NAN])
        .categorical("city", ["Oslo", "Rome", "Rome", "Rome"])
        .integer("cars", [0, 1, 2, 5])
        .build()
        .unwrap()
}

fn cost(row: &[f64]) -> f64 {
    (if row[0].is_nan() { -1.0 } else { row[0] }) * row[2] + 100.0 * row[1]
}

#[test]
fn a_curve_is_the_weighted_mean_of_the_rows_curves() {
    let data = people().with_weights([1.0, 0.0, 2.0, 1.0]).unwrap();
    let curve = Effects::new(regression(cost), &data).unwrap().partial_dependence("age").unwrap();
    assert_eq!(curve.grids[0].values, [20.0.into(), 30.0.into(), Value::Missing]);
    // By weight, a row has 2.25 cars, and three quarters live in Rome.
    for (point, age) in curve.values.iter().zip([20.0, 30.0, -1.0]) {
        assert_near(point[0].value, age * 2.25 + 75.0, 1e-12);
    }
    assert_eq!(curve.row_shares, [0.25, 0.5, 0.25]);
    assert_eq!(Vec::from_iter(curve.individual.iter().map(|own| own.row)), [0, 2, 3]);
    assert_eq!(curve.individual[1].values, [[140.0], [160.0], [98.0]]);
    assert_eq!(curve.scope.interval_over, IntervalOver::Nothing);
}

#[test]
fn two_features_give_every_combination_with_the_second_changing_fastest() {
    let effects = Effects::new(regression(cost), &people()).unwrap();
    let surface = effects.joint_dependence("city", Sweep::new("age").at([1.0, 2.0])).unwrap();
    let values = Vec::from_iter(surface.values.iter().map(|point| point[0].value));
    assert_eq!(values, [2.0, 4.0, 102.0, 104.0]);
    assert_eq!(surface.row_shares, [0.0, 0.25, 0.0, 0.5]);
    assert!(surface.scope.run.has_warning(WarningKind::UnseenValue));
}

#[test]
fn a_grid_spreads_over_the_rare_values_of_a_column_that_is_mostly_zero() {
    let gains = (0..2000).map(|row| if row < 1900 { 0 } else { row - 1899 });
    let data = Table::builder().integer("gain", gains).build().unwrap();
    let effects = Effects::new(regression(|row| row[0]), &data).unwrap();
    let curve = effects.partial_dependence("gain").unwrap();
    assert_eq!((curve.values.len(), curve.grids[0].positions[0]), (20, Some(0.0)));
    assert!(curve.row_shares[0] >= 0.95);
}

#[test]
fn correlated_columns_are_warned_of_and_independent_ones_are_not() {
    for (correlation, is_warned) in [(0.0, false), (0.5, false), (0.97, true)] {
        let data = normals(3000, correlation, &mut stream(1));
        let effects = Effects::new(regression(|row| row[0]), &data).unwrap();
        let curve = effects.partial_dependence("x0").unwrap();
        assert_eq!(curve.scope.run.has_warning(WarningKind::UnrealisticRows), is_warned);
        assert!(curve.scope.run.warnings.iter().all(|own| own.message.contains("because of x1")));
        assert_eq!(effects.partial_dependence("x2").unwrap().unrealistic_share(), 0.0);
    }
}

#[test]
fn the_share_of_unrealistic_rows_is_that_of_impossible_combinations() {
    let kinds = || (0..400).map(|row| ["a", "b", "b", "c"][row % 4]);
    let data = Table::builder().categorical("kind", kinds()).categorical("copy", kinds());
    let effects = Effects::new(regression(|row| row[0]), &data.build().unwrap()).unwrap();
    assert_eq!(effects.partial_dependence("kind").unwrap().unrealistic_shares, [0.75, 0.5, 0.75]);
    let local = effects.accumulated_effects("kind").unwrap();
    assert!(local.scope.run.has_warning(WarningKind::UnrealisticRows));
    let both = effects.joint_dependence("kind", "copy").unwrap();
    assert_eq!(both.unrealistic_shares, [0.0, 1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn no_result_asks_the_model_about_more_rows_than_the_budget() {
    let (data, monitor) = (normals(5000, 0.0, &mut stream(2)), Monitor::new());
    let effects = Effects::builder().budget(3000).check(false).monitor(monitor.clone());
    let effects = effects.build(regression(|row| row[0] * row[1]), &data).unwrap();
    effects.overall().unwrap();
    let runs: [&dyn Fn() -> Finding; 5] = [
        &|| effects.partial_dependence("x0").unwrap().into(),
        &|| effects.joint_dependence("x0", "x1").unwrap().into(),
        &|| effects.accumulated_effects("x0").unwrap().into(),
        &|| effects.importance(data.rows().map(|row| row[0] * row[1])).unwrap().into(),
        &|| effects.interaction_strength().unwrap().into(),
    ];
    for run in runs {
        let before = monitor.progress().model_rows;
        let finding = run();
        let scope = finding.scope();
        // The 16 further rows are those that check the model.
        assert_eq!(monitor.progress().model_rows - before, scope.run.model_rows + 16);
        assert!((2500..=3000).contains(&scope.run.model_rows), "{scope:?}");
        assert!(scope.rows_used < scope.rows && scope.interval_over != IntervalOver::Nothing);
        assert_eq!(Finding::from_json(&finding.to_json()).unwrap(), finding);
    }
}

#[test]
fn a_stored_finding_is_refused_if_it_is_newer_or_damaged() {
    let effects = Effects::new(regression(cost), &people()).unwrap();
    let json = Finding::from(effects.partial_dependence("city").unwrap()).to_json();
    assert!(json.starts_with(r#"{"format_version":1,"kind":"partial_dependence""#));
    assert_fails(Finding::from_json(&json.replacen(":1,", ":2,", 1)), "format version 2");
    assert_fails(Finding::from_json(&json.replace(r#""Oslo","#, "")), "matching lengths");
}

#[test]
fn a_random_model_gets_no_intervals_and_a_refitted_one_is_refused() {
    let (data, calls) = (normals(100, 0.0, &mut stream(3)), AtomicU64::new(0));
    let shifted = |step| {
        let calls = &calls;
        FnModel::new(Outputs::regression("y"), move |rows| {
            &rows.column(0) + calls.fetch_add(step, Ordering::Relaxed) as f64
        })
    };
    let curve = Effects::new(shifted(1), &data).unwrap().partial_dependence("x0").unwrap();
    assert_eq!(
        (curve.values[0][0].interval, curve.scope.interval_over),
        (None, IntervalOver::Withheld)
    );
    assert!(curve.scope.run.has_warning(WarningKind::RandomModel));

    let effects = Effects::new(shifted(0), &data).unwrap();
    calls.fetch_add(50, Ordering::Relaxed);
    assert!(matches!(effects.interaction_strength(), Err(Error::ModelChanged)));
}

#[test]
fn bad_requests_name_their_cause() {
    let effects = Effects::new(regression(cost), &people()).unwrap();
    let at = |name, value: Value| effects.partial_dependence(Sweep::new(name).at([value]));
    assert_fails(effects.partial_dependence("height"), "no column named \"height\"");
    assert_fails(at("city", "Paris".into()), "Paris, which is not one of its levels");
    assert_fails(at("cars", 1.5.into()), "1.5 is not a whole number");
    assert_fails(at("age", "old".into()), "not a number");
    assert_fails(effects.partial_dependence(Sweep::new("age").at([0.0; 0])), "grid values is 0");
    assert_fails(effects.joint_dependence("age", "age"), "a column in common");
    assert_fails(Effects::builder().target("z").build(regression(cost), &people()), "target is");
    let tight =
        Effects::builder().budget(100).build(regression(cost), &normals(500, 0.0, &mut stream(4)));
    assert_fails(tight.unwrap().partial_dependence("x0"), "budget is 100");
}
