//! Sampled values converge, and their intervals hold as often as they claim.

use std::cell::RefCell;

use ndarray::{Array2, s};
use xai_shap::{
    Estimator, FeatureAttribution, FnModel, Outputs, ShapBuilder, Stop, Table, WarningKind,
};

use crate::oracle::{brute_force, distance, explain, regression, uniform, with};

const FEATURES: usize = 12;
const SAMPLED: [Estimator; 3] = [Estimator::Auto, Estimator::Sampling, Estimator::Kernel];

fn third_order(x: &[f64]) -> f64 {
    (0..FEATURES)
        .map(|i| x[i] * x[(i + 1) % FEATURES] * (2.0 * x[(i + 3) % FEATURES] + 0.5) + 0.3 * x[i])
        .sum()
}

fn network(x: &[f64]) -> f64 {
    let unit = |j: usize| {
        (0..FEATURES).map(|i| ((3 * i + 7 * j * j + 1) as f64).sin() * x[i]).sum::<f64>()
    };
    (0..3).map(|j| unit(j).max(0.0) * (j as f64 - 0.8)).sum::<f64>().tanh()
}

fn trees(x: &[f64]) -> f64 {
    let leaf =
        |i: usize| x[i] > -0.3 && x[(i + 2) % FEATURES] < 0.4 && x[(i + 7) % FEATURES] > -0.5;
    (0..FEATURES).filter(|&i| leaf(i)).map(|i| (i as f64).cos()).sum()
}

fn labels(x: &[f64]) -> f64 {
    f64::from(x.iter().enumerate().map(|(i, x)| x * (1.0 + i as f64 / 6.0)).sum::<f64>() > 0.0)
}

type Function = fn(&[f64]) -> f64;

fn exact(f: Function, data: &Table, rows: &Table) -> Vec<Vec<f64>> {
    let explained =
        with(Estimator::Exact).build(regression(f), data).unwrap().explain_batch(rows).unwrap();
    explained.iter().map(|explanation| explanation.values()).collect()
}

#[test]
fn every_estimator_converges_on_third_order_interactions() {
    let (data, rows) = (uniform(20, FEATURES, 1), uniform(4, FEATURES, 2));
    let truths: Vec<f64> =
        rows.rows().flat_map(|row| brute_force(third_order, &data, row.cells())).collect();
    for estimator in SAMPLED {
        let error = |budget| {
            let values =
                |row| explain(with(estimator).budget(budget), third_order, &data, row).values();
            distance(&rows.rows().flat_map(|row| values(row.cells())).collect::<Vec<_>>(), &truths)
                / distance(&truths, &[0.0; 48])
        };
        // Sixteen times the budget should give a quarter of the error.
        let (coarse, fine) = (error(2500), error(40_000));
        assert!(fine < coarse / 2.5, "{estimator:?}: {coarse} then {fine}");
        assert!(error(640_000) < 0.05, "{estimator:?}");
    }
}

