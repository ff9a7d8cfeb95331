//! Schemas, tables, rules and declared outputs.

use ndarray::{Array2, array};
use xai_core::{
    Attribution, Column, Condition, Error, FnModel, Outputs, Result, Rule, Scale, Schema, Table,
    Value, predict,
};

fn refusal<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn a_schema_that_contradicts_itself_is_refused() {
    let schema = || Schema::continuous(["a", "b", "c"]).unwrap();
    assert!(refusal(Schema::new([])).contains("at least one column"));
    assert!(refusal(Schema::continuous(["a", "a"])).contains("two columns are named \"a\""));
    assert!(
        refusal(Schema::new([Column::categorical("a", ["x", "x"])])).contains("level \"x\" twice")
    );
    assert!(refusal(schema().with_group("g", ["a", "z"])).contains("no column named \"z\""));
    assert!(refusal(schema().with_group("g", ["a", "a"])).contains("already in a group"));
    assert!(refusal(schema().with_group("c", ["a", "b"])).contains("two features are named \"c\""));
    assert!(refusal(schema().with_group("g", [""; 0])).contains("no columns"));
}

#[test]
fn a_group_stands_where_its_first_column_did() {
    let schema =
        Schema::continuous(["a", "b", "c", "d"]).unwrap().with_group("g", ["d", "b"]).unwrap();
    let features: Vec<_> = schema.features().iter().map(|f| (f.name(), f.columns())).collect();
    assert_eq!(features, [("a", &[0][..]), ("g", &[1, 3]), ("c", &[2])]);
}

#[test]
fn a_one_hot_group_of_numbers_or_booleans_reads_as_the_column_that_is_set() {
    let numbers = Table::builder().integer("lima", [0, 1]).integer("oslo", [1, 1]);
    let booleans =
        Table::builder().categorical("lima", ["False", "True"]).categorical("oslo", ["True"; 2]);
    for (table, both) in [(numbers, "1, 1"), (booleans, "True, True")] {
        let table = table.build().unwrap().with_group("city", ["lima", "oslo"]).unwrap();
        let shown = table.rows().map(|row| {
            let blank = xai_core::Attribution::new(
                table.schema(),
                row.cells(),
                "y",
                xai_core::Scale::Value,
                0.0,
                &[0.0],
            );
            blank.unwrap().features[0].value.to_string()
        });
        assert_eq!(Vec::from_iter(shown), ["oslo", both]);
    }
}

#[test]
fn groups_that_take_each_others_column_names_survive_storage() {
    let schema = Schema::continuous(["a", "b", "c"]).unwrap();
    let schema = schema.with_group("pair", ["b", "c"]).unwrap().with_group("b", ["a"]).unwrap();
    assert_eq!(
        serde_json::from_str::<Schema>(&serde_json::to_string(&schema).unwrap()).unwrap(),
        schema
    );
}

#[test]
fn a_bad_cell_or_shape_is_named() {
    let message = refusal(Table::from_array(array![[1.0, 2.0], [3.0, f64::NEG_INFINITY]]));
    assert_eq!(message, "row 1, column \"x1\": -inf is not finite; write NaN for missing");
    assert!(
        refusal(Table::builder().integer("a", [1]).integer("b", [1, 2]).build())
            .contains("\"b\" has 2 rows")
    );
    assert!(refusal(Table::from_array(array![[1.0]]).unwrap().select([1])).contains("row is 1"));
    let narrow = Table::new(Schema::continuous(["a"]).unwrap(), Array2::zeros((1, 2)));
    assert!(matches!(narrow, Err(Error::WrongWidth { expected: 1, found: 2 })));
}

#[test]
fn memory_layout_and_the_signs_of_zero_and_nan_make_no_difference() {
    let by_columns = array![[-0.0, 3.0], [-f64::NAN, 4.0]].reversed_axes();
    let table = Table::from_array(by_columns).unwrap();
    assert_eq!(table, Table::from_array(array![[0.0, f64::NAN], [3.0, 4.0]]).unwrap());
    assert_eq!(table.row(1), [3.0, 4.0]);
}

