//! Small inputs on which other tools give a wrong answer.

use std::cell::Cell;

use ndarray::{Array2, ArrayView2, array};
use xai_shap::{Estimator, FnModel, Link, Outputs, Scale, Shap, Table, WarningKind};

use crate::oracle::{ESTIMATORS, assert_close, distance, explain, uniform, with};

fn zeros(columns: usize) -> Table {
    Table::from_array(Array2::zeros((1, columns))).unwrap()
}

#[test]
fn a_product_of_three_is_shared_in_thirds() {
    for estimator in [Estimator::Auto, Estimator::Exact, Estimator::Kernel] {
        let found = explain(with(estimator), |x| x[0] * x[1] * x[2], &zeros(5), &[1.0; 5]);
        assert_close(&found.values(), &[1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.0, 0.0]);
    }
}

#[test]
fn no_feature_is_dropped() {
    let slopes: Vec<f64> = (1..=12).map(f64::from).collect();
    for estimator in ESTIMATORS {
        let sum = |x: &[f64]| x.iter().zip(&slopes).map(|(x, slope)| x * slope).sum();
        assert_close(&explain(with(estimator), sum, &zeros(12), &[1.0; 12]).values(), &slopes);
    }
}

#[test]
fn the_background_is_never_cut() {
    let data = Table::builder().integer("x", 0..=100).build().unwrap();
    for estimator in ESTIMATORS {
        let found = explain(with(estimator).budget(25), |x| x[0], &data, &[80.0]);
        assert_close(&[found.base, found.values()[0]], &[50.0, 30.0]);
    }
}

#[test]
fn a_group_is_one_player_and_not_a_sum_of_columns() {
    let f = |x: &[f64]| x[0] * (1.0 - x[1]) * x[2];
    let data = Table::from_array(array![[0.0, 1.0, 0.0]]).unwrap();
    let columns = explain(Shap::builder(), f, &data, &[1.0, 0.0, 1.0]).values();
    assert_close(&[columns[0] + columns[1]], &[2.0 / 3.0]);

    let grouped = data.with_group("colour", ["x0", "x1"]).unwrap();
    for estimator in ESTIMATORS {
        let found = explain(with(estimator), f, &grouped, &[1.0, 0.0, 1.0]);
        assert!(
            distance(&found.values(), &[0.5, 0.5])
                <= 1e-9 + 5.0 * found.features[0].std_error.unwrap()
        );
        assert_eq!(
            (&*found.features[0].name, found.features[0].value.to_string()),
            ("colour", "x0".into())
        );
    }
}

#[test]
fn a_huge_background_goes_through_in_batches_of_bounded_size() {
    let (data, largest) = (uniform(20_000, 350, 0), Cell::new(0));
    let model = FnModel::new(Outputs::regression("y"), |rows: ArrayView2<'_, f64>| {
        largest.set(largest.get().max(rows.len() * 8));
        &rows.column(0) * 2.0 + rows.column(349)
    });
    let shap = Shap::builder().batch_memory(4 << 20).build(&model, &data).unwrap();
    let found = shap.explain([1.0; 350]).unwrap();
    assert!((1 << 20..=4 << 20).contains(&largest.get()));

    let means = data.values().mean_axis(ndarray::Axis(0)).unwrap();
    assert_close(&[found.base], &[2.0 * means[0] + means[349]]);
    let first = &found.features[0];
    assert!((first.attribution - 2.0 * (1.0 - means[0])).abs() < 4.0 * first.std_error.unwrap());
    assert!(found.values()[1..349].iter().all(|&value| value == 0.0));
}

#[test]
fn the_logit_link_gives_log_odds_and_survives_a_certain_row() {
    let model = FnModel::new(Outputs::probabilities(["no", "yes"]), |rows: ArrayView2<'_, f64>| {
        (&rows.column(0) * 2.0 - rows.column(1)).mapv(|margin| 1.0 / (1.0 + (-margin).exp()))
    });
    let data = Table::from_array(array![[0.0, 1.0], [1.0, 3.0]]).unwrap();
    let rows = Table::from_array(array![[2.0, 0.0], [100.0, 0.0]]).unwrap();
    let found = Shap::builder()
        .link(Link::Logit)
        .build(&model, &data)
        .unwrap()
        .explain_batch(&rows)
        .unwrap();

    assert_close(&found[0].values(), &[3.0, 2.0]);
    assert_eq!((found[0].scale, found[0].run.warnings.len()), (Scale::LogOdds, 0));
    assert!(found[1].run.has_warning(WarningKind::Clipped));
    assert!((found[1].prediction - 1e7_f64.ln()).abs() < 1e-6);
}

#[test]
fn two_classes_or_seven_give_one_shape() {
    let (data, rows) = (uniform(10, 3, 1), uniform(4, 3, 2));
    for classes in [2, 7] {
        let margin =
            |row: ndarray::ArrayView1<'_, f64>, class: usize| row[class % 3] * (class + 1) as f64;
        let model = FnModel::new(
            Outputs::margins((0..classes).map(|c| format!("c{c}"))),
            |rows: ArrayView2<'_, f64>| {
                Array2::from_shape_fn((rows.nrows(), classes), |(row, class)| {
                    margin(rows.row(row), class)
                })
            },
        );
        let shap = Shap::new(&model, &data).unwrap();
        let (all, defaults) =
            (shap.explain_all_outputs(&rows).unwrap(), shap.explain_batch(&rows).unwrap());
        assert_eq!(all.len(), 4);
        for (outputs, default) in all.iter().zip(&defaults) {
            assert_eq!(outputs.len(), classes);
            for (class, found) in outputs.iter().enumerate() {
                let mut expected = [0.0; 3];
                expected[class % 3] = found.prediction - found.base;
                assert_close(&found.values(), &expected);
                assert_eq!((found.scale, &*found.output), (Scale::Margin, &*format!("c{class}")));
            }
            let top = outputs.iter().max_by(|a, b| a.prediction.total_cmp(&b.prediction)).unwrap();
            assert_eq!(default, if classes == 2 { &outputs[1] } else { top });
        }
    }
}

#[test]
fn a_cell_that_is_missing_in_both_rows_costs_nothing() {
    let data = Table::from_array(array![[0.0, 0.0, f64::NAN]]).unwrap();
    let found = explain(with(Estimator::Auto), |x| x[0] * x[1], &data, &[1.0, 1.0, f64::NAN]);
    // The row itself, and each of the two other features alone.
    assert_eq!(found.run.model_rows, 3);
}
