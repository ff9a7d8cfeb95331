//! Reading in chunks under a schema.

use std::io::{self, Read};

use xai_datasets::{Column, Schema};

use super::*;

fn schema() -> Schema {
    let columns = [Column::integer("n"), Column::categorical("home", ["rent", "own"])];
    Schema::new(columns).unwrap().with_group("both", ["n", "home"]).unwrap()
}

#[test]
fn chunks_follow_the_schema_whatever_the_files_order() {
    let text = "HOME;id;n\nown;a;1\nRent;b;2\nown;c;3\n";
    let mut chunks = CsvReader::new().stream_from("t.csv", text.as_bytes(), &schema(), 2).unwrap();
    let mut next = || chunks.next().map(Result::unwrap);
    assert_eq!(next(), Table::from_rows(schema(), [[1.0, 1.0], [2.0, 0.0]]).ok());
    assert_eq!(next(), Table::from_rows(schema(), [[3.0, 1.0]]).ok());
    assert_eq!(next(), None);
    let kinds = Vec::from_iter(chunks.notes().iter().map(|note| note.kind));
    assert_eq!(kinds, [NoteKind::ExtraColumns, NoteKind::NameSpelling, NoteKind::LevelSpelling]);
}

#[test]
fn a_bad_row_ends_the_stream() {
    for bad in ["1.5,own", "x,own", "1,boat"] {
        let text = format!("n,home\n1,own\n{bad}\n2,own\n");
        let chunks = CsvReader::new().stream_from("t.csv", text.as_bytes(), &schema(), 1).unwrap();
        let outcomes: Vec<_> = chunks.collect();
        let [Ok(_), Err(error)] = &outcomes[..] else { panic!("{outcomes:?}") };
        assert!(error.to_string().starts_with("t.csv, line 3, column"), "{error}");
    }
}

#[test]
fn a_header_alone_gives_no_chunk_and_a_note() {
    let stream = |rows| CsvReader::new().stream_from("t.csv", &b"n,home\n"[..], &schema(), rows);
    let mut chunks = stream(5).unwrap();
    assert!(chunks.next().is_none());
    assert_eq!(chunks.notes()[0].kind, NoteKind::NoValues);
    assert!(matches!(stream(0), Err(Error::Core(_))));
}

#[test]
fn a_long_file_is_read_no_further_than_asked() {
    let text = format!("n,home\n{}", "1234567,OWN\n".repeat(1_000_000));
    let mut rest = text.as_bytes();
    let mut chunks =
        CsvReader::new().max_cells(2000).stream_from("t", &mut rest, &schema(), 1000).unwrap();
    for chunk in chunks.by_ref().take(500) {
        assert!(chunk.unwrap().rows().all(|row| row == [1_234_567.0, 1.0]));
    }
    assert_eq!(Vec::from_iter(chunks.notes().iter().map(|note| note.count)), [500_000]);
    assert!(rest.len() > 5_900_000);
}

#[test]
fn a_failing_source_is_not_taken_for_the_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let text = format!("n,home\n{}", "1234567,own\n".repeat(400_000));
    let source = text.as_bytes().chain(Broken);
    let chunks = CsvReader::new().stream_from("t.csv", source, &schema(), 100_000).unwrap();
    assert!(matches!(chunks.last(), Some(Err(Error::Io { file, .. })) if file == "t.csv"));
}

#[test]
fn a_columns_texts_are_as_written_and_line_up_with_the_rows() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("t.csv");
    std::fs::write(&path, "Loans\nid;n\n 007 ;1\n;\n\nNA;2\n\"a;b\";3\n;4\n").unwrap();
    let reader = CsvReader::new().ignore(["id"]);
    let texts = Vec::from_iter(reader.texts(&path, "id").unwrap().map(Result::unwrap));
    assert_eq!(texts, ["007", "NA", "a;b", ""]);
    assert_eq!(shown(&reader.read(&path).unwrap().table, "n"), ["1", "2", "3", "4"]);
    let error = reader.texts(&path, "key").err().unwrap().to_string();
    assert!(error.contains("t.csv") && error.contains("\"key\""), "{error}");
}
