//! Estimates from samples of the reference rows, against the exact values.

use xai_shap::{
    ExplainOptions, Explainer, Node, Outputs, Split, Stop, Table, Tree, TreeEnsemble, TreeLink,
    TreeShap,
};

use crate::{assert_close, random::Random};

/// The trees of several random ensembles as one, which adds to one output.
fn forest(random: &mut Random, data: &Table, trees: usize) -> TreeEnsemble {
    let mut grown = Vec::new();
    while grown.len() < trees {
        let more = random.ensemble(data.schema(), 6);
        grown.extend(more.trees().iter().filter(|tree| tree.outputs() == (0..1)).cloned());
    }
    let outputs = Outputs::values(["y"]);
    TreeEnsemble::new(data.schema().clone(), outputs, TreeLink::Identity, vec![0.5], grown).unwrap()
}

#[test]
fn intervals_hold_the_exact_values_95_times_in_100() {
    // The last target is below a first round's error, and so takes a second round.
    for (trees, is_weighted, target) in [(60, false, 1.0), (8, true, 1.0), (30, false, 0.05)] {
        let mut random = Random::new(trees as u64);
        let schema = random.schema(9);
        let [mut data, rows] = [40_000, 30].map(|count| random.table(&schema, count));
        if is_weighted {
            // The weights follow a column, so ignoring them would show.
            let weight = |row: xai_shap::Row<'_>| if row.cells()[0] > 0.0 { 9.5 } else { 1.0 };
            data = data.clone().with_weights(data.rows().map(weight)).unwrap();
        }
        let shap = TreeShap::new(forest(&mut random, &data, trees), &data).unwrap();
        let exact = shap.explain_batch(&rows).unwrap();
        let (mut held, mut count, mut draws) = (0, 0, 0);
        for seed in 0..8 {
            let found = shap.clone().sampled(target, seed).unwrap().explain_batch(&rows).unwrap();
            for (found, exact) in found.iter().zip(&exact) {
                assert_eq!((found.run.stop, found.base), (Stop::TargetReached, exact.base));
                let total = found.base + found.values().iter().sum::<f64>();
                assert_close(&[total], &[exact.prediction], 1e-12);
                draws += found.run.model_rows;
                for (found, exact) in found.features.iter().zip(&exact.features) {
                    assert!(found.std_error.unwrap() <= target);
                    let miss = (found.attribution - exact.attribution).abs();
                    held += usize::from(miss <= found.margin_of_error.unwrap());
                    count += 1;
                }
            }
        }
        let share = held as f64 / count as f64;
        println!("{trees} trees, {} draws each: {share:.3} of {count} intervals hold", draws / 240);
        assert!((0.93..=0.985).contains(&share), "{trees} trees: {share}");
    }
}

#[test]
fn a_rare_reference_row_that_was_never_drawn_is_allowed_for() {
    let rare = (0..40_000).map(|row| f64::from(row < 4));
    let common = (0..40_000).map(|row| f64::from(row % 2));
    let data = Table::builder().continuous("rare", rare).continuous("common", common);
    let data = data.continuous("unused", vec![0.0; 40_000]).build().unwrap();
    let stump = |column, high| {
        let leaf = |value| Node::Leaf { values: vec![value], cover: 1.0 };
        let root =
            Node::Branch { split: Split::at_most(column, 0.5), left: 1, right: 2, cover: 2.0 };
        Tree::new(0, vec![root, leaf(0.0), leaf(high)]).unwrap()
    };
    let (schema, trees) = (data.schema().clone(), vec![stump(0, 100.0), stump(1, 1.0)]);
    let model =
        TreeEnsemble::new(schema, Outputs::values(["y"]), TreeLink::Identity, vec![0.0], trees);
    let shap = TreeShap::new(model.unwrap(), &data).unwrap();
    for seed in 0..20 {
        let found = shap.clone().sampled(1.0, seed).unwrap().explain([0.0, 0.0, 1.0]).unwrap();
        assert_eq!(&*found.run.method, "sampled-tree-shap");
        for (found, exact) in found.features.iter().zip([-0.01, -0.5, 0.0]) {
            assert!((found.attribution - exact).abs() <= found.margin_of_error.unwrap());
        }
        assert_eq!(found.features[2].std_error, Some(0.0));
    }
}

