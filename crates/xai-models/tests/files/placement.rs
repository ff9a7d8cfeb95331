//! LightGBM's lists of levels go to their own columns. In each case here `region` was a column of
//! numbers that was trained as categorical, and `rating` was an ordered pandas category.

use xai_models::{Column, InputKind, ModelFile, Schema, Table};

use crate::fixture::{Expected, answers, assert_close, assert_refused, open};

fn case(name: &str) -> (ModelFile, Expected) {
    (open(&format!("lists-{name}/model.txt")), Expected::of(&format!("lists-{name}")))
}

/// The table as a CSV file gives it, where nothing shows that `rating` was a category.
fn as_numbers(table: &Table) -> Table {
    let levels = table.schema().columns()[1].levels().unwrap();
    let rows = table.rows().map(|row| [row[0], levels[row[1] as usize].parse().unwrap()]);
    let schema = Schema::new(["region", "rating"].map(Column::integer)).unwrap();
    Table::from_rows(schema, rows).unwrap()
}

fn kinds(file: &ModelFile) -> Vec<InputKind> {
    file.columns().iter().map(|column| column.kind()).collect()
}

/// The fixture's own table, with `region` as whole numbers.
fn table_of(expected: &Expected) -> Table {
    let columns = [Column::integer("region"), expected.schema.columns()[1].clone()];
    Table::new(Schema::new(columns).unwrap(), expected.table().values().to_owned()).unwrap()
}

#[test]
fn a_list_goes_to_the_column_that_has_its_levels() {
    for name in ["numbers", "words", "open"] {
        let (file, expected) = case(name);
        assert_close(name, &answers(&file, &table_of(&expected)), &expected.predictions);
    }
}

#[test]
fn a_list_of_numbers_goes_where_it_keeps_the_cells_within_those_of_training() {
    let (file, expected) = case("numbers");
    assert_eq!(kinds(&file), [InputKind::Undecided; 2]);
    let file = file.with_levels_placed_by(&as_numbers(&expected.table())).unwrap();
    assert_eq!(kinds(&file), [InputKind::Codes, InputKind::Levels]);
    let table = table_of(&expected);
    assert_close("numbers", &answers(&file, &table), &expected.predictions);
    assert!(file.bind(table.schema()).unwrap().notes()[0].contains("within those of training"));
}

#[test]
fn a_list_that_fits_either_column_is_placed_only_by_stating_levels() {
    let (file, expected) = case("open");
    let numbers = as_numbers(&expected.table());
    assert_refused(file.clone().with_levels_placed_by(&numbers), "--levels");
    assert_refused(file.bind(numbers.schema()), "\"region\", \"rating\" may have been");

    let stated = file.clone().with_levels(1, ["2", "0", "1"]).unwrap();
    let stated = stated.with_levels_placed_by(&numbers).unwrap();
    assert_close("stated", &answers(&stated, &table_of(&expected)), &expected.predictions);

    let excluded = file.with_levels(0, ["0", "1", "2"]).unwrap();
    let excluded = excluded.with_levels_placed_by(&numbers).unwrap();
    assert_eq!(excluded.columns()[1].levels().unwrap().join(","), "2,0,1");
}
