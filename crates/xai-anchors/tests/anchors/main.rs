//! Anchors against precisions that are known exactly.

mod certificates;
mod masks;
mod pitfalls;
mod realistic;
mod settings;
mod wide;

use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use xai_anchors::{Anchor, AnchorsBuilder, FnModel, Model, Outputs, Table};
use xai_core::internal::random::StreamKey;

fn classifier(f: impl Fn(&[f64]) -> bool + Sync) -> impl Model + Sync {
    let predict = move |rows: ArrayView2<'_, f64>| {
        rows.rows()
            .into_iter()
            .map(|row| usize::from(f(row.as_slice().unwrap())))
            .collect::<Vec<_>>()
    };
    FnModel::new(Outputs::labels(["no", "yes"]), predict).parallel()
}

/// Columns x0, x1… that are uniform from 0 to 1.
fn uniform(rows: usize, columns: usize) -> Table {
    let mut stream = StreamKey::new(0, "test data").stream();
    Table::from_array(Array2::from_shape_fn((rows, columns), |_| stream.random())).unwrap()
}

fn explain(
    settings: AnchorsBuilder,
    f: impl Fn(&[f64]) -> bool + Sync,
    data: &Table,
    row: &[f64],
) -> Anchor {
    settings.build(classifier(f), data).unwrap().explain(row).unwrap()
}

/// A coin that is fixed for each input, but that no rule can predict.
fn coin(x: &[f64], chance: f64) -> bool {
    StreamKey::new(0, "coin").with_row(x).stream().random_bool(chance)
}
