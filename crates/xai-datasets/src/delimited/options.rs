//! The reader's settings.

use std::collections::BTreeSet;

use xai_core::{
    Column, ColumnKind, Schema,
    internal::settings::{require, require_between},
};

use super::{DecimalMark, limits};
use crate::Result;

/// What a column is to be read as.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Numbers: an integer column if all are whole, else a continuous one.
    Numeric,
    /// Any finite numbers.
    Continuous,
    /// Whole numbers.
    Integer,
    /// Categories, whose levels are those in the file.
    Categorical,
    /// Categories with exactly these levels in this order, such as a model was trained on.
    Levels(Vec<String>),
}

impl From<&Column> for Kind {
    fn from(column: &Column) -> Self {
        match column.kind() {
            ColumnKind::Integer => Self::Integer,
            ColumnKind::Categorical(levels) => Self::Levels(strings(levels)),
            _ => Self::Continuous,
        }
    }
}

/// Reads CSV and TSV files in UTF-8, whole or in chunks. A [`Source`](crate::Source) reads other
/// formats and encodings with the same settings.
///
/// The separator, the header's line, the decimal mark and the columns' kinds are found from the
/// start of the file. Where they are ambiguous, the [`ReadError`](super::ReadError) names the
/// option that settles it. Names given to options match whatever their letter case, and an
/// underscore matches a space.
///
/// ```
/// use xai_datasets::{Column, CsvReader, Kind};
///
/// let file = "id;Zip;income\n1;01067;21,5\n2;80331;NA\n";
/// let reader = CsvReader::new().ignore(["id"]).kind("zip", Kind::Categorical);
/// let table = reader.read_from("applicants.csv", file.as_bytes())?.table;
/// assert_eq!(table.schema().columns()[0], Column::categorical("Zip", ["01067", "80331"]));
/// assert_eq!(table.row(0), [0.0, 21.5]);
/// # Ok::<(), xai_datasets::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct CsvReader {
    pub(crate) separator: Option<char>,
    pub(crate) decimal_mark: Option<DecimalMark>,
    pub(crate) header_line: Option<u64>,
    pub(crate) column_names: Option<Vec<String>>,
    pub(crate) skip_lines: BTreeSet<u64>,
    pub(crate) missing_markers: Vec<String>,
    pub(crate) ignore: Vec<String>,
    pub(crate) only: Option<Vec<String>>,
    pub(crate) kinds: Vec<(String, Kind)>,
    pub(crate) spellings: Vec<(String, Vec<String>)>,
    pub(crate) match_case: bool,
    pub(crate) unknown_levels_as_missing: bool,
    pub(crate) infinities: bool,
    pub(crate) max_cells: usize,
    /// Set by a [`Source`](crate::Source), which alone can give a list of the rows that it skipped.
    pub(crate) skips_bad_rows: bool,
}

impl Default for CsvReader {
    fn default() -> Self {
        Self::new()
    }
}

impl CsvReader {
    /// What stands for a missing value, besides an empty cell, unless set otherwise.
    pub const DEFAULT_MISSING_MARKERS: &[&str] = &["NA", "N/A", "#N/A", "<NA>", "NaN", "null", "?"];

    /// A reader of every column, with everything inferred.
    pub fn new() -> Self {
        Self {
            separator: None,
            decimal_mark: None,
            header_line: None,
            column_names: None,
            skip_lines: BTreeSet::new(),
            missing_markers: strings(Self::DEFAULT_MISSING_MARKERS),
            ignore: Vec::new(),
            only: None,
            kinds: Vec::new(),
            spellings: Vec::new(),
            match_case: false,
            unknown_levels_as_missing: false,
            infinities: false,
            max_cells: limits::DEFAULT_CELLS,
            skips_bad_rows: false,
        }
    }

    /// What separates fields: a tab, or ASCII punctuation other than `"`. By default, whichever of
    /// comma, semicolon, tab and `|` fits the file.
    pub fn separator(mut self, separator: char) -> Self {
        self.separator = Some(separator);
        self
    }

    /// The decimal mark of every number. The other mark may then separate thousands.
    pub fn decimal_mark(mut self, mark: DecimalMark) -> Self {
        self.decimal_mark = Some(mark);
        self
    }

