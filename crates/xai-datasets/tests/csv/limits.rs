//! Each documented limit, on it and past it.

use std::io::{self, Read};

use super::*;

#[test]
fn columns() {
    let file = |n| {
        format!(
            "c{}\n1{}\n",
            String::from_iter((1..n).map(|i| format!(",c{i}"))),
            ",1".repeat(n - 1)
        )
    };
    assert_eq!(read(&file(10_000)).table.row(0).len(), 10_000);
    assert!(refusal(file(10_001)).cause.contains("limit of 10000"));
}

#[test]
fn levels_in_a_column() {
    let file = |n| format!("id,x\n{}", String::from_iter((0..n).map(|i| format!("p{i},1\n"))));
    assert_eq!(read(&file(10_000)).table.len(), 10_000);
    assert_refused(&file(10_001), 10_002, "10000 levels", CsvOption::Ignore);
}

#[test]
fn length_of_a_level() {
    let file = |bytes| format!("text,x\n{},1\n", "a".repeat(bytes));
    assert_eq!(shown(&read(&file(1000)).table, "text")[0].len(), 1000);
    assert_refused(&file(1001), 2, "1000 bytes", CsvOption::Ignore);
}

#[test]
fn memory_of_all_levels() {
    let row = |i| format!("{}{i},", "a".repeat(990)).repeat(7) + "1\n";
    let text = format!("a,b,c,d,e,f,g,h\n{}", String::from_iter((0..10_000).map(row)));
    assert!(refusal(text).cause.contains("64 MiB"));
}

#[test]
fn length_of_a_record() {
    let file = |bytes: usize| format!("text,x\n{},1\n", "a".repeat(bytes - 2));
    let reader = CsvReader::new().ignore(["text"]);
    assert_eq!(read_with(&reader, &file(1 << 20)).table.row(0), [1.0]);
    assert!(refusal_with(&reader, file((1 << 20) + 1)).cause.contains("1 MiB"));
    for (start, filler) in [("", b'a'), ("a,b\n1,", b','), ("a,b\n1,\"", b'\n')] {
        let endless = start.as_bytes().chain(io::repeat(filler));
        let error = CsvReader::new().read_from("t.csv", endless).unwrap_err();
        assert!(error.to_string().contains("1 MiB"), "{error}");
    }
}

#[test]
fn cells_in_memory() {
    let text = "a,b\n1,2\n3,4\n";
    assert_eq!(read_with(&CsvReader::new().max_cells(4), text).table.len(), 2);
    let error = refusal_with(&CsvReader::new().max_cells(3), text);
    assert_eq!((error.line, error.options[0]), (Some(3), CsvOption::MaxCells));
}
