//! Paths and importances equal scikit-learn's.

use serde::Deserialize;
use xai_core::{Node, Split, Tree};
use xai_models::{
    Model, Outputs, Scale, Schema, Table, Target, TreeEnsemble, TreeLink, TreeReading,
    TreeWeighting,
};

use crate::assert_refused;

#[derive(Deserialize)]
struct Case {
    model: TreeEnsemble,
    boosted: bool,
    importances: Vec<f64>,
    rows: Vec<Vec<Option<f64>>>,
    /// Rows × outputs.
    predictions: Vec<Vec<f64>>,
    /// Rows × outputs × columns.
    contributions: Vec<Vec<Vec<f64>>>,
}

#[test]
fn paths_and_importances_match_scikit_learn() {
    let cases: Vec<Case> =
        serde_json::from_str(include_str!("../fixtures/tree-readings.json")).unwrap();
    for (number, case) in cases.into_iter().enumerate() {
        let reading = TreeReading::new(&case.model).unwrap();
        let weighting = if case.boosted { TreeWeighting::ByVariance } else { TreeWeighting::Equal };
        let importances =
            reading.importances(weighting).unwrap().into_iter().map(|(_, share)| share);
        let mut pairs: Vec<_> = importances.zip(case.importances).collect();
        let rows =
            case.rows.iter().map(|row| Vec::from_iter(row.iter().map(|x| x.unwrap_or(f64::NAN))));
        let rows = Table::from_rows(case.model.schema().clone(), rows).unwrap();
        for (output, name) in case.model.outputs().names().iter().enumerate() {
            let paths = reading.clone().target(&**name).unwrap().explain_batch(&rows).unwrap();
            for (row, path) in paths.iter().enumerate() {
                let sum = path.base + path.values().iter().sum::<f64>();
                pairs.extend([sum, path.prediction].map(|x| (x, case.predictions[row][output])));
                pairs
                    .extend(path.values().into_iter().zip(case.contributions[row][output].clone()));
            }
        }
        let worst = pairs.iter().map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap();
        println!("case {number}: {worst:e}");
        assert!(worst < 1e-12, "case {number}: {pairs:?}");
    }
}

fn stump(column: usize, leaves: [(f64, f64); 2]) -> Tree {
    let root = Node::Branch { split: Split::at_most(column, 0.5), left: 1, right: 2, cover: 4.0 };
    let [left, right] = leaves.map(|(value, cover)| Node::Leaf { values: vec![value], cover });
    Tree::new(0, vec![root, left, right]).unwrap()
}

fn booster(trees: Vec<Tree>) -> TreeEnsemble {
    let schema = Schema::continuous(["a", "b", "c"]).unwrap().with_group("ab", ["a", "b"]).unwrap();
    let (outputs, link) = (Outputs::probabilities(["no", "yes"]), TreeLink::Sigmoid { scale: 1.0 });
    TreeEnsemble::new(schema, outputs, link, vec![0.5], trees).unwrap()
}

#[test]
fn a_booster_is_read_in_margins_for_either_class_and_a_group_is_one_feature() {
    let leaves = [(-4.0, 1.0), (4.0, 3.0)];
    let reading = TreeReading::new(booster(vec![stump(0, leaves), stump(1, leaves)])).unwrap();
    let yes = reading.explain([0.0; 3]).unwrap();
    assert_eq!((&*yes.output, yes.scale), ("yes", Scale::Margin));
    assert_eq!((yes.base, yes.values(), yes.prediction), (4.5, vec![-12.0, 0.0], -7.5));
    let no = reading.clone().target(Target::Predicted).unwrap().explain([0.0; 3]).unwrap();
    assert_eq!(
        (&*no.output, no.base, no.values(), no.prediction),
        ("no", -4.5, vec![12.0, 0.0], 7.5)
    );
    assert_eq!(
        reading.importances(TreeWeighting::Equal).unwrap(),
        [("ab".into(), 1.0), ("c".into(), 0.0)]
    );
    assert_refused(reading.explain([0.0]), "expected 3 columns");
    assert_refused(reading.target("maybe"), "maybe");
}

#[test]
fn rounding_is_not_importance_and_a_mean_needs_cover() {
    let useless =
        TreeReading::new(booster(vec![stump(2, [(0.1 + 0.2, 1.0), (0.3, 3.0)])])).unwrap();
    assert!(
        useless.importances(TreeWeighting::Equal).unwrap().iter().all(|(_, share)| *share == 0.0)
    );
    assert_refused(
        TreeReading::new(booster(vec![stump(0, [(1.0, 0.0), (2.0, 0.0)])])),
        "node 0 of tree 0",
    );
}
