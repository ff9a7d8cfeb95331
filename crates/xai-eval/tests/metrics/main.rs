//! Each metric against a worked example, and with a wrong explanation scoring worse than a right one.

mod audit;
mod chapter_one;
mod curves;
mod thesis;

use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use xai_core::internal::random::StreamKey;
use xai_eval::{Attribution, FnModel, Model, Outputs, Scale, Table};

/// Public types can be printed, and shared between threads.
const _: () = {
    use xai_eval::*;

    const fn require<T: std::fmt::Debug + Send + Sync>() {}
    require::<(Faithfulness<TreeEnsemble>, FaithfulnessBuilder, Audit, Curves, TestSet, Agreement)>(
    );
    require::<(Complexity, ModelSelection, SelectionTrial)>();
    require::<(Monotonicity, NoOpCorrelation, RandomFeatureEffect)>();
};

fn model(outputs: Outputs, f: impl Fn(&[f64]) -> f64 + Sync) -> impl Model + Sync {
    let predict = move |rows: ArrayView2<'_, f64>| {
        rows.rows().into_iter().map(|row| f(row.as_slice().unwrap())).collect::<Vec<_>>()
    };
    FnModel::new(outputs, predict).parallel()
}

fn regression(f: impl Fn(&[f64]) -> f64 + Sync) -> impl Model + Sync {
    model(Outputs::regression("y"), f)
}

fn classifier(f: impl Fn(&[f64]) -> bool + Sync) -> impl Model + Sync {
    model(Outputs::labels(["no", "yes"]), move |x| f64::from(f(x)))
}

/// Columns x0, x1… that are uniform from 0 to 1.
fn uniform(rows: usize, columns: usize, seed: u64) -> Table {
    let mut stream = StreamKey::new(seed, "test data").stream();
    Table::from_array(Array2::from_shape_fn((rows, columns), |_| stream.random())).unwrap()
}

fn constant(columns: usize, cell: f64) -> Table {
    Table::from_array(Array2::from_elem((1, columns), cell)).unwrap()
}

/// Another tool's attribution of a regression.
fn claim(rows: &Table, row: usize, values: &[f64]) -> Attribution {
    Attribution::new(rows.schema(), rows.row(row).cells(), "y", Scale::Value, 0.0, values).unwrap()
}
