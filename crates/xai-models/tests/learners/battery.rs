//! The checks that every classifier passes.

use rand::RngExt;
use xai_models::{
    DecisionTree, LogisticRegression, Model, NaiveBayes, NearestNeighbours, RandomForest, Result,
    Schema, Table,
    ndarray::{Array2, s},
    predict,
};

use crate::{assert_refused, stream};

type Fit = fn(&Table, &[usize], &[&str]) -> Result<Box<dyn Model + Send + Sync>>;

const TREES: [Fit; 2] = [
    |t, l, c| Ok(Box::new(DecisionTree::builder().fit(t, l, c)?)),
    |t, l, c| Ok(Box::new(RandomForest::builder().fit(t, l, c)?)),
];
const NUMERIC: [Fit; 4] = [
    |t, l, c| Ok(Box::new(NaiveBayes::bernoulli().fit(t, l, c)?)),
    |t, l, c| Ok(Box::new(NaiveBayes::gaussian().fit(t, l, c)?)),
    |t, l, c| Ok(Box::new(LogisticRegression::builder().fit(t, l, c)?)),
    |t, l, c| Ok(Box::new(NearestNeighbours::builder().fit(t, l, c)?)),
];
const CLASSES: &[&str] = &["a", "b", "c"];

fn all() -> impl Iterator<Item = Fit> {
    TREES.into_iter().chain(NUMERIC)
}

/// Each class is high in a column of its own.
fn data() -> (Table, Vec<usize>) {
    let mut stream = stream(0);
    let cell = |(row, column)| f64::from(row % 3 == column) + stream.random_range(-0.6..0.6);
    (Table::from_array(Array2::from_shape_fn((90, 3), cell)).unwrap(), [0, 1, 2].repeat(30))
}

#[test]
fn answers_are_probabilities_and_the_same_on_any_threads_and_in_any_batch() {
    let (table, labels) = data();
    for fit in all() {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| fit(&table, &labels, CLASSES).unwrap())
        };
        let (model, again) = (on(1), on(8));
        assert!(model.as_sync().is_some());
        let scores = model.predict(table.values()).unwrap();
        assert!(scores.iter().all(|p| (0.0..=1.0).contains(p)));
        for (index, row) in scores.rows().into_iter().enumerate() {
            assert!((row.sum() - 1.0).abs() < 1e-12);
            let alone = again.predict(table.values().slice(s![index..=index, ..])).unwrap();
            assert_eq!(alone.row(0), row);
        }
        assert_eq!(model.predict(table.values().slice(s![..0, ..])).unwrap().dim(), (0, 3));
    }
}

#[test]
fn bad_labels_and_other_columns_are_refused() {
    let (table, labels) = data();
    let renamed =
        Table::new(Schema::continuous(["x1", "x0", "x2"]).unwrap(), table.values().to_owned());
    let renamed = renamed.unwrap();
    for fit in all() {
        assert_refused(fit(&table.select([]).unwrap(), &[], CLASSES), "no rows");
        assert_refused(fit(&table, &labels[1..], CLASSES), "number of labels is 89");
        assert_refused(fit(&table, &labels, &["a", "b"]), "a label is 2");
        assert_refused(fit(&table, &[0; 90], &["a"]), "number of classes is 1");
        assert_refused(fit(&table, &[0; 90], &["a", "b"]), "of class \"b\"");
        assert_refused(fit(&table, &labels, &["a", "b", "a"]), "two classes are named \"a\"");
        let model = fit(&table, &labels, CLASSES).unwrap();
        assert_refused(predict(&model, &renamed), "\"x1\" in the table");
        let narrow = model.predict(table.values().slice(s![.., ..2])).unwrap_err();
        assert_eq!(narrow.to_string(), "expected 3 columns, found 2");
    }
}

#[test]
fn models_that_do_arithmetic_refuse_what_is_not_a_number() {
    let (table, labels) = data();
    let colours =
        Table::builder().categorical("colour", ["r", "g", "b"].repeat(30)).build().unwrap();
    for (cell, cause) in [(f64::NAN, "missing value"), (1e200, "too large")] {
        let mut cells = table.values().to_owned();
        cells[[4, 1]] = cell;
        let spoilt = Table::from_array(cells).unwrap();
        for fit in NUMERIC {
            assert_refused(fit(&spoilt, &labels, CLASSES), "row 4, column \"x1\"");
            assert_refused(predict(&fit(&table, &labels, CLASSES).unwrap(), &spoilt), cause);
            assert_refused(fit(&colours, &labels, CLASSES), "\"colour\"");
        }
        for fit in TREES {
            assert_eq!(
                predict(&fit(&spoilt, &labels, CLASSES).unwrap(), &spoilt).unwrap().labels(),
                labels
            );
        }
    }
}

