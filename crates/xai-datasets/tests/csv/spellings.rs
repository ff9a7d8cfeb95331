//! Levels that a model tells apart, however little they differ.

use xai_datasets::Kind;

use super::*;

const LOOKALIKES: [&str; 6] = ["a", "A", " a", "a ", "\u{e9}", "e\u{301}"];

#[test]
fn the_exact_spelling_wins() {
    let given = Kind::Levels(LOOKALIKES.map(Into::into).into());
    let found = CsvReader::new().kind("g", Kind::Categorical).known_spellings("g", LOOKALIKES);
    for reader in [CsvReader::new().kind("g", given), found] {
        for (header, line) in [("g,x", "{},1"), ("x,g", "1,{}"), ("x,g", "1, \"{}\" ")] {
            let rows = LOOKALIKES.map(|level| line.replace("{}", level)).join("\r\n");
            let table = read_with(&reader, &format!("{header}\n{rows}")).table;
            let index = table.schema().index_of("g").unwrap();
            let levels = table.schema().columns()[index].levels().unwrap();
            let cells = table.rows().map(|row| &*levels[row[index] as usize]);
            assert_eq!(Vec::from_iter(cells), LOOKALIKES, "{line}");
        }
    }
}

#[test]
fn another_spelling_joins_a_known_one_only_if_it_can_mean_no_other() {
    let known = ["a", "A", "b", "c", "NA"];
    let reader = CsvReader::new().kind("g", Kind::Categorical).known_spellings("g", known);
    let read = read_with(&reader, "x,g\n1,a\n1,\u{ff41}\n1,B\n1,B\n1,b\n1,C\n1,NA\n");
    assert_eq!(shown(&read.table, "g"), ["a", "\u{ff41}", "b", "b", "b", "C", "NA"]);
    assert_eq!(note_kinds(&read), [NoteKind::LevelSpelling]);

    let padded = reader.known_spellings("g", [" a", "a "]);
    assert!(refusal_with(&padded, "x,g\n1,a\n").cause.contains("could be any of"));
}
