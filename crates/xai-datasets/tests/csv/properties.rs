//! Seeded properties over generated and damaged files.

use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use xai_datasets::Kind;

use super::*;

const VALID: [&str; 4] = [
    "age,income,city\n34,51200.5,Oslo\n,-980.75,\"Paris, FR\"\n51,0.125,oslo\n",
    "\u{feff}Title;;\r\n\r\nage;income;city\r\n34;1.234,5;Zürich\r\nNA;7;\"a\"\"\nb\"\r\n",
    "age\tcity\tincome\n1\tTotal\t2e3\n2\t?\t−1\n",
    "age\n1\n\"\"\n2\n",
];
const PIECES: [&str; 20] = [
    "",
    "\"",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    " ",
    ".",
    "-",
    "e999",
    "000",
    "é",
    "\0",
    "\u{1b}[2J",
    "\u{202e}",
    "\u{feff}",
    "\u{85}",
    "age",
    "sep=;\n",
];
const LEVELS: [&str; 6] = ["own", "a, b", "a;b", "say \"hi\"", "two\nlines", "Zürich"];

fn damaged_file() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![9 => select(&PIECES).prop_map(Vec::from), 1 => vec(any::<u8>(), 1)];
    (select(&VALID), vec((any::<Index>(), 0..4usize, piece), 1..5)).prop_map(|(valid, edits)| {
        let mut bytes = Vec::from(valid);
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), piece);
        }
        bytes
    })
}

fn reader() -> impl Strategy<Value = CsvReader> {
    let new = CsvReader::new;
    select(vec![
        new(),
        new().only(["age"]),
        new().kind("age", Kind::Categorical).match_case(true),
        new().column_names(["age", "income", "city"]),
        new().header_line(3).skip_lines([5]),
    ])
}

fn is_safe_to_print(message: &str) -> bool {
    !message.contains(|c: char| c.is_control() || c == '\u{202e}')
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_in_safe_words_or_streams_as_it_reads(
        bytes in damaged_file(),
        reader in reader(),
    ) {
        match reader.read_from("t\u{1b}.csv", &bytes[..]) {
            Err(error) => {
                prop_assert!(matches!(error, Error::Read(_)), "{error}");
                prop_assert!(is_safe_to_print(&error.to_string()), "{error:?}");
            }
            Ok(CsvTable { table, notes, .. }) => {
                prop_assert!(notes.iter().all(|note| is_safe_to_print(&note.to_string())));
                let chunks = reader.stream_from("t.csv", &bytes[..], table.schema(), 100)?;
                prop_assert_eq!(chunks.collect::<Result<Vec<_>, _>>()?, [table]);
            }
        }
    }

    #[test]
    fn a_written_table_reads_back_in_any_dialect(
        rows in vec((any::<i32>(), option::of(-1e9..1e9), select(&LEVELS)), 1..8),
        separator in select(&[",", ";", "\t", " , ", "| "]),
        mark in select(&[".", ","]),
        line_end in select(&["\n", "\r\n", "\r", "\n \n"]),
        title in select(&["", "\u{feff}", "Report\n"]),
    ) {
        let quote = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
        let mut text = format!("{title}{}", ["n", "x", "level"].join(separator));
        for (n, x, level) in &rows {
            let x = x.map_or("NA".into(), |x: f64| quote(&x.to_string().replace('.', mark)));
            text += &format!("{line_end}{}", [n.to_string(), x, quote(level)].join(separator));
        }
        let expected = Table::builder()
            .integer("n", rows.iter().map(|row| row.0))
            .continuous("x", rows.iter().map(|row| row.1.unwrap_or(f64::NAN)))
            .categorical("level", rows.iter().map(|row| row.2));
        prop_assert_eq!(read(&text).table, expected.build()?);
    }

    #[test]
    fn row_order_does_not_change_the_levels(
        cells in vec(select(&["oslo", "Oslo", "OSLO", "bern", "Zug", "é", "e\u{301}", "É"]), 1..9),
    ) {
        let schema = |cells: &[&str]| read(&format!("city\n{}", cells.join("\n"))).table.schema().clone();
        let mut sorted = cells.clone();
        sorted.sort_unstable();
        prop_assert_eq!(schema(&cells), schema(&sorted));
    }
}
