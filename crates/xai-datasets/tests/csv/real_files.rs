//! Public files, as they are published.

use std::{env, path::PathBuf};

use xai_datasets::ColumnKind;

use super::*;

fn path(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("XAI_DATA_DIR").expect("XAI_DATA_DIR is set")).join(name)
}

#[test]
#[ignore = "needs adult.csv in XAI_DATA_DIR"]
fn adult_reads_whole_and_in_chunks() {
    let CsvTable { table, notes, .. } = CsvReader::new().read(path("adult.csv")).unwrap();
    assert_eq!(table.values().dim(), (32_561, 15));
    let levels = table.schema().columns().iter().map(|c| c.levels().map_or(0, <[_]>::len));
    assert_eq!(Vec::from_iter(levels), [0, 8, 0, 16, 0, 7, 14, 6, 5, 2, 0, 0, 0, 41, 2]);
    assert_eq!(shown(&table, "income").iter().filter(|income| *income == ">50K").count(), 7841);
    let missing = notes.iter().map(|note| (note.column.as_deref().unwrap(), note.count));
    assert!(missing.eq([("workclass", 1836), ("occupation", 1843), ("native_country", 583)]));

    let chunks = CsvReader::new().stream(path("adult.csv"), table.schema(), 20_000).unwrap();
    let expected = [0..20_000, 20_000..32_561].map(|rows| table.select(rows).unwrap());
    assert!(chunks.map(Result::unwrap).eq(expected));
}

#[test]
#[ignore = "needs divorce.csv in XAI_DATA_DIR"]
fn divorce_reads_without_options() {
    let read = CsvReader::new().read(path("divorce.csv")).unwrap();
    assert_eq!((read.table.values().dim(), read.notes), ((170, 55), vec![]));
    assert!(read.table.schema().columns().iter().all(|c| *c.kind() == ColumnKind::Integer));
}
