//! What the reader decided that a user may want to check.

use std::{collections::BTreeMap, fmt};

use super::spelling::quoted;

/// What a [`Note`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum NoteKind {
    /// Lines above the header were skipped.
    LinesAboveHeader,
    /// Columns that were not asked for, or have no name, were left out.
    ExtraColumns,
    /// No separator was found, so the file is one column.
    OneColumn,
    /// Rows of nothing but separators were skipped.
    EmptyRows,
    /// A quoted cell spans lines. Two stray quotes would hide rows that way.
    MultilineCell,
    /// A row that was read may be a total of others.
    PossibleTotal,
    /// A column was found under another spelling of its name.
    NameSpelling,
    /// Cells that are not empty were read as missing.
    MissingMarker,
    /// There is no row, or a column has no value.
    NoValues,
    /// Numbers were read without their thousands separators.
    ThousandsSeparators,
    /// Numbers may be codes: they have leading zeros, or more digits than a float holds.
    NumbersLikeCodes,
    /// Categories may be quantities, dates or identifiers.
    DoubtfulCategories,
    /// Several spellings were read as one level.
    LevelSpelling,
    /// Levels that differ only by a final full stop were kept apart.
    SimilarLevels,
    /// Unknown levels were read as missing.
    UnknownLevel,
    /// One of a workbook's several sheets was read.
    Sheet,
    /// Cells that are merged down a column were each given the value that they show.
    MergedCells,
    /// A workbook's formulas may never have been calculated.
    DoubtfulFormulas,
    /// A row of a workbook that was read may be a remark below the table.
    PossibleRemark,
}

/// Something that the reader decided. There is at most one of each kind for a column.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What it is about.
    pub kind: NoteKind,
    /// The line of the first case, counted from 1.
    pub line: Option<u64>,
    /// In place of the line in a Parquet file: the row of the first case, counted from 0.
    pub row: Option<u64>,
    /// The column's name.
    pub column: Option<String>,
    /// The first case, in words.
    pub message: String,
    /// How many cases there were.
    pub count: u64,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!("line {line}"));
        let place = line.or_else(|| self.row.map(|row| format!("row {row}")));
        match (place, self.column.as_deref().map(quoted)) {
            (Some(place), Some(column)) => write!(f, "{place}, column {column}: ")?,
            (Some(place), None) => write!(f, "{place}: ")?,
            (None, Some(column)) => write!(f, "column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)?;
        if self.count > 1 { write!(f, " (and {} more like it)", self.count - 1) } else { Ok(()) }
    }
}

/// The notes on a file or on one column. Repeats are counted, so that memory stays bounded.
#[derive(Clone, Default)]
pub struct Notes(BTreeMap<NoteKind, Note>);

impl Notes {
    pub fn add(
        &mut self,
        kind: NoteKind,
        line: impl Into<Option<u64>>,
        message: impl FnOnce() -> String,
    ) {
        let first = || Note {
            kind,
            line: line.into(),
            row: None,
            column: None,
            message: message(),
            count: 0,
        };
        self.0.entry(kind).or_insert_with(first).count += 1;
    }

    pub fn list(&self, column: Option<&str>) -> impl Iterator<Item = Note> {
        self.0.values().map(move |note| Note { column: column.map(Into::into), ..note.clone() })
    }
}
