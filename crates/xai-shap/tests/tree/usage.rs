//! Scales, targets, groups, threads and refusals.

use xai_shap::{
    Error, Monitor, Node, Outputs, Scale, Schema, Split, Stop, Table, Target, Tree, TreeEnsemble,
    TreeLink, TreeShap, TreeShapBuilder,
};

use crate::{assert_close, random::Random};

fn schema() -> Schema {
    Schema::continuous(["a", "b", "z"]).unwrap()
}

fn table(rows: &[[f64; 3]]) -> Table {
    Table::from_rows(schema(), rows).unwrap()
}

/// `values` × a(1 − b)z, where each leaf has this cover.
fn product(values: &[f64], cover: f64) -> Tree {
    let leaf = |factor| Node::Leaf { values: values.iter().map(|v| v * factor).collect(), cover };
    let branch = |column, left, right, leaves: f64| Node::Branch {
        split: Split::at_most(column, 0.5),
        left,
        right,
        cover: leaves * cover,
    };
    let (a, b, z) = (branch(0, 1, 2, 4.0), branch(1, 4, 3, 3.0), branch(2, 5, 6, 2.0));
    Tree::new(0, vec![a, leaf(0.0), b, leaf(0.0), z, leaf(0.0), leaf(1.0)]).unwrap()
}

fn model(outputs: Outputs, link: TreeLink, base: &[f64], values: &[f64]) -> TreeEnsemble {
    TreeEnsemble::new(schema(), outputs, link, base.to_vec(), vec![product(values, 1.0)]).unwrap()
}

fn regression() -> TreeEnsemble {
    model(Outputs::regression("y"), TreeLink::Identity, &[0.0], &[1.0])
}

const ON: [f64; 3] = [1.0, 0.0, 1.0];
const OFF: [f64; 3] = [0.0, 1.0, 0.0];

#[test]
fn a_group_is_one_player() {
    let data = table(&[OFF]).with_group("ab", ["a", "b"]).unwrap();
    let found = TreeShap::new(regression(), &data).unwrap().explain(ON).unwrap();
    assert_close(&found.values(), &[0.5, 0.5], 1e-15);
    assert_eq!((found.run.stop, found.features[0].std_error), (Stop::Exact, Some(0.0)));
    // The covers give the group a chance of 1/2, and z another of 1/2.
    let shap = TreeShap::builder().build_path_dependent(regression(), data.schema()).unwrap();
    assert_close(&shap.explain(ON).unwrap().values(), &[0.375, 0.375], 1e-15);
}

#[test]
fn results_state_the_scale_of_the_sums() {
    let classes = || Outputs::probabilities(["no", "yes"]);
    let sigmoid = TreeLink::Sigmoid { scale: 1.0 };
    for (model, target, output, scale, prediction) in [
        (model(classes(), sigmoid, &[-1.0], &[3.0]), "yes", "yes", Scale::Margin, 2.0),
        (model(classes(), sigmoid, &[-1.0], &[3.0]), "no", "no", Scale::Margin, -2.0),
        (
            model(classes(), TreeLink::Identity, &[1.0, 0.0], &[-0.75, 0.75]),
            "yes",
            "yes",
            Scale::Probability,
            0.75,
        ),
        (
            model(Outputs::regression("y"), TreeLink::Exp, &[1.0], &[3.0]),
            "y",
            "y (margin)",
            Scale::Value,
            4.0,
        ),
    ] {
        let shap = TreeShap::builder().target(target).build(model, &table(&[OFF])).unwrap();
        let found = shap.explain(ON).unwrap();
        assert_eq!((&*found.output, found.scale, found.prediction), (output, scale, prediction));
        assert_close(&found.values(), &[(prediction - found.base) / 3.0; 3], 1e-15);

        let dense = shap.explain_dense(&table(&[ON])).unwrap();
        let index = dense.outputs.iter().position(|name| **name == *output).unwrap();
        assert_eq!((dense.scale, dense.base_values[index]), (scale, found.base));
        assert_eq!(dense.values[[0, 2, index]], found.values()[2]);
        let pair = shap.interactions(ON).unwrap().values[0][1];
        assert_close(&[pair], &[(prediction - found.base) / 4.0], 1e-15);
    }
}

