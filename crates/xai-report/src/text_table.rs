//! Rows of strings, aligned for a terminal or written as Markdown.

use std::{fmt, iter};

use unicode_width::UnicodeWidthStr;
use xai_core::{Error, Result, internal::text::printable};

/// The side of its column that a cell keeps to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Align {
    /// For words.
    #[default]
    Left,
    /// For numbers.
    Right,
}

/// A header and rows of text. `Display` gives the terminal's form, with no final newline.
///
/// Cells are always text: control characters are shown as escapes, and Markdown in them is inert.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct TextTable {
    /// The header, then the rows.
    lines: Vec<Vec<String>>,
    alignments: Vec<Align>,
}

impl TextTable {
    /// A table with these column headings, aligned left, and no rows.
    pub fn new(header: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let header = printable_cells(header);
        Self { alignments: vec![Align::Left; header.len()], lines: vec![header] }
    }

    /// Aligns the columns, from the first. Any further columns stay as they are.
    pub fn align(mut self, alignments: impl IntoIterator<Item = Align>) -> Self {
        self.alignments.iter_mut().zip(alignments).for_each(|(old, new)| *old = new);
        self
    }

    /// Adds a row.
    ///
    /// # Errors
    /// If it has another number of cells than the header.
    pub fn push(&mut self, row: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        let row = printable_cells(row);
        if row.len() != self.alignments.len() {
            return Err(Error::WrongWidth { expected: self.alignments.len(), found: row.len() });
        }
        self.lines.push(row);
        Ok(())
    }

    /// The table in GitHub's Markdown, with a newline after each row.
    pub fn to_markdown(&self) -> String {
        let escape = |line: &Vec<String>| line.iter().map(|cell| escape_markdown(cell)).collect();
        let lines: Vec<_> = self.lines.iter().map(escape).collect();
        let rule = |width: usize, align| match align {
            Align::Left => "-".repeat(width),
            Align::Right => "-".repeat(width - 1) + ":",
        };
        let lines = self.padded(&lines, 3, rule);
        lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
    }

    /// `lines` with each column at one width, and a rule under the header.
    fn padded(
        &self,
        lines: &[Vec<String>],
        least_width: usize,
        rule: impl Fn(usize, Align) -> String,
    ) -> Vec<Vec<String>> {
        let mut padded = vec![Vec::new(); lines.len() + 1];
        for (column, &align) in self.alignments.iter().enumerate() {
            let width = lines.iter().map(|line| line[column].width()).fold(least_width, usize::max);
            let mut cells = lines.iter().map(|line| pad(&line[column], width, align));
            let cells = cells.next().into_iter().chain(iter::once(rule(width, align))).chain(cells);
            padded.iter_mut().zip(cells).for_each(|(line, cell)| line.push(cell));
        }
        padded
    }
}

impl fmt::Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.padded(&self.lines, 0, |width, _| "─".repeat(width));
        let lines = lines.iter().map(|cells| cells.join("  ").trim_end().to_owned());
        f.write_str(&crate::bidi::in_order(&lines.collect::<Vec<_>>().join("\n")))
    }
}

fn printable_cells(cells: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    cells.into_iter().map(|cell| printable(cell.as_ref()).into()).collect()
}

pub(crate) fn pad(cell: &str, width: usize, align: Align) -> String {
    let space = " ".repeat(width.saturating_sub(cell.width()));
    match align {
        Align::Left => format!("{cell}{space}"),
        Align::Right => format!("{space}{cell}"),
    }
}

/// Leaves `x <= 1` and `snake_case` alone, where nothing can act, so that the source reads well.
fn escape_markdown(cell: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in cell.char_indices() {
        let (before, after) = (&cell[..at], &cell[at + c.len_utf8()..]);
        let acts = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '&' | '~' | '$' => true,
            '<' => !after.starts_with(' ') && !after.starts_with("= "),
            '_' => {
                !before.ends_with(char::is_alphanumeric)
                    || !after.starts_with(char::is_alphanumeric)
            }
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        escaped.extend(acts.then_some('\\').into_iter().chain([c]));
    }
    escaped
}
