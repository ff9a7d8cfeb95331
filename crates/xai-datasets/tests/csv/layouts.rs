//! Separators, line ends, quoting and what surrounds the table.

use super::*;

const CLEAN: &str = "age,income,city\n34,51200.5,Oslo\n,-980.75,\"Paris, FR\"\n51,0.125,Oslo\n";

fn expected() -> Table {
    Table::builder()
        .integer("age", [34.0, f64::NAN, 51.0])
        .continuous("income", [51200.5, -980.75, 0.125])
        .categorical("city", ["Oslo", "Paris, FR", "Oslo"])
        .build()
        .unwrap()
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    let european = "age;income;city\n34;51200,5;Oslo\n;-980,75;Paris, FR\n51;0,125;Oslo\n";
    for text in [
        CLEAN.into(),
        CLEAN.trim_end().into(),
        format!("\u{feff}{}", CLEAN.replacen("age", "\"age\"", 1)),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1),
        CLEAN.replacen('\n', ",\n", 1),
        CLEAN.replace(",\"", " ,  \"").replace("\"\n", "\" \n").replace("Oslo", "\u{a0}Oslo "),
        european.into(),
        european.replace(';', "\t"),
        european.replace(';', "|"),
        format!("sep=;\n{european}"),
        format!("Report, March\n{european}"),
    ] {
        assert_eq!(read(&text).table, expected(), "{text:?}");
    }
    assert_eq!(read(CLEAN).notes, []);
}

#[test]
fn what_is_skipped_gets_a_note() {
    for (text, kind) in [
        (format!("Applicants\n\n{CLEAN}"), NoteKind::LinesAboveHeader),
        (format!("Applicants,,\n,,\n{CLEAN}"), NoteKind::LinesAboveHeader),
        (format!("{CLEAN},,\n,,\n"), NoteKind::EmptyRows),
        (format!(",{}", CLEAN.trim_end().replace('\n', "\n7,")), NoteKind::ExtraColumns),
    ] {
        let read = read(&text);
        assert_eq!((note_kinds(&read), read.table), (vec![kind], expected()), "{text:?}");
    }
    assert_eq!(shown(&read(",x\n0,a\n1,b\n").table, "x"), ["a", "b"]);
}

#[test]
fn export_details_above_the_header_need_its_line_or_its_names() {
    let text = format!("Exported by,Ann\nFilter,none\n{CLEAN}");
    assert_refused(&text, 3, "calls for 2 fields, not 3", CsvOption::HeaderLine);
    assert_eq!(read_with(&CsvReader::new().header_line(3), &text).table, expected());
    let named = CsvReader::new().only(["age", "income", "city"]);
    assert_eq!(read_with(&named, &text).table, expected());
    assert_eq!(refusal_with(&CsvReader::new().header_line(9), &text).line, Some(9));
    assert_refused(&format!("Person,,Place\n{CLEAN}"), 2, "has no name", CsvOption::HeaderLine);
}

#[test]
fn rows_that_are_not_cases_are_refused_until_skipped() {
    for (text, line, cause) in [
        (CLEAN.replacen('\n', "\nyears,EUR,\n", 1), 2, "\"years\" is not a number"),
        (format!("{CLEAN}age,income,city\n"), 5, "repeats the header"),
        (format!("{CLEAN}3 rows\n"), 5, "calls for 3 fields, not 1"),
    ] {
        assert_refused(&text, line, cause, CsvOption::SkipLines);
        assert_eq!(read_with(&CsvReader::new().skip_lines([line]), &text).table, expected());
    }
}

#[test]
fn a_row_of_totals_is_not_taken_for_a_case() {
    let text = "who,debt\nAnn,1.1\nBob,2.2\nTotal,3.3\n";
    assert_refused(text, 4, "holds totals", CsvOption::SkipLines);
    assert_eq!(refusal_with(&CsvReader::new().ignore(["who"]), text).line, Some(4));
    for doubtful in ["loss,cost\nPartial,1\nPartial,2\nTotal,9\n", "a,b,c\n1,2,3\n4,5,6\n5,7,9\n"] {
        assert_eq!(note_kinds(&read(doubtful)), [NoteKind::PossibleTotal]);
    }
}

#[test]
fn a_first_row_is_not_taken_for_a_header() {
    let text = CLEAN.split_once('\n').unwrap().1;
    assert_refused(text, 1, "may be a row", CsvOption::ColumnNames);
    let named = CsvReader::new().column_names(["age", "income", "city"]);
    assert_eq!(read_with(&named, text).table, expected());
    assert_eq!(read_with(&named, CLEAN).table, expected());
    assert_eq!(read_with(&CsvReader::new().column_names(["0", "1"]), "0,1\n0,1\n").table.len(), 2);
    let years = read_with(&CsvReader::new().header_line(1), "2019,2020\n5,6\n");
    assert_eq!(shown(&years.table, "2020"), ["6"]);
}

