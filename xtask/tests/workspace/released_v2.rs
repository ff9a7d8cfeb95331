//! The stored formats that release 0.1.1 added still open whole.
//!
//! With `XAI_RECORD` set, each sample that `xtask/tests/released/v2` lacks is first written.

use std::{env, fs, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use xai_anchors::{Anchors, Sampling};
use xai_core::{
    ExplainOptions, Explainer, Network, Record, RuleSet, Table, TreeEnsemble, review::Finding,
};
use xai_counterfactuals::Counterfactuals;
use xai_lime::{Lime, SurrogateKind};
use xai_shap::{CombinationShap, DeepShap, Shap, TreeShap};

use crate::{
    agreement::assert_agrees,
    released::assert_whole,
    released_programs::of_0_1_1::{
        applicants, backlog, catboost, findings, lender, network, orders, policy, trees, weighted,
    },
};

/// The text of a sample. `make` is called only to record a sample that is missing.
fn sample(name: &str, make: impl FnOnce() -> String) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/v2");
    let file = folder.join(name);
    if env::var_os("XAI_RECORD").is_some() && !file.exists() {
        fs::create_dir_all(folder).unwrap();
        fs::write(&file, make()).unwrap();
    }
    fs::read_to_string(file).unwrap()
}

fn parsed(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

/// The records that `explainer` gave for `rows` open whole, and it gives them again.
fn check_records(name: &str, explainer: &dyn Explainer, rows: &Table) {
    let explained = explainer.explain_rows(rows, &ExplainOptions::default()).unwrap();
    let now = Vec::from_iter((0..).zip(explained).map(|(row, mut explanations)| {
        Record::new(row, explanations.remove(0)).with_id(format!("A-{row}")).to_json()
    }));
    let stored = sample(&format!("{name}.jsonl"), || now.join("\n") + "\n");
    assert_eq!(stored.lines().count(), rows.len());
    for (now, then) in now.iter().zip(stored.lines()) {
        // A record keeps the fields that it does not know, so only a new one shows what was read.
        let read = Record::from_json(then).unwrap();
        let rebuilt = Record::new(read.row, read.explanation).with_id(read.id.unwrap());
        assert_whole(rebuilt.to_json().as_bytes(), then);
        assert_agrees(&parsed(now), &parsed(then), name);
    }
}

/// Checks a saved explainer, and its records of `$rows`.
macro_rules! check_explainer {
    ($name:literal, $rows:expr, $build:expr, $load:expr) => {{
        let stored = sample(concat!($name, ".json"), || {
            let mut saved = Vec::new();
            $build.unwrap().save(&mut saved).unwrap();
            String::from_utf8(saved).unwrap()
        });
        let (explainer, mut again) = ($load(stored.as_bytes()).unwrap(), Vec::new());
        explainer.save(&mut again).unwrap();
        assert_whole(&again, &stored);
        check_records($name, &explainer, $rows);
    }};
}

/// The reference data, and a row of each decision to explain.
fn data_and_rows() -> (Table, Table) {
    let data = applicants().unwrap();
    let rows = data.select([1, 5]).unwrap();
    (data, rows)
}

fn realistic() -> xai_anchors::AnchorsBuilder {
    let settings = Anchors::builder().sampling(Sampling::Realistic).cutoff(0.3);
    settings.max_conditions(3).min_coverage(0.05).exclude(["age"])
}

#[test]
fn explainers_of_attributions() {
    let (data, rows) = &data_and_rows();
    let (schema, weighted) = (data.schema(), &weighted(data).unwrap());
    check_explainer!("weighted-shap", rows, Shap::new(lender(), weighted), |bytes| {
        Shap::load(bytes, lender())
    });
    let model = trees(schema).unwrap();
    check_explainer!("weighted-tree-shap", rows, TreeShap::new(&model, weighted), TreeShap::load);
    let model = network(schema).unwrap();
    check_explainer!("deep-shap", rows, DeepShap::new(&model, data), DeepShap::load);
    let additive = Lime::builder().surrogate(SurrogateKind::Additive);
    check_explainer!("lime-additive", rows, additive.build(lender(), data), |bytes| {
        Lime::load(bytes, lender())
    });

    let (model, data) = &catboost().unwrap();
    let rows = &data.select([1]).unwrap();
    check_explainer!("combination-shap", rows, CombinationShap::new(model, data), |bytes| {
        CombinationShap::load(bytes, model)
    });
}

#[test]
fn explainers_of_rules() {
    let (data, rows) = &data_and_rows();
    let load = |bytes: &[u8]| Anchors::load(bytes, policy());
    check_explainer!("realistic-anchors", rows, realistic().build(policy(), data), load);
    let level_sets = Anchors::builder().cutoff(0.3).level_sets(true);
    check_explainer!("level-set-anchors", rows, level_sets.build(policy(), data), load);

    let orders = &orders().unwrap();
    let rows = &orders.select([7, 180]).unwrap();
    check_explainer!("time-anchors", rows, Anchors::new(backlog(), orders), |bytes| {
        Anchors::load(bytes, backlog())
    });
}

#[test]
fn explainers_of_counterfactuals() {
    let (data, rows) = &data_and_rows();
    let constrained = Counterfactuals::builder()
        .target("approved")
        .cutoff(0.5)
        .safety_margin(0.01)
        .fixed(["age"])
        .increase_only(["income", "job"])
        .level_order([("job", ["clerk", "cook", "nurse"])])
        .allowed_levels([("job", ["cook", "nurse"])])
        .ranges([("income", [10.0, 95.0])])
        .steps([("income", 5.0)])
        .scales([("income", 20.0)])
        .max_changes(2)
        .answers(2);
    check_explainer!("counterfactuals", rows, constrained.build(lender(), data), |bytes| {
        Counterfactuals::load(bytes, lender())
    });

    let model = &trees(data.schema()).unwrap();
    let in_range = Counterfactuals::builder().target_range([Some(4.5), None]);
    check_explainer!("counterfactuals-in-range", rows, in_range.build(model, data), |bytes| {
        Counterfactuals::load(bytes, model)
    });
}

#[test]
fn findings_of_each_kind() {
    let stored = sample("findings.jsonl", || {
        let found = findings(&applicants().unwrap()).unwrap();
        found.iter().map(|finding| finding.to_json() + "\n").collect()
    });
    for line in stored.lines() {
        assert_whole(Finding::from_json(line).unwrap().to_json().as_bytes(), line);
    }
    assert_eq!(stored.lines().count(), 7);
}

#[test]
fn other_results_through_serde() {
    fn check<T: Serialize + DeserializeOwned>(
        name: &str,
        make: impl FnOnce() -> xai_core::Result<T>,
    ) {
        let stored = sample(name, || serde_json::to_string(&make().unwrap()).unwrap());
        let value: T = serde_json::from_str(&stored).unwrap();
        assert_whole(&serde_json::to_vec(&value).unwrap(), &stored);
    }
    let data = &applicants().unwrap();
    check::<Table>("weighted-table.json", || weighted(&data.select(0..8)?));
    check::<Table>("time-table.json", || orders()?.select(0..8));
    check::<TreeEnsemble>("trees.json", || trees(data.schema()));
    check::<Network>("network.json", || network(data.schema()));
    check::<RuleSet>("rule-set.json", || {
        realistic().build(policy(), data)?.rule_set("declined", 3)
    });
}
