//! CatBoost models, against enumeration through the library and through our own predictions.

use std::{fs, path::PathBuf};

use serde::Deserialize;
use xai_core::internal::combinations::{Question, Reading, SymmetricTree, SymmetricTrees, join};
use xai_models::{BoundModel, ModelFile};
use xai_shap::{
    Attribution, Column, CombinationEnsemble, CombinationShap, Error, Estimator, Monitor, Outputs,
    Scale, Schema, Shap, Split, Stop, Table, TreeEnsemble, TreeLink, TreeShap,
};

use crate::assert_close;

/// Each list of values ends with the base.
#[derive(Deserialize)]
struct Expected {
    schema: Schema,
    rows: Vec<Vec<Option<f64>>>,
    shapley: Vec<Vec<Vec<f64>>>,
    #[serde(default)]
    contributions: Vec<Vec<Vec<f64>>>,
}

fn fixtures() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../xai-models/tests/fixtures"].iter().collect()
}

fn cases() -> impl Iterator<Item = String> {
    let names = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter_map(|name| Some(name.to_str()?.strip_prefix("catboost-")?.to_owned()))
}

/// A case's model and rows, with `spare` further levels in each categorical column.
fn load(case: &str, spare: usize) -> (BoundModel, Table, Expected) {
    let folder = fixtures().join(format!("catboost-{case}"));
    let expected: Expected =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let widened = |column: &Column| match column.levels() {
        Some(own) => {
            let own = own.iter().map(ToString::to_string);
            Column::categorical(column.name(), own.chain((0..spare).map(|n| format!("spare {n}"))))
        }
        None => column.clone(),
    };
    let schema = Schema::new(expected.schema.columns().iter().map(widened)).unwrap();
    let cells = |row: &Vec<Option<f64>>| Vec::from_iter(row.iter().map(|c| c.unwrap_or(f64::NAN)));
    let rows = Table::from_rows(schema.clone(), expected.rows.iter().map(cells)).unwrap();
    (ModelFile::open(folder.join("model.json")).unwrap().bind(&schema).unwrap(), rows, expected)
}

fn combined(case: &str) -> (CombinationEnsemble, Table) {
    let (model, rows, _) = load(case, 0);
    (model.combinations().unwrap().clone(), rows)
}

/// The values and the base of each row's last `sums` outputs. Of two classes, CatBoost gives the second.
fn numbers(explained: &[Vec<Attribution>], sums: usize) -> Vec<f64> {
    let outputs = explained.iter().flat_map(|outputs| &outputs[outputs.len() - sums..]);
    outputs.flat_map(|output| output.values().into_iter().chain([output.base])).collect()
}

#[test]
fn values_are_those_of_enumeration_through_catboost() {
    let mut with_combinations = 0;
    // With the spare levels, answers are looked up by their keys, and few trees are made plain.
    for (case, spare) in cases().flat_map(|case| [(case.clone(), 0), (case, 20_000)]) {
        let (model, data, expected) = load(&case, spare);
        let explained = match model.combinations() {
            Some(trees) => CombinationShap::new(trees, &data).unwrap().explain_all_outputs(&data),
            None => {
                TreeShap::new(model.ensemble().unwrap(), &data).unwrap().explain_all_outputs(&data)
            }
        };
        with_combinations += usize::from(spare == 0 && model.combinations().is_some());
        let found =
            numbers(&explained.unwrap()[..expected.shapley.len()], expected.shapley[0].len());
        assert_close(&found, &expected.shapley.concat().concat(), 1e-7);
    }
    assert_eq!(with_combinations, 8);
}

#[test]
fn path_dependent_values_are_catboosts_own() {
    let mut compared = 0;
    for (model, rows, expected) in cases().map(|case| load(&case, 0)) {
        let Some(first) = expected.contributions.first() else { continue };
        let shap = TreeShap::path_dependent(model.ensemble().unwrap()).unwrap();
        let found = numbers(&shap.explain_all_outputs(&rows).unwrap(), first.len());
        assert_close(&found, &expected.contributions.concat().concat(), 1e-5);
        compared += 1;
    }
    assert!(compared > 10);
}

#[test]
fn a_group_of_columns_is_one_player() {
    for case in ["combinations", "combinations-classes", "threshold"] {
        let (model, data) = combined(case);
        let data = data.with_group("place", ["city", "debt"]).unwrap();
        let found =
            CombinationShap::new(&model, &data).unwrap().explain_all_outputs(&data).unwrap();
        let enumerated =
            Shap::builder().estimator(Estimator::Exact).build(model.margins(), &data).unwrap();
        let (expected, outputs) = (enumerated.explain_all_outputs(&data).unwrap(), found[0].len());
        assert_eq!(found[0][0].features.len(), 4);
        assert_close(&numbers(&found, outputs), &numbers(&expected, outputs), 1e-12);
    }
}

