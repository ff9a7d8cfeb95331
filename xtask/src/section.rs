//! One table of results, for the terminal, Markdown and JSON.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use xai_report::internal::{Align, TextTable};

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Text(String),
    /// `None` where the figure is undefined, as accuracy is without coverage.
    Number {
        value: Option<f64>,
        #[serde(skip)]
        digits: usize,
    },
    /// A figure, with others in brackets.
    Beside {
        value: Option<f64>,
        others: Vec<Option<f64>>,
        out_of_range: bool,
        #[serde(skip)]
        digits: usize,
    },
}

impl Cell {
    pub fn number(value: impl Into<Option<f64>>, digits: usize) -> Self {
        Self::Number { value: value.into(), digits }
    }

    pub fn beside(value: Option<f64>, others: &[Option<f64>], digits: usize) -> Self {
        Self::Beside { value, others: others.to_vec(), out_of_range: false, digits }
    }

    pub fn blank() -> Self {
        Self::Text(String::new())
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |value: &Option<f64>, digits: usize| {
            value.map_or("none".into(), |x| format!("{x:.digits$}"))
        };
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Number { value, digits } => f.write_str(&show(value, *digits)),
            Self::Beside { value, others, out_of_range, digits } => {
                let others: Vec<String> = others.iter().map(|other| show(other, *digits)).collect();
                let mark = if *out_of_range { "† " } else { "" };
                write!(f, "{mark}{} ({})", show(value, *digits), others.join(" / "))
            }
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Section {
    /// Names the table's place in a page under docs/.
    pub id: String,
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    pub notes: Vec<String>,
}

impl Section {
    pub fn new(id: &str, title: String, header: impl IntoIterator<Item: Into<String>>) -> Self {
        let (id, header) = (id.replace(' ', "-"), header.into_iter().map(Into::into).collect());
        Self { id, title, header, rows: Vec::new(), notes: Vec::new() }
    }

    /// Adds a row. Cells that it lacks at the end are blank.
    pub fn push(&mut self, label: &str, cells: impl IntoIterator<Item = Cell>) {
        let mut row: Vec<Cell> = [label.into()].into_iter().chain(cells).collect();
        row.resize(self.header.len().max(row.len()), Cell::blank());
        self.rows.push(row);
    }

    pub fn to_text(&self) -> Result<String> {
        let notes: String = self.notes.iter().map(|note| format!("{note}\n")).collect();
        Ok(format!("{}\n\n{}\n{notes}", self.title, self.table()?))
    }

    pub fn to_markdown(&self) -> Result<String> {
        let markdown = format!(
            "**{}**\n\n{}\n\n{}",
            self.title,
            self.table()?.to_markdown().trim_end(),
            self.notes.join("\n")
        );
        Ok(format!("{}\n", markdown.trim_end()))
    }

    fn table(&self) -> Result<TextTable> {
        let holds_figures =
            |column: usize| self.rows.iter().any(|row| !matches!(row[column], Cell::Text(_)));
        let alignments = (0..self.header.len())
            .map(|c| if holds_figures(c) { Align::Right } else { Align::Left });
        let mut table = TextTable::new(&self.header).align(alignments);
        self.rows.iter().try_for_each(|row| table.push(row.iter().map(Cell::to_string)))?;
        Ok(table)
    }
}
