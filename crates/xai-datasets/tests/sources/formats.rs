//! One table in every format and encoding.

use std::fs;

use xai_datasets::CsvOption;

use crate::*;

const FILES: [&str; 8] = [
    "loans.csv",
    "loans.csv.gz",
    "loans-utf16.tsv",
    "loans-pandas.parquet",
    "loans-polars.parquet",
    "loans-groups.parquet",
    "loans-spark",
    "loans.xlsx",
];

#[test]
fn every_format_gives_the_table_that_the_csv_reader_does() {
    let reader = CsvReader::new().ignore(["case"]);
    let expected = reader.read(fixture("loans.csv")).unwrap().table;
    let ids = Vec::from_iter((0..40).map(|row| format!("{row:03}")));
    for name in FILES {
        let mut source = open(name).id_columns(["case"]);
        assert_eq!(
            source.header(&reader).unwrap(),
            ["age", "city", "job", "branch", "debt", "day"]
        );
        assert_eq!(source.preview(&reader).unwrap(), expected, "{name}");
        let (whole, _) = source.read(&reader).unwrap();
        assert_eq!((&whole.table, &whole.ids), (&expected, &ids), "{name}");

        let batches = open(name).stream(&reader, expected.schema(), 7).unwrap();
        let batches = Vec::from_iter(batches.map(Result::unwrap));
        assert_eq!(batches.len(), 6, "{name}");
        for batch in batches {
            let rows = batch.numbers.iter().map(|&row| row as usize);
            assert_eq!(batch.table, expected.select(rows).unwrap(), "{name}");
        }
        if let Ok(bytes) = fs::read(fixture(name)) {
            assert_eq!(
                from_bytes(bytes).unwrap().read(&reader).unwrap().0.table,
                expected,
                "{name}"
            );
        }
    }
}

#[test]
fn an_encoding_is_stated_and_never_guessed() {
    let cities = |options: SourceOptions, name| {
        options.open(fixture(name)).and_then(|source| read(source, &["city"])).map(|read| read.0)
    };
    let stated = |name| SourceOptions::new().encoding(name);
    let expected = cities(SourceOptions::new(), "loans.csv").unwrap();
    for options in [SourceOptions::new(), stated("utf-8")] {
        assert_eq!(refusal(cities(options, "loans-1252.csv")).options, [CsvOption::Encoding]);
    }
    for name in ["cp1252", "latin-1"] {
        assert_eq!(cities(stated(name), "loans-1252.csv").unwrap(), expected);
    }
    assert!(matches!(cities(stated("klingon"), "loans.csv"), Err(Error::Core(_))));

    // A byte-order mark is surer than a flag that was meant for another file.
    assert_eq!(cities(stated("cp1252"), "loans-utf16.tsv").unwrap(), expected);
    let marked = stated("cp1252").open_from("t", "\u{feff}city\nZürich\n".as_bytes()).unwrap();
    assert_eq!(shown(&read(marked, &["city"]).unwrap().0), ["Zürich"]);
}

#[test]
fn a_column_may_have_the_name_that_parquet_files_start_with() {
    let (batch, _) = read(from_bytes("PAR1,PAR2\n3,4\n").unwrap(), &["PAR1"]).unwrap();
    assert_eq!(shown(&batch), ["3"]);
}

#[test]
fn a_preview_of_a_long_stream_loses_no_row() {
    let line = format!("7,{}\n", "x".repeat(999));
    let mut source = from_bytes(format!("debt,remark\n{}", line.repeat(9000))).unwrap();
    let reader = CsvReader::new().only(["debt"]);
    assert_eq!(source.preview(&reader).unwrap().len(), ((8 << 20) - 12) / line.len());
    assert_eq!(source.read(&reader).unwrap().0.table.len(), 9000);
}
