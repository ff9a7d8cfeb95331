//! Records come from files, and may hold anything.

use serde_json::{Value as Json, json};
use xai_report::{
    Adverse, CsvWriter, Error, HtmlReport, Plot, ReasonCodes, Record, Summary, Terminal,
};

use crate::{fixtures::*, picture::Picture};

/// What each view makes of the record.
fn views(record: &Record) -> [Result<String, String>; 4] {
    let codes = ReasonCodes::new("declined", Adverse::Higher);
    let mut report = HtmlReport::new("").reason_codes(codes);
    let mut csv = CsvWriter::new(Vec::new());
    let text = |result: Result<String, Error>| result.map_err(|error| error.to_string());
    [
        text(Terminal::new().explanation(&record.explanation)),
        text(Plot::new().explanation(&record.explanation).map(|svg| Picture::of(&svg).words())),
        text(report.push(record).map(|()| report.render().unwrap())),
        (csv.write(record).map_err(|error| error.to_string()))
            .map(|()| String::from_utf8(csv.finish().unwrap()).unwrap()),
    ]
}

fn pointers(json: &Json, at: &str) -> Vec<String> {
    let children: Vec<_> = match json {
        Json::Array(items) => items.iter().take(1).map(|item| ("0", item)).collect(),
        Json::Object(fields) => fields.iter().map(|(key, value)| (&**key, value)).collect(),
        _ => Vec::new(),
    };
    let below =
        children.into_iter().flat_map(|(key, child)| pointers(child, &format!("{at}/{key}")));
    below.chain([at.into()]).collect()
}

#[test]
fn any_field_changed_gives_a_view_without_nan_or_the_same_error_from_all() {
    let numbers = [0.0, -1.0, 5e-324, 1e250, -1e250, f64::MAX, f64::MIN].map(Json::from);
    let others = [json!(u64::MAX), json!(0), json!(""), json!(MARKUP), json!([]), Json::Null];
    let (mut shown, mut refused) = (0, 0);
    for record in records(one_of_each_kind()) {
        let original: Json = serde_json::from_str(&record.to_json()).unwrap();
        for pointer in pointers(&original, "") {
            for replacement in numbers.iter().chain(&others) {
                let mut json = original.clone();
                *json.pointer_mut(&pointer).unwrap() = replacement.clone();
                let Ok(record) = Record::from_json(&json.to_string()) else { continue };
                let views = views(&record);
                if views[0].is_err() {
                    assert!(views.iter().all(|view| *view == views[0]), "{json}");
                    refused += 1;
                    continue;
                }
                assert!(views[2].as_ref().is_ok_and(|page| !page.contains(MARKUP)), "{json}");
                for view in views.map(Result::unwrap) {
                    assert!(!view.contains("NaN") && !view.contains("inf"), "{json}\n{view}");
                }
                shown += 1;
            }
        }
    }
    assert!(shown > 300 && refused > 50, "{shown} shown, {refused} refused");
}

#[test]
fn a_number_that_is_not_finite_or_a_repeated_name_is_refused_by_name() {
    let (mut not_finite, mut repeated) = (applicant(), applicant());
    not_finite.features[1].attribution = f64::NAN;
    repeated.features[0].name = "income".into();
    for record in records([not_finite, repeated]) {
        assert!(views(&record).into_iter().all(|view| view.unwrap_err().contains("\"income\"")));
        assert!(Summary::new().push(&record).is_err());
    }
}