#[test]
fn a_rows_values_depend_on_neither_its_batch_nor_the_threads() {
    let (model, data) = combined("combinations");
    let shap = CombinationShap::new(&model, &data).unwrap();
    let many = data.select((0..5000).map(|row| row * 7 % data.len())).unwrap();
    let on_threads = |count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        pool.install(|| shap.explain_batch(&many).unwrap())
    };
    let together = on_threads(1);
    assert_eq!(together, on_threads(3));
    for row in [0, 1, 2, 4095, 4096, 4999] {
        let alone = shap.explain(many.row(row)).unwrap();
        assert_close(&together[row].values(), &alone.values(), 1e-12);
        assert_close(
            &[alone.base + alone.values().iter().sum::<f64>()],
            &[alone.prediction],
            1e-12,
        );
        assert_eq!((alone.scale, alone.run.stop), (Scale::Margin, Stop::Exact));
    }
}

#[test]
fn a_target_chooses_the_output() {
    let (model, data) = combined("combinations-classes");
    let all = CombinationShap::new(&model, &data).unwrap().explain_all_outputs(&data).unwrap();
    let shap = TreeShap::builder().target("4").build_with_combinations(&model, &data).unwrap();
    let (dense, batch) = (shap.explain_dense(&data).unwrap(), shap.explain_batch(&data).unwrap());
    let expected = Vec::from_iter(all.iter().flat_map(|outputs| outputs[1].values()));
    assert_eq!(
        (dense.outputs.join(","), dense.base_values.to_vec()),
        ("4".into(), vec![all[0][1].base])
    );
    assert_eq!(dense.values.as_slice().unwrap(), expected);
    assert_eq!(Vec::from_iter(batch.iter().flat_map(Attribution::values)), expected);
    assert!(TreeShap::builder().target("5").build_with_combinations(&model, &data).is_err());
}

#[test]
fn a_saved_explainer_loads_with_its_own_model_only() {
    let (model, data) = combined("combinations");
    let (shap, mut saved) = (CombinationShap::new(&model, &data).unwrap(), Vec::new());
    shap.save(&mut saved).unwrap();
    let loaded = CombinationShap::load(&saved[..], &model).unwrap();
    assert_eq!(loaded.explain_batch(&data).unwrap(), shap.explain_batch(&data).unwrap());
    assert!(CombinationShap::load(&saved[..], &combined("threshold").0).is_err());
}

#[test]
fn a_run_counts_each_row_once_and_can_be_cancelled() {
    let ((model, data), monitor) = (combined("combinations"), Monitor::new());
    let shap = CombinationShap::new(&model, &data).unwrap().with_monitor(monitor.clone());
    shap.explain_batch(&data).unwrap();
    assert_eq!(monitor.progress().rows_explained as usize, data.len());
    monitor.cancel();
    assert!(matches!(shap.explain_dense(&data), Err(Error::Cancelled)));
}

#[test]
fn a_tree_may_depend_on_twelve_columns_and_no_more() {
    // The tree is 1 where every column is above 0, so the columns share that equally.
    let explain = |width: usize| {
        let schema = Schema::continuous((0..width).map(|column| column.to_string())).unwrap();
        let readings =
            (0..width).map(|column| Reading::of_split(&Split::at_most(column, 0.0), &schema));
        let values = (0..1 << width).map(|leaf| f64::from(leaf == (1 << width) - 1)).collect();
        let symmetric = SymmetricTrees {
            readings: readings.collect(),
            questions: (0..width).map(Question::of_one).collect(),
            trees: vec![SymmetricTree { questions: (0..width).collect(), values }],
        };
        let plain = TreeEnsemble::new(
            schema.clone(),
            Outputs::regression("y"),
            TreeLink::Identity,
            vec![0.0],
            vec![],
        );
        let data = Table::from_rows(schema, [vec![0.0; width]]).unwrap();
        CombinationShap::new(&join(plain.unwrap(), symmetric), &data)?.explain(vec![1.0; width])
    };
    assert_close(&explain(12).unwrap().values(), &[1.0 / 12.0; 12], 1e-12);
    assert!(explain(13).unwrap_err().to_string().contains("more than 12 columns"));
}

#[test]
fn weighted_values_are_the_weighted_mean_of_those_against_each_row() {
    let (model, data) = combined("combinations");
    let weights = [0.3, 0.0, 2_f64.sqrt(), 1.0, 5.0];
    let against = |reference: Table| {
        let found = CombinationShap::new(&model, &reference).unwrap().explain(data.row(5)).unwrap();
        ndarray::Array1::from_iter(found.values().into_iter().chain([found.base]))
    };
    let total: f64 = weights.iter().sum();
    let terms = (0..5).map(|row| against(data.select([row]).unwrap()) * weights[row] / total);
    let expected = terms.reduce(|sum, term| sum + term).unwrap();
    let found = against(data.select(0..5).unwrap().with_weights(weights).unwrap());
    assert_close(&found.to_vec(), &expected.to_vec(), 1e-12);
}
