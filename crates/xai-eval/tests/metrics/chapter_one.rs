use xai_anchors::{Anchors, AnchorsBuilder};
use xai_eval::{
    AsRow, Attribution, Complexity, Explanation, ModelSelection, Result, Schema, Table,
    gold_features, monotonicity, no_op_correlation, noise_sensitivity, random_feature_sensitivity,
    recall, top_features,
};
use xai_lime::{Lime, SurrogateKind};
use xai_models::{DecisionTree, RandomForest};
use xai_shap::Shap;

use crate::{claim, classifier, constant, regression, uniform};

fn weighted_sum(x: &[f64]) -> f64 {
    x[0] + 2.0 * x[1] + 4.0 * x[2]
}

/// Numbers that depend on every bit of the row, and not at all on the model.
fn arbitrary(rows: &Table) -> Result<Vec<Attribution>> {
    let values = |row: &[f64]| row.iter().map(|cell| (cell * 1e7).sin()).collect::<Vec<_>>();
    Ok(rows
        .rows()
        .enumerate()
        .map(|(index, row)| claim(rows, index, &values(row.cells())))
        .collect())
}

#[test]
fn the_no_op_correlation_is_pearsons() {
    let (rows, model) = (constant(3, 1.0), regression(weighted_sum));
    let score = |values| {
        no_op_correlation(&model, rows.schema(), rows.row(0), &claim(&rows, 0, values), [0.0; 3])
            .unwrap()
    };
    assert!((score(&[1.0, 2.0, 4.0]).correlation.unwrap() - 1.0).abs() < 1e-12);
    assert!((score(&[4.0, 2.0, 1.0]).correlation.unwrap() + 13.0 / 14.0).abs() < 1e-12);
    assert_eq!((score(&[1.0; 3]).correlation, score(&[1.0; 3]).features_that_moved), (None, 3));
}

#[test]
fn the_no_op_correlation_is_blind_to_redundant_features() {
    let (rows, model) = (constant(3, 1.0), regression(|x| x[0].max(x[1])));
    let exact = Shap::new(&model, &constant(3, 0.0)).unwrap().explain(rows.row(0)).unwrap();
    let found = no_op_correlation(&model, rows.schema(), rows.row(0), &exact, [0.0; 3]).unwrap();
    assert_eq!(
        (exact.values(), found.correlation, found.features_that_moved),
        (vec![0.5, 0.5, 0.0], None, 0)
    );
}

#[test]
fn monotonicity_prefers_the_right_order() {
    let rows = constant(3, 1.0);
    let score = |f: fn(&[f64]) -> f64, values| {
        let found = monotonicity(
            regression(f),
            rows.schema(),
            rows.row(0),
            &claim(&rows, 0, values),
            [0.0; 3],
        )
        .unwrap();
        (found.rising, found.ordered)
    };
    assert_eq!(score(weighted_sum, &[1.0, 2.0, 4.0]), (1.0, 1.0));
    assert_eq!(score(weighted_sum, &[4.0, 2.0, 1.0]), (1.0, 0.0));
    let offset = |x: &[f64]| 4.0 * x[2] + x[1] - 2.0 * x[1] * x[2];
    assert!(score(offset, &[0.0, 0.1, 3.0]).0 > score(offset, &[0.0, 3.0, 0.1]).0);
}

#[test]
fn an_arbitrary_attribution_is_less_robust_to_noise() {
    let (data, rows) = (uniform(200, 3, 0), uniform(40, 3, 1));
    let shap = Shap::new(regression(weighted_sum), &data).unwrap();
    let mean = |size, explain: &dyn Fn(&Table) -> Result<Vec<Attribution>>| {
        noise_sensitivity(&data, &rows, size, 0, explain).unwrap().iter().sum::<f64>() / 40.0
    };
    let [small, large] = [0.01, 0.1].map(|size| mean(size, &|rows| shap.explain_batch(rows)));
    // A linear model's values move in proportion to the noise.
    assert!((large / small - 10.0).abs() < 1.0 && large < 0.1 && mean(0.01, &arbitrary) > 0.5);
}

#[test]
fn a_table_that_takes_no_noise_is_not_called_robust() {
    let data =
        Table::builder().categorical("housing", ["own", "rent"]).continuous("rate", [1.0; 2]);
    let data = data.build().unwrap();
    let refusal = noise_sensitivity(&data, &data, 0.1, 0, arbitrary).unwrap_err();
    assert!(refusal.to_string().contains("numeric column that varies"));
}

#[test]
fn an_importance_that_is_not_a_number_is_refused() {
    assert!(recall(&[0], &[1.0, f64::NAN]).unwrap_err().to_string().contains("finite"));
}

#[test]
fn an_arbitrary_attribution_falls_for_random_features() {
    let (data, rows) = (uniform(50, 3, 0), uniform(20, 3, 1));
    let shap =
        |data: &Table, rows: &Table| Shap::new(regression(weighted_sum), data)?.explain_batch(rows);
    let right = random_feature_sensitivity(&data, &rows, 3, 0, shap).unwrap();
    assert!(right.iter().all(|effect| effect.share_on_random == 0.0 && effect.change < 1e-12));
    let wrong = random_feature_sensitivity(&data, &rows, 3, 0, |_, rows| arbitrary(rows)).unwrap();
    assert!(
        (wrong.iter().map(|effect| effect.share_on_random).sum::<f64>() / 20.0 - 0.5).abs() < 0.1
    );
}