#[test]
fn shifted_cells_are_refused() {
    for (text, line) in [
        ("a,b\n0,x,y\n1,x,y\n", 2),
        ("city,note\nOslo,\nParis, FR,\n", 3),
        ("city,n,note\nParis, FR,,\n", 2),
        ("a,b,c\n1,2,3\n4,5", 3),
        ("x\n1,5\n2\n3\n", 2),
    ] {
        assert_refused(text, line, "calls for", CsvOption::Separator);
    }
}

#[test]
fn an_ambiguous_separator_is_not_guessed() {
    let text = "price, net;n\n1,5;2\n";
    assert_eq!(refusal(text).options, [CsvOption::Separator]);
    assert_eq!(read_with(&CsvReader::new().separator(';'), text).table.row(0), [1.5, 2.0]);
    assert_eq!(refusal("a;b\nx,y;p\nx,y;p;q\nx,y;p\nx,y\n").options, [CsvOption::Separator]);
}

#[test]
fn quotes_hold_anything_but_cannot_hide_rows() {
    let read = read("n,text\n1,\"say \"\"hi\"\"\"\n2,\"two\nlines\"\n3,a\" pipe\n");
    assert_eq!(shown(&read.table, "text"), ["say \"hi\"", "two\\nlines", "a\" pipe"]);
    assert_eq!(note_kinds(&read), [NoteKind::MultilineCell]);
    assert_refused("n,t\n1,a\n2,\"b\n3,c\n", 3, "never closed", CsvOption::SkipLines);
    assert_refused("n,t\n1,\"a\n2,\"b\"\n", 2, "follows a closing quote", CsvOption::SkipLines);
}

#[test]
fn the_mark_of_a_joined_file_does_not_make_its_quotes_part_of_a_level() {
    let joined = "city,n\n\"Oslo\",1\n\u{feff}\"Oslo\",2\n";
    assert_refused(joined, 3, "byte-order mark", CsvOption::SkipLines);
    assert_refused("city\n\u{feff}\"Oslo\nBern\n", 2, "byte-order mark", CsvOption::SkipLines);
    assert_eq!(shown(&read(&joined.replace('"', "")).table, "city"), ["Oslo", "Oslo"]);
}

#[test]
fn lines_are_counted_as_an_editor_does() {
    let text = format!("Title\n\nn,t\n1,\"a\nb\"\n\n{}oops,c\n", "2,c\n".repeat(5000));
    for line_end in ["\n", "\r\n", "\r"] {
        let error = refusal(text.replace('\n', line_end));
        assert_eq!((error.line, error.column.as_deref()), (Some(5007), Some("n")));
    }
}

#[test]
fn one_column_keeps_its_quoted_empty_cells() {
    let read = read("x\n1\n\"\"\n\n2\n");
    assert_eq!(shown(&read.table, "x"), ["1", "missing", "2"]);
    assert_eq!(note_kinds(&read), [NoteKind::OneColumn]);
}

#[test]
fn other_kinds_of_file_are_named() {
    let cases: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (b"a,b\n", "no row"),
        (b"PK\x03\x04\x14\0", "not UTF-8 text"),
        (b"\x1f\x8b\x08\0", "not UTF-8 text"),
        (b"\xff\xfea\0,\0b\0", "not UTF-8 text"),
        (b"a,b\n1,Z\xfcrich\n", "line 2: this is not UTF-8 text"),
        (b"{\"learner\": {}}", "JSON"),
        (b"[\n {\"a\": 1}\n]", "JSON"),
        (b"<!DOCTYPE html>", "HTML"),
    ];
    for (bytes, cause) in cases {
        assert!(refusal(bytes).to_string().contains(cause), "{}", refusal(bytes));
    }
    let directory = tempfile::tempdir().unwrap();
    for path in [directory.path(), &directory.path().join("absent.csv")] {
        let error = CsvReader::new().read(path).unwrap_err();
        assert!(matches!(&error, Error::Io { file, .. } if *file == path.display().to_string()));
    }
}

#[test]
fn a_message_names_file_line_column_cause_and_option() {
    let error = refusal("a;b\n1.234;2\n");
    let start = "t.csv, line 2, column \"a\": \"1.234\" is ambiguous: '.' could be a decimal mark \
                 (1.234) or a thousands separator (1234)";
    assert_eq!(error.to_string(), format!("{start} (see `decimal_mark`, `kind`)"));
    let flag = |option| (option == CsvOption::DecimalMark).then(|| "--decimal".into());
    assert_eq!(error.message(flag), format!("{start} (see --decimal)"));
}