/// The budgets make the default estimator repeat every reference row, and draw from strata.
#[test]
fn intervals_of_95_percent_hold_92_to_98_percent_of_the_time() {
    let models: [(&str, Function); 4] =
        [("polynomial", third_order), ("network", network), ("trees", trees), ("labels", labels)];
    let (data, rows) = (uniform(60, FEATURES, 3), uniform(12, FEATURES, 4));
    let mut failures = Vec::new();
    for (name, f) in models {
        let truths = exact(f, &data, &rows);
        for (estimator, budget) in
            SAMPLED.into_iter().flat_map(|estimator| [(estimator, 2000), (estimator, 12_000)])
        {
            let (mut held, mut counted) = (0.0, 0.0);
            for seed in 0..10 {
                let shap =
                    with(estimator).budget(budget).seed(seed).build(regression(f), &data).unwrap();
                for (explanation, truth) in shap.explain_batch(&rows).unwrap().iter().zip(&truths) {
                    for (feature, truth) in explanation.features.iter().zip(truth) {
                        let (error, margin) =
                            ((feature.attribution - truth).abs(), feature.margin_of_error.unwrap());
                        // A wrong value with no error bar is a miss, not an exemption.
                        if error > 1e-12 || margin > 1e-12 {
                            counted += 1.0;
                            held += f64::from(error <= margin);
                        }
                    }
                }
            }
            let line =
                format!("{name}, {estimator:?}, {budget} rows: {:.3} of {counted}", held / counted);
            println!("{line}");
            failures.extend(Some(line).filter(|_| !(0.92..=0.98).contains(&(held / counted))));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn the_default_estimator_is_the_most_accurate_for_its_budget() {
    let (data, rows) = (uniform(60, FEATURES, 5), uniform(8, FEATURES, 6));
    let truths = exact(network, &data, &rows).concat();
    let [auto, sampling, kernel] = SAMPLED.map(|estimator| {
        let values = |row| explain(with(estimator).budget(12_000), network, &data, row).values();
        distance(&rows.rows().flat_map(|row| values(row.cells())).collect::<Vec<_>>(), &truths)
    });
    assert!(auto < sampling && auto < kernel, "{auto} against {sampling} and {kernel}");
}

#[test]
fn a_target_error_stops_early_or_says_that_it_was_missed() {
    let (data, rows) = (uniform(500, FEATURES, 7), uniform(1, FEATURES, 8));
    let truth = &exact(network, &data, &rows)[0];
    for estimator in SAMPLED {
        let run = |settings| explain(settings, network, &data, rows.row(0).cells());
        let (loose, tight) =
            (run(with(estimator).target_error(0.02)), run(with(estimator).target_error(0.004)));
        assert_eq!((loose.run.stop, tight.run.stop), (Stop::TargetReached, Stop::TargetReached));
        assert!(loose.run.model_rows < tight.run.model_rows);
        assert!(tight.features.iter().all(|feature| feature.std_error.unwrap() <= 0.004));
        assert!(distance(&tight.values(), truth) < 2.0 * 0.004 * (FEATURES as f64).sqrt());

        let missed = run(with(estimator).target_error(1e-6).budget(30_000));
        assert!(
            missed.run.stop == Stop::BudgetSpent
                && missed.run.has_warning(WarningKind::TargetMissed)
        );
        assert!((25_000..=30_000).contains(&missed.run.model_rows));
    }
}

#[test]
fn each_round_towards_a_target_error_has_samples_of_its_own() {
    let (data, asked) = (uniform(500, FEATURES, 7), RefCell::new(Vec::new()));
    let model = FnModel::new(Outputs::regression("y"), |rows| {
        let rows = Vec::from_iter(rows.rows().into_iter().map(|row| row.to_vec()));
        asked.borrow_mut().extend_from_slice(&rows);
        Vec::from_iter(rows.iter().map(|row| network(row)))
    });
    let settings = with(Estimator::Sampling).target_error(1e-6).budget(30_000);
    let shap = settings.build(&model, &data).unwrap();
    asked.take();
    shap.explain([0.5; FEATURES]).unwrap();
    let asked = asked.take();
    assert_eq!(asked.windows(20).filter(|run| **run == asked[1..21]).count(), 1);
}

#[test]
fn adaptive_sampling_spends_where_the_variance_is() {
    let (data, row) = (uniform(2000, 4, 9), [0.5; 4]);
    let found =
        explain(with(Estimator::Sampling), |x| 30.0 * (x[0] + x[1]) + x[2] + x[3], &data, &row);
    // Equal shares of the 25,000 samples would leave an error of 30 · √(⅓ / 6,250) / √2.
    let with_equal_shares = 30.0 * (1.0_f64 / 3.0 / 6250.0 / 2.0).sqrt();
    assert!(found.features[0].std_error.unwrap() < 0.8 * with_equal_shares);
}

/// The share of intervals that hold `truth`, over 20 seeds.
fn share_held(settings: ShapBuilder, f: Function, data: &Table, row: &[f64], truth: &[f64]) -> f64 {
    let found = (0..20).map(|seed| explain(settings.clone().seed(seed), f, data, row));
    let holds = |(feature, truth): (&FeatureAttribution, &f64)| {
        (feature.attribution - truth).abs() <= feature.margin_of_error.unwrap() + 1e-12
    };
    let held: usize =
        found.map(|one| one.features.iter().zip(truth).filter(|&pair| holds(pair)).count()).sum();
    held as f64 / (20 * truth.len()) as f64
}

#[test]
fn a_rare_large_effect_is_not_given_to_another_feature() {
    let mut values = uniform(20_000, 8, 10).values().to_owned();
    values
        .column_mut(0)
        .iter_mut()
        .enumerate()
        .for_each(|(row, flag)| *flag = f64::from(row % 1000 == 0));
    let truth = [-0.1, 0.5 - values.column(1).mean().unwrap()];
    let (data, row) =
        (Table::from_array(values).unwrap(), [0.0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]);
    for estimator in SAMPLED {
        for settings in [with(estimator).budget(20_000), with(estimator).target_error(0.03)] {
            let held = share_held(settings.clone(), |x| 100.0 * x[0] + x[1], &data, &row, &truth);
            assert!(held >= 0.85, "{held} for {settings:?}");
        }
    }
}

#[test]
fn a_feature_that_rarely_decides_is_not_reported_as_exactly_zero() {
    let (data, truth) = (Table::from_array(Array2::zeros((1, 200))).unwrap(), [1.0 / 200.0; 200]);
    for estimator in SAMPLED {
        let held = share_held(
            with(estimator).budget(8000),
            |x| f64::from(x.iter().sum::<f64>() > 66.0),
            &data,
            &[1.0; 200],
            &truth,
        );
        assert!(held >= 0.92, "{held} for {estimator:?}");
    }
}

#[test]
fn one_outlying_reference_row_widens_the_error_bars() {
    let mut values = uniform(500, 25, 11).values().to_owned();
    values.slice_mut(s![1.., ..3]).fill(0.0);
    values.slice_mut(s![0, ..3]).fill(1.0);
    let row = [&[0.0; 3][..], &[0.5; 22]].concat();
    let held = share_held(
        with(Estimator::Auto),
        |x| 1500.0 * x[0] * x[1] * x[2],
        &Table::from_array(values).unwrap(),
        &row,
        &[-1.0; 3],
    );
    assert!(held >= 0.9, "{held}");
}
