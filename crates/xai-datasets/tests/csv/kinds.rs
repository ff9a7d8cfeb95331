//! Kinds, levels and missing values.

use xai_datasets::{Column, Kind};

use super::*;

fn levels(names: &[&str]) -> Kind {
    Kind::Levels(names.iter().map(|&name| name.into()).collect())
}

#[test]
fn kinds_are_inferred_and_can_be_overridden() {
    let text = "a,b,c,d,e\n10,1.5,x,TRUE,\n2.0,2,y,False,\n";
    let inferred = [
        Column::integer("a"),
        Column::continuous("b"),
        Column::categorical("c", ["x", "y"]),
        Column::categorical("d", ["false", "true"]),
        Column::continuous("e"),
    ];
    assert_eq!(read(text).table.schema().columns(), inferred);
    assert_eq!(note_kinds(&read(text)), [NoteKind::NoValues]);
    for (name, kind, column, first) in [
        ("a", Kind::Continuous, Column::continuous("a"), 10.0),
        ("a", Kind::Categorical, Column::categorical("a", ["2.0", "10"]), 1.0),
        ("d", Kind::Numeric, Column::integer("d"), 1.0),
        ("c", levels(&["z", "y", "x"]), Column::categorical("c", ["z", "y", "x"]), 2.0),
    ] {
        let table = read_with(&CsvReader::new().only([name]).kind(name, kind), text).table;
        assert_eq!((table.schema().columns(), table.row(0)[0]), (&[column][..], first));
    }
    assert_eq!(refusal_with(&CsvReader::new().kind("b", Kind::Integer), text).line, Some(2));
}

#[test]
fn a_stray_word_is_refused_wherever_it_is() {
    let numbers = String::from_iter((0..1500).map(|n| format!("{n}.5,a\n")));
    for (rows, line) in [
        (format!("none,a\n{numbers}"), 2),
        (format!("{numbers}none,a\n"), 1502),
        (format!("{}1,a\n2,a\n", "none,a\n".repeat(1500)), 2),
        (format!("{}none,a\n{numbers}", ",a\n".repeat(1500)), 1502),
    ] {
        let text = format!("x,y\n{rows}");
        assert_refused(&text, line, "\"none\" is not a number", CsvOption::MissingMarkers);
        let table = read_with(&CsvReader::new().missing_markers(["None"]), &text).table;
        assert_eq!(table.schema().columns()[0].levels(), None);
        assert!(table.row(line as usize - 2)[0].is_nan());
    }
}

#[test]
fn doubtful_categories_get_a_note() {
    let names = String::from_iter(('a'..='z').map(|letter| format!("{letter}{letter},1\n")));
    for rows in ["a,1\nb,1\n7,1\n", "5 kg,1\n6 kg,1\n7 kg,1\n", &names] {
        assert_eq!(note_kinds(&read(&format!("x,y\n{rows}"))), [NoteKind::DoubtfulCategories]);
    }
    assert_eq!(note_kinds(&read("x,y\nOslo,1\nOslo.,1\n")), [NoteKind::SimilarLevels]);
}

#[test]
fn missing_markers_are_noted_and_can_be_replaced() {
    let text = "region,x\nNA,-999.0\nEU,5\nnull,\n";
    let default = read(text);
    assert_eq!(shown(&default.table, "region"), ["missing", "EU", "missing"]);
    let note = "line 2, column \"region\": read \"NA\" as missing (and 1 more like it)";
    assert_eq!(default.notes[0].to_string(), note);
    let own = read_with(&CsvReader::new().missing_markers(["NULL", "-999"]), text).table;
    assert_eq!(shown(&own, "region"), ["NA", "EU", "missing"]);
    assert_eq!(shown(&own, "x"), ["missing", "5", "missing"]);
}

#[test]
fn spellings_of_a_level_are_merged_unless_case_matters() {
    let text = "city,n\nOSLO,1\nOslo,1\nZu\u{308}rich,1\nOslo,1\nZürich,1\n";
    let merged = read(text);
    assert_eq!(shown(&merged.table, "city"), ["Oslo", "Oslo", "Zürich", "Oslo", "Zürich"]);
    assert_eq!(note_kinds(&merged), [NoteKind::LevelSpelling]);
    let apart = read_with(&CsvReader::new().match_case(true), text).table;
    assert_eq!(
        apart.schema().columns()[0],
        Column::categorical("city", ["OSLO", "Oslo", "Zürich"])
    );
}

#[test]
fn given_levels_keep_their_codes() {
    let reader = CsvReader::new().kind("x", levels(&[" Private", "?", "2.0", "ab", "AB"]));
    let table = read_with(&reader, "x,y\nprivate,1\n?,1\n2,1\nAB,1\nNA,1\n").table;
    assert_eq!(shown(&table, "x"), [" Private", "?", "2.0", "AB", "missing"]);
    assert!(refusal_with(&reader, "x,y\nAb,1\n").cause.contains("could be any of"));

    let unknown = "x,y\nPublic,1\nab,1\n";
    assert!(refusal_with(&reader, unknown).options.contains(&CsvOption::UnknownLevelsAsMissing));
    let lenient = read_with(&reader.unknown_levels_as_missing(true), unknown);
    assert_eq!(shown(&lenient.table, "x"), ["missing", "ab"]);
    assert_eq!(note_kinds(&lenient), [NoteKind::UnknownLevel]);
}

#[test]
fn an_empty_cell_that_is_read_as_a_blank_level_gets_a_note() {
    let read = read_with(&CsvReader::new().kind("x", levels(&["a", " "])), "x,y\n,1\na,1\n");
    assert_eq!(shown(&read.table, "x"), [" ", "a"]);
    assert_eq!(read.notes[0].message, "read an empty cell as \" \", not as missing");
}
