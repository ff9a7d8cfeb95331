//! Each method on a forest for the breast cancer data, set-up included. Compare within a group.

mod workload;

use criterion::Throughput;
use workload::Workload;
use xai_anchors::AnchorsBuilder;
use xai_lime::{LimeBuilder, SurrogateKind};
use xai_shap::{Estimator, ShapBuilder, TreeShap};

const ROWS: usize = 8;

fn main() {
    let Workload { model, data, rows } = &Workload::new(ROWS);
    let mut criterion = workload::criterion();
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
