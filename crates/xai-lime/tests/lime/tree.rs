//! The tree surrogate.

use xai_lime::{Kernel, Lime, LimeBuilder, SurrogateKind, Table};

use crate::explain;

fn tree() -> LimeBuilder {
    Lime::builder().surrogate(SurrogateKind::Tree)
}

fn applicants() -> Table {
    let incomes = (0..120).map(|i| if i % 10 == 9 { f64::NAN } else { f64::from(i % 10) });
    let jobs = (0..120).map(|i| ["clerk", "nurse", "pilot"][i % 3]);
    Table::builder()
        .integer("income", incomes)
        .categorical("job", jobs)
        .integer("noise", 0..120)
        .build()
        .unwrap()
}

#[test]
fn a_tree_shaped_model_is_recovered_exactly_wherever_missing_goes() {
    let data = applicants();
    let missing_is_low = |x: &[f64]| if x[0] > 4.0 { 2.0 + f64::from(x[1] == 2.0) } else { 0.0 };
    let missing_is_high = |x: &[f64]| if x[0] <= 4.0 { 0.0 } else { 2.0 + f64::from(x[1] == 2.0) };
    for f in [missing_is_low as fn(&[f64]) -> f64, missing_is_high] {
        let found = explain(tree(), f, &data, &[6.0, 2.0, 50.0]);
        assert_eq!(
            found.model.predict(&data).unwrap(),
            data.rows().map(|row| f(&row)).collect::<Vec<_>>()
        );
        assert_eq!(found.model.as_tree().unwrap().nodes.len(), 5);
        assert!(
            (found.local_prediction - 3.0).abs() < 1e-12 && found.attribution.values()[2] == 0.0
        );
    }
    insta::assert_snapshot!(explain(tree(), missing_is_low, &data, &[6.0, 0.0, 50.0]));
}

#[test]
fn importances_are_shares_of_variance_and_path_shares_are_steps_in_the_mean() {
    let data = Table::from_array(ndarray::array![[0.0, 0.0], [1.0, 1.0]]).unwrap();
    let found = explain(
        tree().kernel(Kernel::Uniform).samples(40_000),
        |x| 2.0 * x[0] + x[1],
        &data,
        &[1.0, 0.0],
    );
    let importances = &found.model.as_tree().unwrap().importances;
    assert!((importances[0].1 - 0.8).abs() < 0.01 && (importances[1].1 - 0.2).abs() < 0.01);
    let shares = found.attribution.values();
    assert!(
        (found.attribution.base - 1.5).abs() < 0.03
            && (shares[0] - 1.0).abs() < 0.03
            && (shares[1] + 0.5).abs() < 0.03
    );
}

#[test]
fn more_leaves_follow_a_slope_more_closely() {
    let data = Table::builder().integer("x", 0..128).build().unwrap();
    for leaves in [2, 4, 8] {
        let settings = tree().kernel(Kernel::Uniform).max_leaves(leaves).samples(20_000);
        let found = explain(settings, |x| x[0], &data, &[5.0]);
        assert_eq!(found.model.as_tree().unwrap().nodes.len(), 2 * leaves - 1);
        // Equal steps leave 1/n² of a uniform variable's variance.
        assert!(((1.0 - found.fidelity.held_out_r2) * (leaves * leaves) as f64 - 1.0).abs() < 0.1);
    }
}
