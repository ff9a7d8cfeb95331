//! Weighted reference rows, against repeated rows and against brute force.

use std::sync::Arc;

use xai_anchors::Anchors;
use xai_core::{
    Anchor, Condition, Error, ExplainOptions, Explainer, Explanation, FnModel, Model, Monitor,
    Outputs, RowCheck, Rule, Status, Table, WarningKind, predict,
};
use xai_eval::{Faithfulness, TestSet, noise_sensitivity, random_feature_sensitivity};
use xai_lime::{GlobalSurrogate, Lime, LimeBuilder, Sampling, SurrogateKind};
use xai_methods::{EmptyColumns, Method as Registered, Request, Subject};
use xai_shap::{Estimator, LinearShap, Shap};

use crate::battery::{Method, applicants, lender};

/// Weights from 0 to 7, which favour the older applicants.
fn counts(data: &Table) -> Vec<usize> {
    let count = |row: usize| row % 4 + if data.row(row)[1] > 50.0 { 4 } else { 0 };
    (0..data.len()).map(count).collect()
}

/// The data with those weights, and with each row repeated that many times.
fn weighted_and_repeated(data: &Table) -> [Table; 2] {
    let counts = counts(data);
    let repeated = data.select((0..data.len()).flat_map(|row| vec![row; counts[row]])).unwrap();
    [data.clone().with_weights(counts.iter().map(|&count| count as f64)).unwrap(), repeated]
}

/// The data with weights that are in no simple ratio.
fn with_fractions(data: &Table, scale: f64) -> Table {
    let weights = counts(data).into_iter().map(|count| scale * (count as f64).powf(1.5));
    data.clone().with_weights(weights).unwrap()
}

fn methods() -> Vec<Method> {
    let lime = |sampling| Method::Lime(LimeBuilder::default().samples(500).sampling(sampling));
    [Method::all(), vec![lime(Sampling::Deciles), lime(Sampling::Entropy)]].concat()
}