#[test]
fn a_target_that_costs_more_than_exact_values_gets_those() {
    let mut random = Random::new(1).without_zero_as_missing();
    let schema = random.schema(6);
    let [data, rows] = [2000, 3].map(|count| random.table(&schema, count));
    let shap = TreeShap::new(forest(&mut random, &data, 40), &data).unwrap();
    let found = shap.clone().sampled(1e-9, 0).unwrap().explain_batch(&rows).unwrap();
    for (found, exact) in found.iter().zip(shap.explain_batch(&rows).unwrap()) {
        assert_eq!(found.run, exact.run);
        assert_close(&found.values(), &exact.values(), 1e-12);
    }
    assert!(!shap.is_costly());
    assert!(shap.clone().sampled(0.0, 0).unwrap_err().to_string().contains("target_error"));
    let without_data = TreeShap::path_dependent(shap.ensemble()).unwrap();
    assert!(without_data.sampled(0.1, 0).unwrap_err().to_string().contains("no reference rows"));
}

#[test]
fn an_estimate_is_the_same_alone_as_among_other_rows_and_outputs() {
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let schema = random.schema(6);
        let [data, rows] = [66_000, 20].map(|count| random.table(&schema, count));
        let model = random.ensemble(&schema, 4);
        let all = TreeShap::builder().target("y0").build(&model, &data).unwrap();
        let all = all.sampled(1.0, 0).unwrap();
        let together = all.explain_rows(&rows, &ExplainOptions::default().all_outputs(true));
        let alone = all.explain_batch(&rows.select([17]).unwrap()).unwrap().remove(0);
        assert_eq!(together.unwrap()[17][0], alone.into());
    }
}

#[test]
fn two_outputs_that_add_up_to_a_constant_get_the_values_that_each_has_alone() {
    let mut random = Random::new(2).without_zero_as_missing();
    let schema = random.schema(7);
    let [data, rows] = [4000, 4].map(|count| random.table(&schema, count));
    let single = forest(&mut random, &data, 20);
    let with_leaves = |names: &[&str], leaf: &dyn Fn(f64) -> Vec<f64>| {
        let node = |node: &Node| match node {
            Node::Leaf { values, cover } => Node::Leaf { values: leaf(values[0]), cover: *cover },
            branch => branch.clone(),
        };
        let tree = |tree: &Tree| Tree::new(0, tree.nodes().iter().map(node).collect()).unwrap();
        let (trees, base) = (single.trees().iter().map(tree).collect(), vec![0.25; names.len()]);
        let outputs = Outputs::values(names);
        let model = TreeEnsemble::new(schema.clone(), outputs, TreeLink::Identity, base, trees);
        TreeShap::new(model.unwrap(), &data).unwrap()
    };
    // The second pair only nearly adds up to a constant, and must not be taken for one that does.
    for slope in [1.0, 1.0 + 1e-9] {
        let both = with_leaves(&["a", "b"], &|value| vec![3.0 - slope * value, value]);
        let first = with_leaves(&["a"], &|value| vec![3.0 - slope * value]);
        let second = with_leaves(&["b"], &|value| vec![value]);
        let found = both.explain_all_outputs(&rows).unwrap();
        let options = ExplainOptions::default().all_outputs(true);
        let estimated = both.sampled(1.0, 0).unwrap().explain_rows(&rows, &options).unwrap();
        for (output, alone) in [first, second].iter().enumerate() {
            for (row, expected) in alone.explain_batch(&rows).unwrap().iter().enumerate() {
                assert_close(&found[row][output].values(), &expected.values(), 1e-12);
                assert_close(&[found[row][output].base], &[expected.base], 1e-12);
                let xai_shap::Explanation::Attribution(estimate) = &estimated[row][output] else {
                    panic!("Shapley values are attributions");
                };
                for (found, exact) in estimate.features.iter().zip(expected.values()) {
                    assert!((found.attribution - exact).abs() <= 5.0 * found.std_error.unwrap());
                }
            }
        }
    }
}