    /// The line that names the columns, counted from 1. What is above it is not read.
    pub fn header_line(mut self, line: u64) -> Self {
        self.header_line = Some(line);
        self
    }

    /// The columns' names, for a file without a header. A file that has a header with all these
    /// names is read by that header.
    pub fn column_names(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.column_names = Some(strings(names));
        self
    }

    /// Adds lines to leave out, counted from 1, such as a row of units or of totals.
    pub fn skip_lines(mut self, lines: impl IntoIterator<Item = u64>) -> Self {
        self.skip_lines.extend(lines);
        self
    }

    /// What stands for a missing value, in place of [`Self::DEFAULT_MISSING_MARKERS`]. So does an
    /// empty cell. A cell that spells one of a column's given levels is that level.
    pub fn missing_markers(mut self, markers: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.missing_markers = strings(markers);
        self
    }

    /// Adds columns to leave out without a note.
    pub fn ignore(mut self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.ignore.extend(strings(columns));
        self
    }

    /// Reads these columns alone, in this order and under these spellings. Others get a note.
    pub fn only(mut self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.only = Some(strings(columns));
        self
    }

    /// Sets a column's kind. Of two settings for one column the later holds.
    pub fn kind(mut self, column: impl AsRef<str>, kind: Kind) -> Self {
        self.kinds.push((column.as_ref().into(), kind));
        self
    }

    /// The strings that a model tells apart in a categorical column, which may hold others too.
    ///
    /// Each stays a level of its own, even if it differs from another only in letter case, padding
    /// or Unicode form, or is a missing marker. Any other spelling is kept as it is written, unless
    /// it resembles just one of these and the file has that one too.
    pub fn known_spellings(
        mut self,
        column: impl AsRef<str>,
        spellings: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        self.spellings.push((column.as_ref().into(), strings(spellings)));
        self
    }

    /// Whether levels and missing markers that differ in letter case, letter width or inner
    /// spacing are different. Default `false`.
    pub fn match_case(mut self, matters: bool) -> Self {
        self.match_case = matters;
        self
    }

    /// Whether a cell that is none of its column's given levels is read as missing, with a note,
    /// rather than refused. Default `false`.
    pub fn unknown_levels_as_missing(mut self, as_missing: bool) -> Self {
        self.unknown_levels_as_missing = as_missing;
        self
    }

    /// Whether `inf`, `-inf`, `Infinity` and `∞` are read as infinite numbers, for a model that takes
    /// them, rather than refused. Default `false`.
    pub fn infinities(mut self, are_read: bool) -> Self {
        self.infinities = are_read;
        self
    }

    /// The most cells that one table or chunk may hold, at 8 bytes each. Default 50,000,000.
    pub fn max_cells(mut self, cells: usize) -> Self {
        self.max_cells = cells;
        self
    }

    /// These settings, for the columns of `schema` in place of those that they list.
    pub(crate) fn under(&self, schema: &Schema) -> Self {
        let mut options = self.clone().only(schema.columns().iter().map(Column::name));
        options.kinds = schema.columns().iter().map(|c| (c.name().into(), c.into())).collect();
        options
    }

    pub(crate) fn check(&self) -> Result<()> {
        if let Some(c) = self.separator {
            let valid = c == '\t' || (c.is_ascii_punctuation() && c != '"');
            let allowed = "a tab, or ASCII punctuation other than a double quote";
            require(valid, "separator", format_args!("{c:?}"), allowed)?;
        }
        require(self.header_line != Some(0), "header_line", 0, "at least 1")?;
        require(!self.skip_lines.contains(&0), "a line of skip_lines", 0, "at least 1")?;
        require(self.max_cells > 0, "max_cells", 0, "at least 1")?;
        if let Some(names) = &self.column_names {
            require_between("the number of column_names", names.len(), 1, limits::COLUMNS)?;
            if let Some(line) = self.header_line {
                require(false, "header_line", line, "unset when column_names is set")?;
            }
        }
        if let Some(names) = &self.only {
            require_between("the number of columns to read", names.len(), 1, limits::COLUMNS)?;
        }
        Ok(())
    }
}

fn strings(texts: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    texts.into_iter().map(|text| text.as_ref().into()).collect()
}
