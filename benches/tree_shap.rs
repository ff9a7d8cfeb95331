//! Each of Tree SHAP's methods beside the one that it replaces. Compare within a group.

mod workload;

use criterion::{Criterion, Throughput};
use workload::Workload;
use xai_shap::{Table, TreeShap, TreeShapBuilder};

fn build(
    settings: &TreeShapBuilder,
    Workload { model, data, .. }: &Workload,
    kind: &str,
) -> TreeShap {
    match kind {
        "interventional" => settings.clone().build(model, data).unwrap(),
        _ => settings.clone().build_path_dependent(model, data.schema()).unwrap(),
    }
}

/// Without tables, a batch goes by quadrature or by pairing classes, and one row is walked.
fn methods(criterion: &mut Criterion, workload: &Workload, kind: &str, many: &Table) {
    let tables = TreeShap::builder().always_tables(true);
    let direct = TreeShap::builder().table_memory(0);
    let one = workload.rows.select([0]).unwrap();
    for (size, rows) in [("one row", &one), ("batch", many)] {
        let mut group = criterion.benchmark_group(format!("tree shap, {kind}, {size}"));
        group.throughput(Throughput::Elements(rows.len() as u64));
        for (name, settings) in [("tables", &tables), ("direct", &direct)] {
            let fitted = build(settings, workload, kind);
            group.bench_function(name, |b| b.iter(|| fitted.explain_dense(rows).unwrap()));
            let with_set_up = || build(settings, workload, kind).explain_dense(rows).unwrap();
            group.bench_function(format!("{name} with set-up"), |b| b.iter(with_set_up));
        }
    }
}

fn results(criterion: &mut Criterion, workload: &Workload, rows: &Table) {
    let shap = build(&TreeShap::builder(), workload, "path-dependent");
    let mut group = criterion.benchmark_group("tree shap, form of the result");
    group.throughput(Throughput::Elements(rows.len() as u64));
    group.bench_function("array", |b| b.iter(|| shap.explain_dense(rows).unwrap()));
    group.bench_function("attributions", |b| b.iter(|| shap.explain_batch(rows).unwrap()));
}

fn main() {
    let (mut criterion, workload) = (workload::criterion(), Workload::new(1));
    let many = workload.data.select((0..4096).map(|row| row % workload.data.len())).unwrap();
    for kind in ["path-dependent", "interventional"] {
        methods(&mut criterion, &workload, kind, &many);
    }
    results(&mut criterion, &workload, &many);
    criterion.final_summary();
}
