//! CatBoost models give the library's own numbers, however the table spells their categories.

use serde_json::{Value, json};
use xai_models::{
    BoundModel, Column, Format, InputKind, Model, ModelFile, Scale, Schema, Table, ndarray::Array2,
    predict,
};

use crate::fixture::{
    Expected, answers, assert_close, assert_refused, bytes, edited, models, open,
};

fn margins(model: &BoundModel, table: &Table) -> Array2<f64> {
    match (model.ensemble(), model.combinations()) {
        (Some(trees), None) => trees.margins().predict(table.values()).unwrap(),
        (None, Some(trees)) => trees.margins().predict(table.values()).unwrap(),
        _ => panic!("a model has one kind of ensemble"),
    }
}

/// The same cells, with each list of levels changed.
fn with_levels(table: &Table, change: impl Fn(&str, Vec<String>) -> Vec<String>) -> Table {
    let column = |column: &Column| match column.levels() {
        Some(levels) => Column::categorical(
            column.name(),
            change(column.name(), levels.iter().map(ToString::to_string).collect()),
        ),
        None => column.clone(),
    };
    let schema = Schema::new(table.schema().columns().iter().map(column)).unwrap();
    Table::new(schema, table.values().to_owned()).unwrap()
}

fn respelt(table: &Table, spell: impl Fn(&str) -> String) -> Table {
    with_levels(table, |_, levels| levels.iter().map(|level| spell(level)).collect())
}

#[test]
fn margins_predictions_and_labels_are_the_librarys() {
    let mut with_combinations = 0;
    for (case, file) in models("catboost") {
        let (expected, file) = (Expected::of(&case), open(&file));
        let (table, model) = (expected.table(), file.bind(&expected.schema).unwrap());
        assert_eq!(file.format(), Format::CatboostJson);
        with_combinations += usize::from(model.combinations().is_some());
        assert_close(&case, &margins(&model, &table), &expected.margins);

        let mut ours = model.predict(table.values()).unwrap();
        if case.contains("one-against-all") {
            assert_eq!(model.outputs().scale(), Scale::Margin);
            ours.mapv_inplace(|margin| 1.0 / (1.0 + (-margin).exp()));
        }
        assert_close(&case, &ours, &expected.predictions);

        assert_eq!(model.outputs().is_classifier(), !expected.labels.is_empty(), "{case}");
        if model.outputs().is_classifier() {
            let labels = predict(&model.labels().unwrap_or(model), &table).unwrap().labels();
            let labels = Vec::from_iter(labels.into_iter().map(|label| label as f64));
            assert_eq!(labels, expected.labels.concat(), "{case}");
        }
    }
    assert_eq!(with_combinations, 8);
}

#[test]
fn a_rows_prediction_does_not_depend_on_its_batch() {
    let table = Expected::of("catboost-combinations-classes").table();
    let model = open("catboost-combinations-classes/model.json").bind(table.schema()).unwrap();
    let many = table.select((0..700).map(|row| row % table.len())).unwrap();
    for (row, together) in model.predict(many.values()).unwrap().rows().into_iter().enumerate() {
        assert_eq!(model.predict(many.select([row]).unwrap().values()).unwrap().row(0), together);
    }
    assert_eq!(model.predict(table.select([]).unwrap().values()).unwrap().dim(), (0, 3));
}

#[test]
fn a_stored_threshold_decides_some_rows_otherwise() {
    let expected = Expected::of("catboost-threshold");
    let is_moved = |(p, label): (&Vec<f64>, &Vec<f64>)| p[0] < 0.5 && label[0] == 1.0;
    assert!(expected.predictions.iter().zip(&expected.labels).any(is_moved));
    let plain = open("catboost-binary/model.json");
    assert!(plain.bind(&Expected::of("catboost-binary").schema).unwrap().labels().is_none());
}

