//! LIME against closed forms.

mod additive;
mod global;
mod linear;
mod oracle;
mod pick;
mod tables;
mod tree;
mod trust;

use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use xai_core::internal::random::StreamKey;
use xai_lime::{FnModel, LimeBuilder, Model, Outputs, Surrogate, Table, Term};

fn regression(f: impl Fn(&[f64]) -> f64 + Sync) -> impl Model + Sync {
    let predict = move |rows: ArrayView2<'_, f64>| {
        rows.rows().into_iter().map(|row| f(row.as_slice().unwrap())).collect::<Vec<_>>()
    };
    FnModel::new(Outputs::regression("y"), predict).parallel()
}

/// Columns x0, x1… that are uniform from 0 to 1.
fn uniform(rows: usize, columns: usize) -> Table {
    let mut stream = StreamKey::new(0, "test data").stream();
    Table::from_array(Array2::from_shape_fn((rows, columns), |_| stream.random())).unwrap()
}

fn explain(
    settings: LimeBuilder,
    f: impl Fn(&[f64]) -> f64 + Sync,
    data: &Table,
    row: &[f64],
) -> Surrogate {
    settings.build(regression(f), data).unwrap().explain(row).unwrap()
}

fn terms(surrogate: &Surrogate) -> &[Term] {
    &surrogate.model.as_linear().unwrap().terms
}

fn term<'a>(surrogate: &'a Surrogate, feature: &str) -> &'a Term {
    terms(surrogate).iter().find(|term| &*term.feature == feature).unwrap()
}

/// The rule that a feature's weight is for.
fn bin(surrogate: &Surrogate, feature: &str) -> String {
    let xai_lime::Basis::Holds(rule) = &term(surrogate, feature).basis else { panic!("not a bin") };
    rule.to_string()
}
