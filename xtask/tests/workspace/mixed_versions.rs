//! Records that pass between releases.

use serde_json::{Value, json};
use xai_core::{Explanation, Record, Warning, WarningKind};
use xai_report::{CsvWriter, HtmlReport};

use crate::battery::{Method, applicants, lender};

fn records() -> Vec<Value> {
    let (data, rows) = (applicants(), applicants().select([0]).unwrap());
    let explain = |method: Method| method.explain(&lender(), &data, &rows).unwrap().remove(0);
    Method::all().into_iter().map(|method| written(&Record::new(0, explain(method)))).collect()
}

/// Readers of version 1 know no additive surrogate and no counterfactual.
fn lowest_version(json: &Value) -> u32 {
    if json["method"] == "lime-additive" || json["kind"] == "counterfactual" { 2 } else { 1 }
}

fn written(record: &Record) -> Value {
    serde_json::from_str(&record.to_json()).unwrap()
}

fn read(json: &Value) -> Record {
    Record::from_json(&json.to_string()).unwrap()
}

/// Adds a field to every object that has named fields, as a later release might.
fn extend(json: &mut Value, name: &str) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| extend(item, name)),
        Value::Object(fields) if name != "settings" => {
            fields.iter_mut().for_each(|(name, field)| extend(field, name));
            // An object with one field is an enum's variant.
            if fields.len() > 1 {
                fields.insert("later".into(), json!({"of": fields.get("name"), "list": [1, 0.1]}));
            }
        }
        _ => {}
    }
}

#[test]
fn unknown_fields_and_kinds_of_warning_are_written_again_under_their_own_version() {
    for (mut json, version) in records().into_iter().zip([1, 2].into_iter().cycle()) {
        json["format_version"] = lowest_version(&json).max(version).into();
        json["warnings"] = json!([{"kind": "solar_flare", "message": "the sun was out"}]);
        assert_eq!(written(&read(&json)), json);
        extend(&mut json, "");
        assert_eq!(written(&read(&json)), json);
    }
}

#[test]
fn every_view_shows_an_unknown_kind_of_warning() {
    let mut json = records().remove(0);
    json["warnings"] = json!([{"kind": "=solar_flare", "message": "the sun was out"}]);
    let record = read(&json);
    assert_eq!(record.explanation.warnings()[0].kind, WarningKind::Other);

    let (mut page, mut csv) = (HtmlReport::new("Loans"), CsvWriter::new(Vec::new()));
    page.push(&record).unwrap();
    csv.write(&record).unwrap();
    assert!(page.render().unwrap().contains("the sun was out"));
    assert!(String::from_utf8(csv.finish().unwrap()).unwrap().contains(",'=solar_flare"));
}

#[test]
fn an_unknown_field_follows_its_feature_through_an_edit() {
    let mut json = records().remove(0);
    extend(&mut json, "");
    let mut record = read(&json);
    let Explanation::Attribution(shares) = &mut record.explanation else { panic!("SHAP is first") };
    shares.features.reverse();
    shares.features[0].attribution += 1.0;

    let again = written(&record);
    let features = again["features"].as_array().unwrap();
    assert!(features[0].get("later").is_none());
    assert!(features[1..].iter().all(|feature| feature["later"]["of"] == feature["name"]));
    assert_eq!(again["later"], json["later"]);
}

#[test]
fn a_record_gets_the_lowest_version_that_holds_it() {
    for mut json in records() {
        let lowest = lowest_version(&json);
        assert_eq!(json["format_version"], lowest);
        json["format_version"] = 2.into();
        assert_eq!(written(&read(&json))["format_version"], lowest);

        // Readers of version 1 reject a kind of warning that they do not know.
        let mut explanation = read(&json).explanation;
        explanation.run_mut().warnings.push(Warning::new(WarningKind::Other, "of our own"));
        assert_eq!(written(&Record::new(0, explanation))["format_version"], 2);
    }
}
