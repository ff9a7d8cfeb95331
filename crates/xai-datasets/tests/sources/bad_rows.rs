//! Skipping rows that cannot be read.

use crate::*;

fn skipping(text: &str) -> Source {
    from_bytes(text).unwrap().skip_bad_rows(true)
}

#[test]
fn the_rest_is_the_table_without_the_bad_rows() {
    let lines = [
        ("A,rare,\"1.234,5\"", false),
        ("B,own,1.5", true),
        ("C,rent", false),
        ("D,rent,2.5", true),
        ("E,own,3,4", false),
        ("case,home,debt", false),
        ("F,other,many", false),
        ("G,own,1.234", true),
    ];
    let text = |keeps_bad| {
        let kept = lines.iter().filter(|(_, is_good)| *is_good || keeps_bad);
        kept.fold("case,home,debt\n".to_owned(), |text, (line, _)| text + line + "\n")
    };
    let columns = &["home", "debt"];
    let (batch, _) = read(skipping(&text(true)).id_columns(["case"]), columns).unwrap();
    assert_eq!(batch.table, read(from_bytes(text(false)).unwrap(), columns).unwrap().0.table);
    assert_eq!((batch.numbers, batch.ids.concat()), (vec![1, 3, 7], "BDG".into()));
    let skipped = batch.skipped.iter().map(|bad| (bad.row().unwrap(), bad.id().unwrap()));
    assert_eq!(Vec::from_iter(skipped), [(0, "A"), (2, "C"), (4, "E"), (5, "case"), (6, "F")]);

    let error = refusal(read(from_bytes(text(true)).unwrap(), columns));
    assert_eq!((error.is_bad_row(), error.row(), error.line), (true, Some(2), Some(4)));
}

#[test]
fn a_ragged_row_is_not_given_another_cell_as_its_identifier() {
    let source = skipping("debt,case\n1,A\n2,5,B\n3,C\n").id_columns(["case"]);
    assert_eq!(read(source, &["debt"]).unwrap().0.skipped[0].id(), None);
}

#[test]
fn a_ragged_row_does_not_hide_that_the_others_end_in_a_separator() {
    let (batch, _) = read(skipping("a,b\n1\n2,3,\n4,5,\n"), &["a"]).unwrap();
    assert_eq!(batch.numbers, [1, 2]);
}

#[test]
fn what_is_not_one_rows_fault_is_still_refused() {
    let levels = String::from_iter((0..10_001).map(|level| format!("x{level},1\n")));
    for (text, cause) in [
        ("a,b\n1,2\n\"3,4\n5,6\n".to_owned(), "never closed"),
        (format!("a,b\n{levels}"), "10000 levels"),
        ("a,b\n$1,2\n$3,4\n".to_owned(), "every other row is bad too"),
    ] {
        let error = refusal(read(skipping(&text), &["a"]));
        assert!(error.cause.contains(cause) && !error.is_bad_row(), "{error}");
    }
}
