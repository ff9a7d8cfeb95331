//! Decimal marks, thousands separators and other ways to write a number.

use xai_datasets::DecimalMark;

use super::*;

#[test]
fn numbers_that_have_one_reading_get_it() {
    for (cells, expected) in [
        (["+5", "1E3", "−2.5"], ["5", "1000", "-2.5"]),
        ([".5", "5.", "1.234"], ["0.5", "5", "1.234"]),
        (["1,234", "0,5", "1,5e2"], ["1.234", "0.5", "150"]),
        (["1,234", "1,234.5", "7"], ["1234", "1234.5", "7"]),
        (["1.234", "-1.234.567", "7,25"], ["1234", "-1234567", "7.25"]),
        (["1\u{a0}234,5", "12 345", "1'000"], ["1234.5", "12345", "1000"]),
    ] {
        assert_eq!(shown(&read(&format!("x;y\n{};a\n", cells.join(";a\n"))).table, "x"), expected);
    }
    assert_eq!(note_kinds(&read("x,y\n\"1,234.5\",a\n")), [NoteKind::ThousandsSeparators]);
}

#[test]
fn three_digits_after_a_mark_need_evidence() {
    assert_eq!(read("x,y\n1.234,1\n").table.row(0)[0], 1.234);
    assert_eq!(read("x\ty\n1.234\t0.5\n").table.row(0)[0], 1.234);
    assert_eq!(read("x;y\n1,234;0,5\n").table.row(0)[0], 1.234);
    for text in [
        "x;y\n1.234;1\n",
        "x,y\n3.500,0.5\n980,1\n",
        "x\ty\n1,234\t1\n",
        "x;y\n1.234;0,5\n",
        "x;y\n1.234;1\n2,5;1\n",
        "x,y\n\"1,234\",0.5\n980,1\n",
        "x,y\n\"1,234\",\"0,5\"\n",
    ] {
        assert_refused(text, 2, "is ambiguous", CsvOption::DecimalMark);
    }
}

#[test]
fn a_stated_mark_settles_it() {
    let [point, comma] =
        [DecimalMark::Point, DecimalMark::Comma].map(|m| CsvReader::new().decimal_mark(m));
    assert_eq!(read_with(&point, "x;y\n1.234;1,234\n").table.row(0), [1.234, 1234.0]);
    assert_eq!(read_with(&comma, "x;y\n1.234;1,234\n").table.row(0), [1234.0, 1.234]);
    assert!(refusal_with(&comma, "x;y\n1.5;1\n").cause.contains("does not fit"));
}

#[test]
fn a_column_cannot_change_its_mark_even_far_down() {
    assert_refused("x;y\n1.5;1\n2,5;1\n", 3, "does not fit", CsvOption::DecimalMark);
    let text = format!("x;y\n{}1.234,5;0.5\n", "1.234;0.5\n".repeat(2000));
    assert_refused(&text, 2002, "does not fit", CsvOption::DecimalMark);
}

#[test]
fn decorated_numbers_do_not_become_categories() {
    for cell in
        ["$5", "12%", "(980)", "980-", "5 €", "1,23,456", "1,2,3", "１２", "inf", "-Infinity"]
    {
        assert_refused(
            &format!("x;y\n{cell};a\n"),
            2,
            "not a plain, finite number",
            CsvOption::Kind,
        );
    }
    assert_refused("x,y\n1e999,a\n", 2, "too large", CsvOption::Kind);
}

#[test]
fn numbers_that_may_be_codes_get_a_note() {
    for text in ["zip,y\n01067,a\n", "id,y\n9007199254740993,a\n"] {
        assert_eq!(note_kinds(&read(text)), [NoteKind::NumbersLikeCodes]);
    }
}
