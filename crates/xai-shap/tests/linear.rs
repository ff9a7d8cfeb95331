//! Linear SHAP against the black-box explainer, and its refusals.

use xai_shap::{
    Error, Estimator, FnModel, LinearShap, Monitor, Outputs, Scale, Shap, Stop, Table, Target,
    ndarray::array,
};

fn data() -> Table {
    let table = Table::builder()
        .continuous("a", [1.0, 0.0, 0.0, 1.0])
        .continuous("z", [0.3, -2.0, 7.5, 1.0])
        .continuous("b", [0.0, 1.0, 1.0, 0.0])
        .categorical("owner", ["no", "yes", "yes", "yes"]);
    table.build().unwrap().with_group("ab", ["a", "b"]).unwrap()
}

#[test]
fn values_equal_enumeration_for_every_class() {
    let (data, outputs) = (data(), Outputs::margins(["p", "q", "r"]));
    let weights = array![[1.0, 2.0, -3.0, 0.5], [0.0, -1.0, 4.0, 2.0], [6.0, 0.1, 0.0, -1.0]];
    let intercepts = array![0.5, -1.0, 2.0];
    let model = FnModel::new(outputs.clone(), |rows| rows.dot(&weights.t()) + &intercepts);
    let exact = Shap::builder().estimator(Estimator::Exact).build(&model, &data).unwrap();
    let sums = (0..3).map(|class| (intercepts[class], weights.row(class).to_vec()));
    let linear = LinearShap::builder().outputs(outputs).build_all_outputs(sums, &data).unwrap();

    let mut found = linear.explain_all_outputs(&data).unwrap().concat();
    let mut expected = exact.explain_all_outputs(&data).unwrap().concat();
    found.extend(linear.explain_batch(&data).unwrap());
    expected.extend(exact.explain_batch(&data).unwrap());
    assert_eq!((found.len(), expected.len()), (16, 16));
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!((&found.output, found.scale), (&expected.output, Scale::Margin));
        assert_eq!((found.run.stop, found.features[0].std_error), (Stop::Exact, Some(0.0)));
        assert!((found.base - expected.base).abs() < 1e-12);
        assert!((found.prediction - expected.prediction).abs() < 1e-12);
        assert!(found.values().iter().zip(expected.values()).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}

#[test]
fn the_first_of_two_classes_has_the_negated_margin() {
    let explain = |target: Target| {
        let builder = LinearShap::builder().outputs(Outputs::margins(["no", "yes"])).target(target);
        let shap = builder.build(-9.0, [2.0, 0.0, 0.0, 4.0], &data()).unwrap();
        let found = shap.explain([1.0, 0.0, 0.0, 0.0]).unwrap();
        (found.output.to_string(), found.prediction, found.values())
    };
    assert_eq!(explain(Target::Auto), ("yes".into(), -7.0, vec![1.0, 0.0, -3.0]));
    assert_eq!(explain(Target::Predicted), ("no".into(), 7.0, vec![-1.0, 0.0, 3.0]));
}

#[test]
fn columns_are_matched_by_name_and_a_constant_one_gets_exactly_zero() {
    let data = Table::builder().continuous("x", [0.0, 1.0, 2.0]).continuous("c", [0.1; 3]);
    let shap = LinearShap::new(0.0, [2.0, 5.0], &data.build().unwrap()).unwrap();
    let rows = Table::builder().continuous("c", [0.1]).continuous("x", [4.0]).build().unwrap();
    assert_eq!(shap.explain_batch(&rows).unwrap()[0].values(), [6.0, 0.0]);
}

#[test]
fn a_missing_cell_is_refused_unless_it_has_no_weight() {
    let shap = LinearShap::new(0.0, [1.0, 0.0, 0.0, 0.0], &data()).unwrap();
    assert_eq!(shap.explain([1.0, f64::NAN, 0.0, 0.0]).unwrap().values(), [0.5, 0.0, 0.0]);
    let error = shap.explain([f64::NAN, 0.0, 0.0, 0.0]).unwrap_err();
    assert!(matches!(error, Error::Cell { row: 0, column, .. } if column == "a"));
    let gaps = Table::builder().continuous("x", [1.0, f64::NAN]).build().unwrap();
    assert!(matches!(LinearShap::new(0.0, [1.0], &gaps), Err(Error::Cell { row: 1, .. })));
}

#[test]
fn what_is_not_a_linear_model_of_these_columns_is_refused() {
    let with = |outputs| LinearShap::builder().outputs(outputs).build(0.0, [1.0; 4], &data());
    let levels = Table::builder().categorical("c", ["a", "b", "c"]).build().unwrap();
    for (result, cause) in [
        (LinearShap::new(0.0, [1.0; 3], &data()), "number of weights is 3"),
        (LinearShap::new(f64::NAN, [1.0; 4], &data()), "intercept"),
        (LinearShap::new(0.0, [f64::INFINITY; 4], &data()), "weight is inf"),
        (LinearShap::new(0.0, [1.0; 4], &data().select([]).unwrap()), "no rows"),
        (LinearShap::new(0.0, [1.0], &levels), "indicator"),
        (with(Outputs::probabilities(["no", "yes"])), "probability scale"),
        (with(Outputs::margins(["p", "q", "r"])), "number of intercepts is 1"),
        (with(Outputs::margins(["p"])), "number of outputs"),
        (with(Outputs::margins(["p", "p"])), "two outputs"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let huge = LinearShap::new(0.0, [1e300; 4], &data()).unwrap();
    assert!(matches!(huge.explain([1e300, 0.0, 0.0, 0.0]), Err(Error::Numeric(_))));
}

#[test]
fn a_monitor_counts_and_cancels() {
    let monitor = Monitor::new();
    let shap =
        LinearShap::builder().monitor(monitor.clone()).build(0.0, [1.0; 4], &data()).unwrap();
    shap.explain_batch(&data()).unwrap();
    assert_eq!(monitor.progress().rows_explained, 4);
    monitor.cancel();
    assert!(matches!(shap.explain_batch(&data()), Err(Error::Cancelled)));
}
