//! The linear surrogate's weights, and the settings that shape them.

use ndarray::{Array2, ArrayView2};
use xai_lime::{FnModel, Kernel, Lime, LimeBuilder, Outputs, Sampling, Selection, Table};

use crate::{bin, explain, regression, term, terms, uniform};

#[test]
fn gaussian_sampling_recovers_a_linear_models_slopes_in_original_units() {
    let scales = ndarray::array![1.0, 1000.0, 0.01];
    let data = Table::from_array(&uniform(300, 3).values() * &scales + 5.0).unwrap();
    let f = |x: &[f64]| 7.0 + 3.0 * x[0] - 0.002 * x[1] + 50.0 * x[2];
    // The penalty of 1 stands against a total weight in the thousands.
    for (ridge, tolerance) in [(0.0, 1e-9), (1.0, 2e-3)] {
        let found = explain(LimeBuilder::thesis().ridge(ridge), f, &data, data.row(0).cells());
        for (feature, slope) in [("x0", 3.0), ("x1", -0.002), ("x2", 50.0)] {
            assert!(
                (term(&found, feature).unit_weight() / slope - 1.0).abs() < tolerance,
                "{found}"
            );
        }
        assert!(
            (found.model.as_linear().unwrap().unit_intercept() - 7.0).abs() < 300.0 * tolerance
        );
        assert!((found.model.predict(&data).unwrap()[0] - found.local_prediction).abs() < 1e-9);
        assert!(found.attribution.run.warnings.is_empty());
    }
}

/// A normal sample under a Gaussian kernel is normal again, with its mean drawn towards the row.
/// By Stein's lemma the slope of x² is then twice that mean.
#[test]
fn the_kernel_and_its_width_set_where_the_slope_is_taken() {
    let data = Table::builder().continuous("x", [-1.0, 1.0]).build().unwrap();
    for (kernel, width, variance) in [
        (Kernel::RootGaussian, 0.75, 0.5625),
        (Kernel::RootGaussian, 2.0, 4.0),
        (Kernel::Gaussian, 2.0, 2.0),
        (Kernel::Uniform, 2.0, f64::INFINITY),
    ] {
        let settings = LimeBuilder::thesis().kernel(kernel).kernel_width(width).samples(40_000);
        let found = explain(settings, |x| x[0] * x[0], &data, &[1.0]);
        let (term, expected) = (term(&found, "x"), 2.0 / (1.0 + variance));
        assert!(
            (term.weight - expected).abs() < 4.0 * term.std_error && term.std_error < 0.02,
            "{kernel:?}: {found}"
        );
    }
}

#[test]
fn a_bins_weight_is_the_mean_inside_it_minus_the_mean_outside() {
    let data = Table::builder().integer("x", 1..=100).build().unwrap();
    let given = Sampling::Edges([("x".into(), vec![60.0, 99.0])].into());
    for (sampling, rule, expected) in [
        (Sampling::Quartiles, "x > 75", 88.0 - 38.0),
        (Sampling::Deciles, "80 < x <= 90", 85.5 - (5050.0 - 855.0) / 90.0),
        (given, "60 < x <= 99", 80.0 - (1830.0 + 100.0) / 61.0),
    ] {
        let found =
            explain(Lime::builder().sampling(sampling).ridge(0.0), |x| x[0], &data, &[85.0]);
        assert_eq!(bin(&found, "x"), rule);
        assert!(
            (term(&found, "x").weight - expected).abs() < 4.0 * term(&found, "x").std_error,
            "{found}"
        );
    }
}

#[test]
fn entropy_bins_follow_the_given_labels_or_else_the_model() {
    let data = Table::builder().integer("x", 1..=100).build().unwrap();
    let model = FnModel::new(Outputs::labels(["out", "in"]), |rows: ArrayView2<'_, f64>| {
        rows.column(0).mapv(|x| f64::from(x > 33.0 && x <= 61.0))
    });
    let entropy = Lime::builder().sampling(Sampling::Entropy);
    let found = entropy.clone().build(&model, &data).unwrap().explain([50.0]).unwrap();
    assert_eq!(bin(&found, "x"), "33 < x <= 61");
    assert!((term(&found, "x").weight - 1.0).abs() < 0.01);

    let labels: Vec<usize> = (1..=100).map(|x| usize::from(x > 7)).collect();
    let found =
        entropy.training_labels(labels).build(&model, &data).unwrap().explain([50.0]).unwrap();
    assert_eq!(bin(&found, "x"), "x > 7");
}

