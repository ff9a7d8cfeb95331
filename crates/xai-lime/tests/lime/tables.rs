//! Columns on which other tools fail.

use std::sync::Mutex;

use xai_lime::{Lime, LimeBuilder, SurrogateKind, Table, WarningKind};

use crate::{bin, explain, term, uniform};

/// Every input that the model sees for one row.
fn inputs(settings: LimeBuilder, data: &Table, row: &[f64]) -> Vec<Vec<f64>> {
    let seen = Mutex::new(Vec::new());
    let record = |x: &[f64]| {
        seen.lock().unwrap().push(x.to_vec());
        0.0
    };
    explain(settings, record, data, row);
    seen.into_inner().unwrap()
}

#[test]
fn missing_is_a_bin_of_its_own_and_is_drawn_at_its_rate() {
    let data = Table::builder().continuous("x", [1.0, 2.0, f64::NAN, 4.0]).build().unwrap();
    let seen = inputs(Lime::builder(), &data, &[2.0]);
    let rate = seen.iter().filter(|x| x[0].is_nan()).count() as f64 / seen.len() as f64;
    assert!((rate - 0.25).abs() < 0.02);

    let f = |x: &[f64]| f64::from(x[0].is_nan());
    let found = explain(Lime::builder(), f, &data, &[f64::NAN]);
    assert_eq!(bin(&found, "x"), "x is missing");
    assert!((term(&found, "x").weight - 1.0).abs() < 0.01);
    assert_eq!(bin(&explain(Lime::builder(), f, &data, &[2.0]), "x"), "1 < x <= 2");
}

#[test]
fn a_spike_at_zero_leaves_the_rest_split() {
    let data = Table::builder().integer("gain", [0; 80].into_iter().chain(1..=20)).build().unwrap();
    let rules = [0.0, 3.0, 18.0]
        .map(|gain| bin(&explain(Lime::builder(), |x| x[0], &data, &[gain]), "gain"));
    assert_eq!(rules, ["gain <= 0", "0 < gain <= 5", "gain > 10"]);
}

#[test]
fn a_constant_column_gets_exactly_zero_and_disturbs_nothing() {
    let data = Table::builder().integer("x", 0..50).continuous("same", [0.1; 50]).build().unwrap();
    let f = |x: &[f64]| 2.0 * x[0] + 9.0 * x[1];
    for settings in
        [Lime::builder(), LimeBuilder::thesis(), Lime::builder().surrogate(SurrogateKind::Tree)]
    {
        assert_eq!(explain(settings, f, &data, &[40.0, 0.1]).attribution.values()[1], 0.0);
    }
    let found = explain(LimeBuilder::thesis().ridge(0.0), f, &data, &[40.0, 0.1]);
    assert!((term(&found, "x").unit_weight() - 2.0).abs() < 1e-9);
}

#[test]
fn a_printed_bin_is_true_of_its_row() {
    let data = Table::builder().continuous("x", [0.001, 0.002, 0.003, 0.004]).build().unwrap();
    assert_eq!(
        bin(&explain(Lime::builder(), |x| x[0], &data, &[0.003]), "x"),
        "0.002 < x <= 0.003"
    );
}

#[test]
fn week_numbers_stay_whole_and_in_range() {
    let data = Table::builder().integer("week", 1..=52).build().unwrap();
    for settings in [Lime::builder(), Lime::builder().surrogate(SurrogateKind::Tree)] {
        assert!(
            inputs(settings, &data, &[52.0])
                .iter()
                .all(|x| x[0].fract() == 0.0 && (1.0..=52.0).contains(&x[0]))
        );
    }
}

#[test]
fn a_one_hot_group_stays_one_hot() {
    let data = Table::builder()
        .integer("red", [1, 0, 0])
        .integer("blue", [0, 1, 0])
        .integer("grey", [0, 0, 1]);
    let data = data.build().unwrap().with_group("colour", ["red", "blue", "grey"]).unwrap();
    for settings in [Lime::builder(), LimeBuilder::thesis()] {
        assert!(
            inputs(settings.clone(), &data, data.row(1).cells())
                .iter()
                .all(|x| x.iter().sum::<f64>() == 1.0)
        );
        assert!(
            (explain(settings, |x| 4.0 * x[1], &data, data.row(1).cells()).attribution.values()[0]
                - 4.0)
                .abs()
                < 0.02
        );
    }
}

#[test]
fn a_value_that_the_reference_data_lacks_still_gets_its_weight_and_a_warning() {
    let found = explain(
        Lime::builder(),
        |x| if x[1].is_nan() { 5.0 } else { x[0] },
        &uniform(100, 2),
        &[0.5, f64::NAN],
    );
    assert!((term(&found, "x1").weight - 4.5).abs() < 0.2, "{found}");
    assert!(found.attribution.run.has_warning(WarningKind::UnseenValue));
}

#[test]
fn categories_are_printed_by_name() {
    let jobs = ["clerk", "nurse", "pilot"].into_iter().cycle().take(60);
    let data = Table::builder().integer("age", 20..80).categorical("job", jobs).build().unwrap();
    let found = explain(
        Lime::builder(),
        |x| 0.1 * x[0] + 10.0 * f64::from(x[1] == 2.0),
        &data,
        &[41.0, 2.0],
    );
    assert_eq!(bin(&found, "job"), "job = pilot");
    insta::assert_snapshot!(found);
}
