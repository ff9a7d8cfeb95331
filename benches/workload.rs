//! A forest on the breast cancer data, which every benchmark explains.

use std::time::Duration;

use criterion::Criterion;
use xai_models::{RandomForest, Table};

pub struct Workload {
    pub model: RandomForest,
    pub data: Table,
    /// Rows that the forest was not fitted to.
    pub rows: Table,
}

impl Workload {
    /// Up to 100 `rows`.
    pub fn new(rows: usize) -> Self {
        let split = xai_datasets::breast_cancer().split(469, 0).unwrap();
        let (data, train) = (split.train.table().clone(), &split.train);
        let forest = RandomForest::builder().trees(50).max_depth(4);
        let model = forest.fit(&data, train.labels(), train.classes()).unwrap();
        Self { model, data, rows: split.test.table().select(0..rows).unwrap() }
    }
}

/// Few samples, as one iteration may take a second.
pub fn criterion() -> Criterion {
    let quick = Criterion::default().sample_size(10).measurement_time(Duration::from_secs(4));
    quick.warm_up_time(Duration::from_secs(1)).configure_from_args()
}
