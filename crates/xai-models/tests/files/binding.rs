//! Matching a model's columns and levels to a table's.

use xai_models::{
    Column, ColumnKind, InputColumn, InputKind, Model, ModelFile, Outputs, Schema, Table,
    ndarray::{Axis, concatenate},
    predict,
};

use crate::fixture::{Expected, answers, assert_close, assert_refused, edited, open};

const CATEGORICAL: [(&str, &str); 2] = [
    ("xgboost-categorical", "xgboost-categorical/model.ubj"),
    ("lightgbm-categorical", "lightgbm-categorical/model.txt"),
];

fn replaced(schema: &Schema, column: Column) -> Schema {
    let pick =
        |old: &Column| if old.name() == column.name() { column.clone() } else { old.clone() };
    Schema::new(schema.columns().iter().map(pick)).unwrap()
}

/// The same cells, with one column's levels spelt another way.
fn respelt(table: &Table, name: &str, spell: impl Fn(&str) -> String) -> Table {
    let old = &table.schema().columns()[table.schema().index_of(name).unwrap()];
    let column = Column::categorical(name, old.levels().unwrap().iter().map(|level| spell(level)));
    Table::new(replaced(table.schema(), column), table.values().to_owned()).unwrap()
}

fn kinds(file: &ModelFile) -> Vec<InputKind> {
    file.columns().iter().map(InputColumn::kind).collect()
}

#[test]
fn a_file_tells_what_it_knows_of_its_columns() {
    use InputKind::{Codes, Levels, Number, Undecided};
    for (_, file) in CATEGORICAL {
        let file = open(file);
        assert_eq!(kinds(&file), [Number, Levels, Levels, Levels, Number]);
        assert_eq!(file.columns()[1].name(), Some("city"));
        let cities = file.columns()[1].levels().unwrap().join("|");
        assert_eq!(cities, "Zürich|Oslo|東京| Lima|=1+1|Bern");
        assert_eq!(file.columns()[3].levels().unwrap().join("|"), "30|-4|7|1");
    }
    for file in ["xgboost-codes/model.json", "lightgbm-codes/model.txt"] {
        assert_eq!(kinds(&open(file)), [Number, Codes, Number]);
        assert!(open(file).columns().iter().all(|column| column.name().is_none()));
    }
    // The list low, mid, high fits the column of 0 and 1 as well as its own.
    assert_eq!(kinds(&open("lightgbm-ordered/model.txt")), [Levels, Undecided, Undecided, Number]);
}

#[test]
fn columns_are_found_by_name_among_others() {
    for (case, file) in CATEGORICAL {
        let (file, expected) = (open(file), Expected::of(case));
        let table = expected.table();
        let columns = table.schema().columns().iter().rev().cloned();
        let schema = Schema::new(columns.chain([Column::continuous("id")])).unwrap();
        let reversed = table.values().select(Axis(1), &[4, 3, 2, 1, 0]);
        let cells = concatenate![Axis(1), reversed, table.values().select(Axis(1), &[0])];
        let shuffled = Table::new(schema, cells).unwrap();
        assert_close(case, &answers(&file, &shuffled), &expected.predictions);
        assert_eq!(file.select_columns(shuffled.schema()).unwrap(), expected.schema);
        assert!(predict(&file.bind(&expected.schema).unwrap(), &shuffled).is_err());

        let fewer = Schema::new(expected.schema.columns()[1..].to_vec()).unwrap();
        assert_refused(file.bind(&fewer), "no column named \"age\"");
    }
}

#[test]
fn a_name_that_lightgbm_changed_must_fit_one_column() {
    let file = open("lightgbm-binary/model.txt");
    let chosen = |names: &[&str]| {
        let schema = file.select_columns(&Schema::continuous(names).unwrap());
        schema.map(|schema| schema.columns()[1].name().to_owned())
    };
    assert_eq!(chosen(&["age", "net income", "debt"]).unwrap(), "net income");
    assert_eq!(chosen(&["age", "net income", "net_income", "debt"]).unwrap(), "net_income");
    assert_refused(chosen(&["age", "net income", " net income", "debt"]), "may be any of");
}