#[test]
fn each_row_gets_its_predicted_class() {
    let (three, two) =
        (Outputs::probabilities(["p", "q", "r"]), Outputs::probabilities(["p", "q"]));
    for (model, classes) in [
        (model(three, TreeLink::Softmax, &[0.0, 1.0, 0.0], &[1.0, -1.0, 3.0]), [2, 1, 2]),
        (model(two, TreeLink::Sigmoid { scale: 1.0 }, &[-1.0], &[3.0]), [1, 0, 1]),
    ] {
        let builder = TreeShap::builder().target(Target::Predicted);
        let shap = builder.build_path_dependent(&model, &schema()).unwrap();
        let rows = table(&[ON, OFF, ON]);
        let (batch, all) =
            (shap.explain_batch(&rows).unwrap(), shap.explain_all_outputs(&rows).unwrap());
        for (row, class) in classes.into_iter().enumerate() {
            assert_eq!(batch[row], all[row][class]);
            assert_eq!(batch[row], shap.explain(rows.row(row)).unwrap());
        }
    }
}

#[test]
fn a_named_target_is_the_arrays_only_output() {
    let (three, two) =
        (Outputs::probabilities(["p", "q", "r"]), Outputs::probabilities(["p", "q"]));
    for model in [
        model(three, TreeLink::Softmax, &[0.0, 1.0, 0.0], &[1.0, -1.0, 3.0]),
        model(two, TreeLink::Sigmoid { scale: 1.0 }, &[-1.0], &[3.0]),
    ] {
        let dense = |target: Target| {
            let shap = TreeShap::builder().target(target).build_path_dependent(&model, &schema());
            shap.unwrap().explain_dense(&table(&[ON, OFF])).unwrap()
        };
        let all = dense(Target::Auto);
        assert_eq!(all, dense(Target::Predicted));
        assert_eq!(all.outputs[..2], ["p".into(), "q".into()]);
        for (index, name) in all.outputs.iter().enumerate() {
            let one = dense((**name).into());
            assert_eq!(one.outputs, all.outputs[index..=index]);
            assert_eq!(one.base_values.to_vec(), [all.base_values[index]]);
            assert_eq!(one.values, all.values.slice(ndarray::s![.., .., index..=index]));
        }
    }
}

#[test]
fn columns_are_matched_by_name() {
    let shuffled = Table::from_rows(
        Schema::continuous(["b", "z", "id", "a"]).unwrap(),
        [[0.0, 1.0, 7.0, 1.0]],
    )
    .unwrap();
    let shap = TreeShap::path_dependent(regression()).unwrap();
    assert_eq!(shap.explain_batch(&shuffled).unwrap(), [shap.explain(ON).unwrap()]);
    assert_eq!(shap.explain_dense(&shuffled).unwrap(), shap.explain_dense(&table(&[ON])).unwrap());
}

#[test]
fn a_constant_column_gets_exactly_zero() {
    for count in [2, 2000] {
        let data = table(&[[0.0, 1.0, 1.0], ON].repeat(count));
        let dense = TreeShap::new(regression(), &data).unwrap().explain_dense(&data).unwrap();
        assert!(dense.values.outer_iter().all(|row| row[[2, 0]] == 0.0 && row[[0, 0]] != 0.0));
    }
}

#[test]
fn neither_threads_nor_earlier_calls_change_a_bit() {
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let schema = random.schema(14);
        let model = random.ensemble(&schema, 11);
        let (data, rows) =
            (random.table(&schema, [5, 2500][seed as usize % 2]), random.table(&schema, 4500));
        let explain = || {
            [TreeShap::new(&model, &data), TreeShap::path_dependent(&model)].map(|shap| {
                let shap = shap.unwrap();
                let alone = shap.explain(rows.row(0)).unwrap();
                let batch = shap.explain_batch(&rows).unwrap();
                assert_eq!(shap.explain(rows.row(0)).unwrap(), alone);
                assert_close(&batch[0].values(), &alone.values(), 1e-12);
                batch
            })
        };
        let on = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(explain)
        };
        assert!(on(1) == on(7));
    }
}

#[test]
fn a_monitor_counts_and_cancels() {
    let (monitor, rows) = (Monitor::new(), table(&[ON, OFF]));
    let shap = TreeShap::builder().monitor(monitor.clone()).build(regression(), &rows).unwrap();
    shap.explain_batch(&rows).unwrap();
    shap.explain_dense(&rows).unwrap();
    shap.interactions_batch(&rows).unwrap();
    assert_eq!(monitor.progress().rows_explained, 6);
    monitor.cancel();
    assert!(matches!(shap.explain_batch(&rows), Err(Error::Cancelled)));
    assert!(matches!(shap.explain_dense(&rows), Err(Error::Cancelled)));
}

