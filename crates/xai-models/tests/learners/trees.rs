//! What is particular to trees and forests.

use rand::RngExt;
use xai_core::Node;
use xai_models::{DecisionTree, Model, RandomForest, Scale, Table, ndarray::Array2, predict};

use crate::stream;

const CLASSES: [&str; 2] = ["a", "b"];

fn parity(seed: u64) -> (Table, Vec<usize>) {
    let mut stream = stream(seed);
    let bits = Array2::from_shape_fn((1000, 6), |_| f64::from(stream.random::<bool>()));
    let table = Table::from_array(bits).unwrap();
    let labels = table.rows().map(|row| row[..3].iter().sum::<f64>() as usize % 2).collect();
    (table, labels)
}

#[test]
fn parity_is_learnt_under_every_seed() {
    for seed in 0..20 {
        let (table, labels) = parity(seed);
        let tree = DecisionTree::builder().seed(seed).fit(&table, &labels, CLASSES).unwrap();
        let forest = RandomForest::builder().trees(9).seed(seed).fit(&table, &labels, CLASSES);
        assert_eq!(predict(&tree, &table).unwrap().labels(), labels);
        assert_eq!(predict(&forest.unwrap(), &table).unwrap().labels(), labels);
    }
}

#[test]
fn a_forest_is_a_plain_sum_of_trees_whose_covers_add_up() {
    let (table, labels) = parity(0);
    let builder = RandomForest::builder().trees(7).max_depth(4);
    let forest = builder.fit(&table, &labels, CLASSES).unwrap();
    let trees = forest.ensemble();
    assert_eq!(trees.margins(), *trees);
    assert_eq!((trees.outputs().scale(), trees.trees().len()), (Scale::Probability, 7));
    for tree in trees.trees() {
        let nodes = tree.nodes();
        assert_eq!((tree.depth(), nodes[0].cover()), (4, 1000.0));
        for node in nodes {
            if let Node::Branch { left, right, cover, .. } = *node {
                assert_eq!(nodes[left].cover() + nodes[right].cover(), cover);
            }
        }
    }
    for other in
        [builder.clone().seed(1), builder.clone().columns_per_split(6), builder.min_leaf_rows(90)]
    {
        assert_ne!(other.fit(&table, &labels, CLASSES).unwrap(), forest);
    }
}

#[test]
fn one_split_finds_the_best_of_all_sets_of_levels() {
    const LEVELS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
    for seed in 0..20 {
        let mut stream = stream(seed);
        let rates: [f64; 6] = stream.random();
        let levels = Vec::from_iter((0..200).map(|_| stream.random_range(0..6_usize)));
        let labels =
            Vec::from_iter(levels.iter().map(|&l| usize::from(stream.random_bool(rates[l]))));
        let table =
            Table::builder().categorical("c", levels.iter().map(|&l| LEVELS[l])).build().unwrap();
        // A side's squared error about its mean is half its weighted Gini impurity.
        let error = |set: u32| {
            let side = (0..200).filter(|&row| set >> levels[row] & 1 == 1).map(|row| labels[row]);
            let (count, ones) = (side.clone().count() as f64, side.sum::<usize>() as f64);
            ones - ones * ones / count
        };
        let least = (1..63).map(|set| error(set) + error(!set)).fold(f64::MAX, f64::min);
        let stump = DecisionTree::builder().max_depth(1).fit(&table, &labels, CLASSES).unwrap();
        let scores = stump.predict(table.values()).unwrap();
        let ours: f64 = (0..200).map(|row| (scores[[row, 1]] - labels[row] as f64).powi(2)).sum();
        assert!((ours - least).abs() < 1e-9, "seed {seed}");
    }
}

#[test]
fn neighbouring_numbers_extremes_and_gaps_are_told_apart() {
    let odd = 1f64.next_up();
    for cells in [[odd, odd.next_up()], [f64::MIN, f64::MAX], [f64::MAX, f64::NAN]] {
        let table = Table::builder().continuous("x", cells).build().unwrap();
        let tree = DecisionTree::builder().fit(&table, &[0, 1], CLASSES).unwrap();
        assert_eq!(predict(&tree, &table).unwrap().labels(), [0, 1], "{cells:?}");
    }
}