/// The figures of an explanation that are about the population.
fn figures(explanation: &Explanation) -> Vec<f64> {
    if let Explanation::Anchor(own) = explanation {
        let real = own.reference_precision.unwrap_or(-1.0);
        return vec![own.precision, own.precision_lower, own.coverage, own.base_rate, real];
    }
    if let Explanation::Counterfactual(own) = explanation {
        return own.answers.iter().map(|answer| answer.cost).collect();
    }
    let shares = explanation.attribution().unwrap();
    let errors = shares.features.iter().map(|feature| feature.std_error.unwrap_or(-1.0));
    shares.values().into_iter().chain(errors).chain([shares.base]).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(is_close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn all_figures(method: &Method, data: &Table) -> Vec<f64> {
    let rows = applicants().select([3, 4, 10, 22]).unwrap();
    method.explain(&lender(), data, &rows).unwrap().iter().flat_map(figures).collect()
}

#[test]
fn whole_weights_give_the_figures_of_repeated_rows_in_every_method() {
    let grouped = applicants().with_group("means", ["income", "debt"]).unwrap();
    for data in [applicants(), grouped] {
        let [weighted, repeated] = weighted_and_repeated(&data);
        for method in methods() {
            assert_close(&all_figures(&method, &weighted), &all_figures(&method, &repeated));
            // Weights reach a counterfactual only through medians, which these weights may leave as they are.
            if !matches!(method, Method::Counterfactuals(_)) {
                assert_ne!(
                    all_figures(&method, &weighted),
                    all_figures(&method, &data),
                    "{method:?}"
                );
            }
        }
    }
}

#[test]
fn the_scale_of_weights_does_not_matter_and_equal_ones_are_none() {
    let data = applicants();
    let whole = |scale: f64| {
        data.clone().with_weights(counts(&data).iter().map(|&n| n as f64 * scale)).unwrap()
    };
    for method in methods() {
        for scale in [0.1, 1e-300, 3e305] {
            assert_eq!(all_figures(&method, &whole(scale)), all_figures(&method, &whole(1.0)));
            let [found, expected] = [scale, 1.0].map(|scale| with_fractions(&data, scale));
            assert_close(&all_figures(&method, &found), &all_figures(&method, &expected));
        }
        let equal = data.clone().with_weights(vec![0.3; data.len()]).unwrap();
        let explain = |data| method.explain(&lender(), data, &equal.select([3]).unwrap()).unwrap();
        assert_eq!(explain(&equal), explain(&data));
    }
}

#[test]
fn a_row_of_weight_zero_is_never_shown_to_the_model() {
    let data = with_fractions(&applicants(), 1.0);
    let (absurd, rows) = ([1e9, 1e9, 0.0, 1e9], data.select([3, 10]).unwrap());
    let cells = [absurd.to_vec()].into_iter().chain(data.rows().map(|row| row.to_vec()));
    let padded = Table::from_rows(data.schema().clone(), cells).unwrap();
    let padded = padded.with_weights([&[0.0], data.weights().unwrap()].concat()).unwrap();
    let model = FnModel::new(lender().outputs().clone(), |rows| {
        assert!(!rows.iter().any(|&cell| cell > 1e6));
        lender().predict(rows).unwrap()
    });
    for method in methods() {
        let mut expected = method.explain(&model, &data, &rows).unwrap();
        for explanation in &mut expected {
            let Explanation::Anchor(anchor) = explanation else { continue };
            let positions = anchor.counter_examples.iter_mut().flat_map(|e| &mut e.reference_row);
            positions.for_each(|position| *position += 1);
        }
        assert_eq!(method.explain(&model, &padded, &rows).unwrap(), expected, "{method:?}");
    }
    Anchors::new(&model, &padded).unwrap().save(Vec::new()).unwrap();
    assert_eq!(RowCheck::new(&padded).warnings(&padded).unwrap()[0].len(), 3);
}

#[test]
fn a_record_says_that_it_was_weighted_and_its_fingerprint_tells_weights_apart() {
    let (data, row) = (applicants(), applicants().select([3]).unwrap());
    let [whole, _] = weighted_and_repeated(&data);
    for method in Method::all() {
        let explain = |data: &Table| method.explain(&lender(), data, &row).unwrap().remove(0);
        let [plain, whole, small, large] =
            [&data, &whole, &with_fractions(&data, 0.1), &with_fractions(&data, 7.0)].map(explain);
        let mismatch = |a: &Explanation, b: &Explanation| {
            let [a, b] = [a, b].map(|own| Arc::clone(own.run().fingerprint.as_ref().unwrap()));
            a.mismatch(&b)
        };
        assert_eq!(mismatch(&whole, &small), Some("other reference rows"));
        assert_eq!(mismatch(&small, &large), None);
        assert!(whole.run().settings["weights"].ends_with("of equal weight"));
        assert!(whole.to_string().contains("weighted") && !plain.to_string().contains("weight"));
    }
}

/// The mean by weight of one number for each row.
fn weighted_mean(data: &Table, numbers: impl IntoIterator<Item = f64>) -> f64 {
    let weights = data.weights().unwrap();
    numbers.into_iter().zip(weights).map(|(x, w)| x * w).sum::<f64>() / weights.iter().sum::<f64>()
}

#[test]
fn shapley_values_against_fractions_are_the_weighted_mean_of_those_against_each_row() {
    let data = with_fractions(&applicants(), 0.37);
    let (row, exact) = (data.row(10), Shap::builder().estimator(Estimator::Exact));
    let against = |other| {
        let alone = Table::from_rows(data.schema().clone(), [other]).unwrap();
        exact.clone().build(lender(), &alone).unwrap().explain(row).unwrap().values()
    };
    let each = Vec::from_iter(data.rows().map(against));
    let expected = [0, 1, 2, 3].map(|at| weighted_mean(&data, each.iter().map(|own| own[at])));
    for (estimator, budget) in [
        (Estimator::Exact, 10_000),
        (Estimator::Auto, 300),
        (Estimator::Kernel, 10_000),
        (Estimator::Kernel, 300),
        (Estimator::Sampling, 20_000),
    ] {
        let shap = Shap::builder().estimator(estimator).budget(budget).build(lender(), &data);
        let found = shap.unwrap().explain(row).unwrap();
        for (own, expected) in found.features.iter().zip(expected) {
            let allowed = 1e-12 + 4.0 * own.std_error.unwrap();
            assert!((own.attribution - expected).abs() <= allowed, "{estimator:?}: {found}");
        }
    }
}

#[test]
fn a_lines_values_are_distances_from_the_weighted_mean() {
    let data = Table::builder().continuous("x", [f64::NAN, 0.0, 10.0]).build().unwrap();
    let weighted = |weights| LinearShap::new(1.0, [2.0], &data.clone().with_weights(weights)?);
    let found = weighted([0.0, 0.9, 0.1]).unwrap().explain([4.0]).unwrap();
    assert_eq!((found.base, found.values()), (3.0, vec![6.0]));

    let gap_last = data.select([1, 2, 0]).unwrap().with_weights([0, 1, 2]).unwrap();
    assert!(matches!(LinearShap::new(1.0, [2.0], &gap_last), Err(Error::Cell { row: 2, .. })));
}

#[test]
fn lime_draws_bins_and_standardises_by_fractional_weights() {
    let data = Table::builder().continuous("x", (0..100).map(f64::from)).build().unwrap();
    let data = data.with_weights((0..100).map(|x| (f64::from(x) / 20.0).exp())).unwrap();
    let x = data.values().column(0).to_vec();
    let model = FnModel::new(Outputs::regression("y"), |rows| rows.column(0).to_owned());
    let mean = weighted_mean(&data, x.clone());
    let spread = weighted_mean(&data, x.iter().map(|x| (x - mean).powi(2))).sqrt();

    let gaussian = Lime::builder().sampling(Sampling::Gaussian).ridge(0.0).build(&model, &data);
    let found = gaussian.unwrap().explain([90.0]).unwrap();
    assert_close(&found.attribution.values(), &[90.0 - mean]);
    assert!(found.to_string().contains(&format!("{spread:.1}")), "{spread}: {found}");

    let share_up_to = |edge: f64| weighted_mean(&data, x.iter().map(|&x| f64::from(x <= edge)));
    let edge = *x.iter().find(|&&edge| share_up_to(edge) >= 0.25).unwrap();
    let low = weighted_mean(&data, x.iter().map(|&x| x * f64::from(x <= edge))) / share_up_to(edge);
    let high = (mean - low * share_up_to(edge)) / (1.0 - share_up_to(edge));
    let found = Lime::builder().ridge(0.0).build(&model, &data).unwrap().explain([5.0]).unwrap();
    assert!(found.to_string().contains(&format!("x <= {edge}")), "{edge}: {found}");
    let own = &found.attribution.features[0];
    assert!((own.attribution - (low - high)).abs() < 4.0 * own.std_error.unwrap(), "{found}");
}

#[test]
fn training_labels_stay_with_their_rows_when_some_have_no_weight() {
    let [weighted, repeated] = weighted_and_repeated(&applicants());
    let explain = |data: &Table| {
        let labels = Vec::from_iter(data.rows().map(|row| usize::from(row[3] > 0.3)));
        let lime = Lime::builder().samples(500).sampling(Sampling::Entropy).training_labels(labels);
        let mut bytes = Vec::new();
        lime.build(lender(), data).unwrap().save(&mut bytes).unwrap();
        Lime::load(&bytes[..], lender()).unwrap().explain(weighted.row(3)).unwrap().model
    };
    assert_eq!(explain(&weighted), explain(&repeated));
}

#[test]
fn a_global_surrogate_is_fitted_and_scored_by_weight() {
    // Each row is there five times, so that a leaf's least number of rows never binds.
    let data = applicants().select((0..400).map(|row| row % 80)).unwrap();
    for kind in [SurrogateKind::Linear, SurrogateKind::Tree] {
        let [found, expected] = weighted_and_repeated(&data).map(|data| {
            let settings = GlobalSurrogate::builder().surrogate(kind).max_leaves(3).threshold(0.0);
            let surrogate = settings.fit(lender(), &data, &data).unwrap();
            let values = surrogate.predict(&applicants()).unwrap();
            Vec::from_iter(values.into_iter().chain([surrogate.score]))
        });
        assert_close(&found, &expected);
    }
}

#[test]
fn a_rules_figures_are_shares_of_fractional_weight() {
    let data = with_fractions(&applicants(), 0.37);
    let approved = |rows: &Table| {
        Vec::from_iter(predict(&lender(), rows).unwrap().labels().into_iter().map(|l| l as f64))
    };
    let rule = Rule::new([Condition::above("income", 4.0)]);
    let found = Anchors::new(lender(), &data).unwrap().score(&rule, "approved").unwrap();
    let covers = Vec::from_iter(rule.covers(&data).unwrap().into_iter().map(f64::from));
    let coverage = weighted_mean(&data, covers.clone());
    let hits = weighted_mean(&data, covers.iter().zip(approved(&data)).map(|(a, b)| a * b));
    assert_close(
        &[found.coverage, found.base_rate, found.reference_precision.unwrap()],
        &[coverage, weighted_mean(&data, approved(&data)), hits / coverage],
    );
    let scored = TestSet::new(lender(), &data).unwrap().score_anchor(&found).unwrap();
    assert_close(&[scored.coverage, scored.accuracy.unwrap()], &[coverage, hits / coverage]);

    // A row outside the rule takes its income from a row inside it.
    let precision_from = |(row, &covered): (usize, &f64)| {
        let mut cells = data.values().select(xai_core::ndarray::Axis(0), &vec![row; data.len()]);
        if covered == 0.0 {
            cells.column_mut(0).assign(&data.values().column(0));
        }
        let labels = approved(&Table::new(data.schema().clone(), cells).unwrap());
        weighted_mean(&data, labels.iter().zip(&covers).map(|(a, b)| a * b)) / coverage
    };
    let precision = weighted_mean(&data, covers.iter().enumerate().map(precision_from));
    let spread = (precision * (1.0 - precision) / found.precision_samples as f64).sqrt();
    assert!((found.precision - precision).abs() < 4.0 * spread, "{precision}: {found}");
}

/// The rule `x > 0` on 1,000 rows outside it and `inside` ones within, each with a weight and with
/// whether the model refuses it. Hardly any of the rule's samples is such a row.
fn rule_over(inside: &[(f64, bool)]) -> Anchor {
    let rows = inside.iter().map(|&(_, is_refused)| [1.0, f64::from(is_refused)]);
    let rows = rows.chain([[0.0, 0.0]; 1000]);
    let data = Table::from_rows(xai_core::Schema::continuous(["x", "refused"]).unwrap(), rows);
    let weights = inside.iter().map(|row| row.0).chain([100.0; 1000]);
    let model = FnModel::new(Outputs::labels(["no", "yes"]), |rows| {
        &rows.column(0) * (1.0 - &rows.column(1))
    });
    let anchors = Anchors::new(model, &data.unwrap().with_weights(weights).unwrap()).unwrap();
    anchors.score(&Rule::new([Condition::above("x", 0.0)]), "yes").unwrap()
}

#[test]
fn the_warnings_about_real_rows_rest_on_their_effective_number() {
    let warnings = |inside: &[Vec<(f64, bool)>]| {
        let found = rule_over(&inside.concat());
        assert_eq!(found.status, Status::Certified);
        Vec::from_iter(found.warnings().iter().map(|warning| warning.kind))
    };
    let (right, wrong) =
        (|weight, n| vec![(weight, false); n], |weight, n| vec![(weight, true); n]);
    // Many wrong rows that weigh little do not refute the rule, and a few heavy ones do.
    assert_eq!(warnings(&[right(10.0, 50), wrong(0.1, 50)]), []);
    assert_eq!(warnings(&[right(1.0, 500), wrong(40.0, 10)]), [WarningKind::WorseOnRealRows]);
    // One wrong row of weight 12 is not the evidence that 12 wrong rows would be. By SciPy's beta
    // distribution the upper bounds are 0.954 and 0.937, which lie on either side of 0.95.
    assert_eq!(warnings(&[right(1.0, 100), wrong(12.0, 1)]), []);
    assert_eq!(warnings(&[right(1.0, 100), wrong(1.0, 12)]), [WarningKind::WorseOnRealRows]);
    assert_eq!(warnings(&[right(1.0, 100), right(500.0, 1)]), [WarningKind::LowCoverage]);
    assert_eq!(warnings(&[right(0.7, 5)]), []);
}

#[test]
fn a_class_with_nearly_all_the_weight_needs_no_condition() {
    let data = Table::builder().integer("x", [0, 1]).build().unwrap();
    let model = FnModel::new(Outputs::labels(["no", "yes"]), |rows| rows.column(0).to_owned());
    let anchors = Anchors::new(model, &data.with_weights([3, 97]).unwrap()).unwrap();
    let found = anchors.explain([1.0]).unwrap();
    assert_eq!((found.status, found.precision), (Status::NoConditionNeeded, 0.97));
    assert_eq!((found.covered_rows, found.counter_examples[0].reference_row), (2, Some(0)));
}

#[test]
fn the_metrics_equal_those_of_repeated_rows() {
    let rows = applicants().select([3, 10]).unwrap();
    let shap = |data: &Table, rows: &Table| Shap::new(lender(), data)?.explain_batch(rows);
    let claims = shap(&applicants(), &rows).unwrap();
    let [found, expected] = weighted_and_repeated(&applicants()).map(|data| {
        let metric = Faithfulness::new(lender(), &data).unwrap();
        let mut all = metric.random_curves(&rows).unwrap().remove(0).deletion;
        all.push(metric.audit(&rows, &claims).unwrap()[0].squared_error);
        all.extend(noise_sensitivity(&data, &rows, 0.2, 0, |rows| shap(&data, rows)).unwrap());
        // The model ignores the added column, so nothing changes unless the weights are lost.
        let effects = random_feature_sensitivity(&data, &rows, 1, 0, shap).unwrap();
        assert!(effects.iter().all(|effect| effect.change < 1e-9));
        all
    });
    assert_close(&found, &expected);
}

#[test]
fn the_warnings_of_the_front_ends_count_by_weight() {
    let (data, row) = (applicants(), applicants().select([3]).unwrap());
    let warnings = |weight: fn(usize) -> f64| {
        let data = data.clone().with_weights((0..data.len()).map(weight)).unwrap();
        let subject = Subject::new(lender(), None);
        let shap = Request::new(Registered::Shap).prepare(&subject, (&data).into(), Monitor::new());
        let found = shap.unwrap().explain_rows(&row, &ExplainOptions::default()).unwrap();
        String::from_iter(found[0][0].warnings().iter().map(ToString::to_string))
    };
    assert_eq!(warnings(|row| 1.0 + row as f64), "");
    assert!(warnings(|row| f64::from(row < 4)).contains("only 4 reference rows"));
    // The weights add up to 158, and their squares to 6,320.
    assert!(warnings(|row| if row == 0 { 79.0 } else { 1.0 }).contains("worth only 3.9 of"));

    let (gaps, mut empty) = (data.select([4; 10]).unwrap(), EmptyColumns::new(&data));
    empty.watch(&gaps);
    let mostly_gaps = data.rows().map(|row| if row[0].is_nan() { 100 } else { 1 });
    assert_eq!(empty.warnings(&data).len(), 1);
    assert!(empty.warnings(&data.clone().with_weights(mostly_gaps).unwrap()).is_empty());
}

#[test]
fn only_an_explainer_with_weights_is_saved_in_a_version_that_the_first_release_refuses() {
    macro_rules! check {
        ($build:expr, $load:expr) => {
            for (data, version) in [(applicants(), 1), (with_fractions(&applicants(), 0.37), 2)] {
                let (explainer, mut bytes) = ($build(&data).unwrap(), Vec::new());
                explainer.save(&mut bytes).unwrap();
                assert!(bytes.starts_with(format!("{{\"format_version\":{version},").as_bytes()));
                let found = $load(&bytes[..]).unwrap().explain(data.row(3)).unwrap();
                assert_eq!(found, explainer.explain(data.row(3)).unwrap());
            }
        };
    }
    check!(|data| Shap::new(lender(), data), |bytes| Shap::load(bytes, lender()));
    check!(|data| Lime::new(lender(), data), |bytes| Lime::load(bytes, lender()));
    check!(|data| Anchors::new(lender(), data), |bytes| Anchors::load(bytes, lender()));
    check!(|data| LinearShap::new(0.0, [0.0, 1.0, 0.0, 2.0], data), LinearShap::load);
    let stump = || {
        let leaf = |value| xai_core::Node::Leaf { values: vec![value], cover: 1.0 };
        let split = xai_core::Split::at_most(1, 40.0);
        let root = xai_core::Node::Branch { split, left: 1, right: 2, cover: 2.0 };
        let trees = vec![xai_core::Tree::new(0, vec![root, leaf(0.0), leaf(1.0)]).unwrap()];
        let (schema, link) = (applicants().schema().clone(), xai_core::TreeLink::Identity);
        xai_core::TreeEnsemble::new(schema, Outputs::regression("y"), link, vec![0.0], trees)
    };
    check!(|data| xai_shap::TreeShap::new(stump()?, data), xai_shap::TreeShap::load);
}

#[test]
fn a_table_carries_its_weights_and_refuses_bad_ones() {
    let plain = Table::builder().integer("a", [1, 2, 3]).integer("b", [4, 5, 6]).build().unwrap();
    let table = plain.clone().with_weights([0.1, 0.0, 7.0]).unwrap();
    let reversed = xai_core::Schema::continuous(["b", "a"]).unwrap();
    let moved = table.aligned_to(&reversed).unwrap().with_group("both", ["a", "b"]).unwrap();
    assert_eq!(moved.select([2, 2, 0]).unwrap().weights(), Some(&[7.0, 7.0, 0.1][..]));
    assert_ne!(table, plain);
    for table in [&table, &plain, &table.select([1]).unwrap()] {
        let json = serde_json::to_string(table).unwrap();
        assert_eq!(&serde_json::from_str::<Table>(&json).unwrap(), table);
    }
    let damaged = serde_json::to_string(&table).unwrap().replace("7.0]", "-7.0]");
    assert!(serde_json::from_str::<Table>(&damaged).is_err());

    for (weights, cause) in [
        (&[1.0, -1.0, 1.0][..], "row 1: its weight is -1"),
        (&[1.0, 1.0, f64::NAN], "row 2: its weight is missing"),
        (&[f64::INFINITY, 1.0, 1.0], "row 0: its weight is inf"),
        (&[0.0; 3], "every row has a weight of 0"),
        (&[1.0; 2], "the number of weights is 2"),
    ] {
        let refusal = plain.clone().with_weights(weights.to_vec()).unwrap_err().to_string();
        assert!(refusal.starts_with(cause), "{refusal}");
    }
    let refusal = LinearShap::new(0.0, [1.0, 1.0], &table.select([1]).unwrap()).unwrap_err();
    assert!(refusal.to_string().starts_with("every row has a weight of 0"));
}
