//! A number that XGBoost takes for a missing value goes the way of missing cells.

use serde_json::json;
use xai_models::{Model, Table};

use crate::fixture::{Expected, answers, assert_close, assert_refused, open, with_value};

const CASES: [(&str, f64); 4] =
    [("marker-low", -999.0), ("marker-zero", 0.0), ("marker-middle", 0.1), ("marker-high", 9999.0)];

#[test]
fn predictions_are_xgboosts() {
    for (case, marker) in CASES {
        let (file, expected) = (open(&format!("{case}/model.json")), Expected::of(case));
        let marked = answers(&file.clone().with_missing(marker).unwrap(), &expected.table());
        assert_close(case, &marked, &expected.predictions);
        assert_ne!(marked, answers(&file, &expected.table()), "{case}");
    }
}

/// Tree SHAP mixes the cells of different rows, so every mixture must be predicted rightly too.
#[test]
fn the_marker_is_missing_in_every_mixture_of_rows() {
    for (case, marker) in CASES {
        let (file, table) = (open(&format!("{case}/model.json")), Expected::of(case).table());
        let (cells, count) = (table.values(), table.len());
        let mixed = |blank: bool| {
            let row = |number: usize| {
                let sources = [number % count, number / count % count, number / count / count];
                let cell = |column: usize| cells[[sources[column], column]];
                let blanked = |cell: f64| match blank && cell as f32 == marker as f32 {
                    true => f64::NAN,
                    false => cell,
                };
                // The last column is a category, and is left missing.
                let numbers = (0..cells.ncols() - 1).map(cell).map(blanked);
                Vec::from_iter(numbers.chain([f64::NAN]))
            };
            Table::from_rows(table.schema().clone(), (0..count.pow(3)).map(row)).unwrap()
        };
        let marked = answers(&file.clone().with_missing(marker).unwrap(), &mixed(false));
        assert_eq!(marked, answers(&file, &mixed(true)), "{case}");
    }
}

#[test]
fn a_marker_in_the_file_is_used_and_can_be_overruled() {
    let attributes = json!({"scikit_learn": r#"{"gamma": NaN, "missing": -999}"#});
    let file = with_value("marker-low", "/attributes", attributes).unwrap();
    let (expected, plain) = (Expected::of("marker-low"), open("marker-low/model.json"));
    let (model, table) = (file.bind(&expected.schema).unwrap(), expected.table());
    assert_close("stored", &model.predict(table.values()).unwrap(), &expected.predictions);
    assert!(model.notes().iter().any(|note| note.contains("takes -999 for a missing value")));
    assert_eq!(answers(&file.with_missing(f64::NAN).unwrap(), &table), answers(&plain, &table));
}

#[test]
fn a_marker_that_cannot_apply_is_refused() {
    assert_refused(open("marker-low/model.json").with_missing(1e300), "finite in 32 bits");
    assert_refused(open("lightgbm-binary/model.txt").with_missing(-999.0), "only XGBoost");
}