#[test]
fn a_header_that_was_padded_in_training_matches_a_trimmed_one() {
    for (case, file, from, to) in [
        ("xgboost-binary", "model.json", "\"debt\"", "\" debt\""),
        ("lightgbm-binary", "model.txt", " debt", " _debt"),
    ] {
        let (file, expected) =
            (edited(&format!("{case}/{file}"), from, to).unwrap(), Expected::of(case));
        assert_ne!(file.columns()[2].name(), Some("debt"));
        assert_close(case, &answers(&file, &expected.table()), &expected.predictions);
    }
}

#[test]
fn levels_match_through_padding_and_the_spelling_of_numbers() {
    for (case, file) in CATEGORICAL {
        let expected = Expected::of(case);
        let table = respelt(&expected.table(), "city", |city| city.trim().into());
        let table = respelt(&table, "branch", |branch| format!("{branch}.0"));
        assert_close(case, &answers(&open(file), &table), &expected.predictions);
    }
}

#[test]
fn an_unseen_level_is_refused_as_by_xgboost_or_missing_as_in_lightgbm() {
    let schema = Expected::of("lightgbm-categorical").schema;
    let [xgboost, lightgbm] = CATEGORICAL.map(|(_, file)| open(file));
    assert_refused(xgboost.bind(&schema), "\"job\" holds \"pilot\"");
    assert!(lightgbm.bind(&schema).unwrap().notes()[0].contains("\"job\" holds \"pilot\""));
    let shouted = replaced(&schema, Column::categorical("job", ["NURSE", "CLERK"]));
    assert_refused(lightgbm.bind(&shouted), "it knows \"nurse\"");
}

#[test]
fn numbers_are_never_taken_for_named_levels_nor_names_for_numbers() {
    for (case, file) in CATEGORICAL {
        let bind = |column| open(file).bind(&replaced(&Expected::of(case).schema, column));
        assert_refused(bind(Column::integer("branch")), "\"branch\" holds numbers");
        assert_refused(bind(Column::categorical("age", ["1", "old"])), "\"age\" holds \"old\"");
    }
}

#[test]
fn a_column_of_true_and_false_is_one_of_numbers() {
    let expected = Expected::of("lightgbm-ordered");
    let schema = replaced(&expected.schema, Column::categorical("owner", ["True", "False"]));
    let mut cells = expected.table().values().to_owned();
    cells.column_mut(1).mapv_inplace(|owner| 1.0 - owner);
    let table = Table::new(schema, cells).unwrap();
    assert_close(
        "owner",
        &answers(&open("lightgbm-ordered/model.txt"), &table),
        &expected.predictions,
    );
}

