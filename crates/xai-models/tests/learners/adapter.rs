//! A user's own smartcore model.

use xai_models::{
    Model, Schema, SmartcoreModel, Table,
    ndarray::array,
    predict,
    smartcore::{
        linalg::basic::matrix::DenseMatrix, linear::linear_regression::LinearRegression,
        naive_bayes::gaussian::GaussianNB, tree::decision_tree_regressor::DecisionTreeRegressor,
    },
};

use crate::assert_refused;

fn inputs() -> DenseMatrix<f64> {
    DenseMatrix::from_2d_array(&[&[0.0, 1.0], &[1.0, 0.0], &[8.0, 9.0], &[9.0, 7.0]]).unwrap()
}

fn schema(width: usize) -> Schema {
    Schema::continuous(&["a", "b", "c"][..width]).unwrap()
}

#[test]
fn a_regression_gives_its_line_and_refuses_what_would_panic() {
    // The line is 1 + 2a − 3b.
    let fit =
        || LinearRegression::fit(&inputs(), &vec![-2.0, 3.0, -10.0, -2.0], Default::default());
    let model = SmartcoreModel::regression(fit().unwrap(), schema(2), "y").unwrap();
    let answers = model.predict(array![[1.0, 2.0], [5.0, 0.0], [0.0, 0.0]].view()).unwrap();
    assert!((answers - array![[-3.0], [11.0], [1.0]]).iter().all(|gap| gap.abs() < 1e-9));
    let gap = Table::from_rows(schema(2), [[1.0, f64::NAN]]).unwrap();
    assert_refused(predict(&model, &gap), "missing value");
    assert!(model.predict(array![[1.0]].view()).is_err());
    assert_refused(SmartcoreModel::regression(fit().unwrap(), schema(3), "y"), "3 columns");
}

#[test]
fn a_classifiers_labels_are_matched_to_their_names() {
    let classifier = |classes: [(u32, &str); 2]| {
        let fitted = GaussianNB::fit(&inputs(), &vec![3_u32, 3, 7, 7], Default::default());
        SmartcoreModel::classifier(fitted.unwrap(), schema(2), classes)
    };
    let rows = Table::from_rows(schema(2), [[0.0, 0.0], [9.0, 9.0]]).unwrap();
    let model = classifier([(7, "high"), (3, "low")]).unwrap();
    assert_eq!(predict(&model, &rows).unwrap().labels(), [1, 0]);
    assert_refused(predict(&classifier([(3, "low"), (4, "high")]).unwrap(), &rows), "predicted 7");
    assert_refused(classifier([(3, "low"), (3, "high")]), "given twice");
}

#[test]
fn a_column_that_only_some_paths_lack_gives_an_error() {
    let x = DenseMatrix::from_2d_array(&[&[0.0, 0.0], &[1.0, 0.0], &[1.0, 1.0]]);
    let fitted = DecisionTreeRegressor::fit(&x.unwrap(), &vec![0.0, 8.0, 9.0], Default::default());
    let model = SmartcoreModel::regression(fitted.unwrap(), schema(1), "y").unwrap();
    assert_refused(predict(&model, &Table::from_rows(schema(1), [[1.0]]).unwrap()), "1 columns");
}