#[test]
fn a_new_monitor_takes_the_place_of_the_first() {
    let (first, second, rows) = (Monitor::new(), Monitor::new(), table(&[ON, OFF]));
    let shap = TreeShap::builder().monitor(first.clone()).build(regression(), &rows).unwrap();
    let shap = shap.with_monitor(second.clone());
    first.cancel();
    shap.explain_dense(&rows).unwrap();
    second.cancel();
    assert!(matches!(shap.explain_dense(&rows), Err(Error::Cancelled)));
}

#[test]
fn settings_survive_serde() {
    let json = serde_json::to_string(&TreeShap::builder().target("y").table_memory(5)).unwrap();
    let builder: TreeShapBuilder = serde_json::from_str(&json).unwrap();
    let found = builder.build(regression(), &table(&[OFF])).unwrap().explain(ON).unwrap();
    assert_eq!(found.run.settings["table_memory"], "5");
}

#[test]
fn bad_input_is_refused() {
    let (empty, data) = (table(&[]), table(&[OFF]));
    let other = Table::from_rows(Schema::continuous(["a", "b", "y"]).unwrap(), [ON]).unwrap();
    assert!(matches!(TreeShap::new(regression(), &empty), Err(Error::NoRows { .. })));
    assert!(matches!(TreeShap::new(regression(), &other), Err(Error::Schema(_))));
    assert!(TreeShap::builder().target("nothing").build(regression(), &data).is_err());

    let shap = TreeShap::new(regression(), &data).unwrap();
    assert!(matches!(shap.explain([1.0]), Err(Error::WrongWidth { .. })));
    assert!(matches!(shap.explain([f64::INFINITY; 3]), Err(Error::Cell { .. })));
    assert!(matches!(shap.explain_batch(&other), Err(Error::MissingColumn { .. })));
    assert!(matches!(shap.explain_batch(&empty), Err(Error::NoRows { .. })));
    assert!(matches!(shap.explain_dense(&empty), Err(Error::NoRows { .. })));

    let (outputs, trees) = (Outputs::regression("y"), vec![product(&[1.0], 0.0)]);
    let uncovered =
        TreeEnsemble::new(schema(), outputs, TreeLink::Identity, vec![0.0], trees).unwrap();
    assert!(matches!(TreeShap::path_dependent(&uncovered), Err(Error::Unsupported(_))));
    assert!(TreeShap::new(&uncovered, &data).is_ok());
}

#[test]
fn walking_only_the_trees_that_a_step_changes_gives_the_values_of_calling_the_model() {
    use xai_shap::{
        Estimator, Node, Outputs, Schema, Shap, Split, Table, Tree, TreeEnsemble, TreeLink,
    };

    // Every feature is used, so both explainers take the same steps.
    let mut random = crate::random::Random::new(0);
    let schema = Schema::continuous((0..90).map(|column| format!("x{column}"))).unwrap();
    let mut number = || random.below(1000) as f64 / 1000.0;
    let mut tree = |index: usize| {
        let fork = |node: usize, threshold| {
            let split = Split::at_most((3 * index + 31 * node) % 90, threshold);
            Node::Branch { split, left: 2 * node + 1, right: 2 * node + 2, cover: 1.0 }
        };
        let node = |node| match (node, number()) {
            (0..3, threshold) => fork(node, threshold),
            (_, value) => Node::Leaf { values: vec![value - 0.5], cover: 1.0 },
        };
        Tree::new(index % 3, (0..7).map(node).collect()).unwrap()
    };
    let trees = (0..60).map(&mut tree).collect();
    let outputs = Outputs::probabilities(["a", "b", "c"]);
    let model =
        TreeEnsemble::new(schema.clone(), outputs, TreeLink::Softmax, vec![0.1; 3], trees).unwrap();
    let data = Table::from_rows(schema, (0..12).map(|_| Vec::from_iter((0..90).map(|_| number()))))
        .unwrap();
    let rows = data.select([0, 1]).unwrap();
    for estimator in [Estimator::Auto, Estimator::Sampling, Estimator::Kernel] {
        let calls = std::sync::atomic::AtomicUsize::new(0);
        let counted = xai_shap::FnModel::new(xai_shap::Model::outputs(&model).clone(), |cells| {
            calls.fetch_add(cells.nrows(), std::sync::atomic::Ordering::Relaxed);
            xai_shap::Model::predict(&model, cells).unwrap()
        });
        let build =
            || Shap::builder().estimator(estimator).budget(9000).build(&counted, &data).unwrap();
        let walked = build().with_trees(Some(&model)).explain_all_outputs(&rows).unwrap();
        assert!(calls.load(std::sync::atomic::Ordering::Relaxed) < 500, "the model was called");
        assert_eq!(walked, build().explain_all_outputs(&rows).unwrap());
    }
}
