//! Each fast path beside the way that it replaces. Compare within a group.

mod workload;

use criterion::{Criterion, Throughput};
use ndarray::{ArrayView2, Axis};
use workload::Workload;
use xai_anchors::AnchorsBuilder;
use xai_core::{FnModel, Model, Outputs, TreeEnsemble};
use xai_lime::{LimeBuilder, Sampling};
use xai_shap::Shap;

fn tree_prediction(criterion: &mut Criterion, Workload { model, data, .. }: &Workload) {
    let trees: &TreeEnsemble = model.as_ref();
    let rows = data.select((0..4096).map(|row| row % data.len())).unwrap();
    let mut group = criterion.benchmark_group("tree prediction");
    group.throughput(Throughput::Elements(rows.len() as u64));
    let walk = |row| trees.trees().iter().map(|tree| tree.leaf_values(row)[0]).sum::<f64>();
    group.bench_function("plain walk", |b| {
        b.iter(|| rows.rows().map(|row| walk(row.cells())).sum::<f64>())
    });
    for size in [1, 16, 128, 4096] {
        let values = rows.values();
        let batches = || values.axis_chunks_iter(Axis(0), size);
        let predict = || Vec::from_iter(batches().map(|batch| trees.predict(batch).unwrap()));
        group.bench_function(format!("batches of {size}"), |b| b.iter(predict));
    }
}

fn lime(criterion: &mut Criterion, Workload { model, data, rows }: &Workload) {
    let mut group = criterion.benchmark_group("lime");
    group.throughput(Throughput::Elements(rows.len() as u64));
    for (name, settings) in [
        ("shared samples, bins", LimeBuilder::default()),
        ("shared samples, dense", LimeBuilder::default().sampling(Sampling::Gaussian)),
        ("fresh samples, bins", LimeBuilder::default().fresh_samples(true)),
    ] {
        let lime = settings.build(model, data).unwrap();
        group.bench_function(name, |b| b.iter(|| lime.explain_batch(rows).unwrap()));
    }
}

fn anchors(criterion: &mut Criterion, Workload { model, data, rows }: &Workload) {
    let mut group = criterion.benchmark_group("anchors");
    let rows = &rows.select(0..16).unwrap();
    group.throughput(Throughput::Elements(rows.len() as u64));
    let explain = |settings: AnchorsBuilder, model: &dyn Model| {
        settings.build(model, data).and_then(|anchors| anchors.explain_batch(rows)).unwrap()
    };
    let predict = |rows: ArrayView2<'_, f64>| model.predict(rows).unwrap();
    let tied_to_its_thread = FnModel::new(model.outputs().clone(), predict);
    let default = AnchorsBuilder::default;
    group.bench_function("cached", |b| b.iter(|| explain(default(), model)));
    group.bench_function("no cache", |b| b.iter(|| explain(default().cache_memory(0), model)));
    group.bench_function("merged calls", |b| b.iter(|| explain(default(), &tied_to_its_thread)));
}

/// With a model that costs next to nothing, this is the estimator's own time for each model row.
fn sampled_shap(criterion: &mut Criterion, Workload { data, rows, .. }: &Workload) {
    let product = |rows: ArrayView2<'_, f64>| &rows.column(0) * &rows.column(1);
    let model = FnModel::new(Outputs::regression("product"), product).parallel();
    let shap = Shap::new(model, data).unwrap();
    let explain = || shap.explain(rows.row(0)).unwrap();
    let mut group = criterion.benchmark_group("sampled shap");
    group.throughput(Throughput::Elements(explain().run.model_rows));
    group.bench_function("free model", |b| b.iter(explain));
}

fn main() {
    let (mut criterion, workload) = (workload::criterion(), Workload::new(100));
    for group in [tree_prediction, lime, anchors, sampled_shap] {
        group(&mut criterion, &workload);
    }
    criterion.final_summary();
}
