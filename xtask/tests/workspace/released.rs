//! What earlier releases stored still opens whole.
//!
//! The files in `xtask/tests/released` are never written again. A new format version adds a folder.

use std::{fs, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use xai_anchors::Anchors;
use xai_core::{Coefficients, FnModel, Model, Outputs, Pick, Record, Table, ndarray::ArrayView2};
use xai_lime::{GlobalSurrogate, Lime};
use xai_shap::{Interactions, LinearShap, Shap, TreeShap};

use crate::agreement::assert_agrees;

fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/v1").join(name))
        .unwrap()
}

/// The model that the explainers were saved with. Its columns are income, age and job.
fn lender() -> impl Model {
    FnModel::new(Outputs::probabilities(["declined", "approved"]), |rows: ArrayView2<'_, f64>| {
        let score = |x: &[f64]| x[0].max(1.0) * x[1] / 1000.0 + 0.2 * f64::from(x[2] == 1.0);
        Vec::from_iter(rows.rows().into_iter().map(|row| score(&row.to_vec())))
    })
}

/// Later releases may add fields, but must keep each old one with its value.
fn contains(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => (old.iter())
            .filter(|(name, _)| *name != "format_version")
            .all(|(name, old)| new.get(name).is_some_and(|new| contains(new, old))),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| contains(new, old))
        }
        _ => new == old,
    }
}

#[track_caller]
pub fn assert_whole(written_again: &[u8], stored: &str) {
    let (new, old) = (serde_json::from_slice(written_again), serde_json::from_str(stored));
    assert!(contains(&new.unwrap(), &old.unwrap()), "{stored}");
}

#[test]
fn explanations() {
    let lines = sample("explanations.jsonl");
    for line in lines.lines() {
        assert_whole(Record::from_json(line).unwrap().to_json().as_bytes(), line);
    }
    assert_eq!(lines.lines().count(), 9);
}

#[test]
fn explainers() {
    let records = sample("explanations.jsonl");
    let records: Vec<_> = records.lines().map(|line| Record::from_json(line).unwrap()).collect();
    let rows: Table = serde_json::from_str(&sample("table.json")).unwrap();
    macro_rules! check {
        ($method:literal, $load:expr) => {{
            let (stored, mut again) = (sample(concat!($method, ".json")), Vec::new());
            let explainer = $load(stored.as_bytes()).unwrap();
            explainer.save(&mut again).unwrap();
            assert_whole(&again, &stored);
            let then = records.iter().find(|r| &*r.explanation.run().method == $method).unwrap();
            let now = explainer.explain_batch(&rows).unwrap().remove(then.row as usize);
            let [now, mut then] = [&Record::new(then.row, now), then]
                .map(|record| serde_json::from_str::<Value>(&record.to_json()).unwrap());
            // The samples spell some settings otherwise, and `assert_whole` has compared them all.
            then["settings"] = json!({});
            assert_agrees(&now, &then, $method);
        }};
    }
    check!("shap", |bytes| Shap::load(bytes, lender()));
    check!("tree-shap", TreeShap::load);
    check!("tree-path", TreeShap::load);
    check!("linear-shap", LinearShap::load);
    check!("lime", |bytes| Lime::load(bytes, lender()));
    check!("anchors", |bytes| Anchors::load(bytes, lender()));
}

#[test]
fn other_results_through_serde() {
    fn check<T: Serialize + DeserializeOwned>(name: &str) {
        let value: T = serde_json::from_str(&sample(name)).unwrap();
        assert_whole(&serde_json::to_vec(&value).unwrap(), &sample(name));
    }
    check::<Table>("table.json");
    check::<Interactions>("interactions.json");
    check::<GlobalSurrogate>("global-surrogate.json");
    check::<Pick>("pick.json");
    check::<Coefficients>("coefficients.json");
}
