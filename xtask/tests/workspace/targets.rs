//! The default methods on the thesis's data: what they cure, checked on a part of each test set.

use rand::{RngExt, seq::IndexedRandom};
use xai_anchors::{Anchor, Anchors, Op, Status, Value};
use xai_core::{Model, Table, internal::random::StreamKey, ndarray::Array2, predict};
use xai_datasets::{Dataset, TrainTest};
use xai_eval::{TestSet, false_positive_rate, top_features};
use xai_lime::{Lime, SurrogateKind};
use xai_models::{DecisionTree, NearestNeighbours, RandomForest};

const ROWS: usize = 100;

fn subject(name: &str) -> (TrainTest, Box<dyn Model + Sync>) {
    let whole = match name {
        "xor" => xai_datasets::xor(2000, 0),
        "cross" => xai_datasets::cross(2000, 0),
        _ => xai_datasets::groups(2000, 0),
    };
    let split = whole.unwrap().split(1000, 0).unwrap();
    let (rows, labels, classes) =
        (split.train.table(), split.train.labels(), split.train.classes());
    let model: Box<dyn Model + Sync> = match name {
        "xor" => Box::new(DecisionTree::builder().fit(rows, labels, classes).unwrap()),
        "cross" => Box::new(RandomForest::builder().trees(50).fit(rows, labels, classes).unwrap()),
        _ => {
            Box::new(NearestNeighbours::builder().neighbours(5).fit(rows, labels, classes).unwrap())
        }
    };
    (split, model)
}

fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let numbers: Vec<f64> = numbers.collect();
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

#[test]
fn anchors_are_no_longer_too_specific() {
    // The model of groups really uses the noise columns, so some rules must name them. The bound
    // there is half of the 0.78 that the thesis's method gets.
    for (name, most_fdr, least_coverage, least_accuracy) in
        [("xor", 0.02, 0.12, 0.95), ("cross", 0.05, 0.23, 0.95), ("groups", 0.39, 0.04, 0.88)]
    {
        let (TrainTest { train, test, .. }, model) = subject(name);
        let found = Anchors::new(&model, train.table())
            .unwrap()
            .explain_batch(&test.table().select(0..ROWS).unwrap())
            .unwrap();
        let test_set = TestSet::new(&model, test.table()).unwrap();
        let scores: Vec<_> =
            found.iter().map(|anchor| test_set.score_anchor(anchor).unwrap()).collect();
        let used = found
            .into_iter()
            .map(|anchor| top_features(&anchor.into(), test.table().schema(), 9).unwrap());
        let fdr = mean(
            used.map(|used| false_positive_rate(&used, test.true_importances().unwrap()).unwrap()),
        );
        let (coverage, accuracy) = (
            mean(scores.iter().map(|s| s.coverage)),
            mean(scores.iter().filter_map(|s| s.accuracy)),
        );
        assert!(
            fdr <= most_fdr && coverage >= least_coverage && accuracy >= least_accuracy,
            "{name}: {fdr}, {coverage}, {accuracy}"
        );
    }
}

#[test]
fn a_tree_follows_the_models_that_a_line_cannot() {
    for (name, least_accuracy, least_coverage) in
        [("xor", 0.99, 0.95), ("cross", 0.98, 0.90), ("groups", 0.90, 0.60)]
    {
        let (TrainTest { train, test, .. }, model) = subject(name);
        let lime =
            Lime::builder().surrogate(SurrogateKind::Tree).build(&model, train.table()).unwrap();
        let (found, test_set) = (
            lime.explain_batch(&test.table().select(0..ROWS).unwrap()).unwrap(),
            TestSet::new(&model, test.table()).unwrap(),
        );
        let scores: Vec<_> = found
            .iter()
            .map(|surrogate| test_set.score_surrogate(surrogate, 0.8).unwrap())
            .collect();
        let (coverage, accuracy) = (
            mean(scores.iter().map(|s| s.coverage)),
            mean(scores.iter().filter_map(|s| s.accuracy)),
        );
        assert!(
            accuracy >= least_accuracy && coverage >= least_coverage,
            "{name}: {accuracy}, {coverage}"
        );
    }
}

/// The perturbation written a second time, for numeric tables, and sharing no code with Anchors.
fn fresh_precision(anchor: &Anchor, model: &dyn Model, data: &Table) -> f64 {
    let mut stream = StreamKey::new(0, "fresh samples").stream();
    let mut samples = Array2::zeros((20_000, data.schema().columns().len()));
    samples.rows_mut().into_iter().for_each(|mut sample| {
        sample.assign(&data.values().row(stream.random_range(0..data.len())))
    });
    for (index, column) in data.schema().columns().iter().enumerate() {
        let meets = |cell: f64| {
            anchor.rule.conditions().iter().filter(|c| &*c.feature == column.name()).all(
                |c| match (c.op, &c.value) {
                    (Op::AtMost, &Value::Number(limit)) => cell <= limit,
                    (Op::Above, &Value::Number(limit)) => cell > limit,
                    (_, value) => *value == Value::Number(cell),
                },
            )
        };
        let mut donors: Vec<f64> =
            data.rows().map(|row| row[index]).filter(|&cell| meets(cell)).collect();
        let fixed = anchor
            .rule
            .conditions()
            .iter()
            .filter(|c| &*c.feature == column.name() && c.op == Op::Equals);
        donors.extend(
            fixed.filter_map(|c| if let Value::Number(cell) = c.value { Some(cell) } else { None }),
        );
        samples.column_mut(index).mapv_inplace(|cell| {
            if meets(cell) { cell } else { *donors.choose(&mut stream).unwrap() }
        });
    }
    let labels =
        predict(model, &Table::new(data.schema().clone(), samples).unwrap()).unwrap().labels();
    mean(labels.into_iter().map(|class| f64::from(model.outputs().names()[class] == anchor.label)))
}

#[test]
fn certified_rules_hold_on_20_000_fresh_samples_of_real_data() {
    let sets: [Dataset; 2] = [xai_datasets::breast_cancer(), xai_datasets::iris()];
    for whole in sets {
        let TrainTest { train, test, .. } = whole.split(whole.table().len() * 2 / 3, 0).unwrap();
        let model = RandomForest::builder()
            .trees(25)
            .max_depth(4)
            .fit(train.table(), train.labels(), train.classes())
            .unwrap();
        let found = Anchors::new(&model, train.table())
            .unwrap()
            .explain_batch(&test.table().select(0..50).unwrap())
            .unwrap();
        let certified: Vec<_> =
            found.iter().filter(|anchor| anchor.status == Status::Certified).collect();
        let held = certified
            .iter()
            .filter(|anchor| fresh_precision(anchor, &model, train.table()) >= 0.95)
            .count();
        println!("{}: {} of 50 certified, {held} hold", whole.name(), certified.len());
        assert!(certified.len() >= 40 && held as f64 >= 0.95 * certified.len() as f64);
    }
}