#[test]
fn complexity_counts_what_there_is_to_read() {
    let (data, model) = (uniform(1000, 5, 0), classifier(|x| x[1] > 0.3 && x[1] <= 0.4));
    let row = [0.35; 5];
    let count = |explanation: Explanation| {
        let Complexity { features, parts, parts_for_row, .. } = Complexity::of(&explanation);
        (features, parts, parts_for_row)
    };
    assert_eq!(count(Anchors::new(&model, &data).unwrap().explain(row).unwrap().into()), (1, 2, 2));
    assert_eq!(count(Shap::new(&model, &data).unwrap().explain(row).unwrap().into()), (1, 1, 1));
    assert_eq!(
        count(
            Lime::builder()
                .max_features(4)
                .build(&model, &data)
                .unwrap()
                .explain(row)
                .unwrap()
                .into()
        ),
        (4, 4, 4)
    );
    let tree =
        Lime::builder().surrogate(SurrogateKind::Tree).max_leaves(3).build(&model, &data).unwrap();
    assert_eq!(count(tree.explain(row).unwrap().into()), (1, 2, 2));
    // Quartiles cannot isolate the interval, so the search piles up useless conditions.
    assert!(
        count(AnchorsBuilder::thesis().build(&model, &data).unwrap().explain(row).unwrap().into())
            .1
            > 2
    );
}

#[test]
fn gold_features_are_those_on_a_trees_path() {
    let data = uniform(400, 5, 0);
    let labels: Vec<usize> = data.rows().map(|x| usize::from(x[1] > 0.7 && x[4] > 0.3)).collect();
    let tree = DecisionTree::builder().max_depth(2).fit(&data, &labels, ["no", "yes"]).unwrap();
    let gold = |cell| gold_features(tree.ensemble(), data.schema(), [cell; 5]).unwrap();
    assert_eq!(
        (gold(0.9), gold(0.1)),
        (vec![0.0, 1.0, 0.0, 0.0, 1.0], vec![0.0, 1.0, 0.0, 0.0, 0.0])
    );

    let score = |attribution: Attribution| {
        recall(&top_features(&attribution.into(), data.schema(), 2).unwrap(), &gold(0.9)).unwrap()
    };
    assert_eq!(score(Shap::new(&tree, &data).unwrap().explain([0.9; 5]).unwrap()), 1.0);
    assert_eq!(score(claim(&constant(5, 0.9), 0, &[5.0, 4.0, 3.0, 2.0, 1.0])), 0.5);
}

#[test]
fn right_explanations_pick_the_better_model_and_reversed_ones_do_not() {
    let data = xai_datasets::cond_ind(3000, 0).unwrap();
    let weak = xai_eval::Schema::new(data.table().schema().columns()[2..].iter().cloned()).unwrap();
    let table = data.table().aligned_to(&weak).unwrap();
    let fit = |rows: &Table, labels: &[usize], seed| {
        RandomForest::builder().trees(5).max_depth(3).columns_per_split(2).seed(seed).fit(
            rows,
            labels,
            ["0", "1"],
        )
    };
    let success = |spoil: fn(f64) -> f64| {
        let explain = |model: &RandomForest, data: &Table, rows: &Table| {
            let mut found = Shap::builder().budget(2000).build(model, data)?.explain_batch(rows)?;
            found
                .iter_mut()
                .flat_map(|one| &mut one.features)
                .for_each(|f| f.attribution = spoil(f.attribution));
            Ok(found.into_iter().map(Explanation::from).collect())
        };
        let run = |seed| {
            ModelSelection::new()
                .seed(seed)
                .features_shown(1)
                .run(&table, data.labels(), fit, explain)
                .unwrap()
        };
        let trials: Vec<_> = (0..16).filter_map(run).collect();
        for trial in &trials {
            assert!(
                (trial.validation_accuracies[0] - trial.validation_accuracies[1]).abs() <= 0.001
            );
            assert!(trial.test_accuracies[0] - trial.test_accuracies[1] >= 0.05);
        }
        trials.iter().map(|trial| trial.picked_better[29]).sum::<f64>() / trials.len() as f64
    };
    let (right, reversed) = (success(|value| value), success(|value| 1.0 - value.abs()));
    assert!(right > 0.75 && reversed < 0.6, "{right} against {reversed}");
}

#[test]
fn gold_features_match_a_rows_columns_by_name() {
    let schema = Schema::continuous(["a", "b"]).unwrap();
    let data = Table::from_rows(schema, [[0.0, 0.0], [0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]).unwrap();
    let tree = DecisionTree::builder().fit(&data, &[0, 0, 1, 2], ["x", "y", "z"]).unwrap();
    let gold = |row: &dyn AsRow| gold_features(tree.ensemble(), data.schema(), row).unwrap();
    let turned = Table::builder().continuous("b", [0.0]).continuous("a", [1.0]).build().unwrap();
    assert_eq!(gold(&turned.row(0)), gold(&[1.0, 0.0]));
    assert_ne!(gold(&turned.row(0)), gold(&[0.0, 1.0]));
}
