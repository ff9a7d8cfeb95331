//! Choosing columns by name.

use xai_datasets::Kind;

use super::*;

const TEXT: &str = "id,Net Income,age,remark\nx,1.5,30,7\ny,2.5,40,n.a.\n";

#[test]
fn listed_columns_come_in_their_order_and_spelling() {
    let read = read_with(&CsvReader::new().only(["age", "net_income"]).ignore(["ID"]), TEXT);
    let expected = Table::builder().integer("age", [30, 40]).continuous("net_income", [1.5, 2.5]);
    assert_eq!(read.table, expected.build().unwrap());
    assert_eq!(note_kinds(&read), [NoteKind::ExtraColumns, NoteKind::NameSpelling]);
    assert_eq!(read.notes[0].to_string(), "columns left out: \"remark\"");
}

#[test]
fn ignored_columns_are_not_parsed() {
    let read = read_with(&CsvReader::new().ignore(["id"]).ignore(["remark"]), TEXT);
    assert_eq!((read.table.row(1).cells(), read.notes), (&[2.5, 40.0][..], vec![]));
}

#[test]
fn names_that_do_not_fit_the_header_are_refused() {
    let new = CsvReader::new;
    for (reader, cause) in [
        (new().only(["age", "sex", "zip"]), "no column is named \"sex\", \"zip\"; the header has"),
        (new().ignore(["idd"]), "no column is named \"idd\""),
        (new().kind("agee", Kind::Integer), "no column is named \"agee\""),
        (new().only(["age"]).ignore(["age"]), "needed, but ignored"),
        (new().only(["age", "AGE"]), "matches both"),
        (new().ignore(["id", "net income", "age", "remark"]), "every column is ignored"),
    ] {
        let error = refusal_with(&reader, TEXT);
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_repeated_name_matters_only_if_it_is_read() {
    let text = "a,a,b,B\n1,2,3,4\n";
    assert_refused(text, 1, "fields 1 and 2 both have this name", CsvOption::Ignore);
    assert_eq!(read_with(&CsvReader::new().ignore(["a"]), text).table.row(0), [3.0, 4.0]);
    assert_eq!(read_with(&CsvReader::new().only(["B"]), text).table.row(0), [4.0]);
}

#[test]
fn the_header_can_be_read_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("Title\n{TEXT}")).unwrap();
    assert_eq!(CsvReader::new().header(&file).unwrap(), ["id", "Net Income", "age", "remark"]);
    assert_eq!(
        CsvReader::new().ignore(["ID", "remark"]).header(&file).unwrap(),
        ["Net Income", "age"]
    );
}

#[test]
fn options_out_of_range_are_refused() {
    let new = CsvReader::new;
    for reader in [
        new().separator('"'),
        new().separator('é'),
        new().header_line(0),
        new().skip_lines([0]),
        new().max_cells(0),
        new().only([""; 0]),
        new().column_names(["a"]).header_line(1),
    ] {
        let outcome = reader.read_from("t.csv", TEXT.as_bytes());
        assert!(matches!(outcome, Err(Error::Core(_))), "{reader:?}");
    }
}
