//! A table in any format is refused with a reason, or reads the same whole and in chunks.

#![no_main]

use std::{fs, io::Cursor};

use libfuzzer_sys::fuzz_target;
use xai_datasets::{CsvReader, DecimalMark, Error, Kind, SourceOptions};

const SEEDS: [&str; 6] = [
    "age,income,city\n34,51200.5,Oslo\n,-980.75,\"Paris, FR\"\n51,0.125,OSLO\n",
    "\u{feff}sep=;\r\nage;income;city\r\n34;1.200,5;Zu\u{308}rich\r\nNA;−9,75;\"a\r\nb\"\r\n",
    "Title\n\n\tage\tcity\n0\t1 234\ttrue\n1\t1e3\tFALSE\n",
    "city|age|\nAnn|1.1|\nBob|2.2|\n||\nTotal|9|\n",
    "age\n01067\n\"\"\n\"1,234\"\n",
    "3,Oslo\n4,\"say \"\"hi\"\"\"\n",
];

/// The texts above, and the small files in other formats that the tests read.
fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let fixtures =
        fs::read_dir(xai_fuzz::path("../../crates/xai-datasets/tests/fixtures")).unwrap();
    let files = fixtures.filter_map(|entry| fs::read(entry.unwrap().path()).ok());
    SEEDS.into_iter().map(Vec::from).chain(files.filter(|bytes| bytes.len() < 10_000))
}

fuzz_target!(init: xai_fuzz::seed("table", seeds()), |bytes: &[u8]| {
    let plain = CsvReader::new;
    let cities = Kind::Levels(vec!["Oslo".into(), " Bern".into(), "2.0".into()]);
    for reader in [
        plain(),
        plain().header_line(2).skip_lines([4]).decimal_mark(DecimalMark::Comma),
        plain().column_names(["age", "city"]).match_case(true).missing_markers(["-9"]),
        plain().only(["city", "age"]).kind("city", cities).unknown_levels_as_missing(true),
    ] {
        check(&reader, bytes);
        check_source(&reader.max_cells(100_000), bytes);
    }
});

fn check(reader: &CsvReader, bytes: &[u8]) {
    let whole = match reader.read_from("fuzz", bytes) {
        Ok(read) => read.table,
        Err(Error::Read(refusal)) => return assert!(!refusal.cause.is_empty()),
        Err(other) => panic!("not a refusal of the file: {other}"),
    };
    // Listing the columns can move the header, so chunks may be refused where the whole was not.
    let Ok(chunks) = reader.stream_from("fuzz", bytes, whole.schema(), 2) else { return };
    let Ok(chunks) = chunks.collect::<Result<Vec<_>, _>>() else { return };
    let streamed = chunks.iter().flat_map(|chunk| chunk.rows()).flatten();
    let same = streamed.map(|cell| cell.to_bits()).eq(whole.values().iter().map(|c| c.to_bits()));
    assert!(same, "{whole:?} was streamed as {chunks:?}");
}

fn check_source(reader: &CsvReader, bytes: &[u8]) {
    let open = || {
        let source = SourceOptions::new().open_from("fuzz", Cursor::new(bytes.to_vec()));
        source.map(|source| source.skip_bad_rows(true))
    };
    let whole = match open().and_then(|source| source.read(reader)) {
        Ok((whole, _)) => whole,
        Err(Error::Read(refusal)) => return assert!(!refusal.cause.is_empty()),
        Err(other) => panic!("not a refusal of the file: {other}"),
    };
    let skipped = whole.skipped.iter().map(|fault| fault.row().unwrap());
    let mut numbers = Vec::from_iter(skipped.chain(whole.numbers));
    numbers.sort_unstable();
    assert!(numbers.iter().copied().eq(0..numbers.len() as u64), "rows are lost: {numbers:?}");
    if let Ok(batches) = open().and_then(|source| source.stream(reader, whole.table.schema(), 2)) {
        batches.flatten().for_each(|batch| assert_eq!(batch.numbers.len(), batch.table.len()));
    }
}
