use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_width::UnicodeWidthStr;
use xai_report::{
    Error,
    internal::{Align, TextTable},
};

#[test]
fn columns_line_up_by_display_width() {
    let mut table = TextTable::new(["name", "share"]).align([Align::Left, Align::Right]);
    for row in [["年収", "0.5"], ["e\u{301}", "-12.25"], ["a\n\u{1b}[2J", "1"], ["x_1 <= 2", "3"]]
    {
        table.push(row).unwrap();
    }
    let text = table.to_string();
    assert_eq!(text.lines().map(|line| line.width()).collect::<Vec<_>>(), [20; 6]);
    insta::assert_snapshot!(format!("{text}\n\n{}", table.to_markdown()));
}

#[test]
fn a_markdown_parser_reads_every_cell_back_as_text() {
    let cells = "a|b a\\|b </script><b>x *a* _a_ a__b__ `a` ![a](b) &amp; ~~a~~ $a$ <=a@b.c> a\\";
    let cells: Vec<_> = cells.split(' ').chain(["1 < x <= 2", "http://a.example"]).collect();
    let mut table = TextTable::new(&cells);
    table.push(&cells).unwrap();
    let mut read: Vec<String> = Vec::new();
    for event in Parser::new_ext(&table.to_markdown(), Options::all()) {
        match event {
            Event::Start(Tag::TableCell) => read.push(String::new()),
            Event::Text(text) => read.last_mut().unwrap().push_str(&text),
            Event::Start(Tag::Table(_) | Tag::TableHead | Tag::TableRow) => {}
            Event::End(
                TagEnd::Table | TagEnd::TableHead | TagEnd::TableRow | TagEnd::TableCell,
            ) => {}
            markup => panic!("{markup:?}"),
        }
    }
    assert_eq!(read, cells.repeat(2));
}

#[test]
fn a_row_of_another_width_is_refused() {
    let refused = TextTable::new(["a", "b"]).push(["1"]);
    assert!(matches!(refused, Err(Error::WrongWidth { expected: 2, found: 1 })));
}