#[test]
fn classes_and_columns_have_the_files_names() {
    let classes =
        |case: &str| open(&format!("catboost-{case}/model.json")).outputs().names().join(",");
    assert_eq!(classes("binary"), "bad,repaid");
    assert_eq!(classes("combinations-classes"), "1,4,7");
    assert_eq!(classes("threshold"), "False,True");
    assert_eq!(classes("cross-entropy"), "0,1");

    let file = open("catboost-poisson/model.json");
    let columns =
        Vec::from_iter(file.columns().iter().map(|column| (column.name().unwrap(), column.kind())));
    assert_eq!(
        columns,
        [("debt", InputKind::Number), ("job", InputKind::Text), ("age", InputKind::Number)]
    );
    assert_eq!(Vec::from_iter(file.columns()[1].known_strings()), ["nan"]);
}

#[test]
fn classes_without_training_rows_are_left_out_with_a_note() {
    let (case, from) =
        ("catboost-one-against-all", r#""class_names":[0,1,2],"class_to_label":[0,1,2]"#);
    let to = r#""class_names":["a","b","c","d"],"class_to_label":[0,2,3]"#;
    let file = edited(&format!("{case}/model.json"), from, to).unwrap();
    assert_eq!(file.outputs().names().join(","), "a,c,d");
    assert!(file.bind(&Expected::of(case).schema).unwrap().notes()[0].contains("no training rows"));
}

#[test]
fn texts_of_every_length_have_catboosts_hashes() {
    let expected = Expected::of("long-categories");
    let model = open("long-categories/model.json").bind(&expected.schema).unwrap();
    // A level with a wrong hash would be noted as one that the model never saw.
    assert_eq!(model.notes(), [""; 0]);
    assert_close(
        "texts",
        &model.predict(expected.table().values()).unwrap(),
        &expected.predictions,
    );
}

#[test]
fn trimmed_padding_and_other_spellings_of_numbers_are_found() {
    let spell = |level: &str| match level {
        "30" => "30.0".into(),
        "7" => "007".into(),
        "nurse" => "nurse ".into(),
        _ => level.trim().to_string(),
    };
    for (case, file) in models("catboost") {
        let expected = Expected::of(&case);
        let table = respelt(&expected.table(), spell);
        let model = open(&file).bind(table.schema()).unwrap();
        assert_close(&case, &margins(&model, &table), &expected.margins);
    }
    let table = respelt(&Expected::of("catboost-binary").table(), spell);
    let notes = open("catboost-binary/model.json").bind(table.schema()).unwrap().notes().join("\n");
    assert!(
        notes.contains(r#"column "city": the model was trained on the spellings " Lima""#),
        "{notes}"
    );
    assert!(notes.contains(r#"column "city": the model never saw "unseen""#), "{notes}");
    assert!(
        notes.contains(r#"a missing cell is given to the model as the category "nan""#),
        "{notes}"
    );
}

#[test]
fn spellings_are_found_in_a_column_that_only_combinations_use() {
    let case = "catboost-combinations-small";
    let mut document: Value =
        serde_json::from_slice(&bytes(&format!("{case}/model.json"))).unwrap();
    let ctrs = document["features_info"]["ctrs"].as_array().unwrap();
    // Every split on the job alone is replaced by one on the city alone, which comes first.
    let mut is_of_job_alone = Vec::new();
    for ctr in ctrs {
        let is_alone = ctr["elements"]
            == json!([{"cat_feature_index": 1, "combination_element": "cat_feature_value"}]);
        is_of_job_alone.extend(ctr["borders"].as_array().unwrap().iter().map(|_| is_alone));
    }
    let first =
        json!({"split_index": 0, "split_type": "OnlineCtr", "border": ctrs[0]["borders"][0]});
    for tree in document["oblivious_trees"].as_array_mut().unwrap() {
        let splits = tree["splits"].as_array_mut().unwrap().iter_mut();
        splits
            .filter(|split| is_of_job_alone[split["split_index"].as_u64().unwrap() as usize])
            .for_each(|split| *split = first.clone());
    }
    let file = ModelFile::from_bytes(&serde_json::to_vec(&document).unwrap()).unwrap();
    assert_eq!(file.columns()[1].known_strings().count(), 0);

    let table = Expected::of(case).table();
    let padded = respelt(&table, |level| format!("{} ", level.trim()));
    assert_eq!(answers(&file, &padded), answers(&file, &table));
    let misspelt = with_levels(&table, |name, levels| {
        levels
            .into_iter()
            .map(|level| if name == "job" { level.to_uppercase() } else { level })
            .collect()
    });
    assert_ne!(answers(&file, &misspelt), answers(&file, &table));
    let notes = file.bind(misspelt.schema()).unwrap().notes().join("\n");
    assert!(
        notes.contains(r#"does not show whether the model knows "UNSEEN", "BAKER""#),
        "{notes}"
    );
}

#[test]
fn a_spelling_that_the_table_has_too_is_not_given_to_another_level() {
    let (file, expected) = (open("catboost-binary/model.json"), Expected::of("catboost-binary"));
    let table = respelt(&expected.table(), |level| level.replace("unseen", "Lima"));
    assert_close("Lima", &answers(&file, &table), &expected.predictions);
}

#[test]
fn doubts_about_categories_are_noted_or_refused() {
    let table = Expected::of("catboost-binary").table();
    let foreign = respelt(&table, |level| format!("<{level}>"));
    assert_refused(open("catboost-binary/model.json").bind(foreign.schema()), "saw none of them");
    let notes =
        open("catboost-one-hot/model.json").bind(foreign.schema()).unwrap().notes().join("\n");
    assert!(notes.contains("asks for a category that the table lacks"), "{notes}");

    // Once "nan" is a level, nothing is left for a missing cell to stand for.
    let taken = respelt(&table, |level| level.replace("unseen", "nan"));
    let file = open("catboost-binary/model.json").with_levels_placed_by(&taken).unwrap();
    let notes = file.bind(taken.schema()).unwrap().notes().join("\n");
    assert!(notes.contains(r#"column "city": CatBoost has no missing category"#), "{notes}");

    let numbers = Schema::continuous(["city", "debt", "branch", "age", "job"]).unwrap();
    assert_refused(open("catboost-binary/model.json").bind(&numbers), "make it categorical");
}

#[test]
fn columns_of_very_many_levels_change_no_prediction() {
    let more = |_: &str, levels: Vec<String>| {
        [levels, (0..20_000).map(|n| format!("new {n}")).collect()].concat()
    };
    for case in
        ["catboost-binary", "catboost-combinations", "catboost-borders", "catboost-lossguide"]
    {
        let expected = Expected::of(case);
        let table = with_levels(&expected.table(), more);
        let model = open(&format!("{case}/model.json")).bind(table.schema()).unwrap();
        assert_eq!(model.combinations().is_some(), case != "catboost-lossguide", "{case}");
        assert_close(case, &margins(&model, &table), &expected.margins);
    }
}

#[test]
fn columns_are_matched_by_name() {
    let expected = Expected::of("catboost-combinations");
    let reversed = Schema::new(expected.schema.columns().iter().rev().cloned()).unwrap();
    let table = expected.table().aligned_to(&reversed).unwrap();
    assert_close(
        "reversed",
        &answers(&open("catboost-combinations/model.json"), &table),
        &expected.predictions,
    );
}

#[test]
fn stated_texts_are_hashed_as_they_are() {
    let (file, table) =
        (open("catboost-binary/model.json"), Expected::of("catboost-binary").table());
    let complete =
        table.select((0..table.len()).filter(|&row| !table.row(row).cells()[0].is_nan())).unwrap();
    let cities = Vec::from_iter(
        table.schema().columns()[0].levels().unwrap().iter().map(ToString::to_string),
    );
    let stating = |texts: Vec<String>| file.clone().with_category_texts(0, texts).unwrap();

    let renamed = with_levels(&complete, |name, levels| {
        levels
            .into_iter()
            .map(|level| if name == "city" { format!("<{level}>") } else { level })
            .collect()
    });
    assert_eq!(answers(&stating(cities.clone()), &renamed), answers(&file, &complete));

    let trimmed = stating(cities.iter().map(|city| city.trim().into()).collect());
    let unseen = respelt(&complete, |level| level.replace(" Lima", "Quito"));
    assert_eq!(answers(&trimmed, &complete), answers(&file, &unseen));
    assert_ne!(answers(&trimmed, &complete), answers(&file, &complete));

    assert_refused(stating(cities[1..].to_vec()).bind(table.schema()), "6 texts are stated");
    assert_refused(file.with_category_texts(1, cities), "column of categories");
}