#[test]
fn a_list_of_numbers_that_may_be_either_columns_is_not_guessed() {
    let file =
        edited("lightgbm-ordered/model.txt", r#"["low", "mid", "high"]"#, "[1, 2, 3]").unwrap();
    let schema = replaced(&Expected::of("lightgbm-ordered").schema, Column::integer("grade"));
    assert_refused(file.bind(&schema), "may have been a pandas category");
    assert_refused(file.schema(), "does not give the levels of \"owner\"");
}

#[test]
fn codes_are_read_from_level_names_or_from_stated_levels_and_never_from_order() {
    for (case, file) in [("xgboost-codes", "model.json"), ("lightgbm-codes", "model.txt")] {
        let (file, expected) = (open(&format!("{case}/{file}")), Expected::of(case));
        let codes = [4000, 100, 70, 33, 5, 2, 1, 0, -1];
        let schema =
            replaced(&expected.schema, Column::categorical("code", codes.map(|c| c.to_string())));
        let mut cells = expected.table().values().to_owned();
        let level = |cell| codes.iter().position(|&code| f64::from(code) == cell);
        cells.column_mut(1).mapv_inplace(|cell| level(cell).map_or(cell, |level| level as f64));
        let table = Table::new(schema, cells).unwrap();
        assert_close(case, &answers(&file, &table), &expected.predictions);

        assert!(
            file.bind(table.schema()).unwrap().notes()[1].contains("the codes used in training")
        );

        let named = respelt(&table, "code", |code| format!("shop {code}"));
        assert_refused(file.bind(named.schema()), "has no names for them");
        let shops = |count: i32| (0..count).map(|code| format!("shop {code}"));
        assert_refused(file.clone().with_levels(1, shops(3)), "has 3 levels");
        let stated = file.clone().with_levels(1, shops(4001).chain(["shop -1".into()])).unwrap();
        assert_close(case, &answers(&stated, &named), &expected.predictions);

        let continuous = Column::new("code", ColumnKind::Continuous);
        assert_refused(file.bind(&replaced(&expected.schema, continuous)), "is continuous");
    }
}

#[test]
fn without_names_columns_go_in_order_until_they_are_named() {
    let (file, expected) = (open("xgboost-codes/model.json"), Expected::of("xgboost-codes"));
    assert!(file.bind(&expected.schema).unwrap().notes()[0].contains("in that order"));
    assert_refused(file.bind(&Schema::continuous(["a", "b", "c", "d"]).unwrap()), "just its 3");
    assert_refused(file.clone().with_column_names(["age"]), "number of column names");
    assert_refused(file.clone().with_column_names(["a", "a", "b"]), "two columns");

    let file = file.with_column_names(["age", "code", "debt"]).unwrap();
    let reversed = Schema::new(expected.schema.columns().iter().rev().cloned()).unwrap();
    let table = expected.table().aligned_to(&reversed).unwrap();
    assert_close("named", &answers(&file, &table), &expected.predictions);
}

#[test]
fn outputs_can_be_named_but_not_misdeclared() {
    let (binary, regression) =
        (open("xgboost-binary/model.json"), open("xgboost-poisson/model.json"));
    assert_eq!(binary.outputs(), &Outputs::probabilities(["0", "1"]));
    let named = binary.clone().with_classes(["repaid", "default"]).unwrap();
    let model = named.bind(&named.schema().unwrap()).unwrap();
    assert_eq!(model.outputs(), &Outputs::probabilities(["repaid", "default"]));
    assert_eq!(
        model.ensemble().unwrap().margins().outputs(),
        &Outputs::margins(["repaid", "default"])
    );
    assert_refused(binary.clone().with_classes(["a", "b", "c"]), "must be 2");
    assert_refused(binary.clone().with_classes(["a", "a"]), "two outputs");
    assert_refused(binary.with_outputs(Outputs::margins(["a", "b"])), "must be probability");
    assert_refused(regression.clone().with_classes(["a", "b"]), "no classes");
    assert_refused(regression.clone().with_outputs(Outputs::probabilities(["a", "b"])), "Exp");
    assert!(regression.with_outputs(Outputs::regression("claims")).is_ok());
}

#[test]
fn names_that_the_file_has_cannot_change_places() {
    let file = || open("xgboost-categorical/model.json");
    let columns = ["debt", "city", "job", "branch", "age"];
    assert_refused(file().with_column_names(columns), "\"debt\" is given in place 1");
    assert_refused(file().with_levels(2, ["clerk", "nurse", "smith", "baker"]), "in place 2");
    assert!(file().with_levels(2, ["nurse", "teller", "smith", "baker"]).is_ok());

    let grades = open("xgboost-multiclass/model.json").with_classes(["1", "2", "3"]).unwrap();
    assert_refused(grades.with_classes(["3", "2", "1"]), "the model has it in place 3");
}
