//! Explanations and explainers, stored and read again.

use std::{
    io::{self, ErrorKind, Read},
    thread,
};

use serde_json::Value;
use xai_anchors::Anchors;
use xai_core::{Error, FnModel, Model, Outputs, Record, Table};
use xai_counterfactuals::Counterfactuals;
use xai_lime::{Lime, Sampling};
use xai_models::RandomForest;
use xai_shap::{LinearShap, Link, Shap, TreeShap};

use crate::battery::{Method, applicants, lender};

#[test]
fn every_explanation_comes_back_from_json_to_the_bit_with_the_documented_fields() {
    let data = applicants().with_group("money", ["income", "debt"]).unwrap();
    for method in Method::all() {
        for (row, explanation) in method
            .explain(&lender(), &data, &data.select(0..8).unwrap())
            .unwrap()
            .into_iter()
            .enumerate()
        {
            let record = Record::new(row as u64, explanation);
            assert_eq!(Record::from_json(&record.to_json()).unwrap(), record);

            let json: Value = serde_json::from_str(&record.to_json()).unwrap();
            let (fields, list, parts) = match method {
                Method::Anchors(_) => (
                    "row label status precision precision_lower coverage model_rows",
                    "conditions",
                    "feature op value",
                ),
                Method::Counterfactuals(_) => (
                    "row output scale label prediction status lower_bound model_rows",
                    "answers",
                    "changes cost prediction values",
                ),
                _ => (
                    "row output scale prediction base model_rows warnings",
                    "features",
                    "name value attribution std_error",
                ),
            };
            let has =
                |json: &Value, names: &str| names.split(' ').all(|name| json.get(name).is_some());
            assert!(
                has(&json, fields)
                    && json[list].as_array().unwrap().iter().all(|part| has(part, parts)),
                "{json}"
            );
        }
    }
}

#[test]
fn a_record_from_a_newer_format_or_a_broken_one_is_refused() {
    let data = applicants();
    let json =
        Record::new(0, Shap::new(lender(), &data).unwrap().explain(data.row(0)).unwrap()).to_json();
    let refusal = |json: &str| Record::from_json(json).unwrap_err().to_string();
    assert!(
        refusal(&json.replace("\"format_version\":1", "\"format_version\":99"))
            .contains("format version 99")
    );
    assert!(
        (0..json.len()).all(|end| refusal(&json[..end]).starts_with("not a stored explanation"))
    );
}

fn saved(save: impl FnOnce(&mut Vec<u8>) -> xai_core::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    save(&mut bytes).unwrap();
    bytes
}

/// Saves and loads an explainer, and has four threads share the copy.
macro_rules! assert_survives {
    ($original:expr, $load:expr, $rows:expr) => {
        let original = $original;
        let loaded = $load(&saved(|bytes| original.save(bytes))[..]).unwrap();
        let expected = original.explain_batch($rows).unwrap();
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(loaded.explain_batch($rows).unwrap(), expected));
            }
        });
    };
}