#[test]
fn identical_rows_give_the_share_of_each_class() {
    let table = Table::from_array(Array2::from_elem((1000, 1), 7.0)).unwrap();
    let labels = [0, 0, 0, 1, 1].repeat(200);
    for fit in all() {
        let scores = predict(&fit(&table, &labels, &["a", "b"]).unwrap(), &table).unwrap();
        // A forest's share has a standard deviation of 0.0016, from its bootstrap samples.
        assert!((scores.scores()[[0, 1]] - 0.4).abs() < 0.007, "{}", scores.scores().row(0));
    }
}

#[test]
fn units_and_constant_columns_do_not_change_gaussian_or_logistic_answers() {
    let (table, labels) = data();
    let cell = |(row, column): (usize, usize)| match column {
        0 => table.row(row)[0] * 1e-9,
        1 => table.row(row)[1] + 1e7,
        2 => table.row(row)[2] * 1e12,
        _ => 0.1,
    };
    let rescaled = Table::from_array(Array2::from_shape_fn((90, 4), cell)).unwrap();
    for fit in &NUMERIC[1..=2] {
        let scores = |t: &Table| fit(t, &labels, CLASSES).unwrap().predict(t.values()).unwrap();
        assert!((scores(&table) - scores(&rescaled)).iter().all(|gap| gap.abs() < 1e-6));
    }
}

#[test]
fn classes_that_are_far_apart_are_fitted_under_any_penalty() {
    for classes in [2, 3] {
        let labels = Vec::from_iter((0..60).map(|row| row % classes));
        let cells = Array2::from_shape_fn((60, 2), |(row, _)| (labels[row] * 1000 + row) as f64);
        let table = Table::from_array(cells).unwrap();
        for penalty in [1e-6, 1.0, 1e6] {
            let model = LogisticRegression::builder().penalty(penalty).fit(
                &table,
                &labels,
                &CLASSES[..classes],
            );
            let predicted = predict(&model.unwrap(), &table).unwrap().labels();
            assert_eq!((predicted[0], predicted[59]), (0, classes - 1), "{penalty}");
        }
    }
}

#[test]
fn bernoulli_settings_give_the_closed_form() {
    let table = Table::builder().continuous("x", [1.0, 2.0, 3.0, 3.0, 3.0]).build().unwrap();
    let model = NaiveBayes::bernoulli().threshold(2.0).smoothing(0.5);
    let model = model.fit(&table, &[0, 0, 0, 1, 1], ["a", "b"]).unwrap();
    let (a, b) = (0.6 * 2.5 / 4.0, 0.4 * 0.5 / 3.0);
    assert!((model.predict(table.values()).unwrap()[[1, 1]] - b / (a + b)).abs() < 1e-14);
}

#[test]
fn settings_out_of_range_are_named() {
    let (t, l) = data();
    let forest = RandomForest::builder;
    assert_refused(DecisionTree::builder().max_depth(0).fit(&t, &l, CLASSES), "max_depth is 0");
    assert_refused(forest().min_leaf_rows(0).fit(&t, &l, CLASSES), "min_leaf_rows is 0");
    assert_refused(forest().trees(0).fit(&t, &l, CLASSES), "trees is 0");
    assert_refused(forest().columns_per_split(4).fit(&t, &l, CLASSES), "from 1 to 3");
    assert_refused(
        NearestNeighbours::builder().neighbours(91).fit(&t, &l, CLASSES),
        "from 1 to 90",
    );
    assert_refused(NaiveBayes::bernoulli().threshold(f64::NAN).fit(&t, &l, CLASSES), "threshold");
    assert_refused(NaiveBayes::gaussian().smoothing(0.0).fit(&t, &l, CLASSES), "smoothing is 0");
    assert_refused(
        LogisticRegression::builder().penalty(-1.0).fit(&t, &l, CLASSES),
        "penalty is -1",
    );
}

#[test]
fn logistic_weights_give_the_log_odds_in_the_columns_own_units() {
    let incomes = (0..40).map(|row| 1000.0 * f64::from(row));
    let table = Table::builder().continuous("income", incomes).build().unwrap();
    let labels = Vec::from_iter((0..40).map(|row| usize::from(row * 7 % 20 + row > 28)));
    let model = LogisticRegression::builder().fit(&table, &labels, ["no", "yes"]).unwrap();
    let (weight, intercept) = (model.weights()[[0, 0]], model.intercepts()[0]);
    assert!(weight > 0.0);
    for (row, p) in table.rows().zip(model.predict(table.values()).unwrap().rows()) {
        assert!(((p[1] / p[0]).ln() - (intercept + weight * row[0])).abs() < 1e-9);
    }
}
