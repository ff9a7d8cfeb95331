//! The few kinds of thing that a page is made of. All markup is in the templates, which escape
//! every string.

use askama::Template;
use xai_core::internal::text::printable;

use crate::{
    Svg,
    bidi::in_order,
    verdict::{Tone, Verdict},
    wording::{grouped, percent},
};

#[derive(Template)]
#[template(path = "page.html")]
pub(super) struct Page<'a> {
    pub title: &'a str,
    pub lead: Vec<Part>,
    pub sections: Vec<Section>,
}

pub(super) struct Section {
    pub title: &'static str,
    pub parts: Vec<Part>,
}

#[derive(Template)]
#[template(path = "part.html")]
pub(super) enum Part {
    Heading(String),
    Text(String),
    Note(String),
    Banner(Verdict),
    /// Rows of a name and a value.
    Facts(Vec<(String, String)>),
    Table(Grid),
    Figures(Vec<Svg>),
    Fold(Fold),
}

pub(super) struct Grid {
    header: Vec<String>,
    /// The columns of figures, which keep to the right.
    numeric: Vec<usize>,
    rows: Vec<(Tone, Vec<String>)>,
}

/// Parts that are hidden until their summary is clicked.
pub(super) struct Fold {
    pub summary: String,
    pub badges: Vec<(Tone, String)>,
    pub open: bool,
    pub parts: Vec<Part>,
}

impl Section {
    /// An HTML id may not hold a space.
    pub fn id(&self) -> String {
        self.title.to_lowercase().replace(' ', "-")
    }
}

impl Grid {
    pub fn new(header: impl IntoIterator<Item: ToString>, numeric: &[usize]) -> Self {
        let header = header.into_iter().map(|heading| heading.to_string()).collect();
        Self { header, numeric: numeric.into(), rows: Vec::new() }
    }

    pub fn push(&mut self, tone: Tone, cells: impl Into<Vec<String>>) {
        self.rows.push((tone, cells.into()));
    }

    fn class(&self, column: &usize) -> &'static str {
        if self.numeric.contains(column) { "number" } else { "words" }
    }
}

/// `1,234 (12.3%)`.
pub(super) fn part_of(count: u64, whole: u64) -> String {
    format!("{} ({})", grouped(count), percent(count as f64 / whole as f64))
}

fn shown(text: &str) -> String {
    in_order(&printable(text)).into()
}

fn class_of(tone: &Tone) -> &'static str {
    match tone {
        Tone::Sound => "sound",
        Tone::Caution => "caution",
        Tone::Unsound => "unsound",
    }
}