#[test]
fn a_saved_explainer_gives_the_same_bits_from_any_thread() {
    let data = applicants().with_group("money", ["income", "debt"]).unwrap();
    let rows = &data.select(0..6).unwrap();
    let shap = Shap::builder().seed(u64::MAX).budget(300).link(Link::Logit).target("declined");
    assert_survives!(
        shap.build(lender(), &data).unwrap(),
        |bytes| Shap::load(bytes, lender()),
        rows
    );
    let lime = Lime::builder()
        .seed(4)
        .budget(700)
        .sampling(Sampling::Entropy)
        .training_labels([0, 1, 1, 0].repeat(20));
    assert_survives!(
        lime.build(lender(), &data).unwrap(),
        |bytes| Lime::load(bytes, lender()),
        rows
    );
    let anchors = Anchors::builder().seed(5).precision(0.9).budget(20_000);
    assert_survives!(
        anchors.build(lender(), &data).unwrap(),
        |bytes| Anchors::load(bytes, lender()),
        rows
    );

    let changes = Counterfactuals::builder().seed(6).cutoff(0.4).increase_only(["age"]).budget(900);
    assert_survives!(
        changes.build(lender(), &data).unwrap(),
        |bytes| Counterfactuals::load(bytes, lender()),
        rows
    );

    let iris = xai_datasets::iris();
    let forest =
        RandomForest::builder().trees(5).fit(iris.table(), iris.labels(), iris.classes()).unwrap();
    let flowers: &Table = &iris
        .table()
        .clone()
        .with_group("petal", iris.table().schema().columns()[2..].iter().map(|c| c.name()))
        .unwrap();
    let margins = LinearShap::builder().outputs(Outputs::margins(["no", "yes"])).target("no");
    let linear = margins.build(0.1, [1.0, -2.0, 0.3, 0.0], flowers).unwrap();
    assert_survives!(linear, LinearShap::load, flowers);
    assert_survives!(TreeShap::new(&forest, flowers).unwrap(), TreeShap::load, flowers);
    assert_survives!(
        TreeShap::builder().build_path_dependent(&forest, flowers.schema()).unwrap(),
        TreeShap::load,
        flowers
    );
}

#[test]
fn another_model_kind_or_version_is_refused() {
    let json =
        String::from_utf8(saved(|bytes| Shap::new(lender(), &applicants())?.save(bytes))).unwrap();
    let refusal = |json: &str, model: &dyn Model| {
        Shap::load(json.as_bytes(), model).err().unwrap().to_string()
    };
    let constant = |outputs| FnModel::new(outputs, |rows| vec![0.5; rows.nrows()]);
    assert!(refusal(&json, &constant(lender().outputs().clone())).contains("predicted otherwise"));
    assert!(
        refusal(&json, &constant(Outputs::regression("y"))).contains("had the probability outputs")
    );
    assert!(
        refusal(&json.replace("\"format_version\":1", "\"format_version\":9"), &lender())
            .contains("format version 9")
    );
    assert!(
        refusal(&json.replace("\"budget\":null", "\"budget\":2"), &lender())
            .starts_with("budget is 2")
    );
    assert!(refusal(&json.replace("\"budget\"", "\"budgte\""), &lender()).contains("budgte"));
    assert!(refusal(&json[..json.len() / 2], &lender()).starts_with("not a saved explainer"));
    assert!(
        Lime::load(json.as_bytes(), lender())
            .err()
            .unwrap()
            .to_string()
            .contains("\"shap\", not \"lime\"")
    );
}

#[test]
fn a_failing_reader_or_writer_keeps_its_error() {
    let shap = Shap::new(lender(), &applicants()).unwrap();
    let error = shap.save(&mut [0_u8; 10][..]).unwrap_err();
    assert!(matches!(error, Error::Io(cause) if cause.kind() == ErrorKind::WriteZero));

    struct Unreadable;
    impl Read for Unreadable {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(ErrorKind::PermissionDenied.into())
        }
    }
    let error = Shap::load(Unreadable, lender()).err().unwrap();
    assert!(matches!(error, Error::Io(cause) if cause.kind() == ErrorKind::PermissionDenied));
}

#[test]
fn an_identifier_is_stored_read_and_can_be_cleared() {
    use xai_core::{Attribution, Record, Scale, Schema};

    let schema = Schema::continuous(["a"]).unwrap();
    let shares = Attribution::new(&schema, [1.0], "y", Scale::Value, 0.0, &[1.0]).unwrap();
    let plain = Record::new(3, shares);
    let json = plain.clone().with_id("007").to_json();
    assert!(json.ends_with(r#","id":"007"}"#), "{json}");
    let mut read = Record::from_json(&json).unwrap();
    assert_eq!((read.id.as_deref(), read.to_json()), (Some("007"), json.clone()));
    read.id = None;
    assert_eq!(read.to_json(), plain.to_json());

    // Another program's `id` of another type is not ours, and is kept like any unknown field.
    let foreign = json.replace(r#""007""#, "7");
    let read = Record::from_json(&foreign).unwrap();
    assert_eq!((read.id.clone(), read.to_json()), (None, foreign));
}
