//! A stored explanation or a saved explainer is refused, or can be used without a panic.

#![no_main]

use std::cell::Cell;

use libfuzzer_sys::fuzz_target;
use xai_anchors::Anchors;
use xai_core::{Explanation, FnModel, Model, ModelError, Outputs, Record, Result, Table};
use xai_counterfactuals::Counterfactuals;
use xai_lime::Lime;
use xai_models::DecisionTree;
use xai_shap::{LinearShap, Shap, TreeShap};

/// A file may ask for any budget, so the model gives up after this many rows.
const MOST_MODEL_ROWS: usize = 3000;
const CLASSES: [&str; 2] = ["declined", "approved"];
const ROW: [f64; 3] = [5.0, 30.0, 1.0];

fuzz_target!(init: xai_fuzz::seed("stored", seeds().unwrap()), |bytes: &[u8]| {
    if let Ok(record) = Record::from_json(&String::from_utf8_lossy(bytes)) {
        assert_eq!(Record::from_json(&record.to_json()).unwrap(), record);
        _ = match &record.explanation {
            Explanation::Attribution(attribution) => attribution.to_string(),
            Explanation::Surrogate(surrogate) => surrogate.to_string(),
            Explanation::Anchor(anchor) => anchor.to_string(),
            Explanation::Counterfactual(found) => found.to_string(),
            _ => unreachable!("each kind is listed"),
        };
    }
    _ = Shap::load(bytes, model()).and_then(|shap| shap.explain(ROW));
    _ = Lime::load(bytes, model()).and_then(|lime| lime.explain(ROW));
    _ = Anchors::load(bytes, model()).and_then(|anchors| anchors.explain(ROW));
    _ = Counterfactuals::load(bytes, model()).and_then(|search| search.explain(ROW));
    _ = LinearShap::load(bytes).and_then(|shap| shap.explain(ROW));
    _ = TreeShap::load(bytes).and_then(|shap| shap.explain(ROW));
});

/// It looks at its first column alone, so that it accepts most changes to the saved rows.
fn model() -> impl Model {
    let spent = Cell::new(0);
    FnModel::new(Outputs::probabilities(CLASSES), move |rows| -> Result<Vec<f64>, ModelError> {
        spent.set(spent.get() + rows.nrows());
        if spent.get() > MOST_MODEL_ROWS {
            return Err("too many rows".into());
        }
        Ok(rows.column(0).iter().map(|&income| if income > 4.0 { 0.9 } else { 0.2 }).collect())
    })
}

fn seeds() -> Result<Vec<Vec<u8>>> {
    let data = Table::builder()
        .continuous("income", [1.5, f64::NAN, 3.0, 5.0, 6.5, 8.0])
        .integer("age", [20, 61, 45, 30, 33, 52])
        .categorical("job", ["clerk", "nurse", "clerk", "nurse", "pilot", "pilot"])
        .build()?;
    let tree = DecisionTree::builder().fit(&data, &[0, 1, 0, 1, 0, 1], CLASSES)?;
    let grouped = data.clone().with_group("life", ["age", "job"])?;
    let shap = Shap::new(model(), &grouped)?;
    let lime = Lime::builder().budget(200).build(model(), &data)?;
    let anchors = Anchors::builder().budget(2000).build(model(), &data)?;

    let mut seeds = vec![Vec::new(); 7];
    shap.save(&mut seeds[0])?;
    lime.save(&mut seeds[1])?;
    anchors.save(&mut seeds[2])?;
    TreeShap::new(&tree, &grouped)?.save(&mut seeds[3])?;
    TreeShap::path_dependent(&tree)?.save(&mut seeds[4])?;
    LinearShap::new(1.0, [0.0, 2.0, 0.0], &grouped)?.save(&mut seeds[5])?;
    let search = Counterfactuals::builder()
        .ranges([("age", [20.0, 70.0])])
        .budget(500)
        .build(model(), &data)?;
    search.save(&mut seeds[6])?;
    let records = [
        Record::new(3, search.explain(ROW)?),
        Record::new(0, shap.explain(ROW)?),
        Record::new(1, lime.explain(ROW)?),
        Record::new(2, anchors.explain(ROW)?),
    ];
    seeds.extend(records.map(|record| record.to_json().into_bytes()));
    Ok(seeds)
}
