//! Each method on a forest for the breast cancer data, set-up included. Compare within a group.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use xai_anchors::AnchorsBuilder;
use xai_lime::{LimeBuilder, SurrogateKind};
use xai_models::{RandomForest, Table};
use xai_shap::{Estimator, ShapBuilder, TreeShap};

const ROWS: usize = 8;

struct Workload {
    model: RandomForest,
    data: Table,
    rows: Table,
}

impl Workload {
    fn new() -> Self {
        let split = xai_datasets::breast_cancer().split(100, 0).unwrap();
        let (data, train) = (split.train.table().clone(), &split.train);
        let forest = RandomForest::builder().trees(50).max_depth(4);
        let model = forest.fit(&data, train.labels(), train.class_names()).unwrap();
        Self { model, data, rows: split.test.table().select(0..ROWS).unwrap() }
    }
}

fn main() {
    let Workload { model, data, rows } = &Workload::new();
    let quick = Criterion::default().sample_size(10).measurement_time(Duration::from_secs(8));
    let mut criterion = quick.warm_up_time(Duration::from_secs(1)).configure_from_args();
    let throughput = Throughput::Elements(ROWS as u64);

    let mut group = criterion.benchmark_group("lime");
    group.throughput(throughput.clone());
    for (name, settings) in [
        ("thesis", LimeBuilder::thesis()),
        ("default", LimeBuilder::default()),
        ("tree", LimeBuilder::default().surrogate(SurrogateKind::Tree)),
    ] {
        let explain = || settings.clone().build(model, data)?.explain_batch(rows);
        group.bench_function(name, |bencher| bencher.iter(|| explain().unwrap()));
    }
    group.finish();

    let mut group = criterion.benchmark_group("anchors");
    group.throughput(throughput.clone());
    for (name, settings) in
        [("thesis", AnchorsBuilder::thesis()), ("default", AnchorsBuilder::default())]
    {
        let explain = || settings.clone().build(model, data)?.explain_batch(rows);
        group.bench_function(name, |bencher| bencher.iter(|| explain().unwrap()));
    }
    group.finish();

    let mut group = criterion.benchmark_group("shap");
    group.throughput(throughput);
    for (name, estimator) in [
        ("kernel", Estimator::Kernel),
        ("sampling", Estimator::Sampling),
        ("default", Estimator::Auto),
    ] {
        let settings = ShapBuilder::default().estimator(estimator).budget(50_000);
        let explain = || settings.clone().build(model, data)?.explain_batch(rows);
        group.bench_function(name, |bencher| bencher.iter(|| explain().unwrap()));
    }
    let explain = || TreeShap::new(model, data)?.explain_batch(rows);
    group.bench_function("tree", |bencher| bencher.iter(|| explain().unwrap()));
    group.finish();

    criterion.final_summary();
}