#[test]
fn strings_become_levels_and_are_recoded_by_name() {
    let table =
        Table::builder().categorical("job", [Some("pilot"), None, Some("clerk")]).build().unwrap();
    let shown = |table: &Table| {
        Vec::from_iter(table.rows().map(|row| table.schema().columns()[0].value(row[0])))
    };
    assert_eq!(shown(&table), ["pilot".into(), Value::Missing, "clerk".into()]);

    let recoded = table
        .aligned_to(
            &Schema::new([Column::categorical("job", ["pilot", "nurse", "clerk"])]).unwrap(),
        )
        .unwrap();
    assert_eq!(
        (recoded.row(0).cells(), recoded.row(2).cells(), shown(&recoded)),
        (&[0.0][..], &[2.0][..], shown(&table))
    );
}

#[test]
fn a_missing_cell_meets_no_comparison() {
    let table = Table::builder().continuous("x", [1.0, 2.0, f64::NAN]).build().unwrap();
    let covers = |condition| Rule::new([condition]).covers(&table).unwrap();
    assert_eq!(covers(Condition::at_most("x", 1.0)), [true, false, false]);
    assert_eq!(covers(Condition::above("x", 1.0)), [false, true, false]);
    assert_eq!(covers(Condition::equals("x", 2.0)), [false, true, false]);
    assert_eq!(covers(Condition::missing("x")), [false, false, true]);
}

#[test]
fn one_column_stands_for_two_classes() {
    let table = Table::from_array(array![[0.0], [0.25], [1.0]]).unwrap();
    let scores = |outputs| {
        predict(&FnModel::new(outputs, |rows| rows.to_owned()), &table)
            .map(|p| (p.scores().row(1).to_vec(), p.labels()))
    };
    assert_eq!(
        scores(Outputs::probabilities(["a", "b"])).unwrap(),
        (vec![0.75, 0.25], vec![0, 0, 1])
    );
    assert_eq!(scores(Outputs::margins(["a", "b"])).unwrap(), (vec![-0.25, 0.25], vec![0, 1, 1]));
    assert!(
        refusal(scores(Outputs::labels(["a", "b"])))
            .contains("0.25, but is declared to return labels")
    );
    assert!(refusal(scores(Outputs::labels(["a"]))).contains("at least 2"));
    assert!(refusal(scores(Outputs::margins(["a", "a"]))).contains("two outputs are named"));
}

#[test]
fn another_tools_numbers_must_fit_the_schema() {
    let schema = Schema::continuous(["a", "b"]).unwrap();
    let wrap = |row: &[f64], values: &[f64]| {
        Attribution::new(&schema, row, "y", Scale::Value, 1.0, values)
    };
    assert_eq!(wrap(&[0.0, 0.0], &[2.0, -0.5]).unwrap().prediction, 2.5);
    assert!(refusal(wrap(&[0.0, 0.0], &[2.0])).contains("attributions is 1"));
    assert!(refusal(wrap(&[0.0], &[2.0, 1.0])).contains("expected 2 columns"));
    assert!(refusal(wrap(&[0.0, 0.0], &[2.0, f64::NAN])).contains("not finite"));
}

#[test]
fn categories_are_taken_as_any_kind_of_string() {
    let owned = vec![Some("b".to_string()), None, Some("a".to_string())];
    let expected = Table::builder().categorical("c", [Some("b"), None, Some("a")]).build().unwrap();
    assert_eq!(Table::builder().categorical("c", &owned).build().unwrap(), expected);
    let present = Table::builder().categorical("c", owned.into_iter().flatten()).build().unwrap();
    assert_eq!(present, expected.select([0, 2]).unwrap());
}

fn homes(levels: &[&str]) -> Table {
    Table::builder().categorical("home", levels).integer("n", 0..levels.len()).build().unwrap()
}

