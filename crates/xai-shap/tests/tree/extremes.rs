//! Trees that are too deep for enumeration, or for a recursive walk.

use xai_shap::{
    Error, Node, Outputs, Split, Table, Tree, TreeEnsemble, TreeLink, TreeShap, ndarray::Array2,
};

use crate::assert_close;

/// A row leaves the chain at the first `rung` that sends it left, and gets 1 if none does. At each
/// rung, the share `stays` of the cover goes on.
fn chain(
    rows: &Table,
    depth: usize,
    stays: f64,
    rung: impl Fn(usize) -> (Split, f64),
) -> TreeEnsemble {
    let mut nodes = Vec::new();
    for index in 0..depth {
        let (split, value) = rung(index);
        nodes.push(Node::Branch { split, left: 2 * index + 1, right: 2 * index + 2, cover: stays });
        nodes.push(Node::Leaf { values: vec![value], cover: 1.0 - stays });
    }
    nodes.push(Node::Leaf { values: vec![1.0], cover: stays });
    let (schema, trees) = (rows.schema().clone(), vec![Tree::new(0, nodes).unwrap()]);
    TreeEnsemble::new(schema, Outputs::regression("y"), TreeLink::Identity, vec![0.0], trees)
        .unwrap()
}

fn filled(rows: usize, width: usize, cell: f64) -> Table {
    Table::from_array(Array2::from_elem((rows, width), cell)).unwrap()
}

#[test]
fn features_that_are_all_needed_share_equally() {
    for (width, count) in [(8, 600), (9, 600), (64, 600), (65, 600), (1500, 1)] {
        let (ones, zeros) = (filled(count, width, 1.0), filled(count, width, 0.0));
        for stays in [0.0, 1e-200, 0.5, 0.999] {
            let model = chain(&ones, width, stays, |column| (Split::at_most(column, 0.5), 0.0));
            for (shap, base) in [
                (TreeShap::new(&model, &zeros), 0.0),
                (TreeShap::path_dependent(&model), stays.powi(width as i32)),
            ] {
                let found = shap.unwrap().explain_batch(&ones).unwrap().remove(0);
                assert_close(&found.values(), &vec![(1.0 - base) / width as f64; width], 1e-12);
                assert_close(&[found.base], &[base], 1e-12);
            }
        }
    }
}

#[test]
fn a_very_deep_tree_gives_values_that_add_up() {
    let depth = 100_000;
    let cell = |(row, column)| (80_000 + (row * 7 + column * 3) % 13 * 2500) as f64;
    let rows = Table::from_array(Array2::from_shape_fn((8, 12), cell)).unwrap();
    let rung = |index| (Split::at_most(index % 12, index as f64), (index as f64).sin());
    let model = chain(&rows, depth, 0.9999, rung);
    let many = rows.select((0..1200).map(|row| row % 5)).unwrap();
    let row = rows.select([7]).unwrap();
    for (shap, rows) in [
        (TreeShap::new(&model, &rows), &rows),
        (TreeShap::new(&model, &many), &row),
        (TreeShap::path_dependent(&model), &rows),
    ] {
        let shap = shap.unwrap();
        let mut found = shap.explain_batch(rows).unwrap();
        found.push(shap.interactions(row.row(0)).unwrap().attribution);
        for found in found {
            let total = found.base + found.values().iter().sum::<f64>();
            assert_close(&[total], &[found.prediction], 1e-10);
        }
    }
}

#[test]
fn overflow_is_an_error() {
    let rows = Table::builder().continuous("x", [1.0]).build().unwrap();
    let rung = |index| (Split::at_most(0, index as f64), [-f64::MAX, f64::MAX][index]);
    let zero = Table::builder().continuous("x", [0.0]).build().unwrap();
    let shap = TreeShap::new(chain(&rows, 2, 0.5, rung), &zero).unwrap();
    assert!(matches!(shap.explain_batch(&rows), Err(Error::ModelOutput(_))));
    assert!(matches!(shap.explain_dense(&rows), Err(Error::Numeric(_))));
    assert!(matches!(shap.interactions_batch(&rows), Err(Error::ModelOutput(_))));
}

#[test]
fn interactions_of_too_many_features_are_refused() {
    let row = filled(1, 5000, 1.0);
    let shap = TreeShap::path_dependent(chain(&row, 0, 0.5, |_| unreachable!())).unwrap();
    assert_eq!(shap.explain(row.row(0)).unwrap().values(), [0.0; 5000]);
    assert!(matches!(shap.interactions_batch(&row), Err(Error::Setting { .. })));
}
