//! Workbooks as people keep them.

use xai_datasets::{CsvOption, NoteKind};

use crate::*;

fn sheet(name: &str) -> Result<Source> {
    SourceOptions::new().sheet(name).open(fixture("kept.xlsx"))
}

#[test]
fn a_sheet_is_chosen_only_if_no_other_holds_a_table() {
    let (_, notes) = read(open("loans.xlsx"), &["age"]).unwrap();
    assert!(
        notes.iter().any(|note| note.message == r#"read the sheet "Loans", and not "Read me""#)
    );
    for error in [refusal(Source::open(fixture("kept.xlsx"))), refusal(sheet("July"))] {
        assert!(error.cause.contains(r#""May", "June""#) && error.options == [CsvOption::Sheet]);
    }
}

#[test]
fn dates_formulas_errors_and_numbers_as_text() {
    let source = sheet("may").unwrap().id_columns(["when"]).skip_bad_rows(true);
    let (batch, _) = read(source, &["debt", "grade"]).unwrap();
    assert_eq!(shown(&batch), ["1.234", "2.5", "3", "missing"]);
    assert_eq!(batch.ids, ["2024-05-01", "2024-05-01 09:30:00", "09:30:00", "36:00:00"]);
    let skipped = Vec::from_iter(batch.skipped.iter().map(|fault| (fault.line, &fault.cause[..7])));
    assert_eq!(skipped, [(Some(6), "\"#DIV/0"), (Some(7), "\"#REF!\"")]);

    let reader =
        CsvReader::new().only(["debt"]).missing_markers(["#N/A", "#DIV/0!"]).skip_lines([2]);
    let (batch, _) = sheet("May").unwrap().read(&reader).unwrap();
    assert_eq!(shown(&batch), ["2.5", "3", "missing", "missing", "7"]);
}

#[test]
fn a_cell_without_a_value_of_its_own_does_not_pass_for_missing() {
    let (batch, _) =
        read(open("uncalculated.xlsx").skip_bad_rows(true), &["debt", "grade"]).unwrap();
    assert_eq!(batch.numbers, [0]);
    assert!(batch.skipped[0].cause.contains("no stored result"));
    assert!(batch.skipped[1].cause.contains("merged"));

    let (batch, _) = read(open("index-levels.xlsx"), &["client"]).unwrap();
    assert_eq!(shown(&batch), ["A", "A", "B, C"]);
}

#[test]
fn a_remark_below_the_table_is_noted() {
    let (_, notes) = read(sheet("June").unwrap(), &["debt"]).unwrap();
    let remark = notes.iter().find(|note| note.kind == NoteKind::PossibleRemark).unwrap();
    assert_eq!(remark.line, Some(6));
}

#[test]
fn formulas_that_all_give_zero_are_doubted() {
    let is_doubted = |name| {
        let (_, notes) = read(sheet(name).unwrap().skip_bad_rows(true), &["debt"]).unwrap();
        notes.iter().any(|note| note.kind == NoteKind::DoubtfulFormulas)
    };
    assert_eq!(["June", "May"].map(is_doubted), [true, false]);
}
