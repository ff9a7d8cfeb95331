use xai_eval::{Attribution, Faithfulness, Table};
use xai_shap::{Estimator, Shap};

use crate::{claim, regression, uniform};

const FEATURES: usize = 12;

fn network(x: &[f64]) -> f64 {
    let unit = |j: usize| {
        (0..FEATURES).map(|i| ((3 * i + 7 * j * j + 1) as f64).sin() * (x[i] - 0.5)).sum::<f64>()
    };
    (0..3).map(|j| (3.0 * unit(j)).max(0.0) * (j as f64 - 0.8)).sum::<f64>().tanh()
}

fn shap(estimator: Estimator, budget: u64, data: &Table, rows: &Table) -> Vec<Attribution> {
    Shap::builder()
        .estimator(estimator)
        .budget(budget)
        .build(regression(network), data)
        .unwrap()
        .explain_batch(rows)
        .unwrap()
}

fn squared_distance(a: &Attribution, b: &Attribution) -> f64 {
    a.values().iter().zip(b.values()).map(|(a, b)| (a - b).powi(2)).sum()
}

/// The explainer and the audit have the same seed, as they do by default.
#[test]
fn the_audit_tracks_the_true_error_and_its_interval_holds() {
    let (data, rows) = (uniform(40, FEATURES, 0), uniform(150, FEATURES, 1));
    let exact = shap(Estimator::Exact, 1 << 20, &data, &rows);
    let judge = Faithfulness::builder().budget(40_000).build(regression(network), &data).unwrap();
    for (estimator, budget) in [
        (Estimator::Kernel, 300),
        (Estimator::Sampling, 3000),
        (Estimator::Auto, 2500),
        (Estimator::Auto, 20_000),
    ] {
        let claims = shap(estimator, budget, &data, &rows);
        let truths: Vec<f64> = claims
            .iter()
            .zip(&exact)
            .map(|(claim, exact)| squared_distance(claim, exact))
            .collect();
        let audits = judge.audit(&rows, &claims).unwrap();
        let ratio = audits.iter().map(|audit| audit.squared_error).sum::<f64>()
            / truths.iter().sum::<f64>();
        let held = audits
            .iter()
            .zip(&truths)
            .filter(|&(audit, truth)| (audit.interval.0..=audit.interval.1).contains(truth))
            .count();
        println!(
            "{estimator:?} at {budget}: estimated / true error {ratio:.3}, {held} of 150 intervals hold"
        );
        assert!((ratio - 1.0).abs() < 0.15 && held >= 135);
        assert!(audits.iter().all(|audit| audit.model_rows <= 40_000));
    }
}

#[test]
fn a_shuffled_scaled_or_flipped_attribution_is_exposed() {
    let (data, rows) = (uniform(2000, FEATURES, 2), uniform(10, FEATURES, 3));
    let right = shap(Estimator::Auto, 100_000, &data, &rows);
    let judge = Faithfulness::new(regression(network), &data).unwrap();
    let audit = |spoil: &dyn Fn(Vec<f64>) -> Vec<f64>| {
        let claims: Vec<_> = right
            .iter()
            .enumerate()
            .map(|(row, own)| claim(&rows, row, &spoil(own.values())))
            .collect();
        judge.audit(&rows, &claims).unwrap()
    };
    let untouched = audit(&|values| values);
    assert!(untouched.iter().all(|audit| audit.relative_error().unwrap() < 0.05));

    let scaled =
        |factor: f64| audit(&move |values| values.iter().map(|value| value * factor).collect());
    let shuffled = audit(&|values| [&values[5..], &values[..5]].concat());
    for (spoiled, expected) in
        [(scaled(1.25), Some(0.25)), (scaled(-1.0), Some(2.0)), (shuffled, None)]
    {
        for (spoiled, untouched) in spoiled.iter().zip(&untouched) {
            assert!(spoiled.interval.0 > untouched.interval.1);
            assert!(
                expected.is_none_or(|expected| (spoiled.relative_error().unwrap() - expected)
                    .abs()
                    < 0.05)
            );
        }
    }
}

#[test]
fn an_attribution_of_something_else_is_refused() {
    let (data, rows) = (uniform(5, 2, 0), uniform(2, 2, 1));
    let judge = Faithfulness::new(regression(|x| x[0]), &data).unwrap();
    let refusal = |claims: &[Attribution]| judge.audit(&rows, claims).unwrap_err().to_string();
    let [first, second] = [0, 1].map(|row| claim(&rows, row, &[0.0, 0.0]));
    assert!(refusal(std::slice::from_ref(&first)).contains("one per row"));
    assert!(refusal(&[second.clone(), first.clone()]).contains("of another row"));
    let mut other_scale = second;
    other_scale.scale = xai_eval::Scale::Margin;
    assert!(refusal(&[first, other_scale]).contains("margin scale"));
}

#[test]
fn a_rare_large_effect_given_to_another_feature_is_exposed() {
    let mut values = uniform(20_000, 20, 4).values().to_owned();
    values
        .column_mut(0)
        .iter_mut()
        .enumerate()
        .for_each(|(row, flag)| *flag = f64::from(row % 1000 == 0));
    let own = 0.5 - values.column(1).mean().unwrap();
    let data = Table::from_array(values).unwrap();
    let rows =
        Table::from_rows(data.schema().clone(), [[&[0.0][..], &[0.5; 19]].concat()]).unwrap();
    let judge = Faithfulness::new(regression(|x| 100.0 * x[0] + x[1]), &data).unwrap();
    let audit = |first: [f64; 2]| {
        judge.audit(&rows, &[claim(&rows, 0, &[&first[..], &[0.0; 18]].concat())]).unwrap()[0]
    };
    let (right, wrong) = (audit([-0.1, own]), audit([0.0, own - 0.1]));
    assert!(
        !right.exact
            && right.squared_error.abs() < 1e-5
            && (wrong.squared_error - 0.02).abs() < 1e-3
    );
}
