//! The embedded sets against figures taken from scikit-learn's copies.

#![cfg(feature = "embedded")]

use xai_datasets::{Dataset, breast_cancer, iris};

fn count(data: &Dataset, class: &str) -> usize {
    data.labels().iter().filter(|&&label| data.classes()[label] == class).count()
}

#[test]
fn breast_cancer_is_scikit_learns() {
    let data = breast_cancer();
    assert_eq!(data.table().values().dim(), (569, 30));
    assert_eq!((count(&data, "malignant"), count(&data, "benign")), (212, 357));
    assert_eq!(data.table().schema().index_of("worst radius").unwrap(), 20);
    assert_eq!(data.table().row(0)[..5], [17.99, 10.38, 122.8, 1001.0, 0.1184]);
    assert_eq!(data.table().row(568)[28..], [0.2871, 0.07039]);
    assert!((data.table().values().sum() - 1_056_474.459_635_6).abs() < 1e-6);
}

#[test]
fn iris_is_scikit_learns() {
    let data = iris();
    assert_eq!(data.table().values().dim(), (150, 4));
    assert_eq!(["setosa", "versicolor", "virginica"].map(|class| count(&data, class)), [50; 3]);
    assert_eq!(data.table().row(0), [5.1, 3.5, 1.4, 0.2]);
    assert_eq!(data.table().row(37), [4.9, 3.6, 1.4, 0.1]);
    assert!((data.table().values().sum() - 2078.7).abs() < 1e-9);
}