#[test]
fn each_selection_keeps_the_features_that_it_should() {
    // x1 has the steepest slope, but the row is at its mean, so it adds nothing there.
    let data = uniform(500, 6);
    let mean = data.values().column(1).mean().unwrap();
    let (f, row) =
        (|x: &[f64]| 0.1 * x[0] + 5.0 * x[1] - 3.0 * x[3] + x[4], [0.9, mean, 0.9, 0.9, 0.9, 0.9]);
    for (selection, expected) in [
        (Selection::Forward, ["x1", "x3"]),
        (Selection::Auto, ["x1", "x3"]),
        (Selection::LassoPath, ["x1", "x3"]),
        (Selection::HighestWeights, ["x3", "x4"]),
    ] {
        let found =
            explain(LimeBuilder::thesis().selection(selection).max_features(2), f, &data, &row);
        assert_eq!(
            terms(&found).iter().map(|term| &*term.feature).collect::<Vec<_>>(),
            expected,
            "{selection:?}"
        );
        assert_eq!(found.attribution.values()[2], 0.0);
    }
}

#[test]
fn each_class_gets_a_surrogate_from_the_same_samples() {
    let data = uniform(200, 3);
    let model = FnModel::new(
        Outputs::margins(["a", "b", "c"]),
        |rows: ArrayView2<'_, f64>| -> Array2<f64> { &rows * 2.0 },
    );
    let rows = Table::from_array(ndarray::array![[0.1, 0.2, 0.9]]).unwrap();
    let lime = LimeBuilder::thesis().ridge(0.0).build(&model, &data).unwrap();
    let all = lime.explain_all_outputs(&rows).unwrap().remove(0);
    for (found, feature) in all.iter().zip(["x0", "x1", "x2"]) {
        assert!(
            (term(found, feature).unit_weight() - 2.0).abs() < 1e-9
                && terms(found)[1].weight.abs() < 1e-9
        );
    }
    assert_eq!(lime.explain(rows.row(0)).unwrap(), all[2]);
    let named = LimeBuilder::thesis().ridge(0.0).target("b").build(&model, &data).unwrap();
    assert_eq!(named.explain(rows.row(0)).unwrap().model, all[1].model);
}

#[test]
fn shared_samples_need_no_more_model_rows_than_the_explained_ones() {
    let data = uniform(100, 3);
    for (fresh, expected) in [(false, 100), (true, 601 * 100)] {
        let monitor = xai_lime::Monitor::new();
        let settings = Lime::builder().budget(601).fresh_samples(fresh).check(false);
        let lime = settings.build(regression(|x| x[0]), &data).unwrap();
        let found = lime.with_monitor(monitor.clone()).explain_batch(&data).unwrap();
        assert_eq!(
            (monitor.progress().model_rows, found[0].attribution.run.model_rows),
            (expected, 601)
        );
    }
}

#[test]
fn rare_values_of_many_rows_cost_one_more_call() {
    // Each row has a level of its own, which too few of the shared samples have.
    let data = Table::builder().categorical("name", (0..200).map(|row| row.to_string()));
    let (data, monitor) = (data.build().unwrap(), xai_lime::Monitor::new());
    let level = |rows: ndarray::ArrayView2<'_, f64>| rows.column(0).to_owned();
    let model = xai_lime::FnModel::new(xai_lime::Outputs::regression("y"), level);
    let lime = Lime::builder().samples(100).check(false).build(model, &data).unwrap();
    lime.with_monitor(monitor.clone()).explain_batch(&data).unwrap();
    let progress = monitor.progress();
    // The explained rows, and ten samples for each of them.
    assert_eq!((progress.model_calls, progress.model_rows), (2, 200 + 10 * 200));
}

#[test]
fn settings_out_of_range_are_named() {
    let data = uniform(10, 2);
    let edges = |name: &str, edges: &[f64]| {
        Lime::builder().sampling(Sampling::Edges([(name.into(), edges.into())].into()))
    };
    for (settings, expected) in [
        (Lime::builder().samples(3), "samples is 3"),
        (Lime::builder().samples(usize::MAX), "samples is"),
        (Lime::builder().budget(0), "budget is 0"),
        (Lime::builder().kernel_width(0.0), "kernel_width is 0"),
        (Lime::builder().ridge(-1.0), "ridge is -1"),
        (Lime::builder().max_features(0), "max_features is 0"),
        (Lime::builder().max_leaves(1), "max_leaves is 1"),
        (Lime::builder().training_labels([0, 1]), "training_labels is 2"),
        (Lime::builder().sampling(Sampling::Entropy), "need a classifier"),
        (edges("x0", &[2.0, 1.0]), "ascending"),
        (edges("nope", &[1.0]), "no column named \"nope\""),
    ] {
        let message = settings.build(regression(|x| x[0]), &data).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn printed_slopes() {
    insta::assert_snapshot!(explain(
        LimeBuilder::thesis(),
        |x| 3.0 * x[0] - x[1] * x[1],
        &uniform(200, 2),
        &[0.8, 0.7]
    ));
}
