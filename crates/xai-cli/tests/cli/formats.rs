//! Parquet, workbooks, gzip and encodings.

use std::{fs, path::Path};

use xai_datasets::{CsvReader, Kind, Source};

use crate::harness::*;

/// A model, and the same table for it in several formats.
fn with_tables() -> Folder {
    let folder = Folder::of("xgboost-categorical");
    let tables = Path::new(env!("CARGO_MANIFEST_DIR")).join("../xai-datasets/tests/fixtures");
    for file in fs::read_dir(tables).unwrap().map(Result::unwrap) {
        if file.path().is_file() {
            fs::copy(file.path(), folder.path(file.file_name().to_str().unwrap())).unwrap();
        }
    }
    folder
}

#[test]
fn the_same_table_gives_the_same_explanations_from_every_format() {
    let folder = with_tables();
    let command = |input: &str| format!("explain --model model --id case --format jsonl {input}");
    let expected = folder.xai(&command("--data loans.csv")).lines();
    for (file, flags) in [
        ("loans.csv.gz", ""),
        ("loans-utf16.tsv", ""),
        ("loans-1252.csv", "--encoding windows-1252"),
        ("loans-pandas.parquet", ""),
        ("loans-polars.parquet", ""),
        ("loans.xlsx", ""),
        ("loans.xlsx", "--sheet Loans"),
    ] {
        for input in [format!("--data {file} {flags}"), format!("--data {file} --rows - {flags}")] {
            assert_eq!(folder.piped(file, &command(&input)).lines(), expected, "{input}");
        }
    }
    let evaluate = "evaluate --model model --method tree-path --sample 2 --data loans.xlsx";
    folder.xai(&format!("{evaluate} --rows loans-polars.parquet")).succeeded();
}

#[test]
fn an_error_names_the_flag_of_the_file_at_fault() {
    let folder = with_tables();
    folder.xai("explain --model model --data loans-1252.csv").assert_fails(1, "(see --encoding)");
    folder.explain("--rows loans-1252.csv").assert_fails(1, "--rows-encoding");
    folder.explain("--rows loans-1252.csv --rows-encoding latin1").succeeded();
    folder.explain("--encoding runes").assert_fails(2, "such as windows-1252");
    folder.explain("--rows kept.xlsx").assert_fails(1, "(see --rows-sheet)");
    folder.explain("--rows loans.xlsx --sheet other --rows-sheet Loans").succeeded();
}

#[test]
fn parquet_results_are_those_of_the_csv_format() {
    let folder = with_tables();
    for (flags, figure) in [
        ("", "attribution"),
        ("--method anchors --first 2", "coverage"),
        ("--class 1 --reasons 2 --adverse higher", "rank"),
    ] {
        let explain = format!("explain --model model --data loans.csv --id case {flags}");
        let read = |file: &str| {
            folder.xai(&format!("{explain} --out {file}")).succeeded();
            let reader = CsvReader::new().only(["row", figure, "warnings"]);
            let source = Source::open(folder.path(file)).unwrap().id_columns(["id"]);
            source.read(&reader).unwrap().0
        };
        assert_eq!(read("out.parquet"), read("out.csv"), "{flags}");
    }

    // Text needs no guard against a spreadsheet here, and numbers and levels have a column each.
    folder.write("rows.csv", "case,age,city,job,branch,debt\n=A1,0.5,=1+1,,7,2\n");
    folder.explain("--rows rows.csv --id case --out stored.jsonl").succeeded();
    folder.xai("report stored.jsonl --out out.parquet").succeeded();
    let source =
        Source::open(folder.path("out.parquet")).unwrap().id_columns(["id", "value", "level"]);
    let (lines, _) =
        source.read(&CsvReader::new().only(["row"]).kind("row", Kind::Integer)).unwrap();
    assert_eq!(lines.ids, ["=A1,0.5,", "=A1,,=1+1", "=A1,,", "=A1,,7", "=A1,2,"]);
}

#[test]
fn a_damaged_parquet_file_gets_one_line_of_refusal() {
    let folder = with_tables();
    let sound = fs::read(folder.path("loans-pandas.parquet")).unwrap();
    let mut refused = 0;
    for place in (4..2000).step_by(50) {
        let mut bytes = sound.clone();
        bytes[place..place + 8].fill(0xfe);
        folder.write("bad.parquet", bytes);
        let outcome = folder.explain("--rows bad.parquet --first 1");
        assert!(matches!(outcome.code, Some(0 | 1)), "{place}: {}", outcome.stderr);
        assert!(!outcome.stderr.contains("panicked"), "{place}: {}", outcome.stderr);
        refused += usize::from(outcome.stderr.contains("bad.parquet: the Parquet file is damaged"));
    }
    assert!(refused > 0);
}
