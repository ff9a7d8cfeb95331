//! Parquet's types, pandas' index, and writing.

use xai_datasets::{
    Kind,
    internal::{ParquetCell, ParquetWriter},
};

use crate::*;

#[track_caller]
fn texts(file: &str, column: &str) -> Vec<String> {
    read(open(file).id_columns([column]), &["last"]).unwrap().0.ids
}

#[test]
fn each_type_is_spelled_as_in_a_csv_file_and_a_row_of_nulls_is_a_row() {
    for (column, text) in [
        ("boolean", "True"),
        ("int8", "-7"),
        ("int64", "9007199254740993"),
        ("uint32", "4294967295"),
        ("uint64", "18446744073709551615"),
        ("half", "1.5"),
        ("single", "0.1"),
        ("decimal", "-0.050"),
        ("wide decimal", "12345678901234567890.12"),
        ("date", "2000-02-29"),
        ("time", "09:30:00"),
        ("fine time", "23:59:59.000001"),
        ("timestamp", "1969-12-31 12:00:01.500"),
        ("utc", "2024-05-01 00:00:00+00:00"),
        ("uuid", "00000000-0000-0000-0000-0000000000ff"),
        ("null", ""),
    ] {
        assert_eq!(texts("types.parquet", column), [text, ""], "{column}");
    }
    for column in ["decimal", "timestamp"] {
        assert_eq!(texts("types-spark.parquet", column), texts("types.parquet", column));
    }
}

#[test]
fn a_number_is_the_stored_one_whatever_the_decimal_mark() {
    let reader = CsvReader::new()
        .only(["double", "single", "decimal", "boolean"])
        .kind("boolean", Kind::Numeric)
        .decimal_mark(xai_datasets::DecimalMark::Comma);
    let (batch, _) = open("types.parquet").read(&reader).unwrap();
    assert_eq!(batch.table.row(0), [1.234, f64::from(0.1_f32), -0.05, 1.0]);
}

#[test]
fn a_null_is_missing_even_beside_an_empty_level() {
    let reader = CsvReader::new().only(["text"]).kind("text", Kind::Levels(vec!["".into()]));
    assert_eq!(shown(&open("types.parquet").read(&reader).unwrap().0), ["", "missing"]);
}

#[test]
fn what_cannot_be_read_is_refused_only_if_it_is_needed() {
    for column in ["list", "struct"] {
        let error = refusal(read(open("types.parquet"), &[column]));
        assert!(error.cause.contains("nested") && error.column.unwrap() == column);
    }
    let error = refusal(read(open("types.parquet"), &["bytes"]));
    assert!(error.to_string().contains("row 0, column \"bytes\""), "{error}");
    assert_eq!(shown(&read(open("types.parquet"), &["last"]).unwrap().0), ["5", "missing"]);
    assert!(refusal(read(open("brotli.parquet"), &["last"])).cause.contains("with Brotli"));
    let skipping = CsvReader::new().skip_lines([2]);
    assert!(refusal(open("types.parquet").read(&skipping)).cause.contains("no lines"));
    assert!(refusal(Source::open(fixture(""))).cause.contains("nothing but Parquet files"));
}

#[test]
fn pandas_index_identifies_rows_and_is_no_feature() {
    for (file, column, ids) in [
        ("index-stored.parquet", "index", ["7", "3", "5"]),
        ("index-range.parquet", "case", ["10", "8", "6"]),
        ("index-range.parquet", "index", ["10", "8", "6"]),
        ("index-levels.parquet", "loan", ["1", "2", "1"]),
        ("index-levels.parquet", "index", ["A,1", "A,2", "\"B, C\",1"]),
    ] {
        let (batch, _) = open(file).id_columns([column]).read(&CsvReader::new()).unwrap();
        assert_eq!(batch.ids, ids, "{file}");
        assert_eq!(batch.table.values(), xai_datasets::ndarray::arr2(&[[0.5], [1.5], [2.5]]));
    }
}

#[test]
fn what_is_written_reads_back_over_several_row_groups() {
    let debt = |row: i64| (row % 5 != 0).then_some(row as f64 / 7.0);
    let mut writer = ParquetWriter::new(Vec::new());
    for row in 0..40_000 {
        let cells = [
            ("row", ParquetCell::Integer(Some(row))),
            ("debt", ParquetCell::Number(debt(row))),
            ("grade", ParquetCell::Text([Some("a"), None, Some("é")][row as usize % 3])),
        ];
        writer.write(&cells).unwrap();
    }
    assert!(writer.write(&[("row", ParquetCell::Number(None))]).is_err());
    let file = writer.finish().unwrap();
    let (batch, _) = from_bytes(file.clone()).unwrap().read(&CsvReader::new()).unwrap();
    assert_eq!(batch.table.len(), 40_000);
    for (number, row) in (0..).zip(batch.table.rows()) {
        let cells = Vec::from_iter(row.iter().map(|&cell| (!cell.is_nan()).then_some(cell)));
        let grade = [Some(0.0), None, Some(1.0)][number as usize % 3];
        assert_eq!(cells, [Some(number as f64), debt(number), grade]);
    }
    let error = refusal(from_bytes(file).unwrap().read(&CsvReader::new().max_cells(100_000)));
    assert_eq!((error.cause.contains("limit of 100000 cells"), error.row()), (true, None));
}