#[test]
fn numbers_of_any_type_are_cells() {
    let table = (Table::builder().continuous("a", [Some(0.5_f32), None]))
        .integer("b", [-7_i64, 1 << 53].iter())
        .integer("c", [true, false]);
    let expected = [[0.5, -7.0, 1.0], [f64::NAN, 2_f64.powi(53), 0.0]];
    let table = table.build().unwrap();
    assert_eq!(table, Table::from_rows(table.schema().clone(), expected).unwrap());
}

#[test]
fn rows_of_other_tables_are_matched_by_name() {
    let (known, new) = (homes(&["own", "rent"]), homes(&["rent", "rent", "tent"]));
    let gather = |count| Table::from_rows(known.schema().clone(), new.rows().take(count));
    assert_eq!(gather(2).unwrap().values(), array![[1.0, 0.0], [1.0, 1.0]]);
    assert_eq!(
        refusal(gather(3)),
        r#"row 2, column "home": "tent" is not one of its known levels, ["own", "rent"]"#
    );
}

#[test]
fn a_closure_with_a_schema_refuses_other_codes() {
    let (known, new) = (homes(&["rent", "own", "rent"]), homes(&["rent"]));
    let model = FnModel::new(Outputs::labels(["approved", "declined"]), |rows| {
        Vec::from_iter(rows.column(0).iter().map(|&home| home == 1.0))
    });
    let model = model.with_schema(known.schema());
    let declined = |rows: &Table| predict(&model, rows)?.rows_labelled("declined");
    assert_eq!(declined(&known).unwrap(), [0, 2]);
    assert!(refusal(declined(&new)).contains("does not have the model's levels"));
    assert_eq!(declined(&new.aligned_to(known.schema()).unwrap()).unwrap(), [0]);
    let misspelt = predict(&model, &known).unwrap().rows_labelled("decline");
    assert!(refusal(misspelt).starts_with("label is \"decline\", but must be one of"));
}

#[test]
fn a_nan_is_traced_to_a_missing_cell_only_if_its_row_has_one() {
    let model = FnModel::new(Outputs::values(["x", "root"]), |rows| {
        Vec::from_iter(rows.column(0).iter().map(|&x| [x, x.sqrt()]))
    });
    let blames_missing = |cells: Array2<f64>| {
        refusal(predict(&model, &Table::from_array(cells).unwrap())).contains("missing value")
    };
    assert!(blames_missing(array![[1.0, 0.0], [f64::NAN, 0.0]]));
    assert!(!blames_missing(array![[1.0, f64::NAN], [-1.0, 0.0]]));
}

#[test]
fn times_and_infinities_are_stored_and_meet_rules() {
    use xai_core::{Column, Rule, Schema, Table, TimeKind};

    let may = 1_714_521_600e6;
    let rows = [[may - 1.0, f64::INFINITY], [may, f64::NEG_INFINITY], [f64::NAN, 2.0]];
    let (day, ratio) = (Column::time("day", TimeKind::Local), Column::continuous("ratio"));
    let plain = Schema::new([day.clone(), ratio.clone()]).unwrap();
    assert!(Table::from_rows(plain, rows).unwrap_err().to_string().contains("not finite"));
    let table =
        Table::from_rows(Schema::new([day, ratio.with_infinities()]).unwrap(), rows).unwrap();
    let stored = serde_json::to_string(&table).unwrap();
    assert_eq!(serde_json::from_str::<Table>(&stored).unwrap(), table);

    let covers = |feature: &str, op: &str, value: &str| {
        let rule = serde_json::json!([{ "feature": feature, "op": op, "value": value }]);
        serde_json::from_value::<Rule>(rule).unwrap().covers(&table)
    };
    assert_eq!(covers("day", ">=", "2024-05-01").unwrap(), [false, true, false]);
    assert_eq!(covers("day", "<", "2024-05-01").unwrap(), [true, false, false]);
    assert_eq!(covers("ratio", "==", "-inf").unwrap(), [false, true, false]);
    assert!(covers("day", ">=", "1 May").unwrap_err().to_string().contains("needs a time"));
}
