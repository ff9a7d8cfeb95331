//! Why a file was refused, and where.

use std::fmt;

use xai_core::internal::text::printable;

use super::spelling::quoted;

/// An option of a [`CsvReader`](super::CsvReader) or a [`Source`](crate::Source) that may settle a
/// [`ReadError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CsvOption {
    /// [`separator`](super::CsvReader::separator)
    Separator,
    /// [`decimal_mark`](super::CsvReader::decimal_mark)
    DecimalMark,
    /// [`header_line`](super::CsvReader::header_line)
    HeaderLine,
    /// [`column_names`](super::CsvReader::column_names)
    ColumnNames,
    /// [`skip_lines`](super::CsvReader::skip_lines)
    SkipLines,
    /// [`missing_markers`](super::CsvReader::missing_markers)
    MissingMarkers,
    /// [`kind`](super::CsvReader::kind)
    Kind,
    /// [`ignore`](super::CsvReader::ignore)
    Ignore,
    /// [`unknown_levels_as_missing`](super::CsvReader::unknown_levels_as_missing)
    UnknownLevelsAsMissing,
    /// [`max_cells`](super::CsvReader::max_cells)
    MaxCells,
    /// [`encoding`](crate::SourceOptions::encoding)
    Encoding,
    /// [`sheet`](crate::SourceOptions::sheet)
    Sheet,
    /// [`id_columns`](crate::Source::id_columns)
    IdColumns,
}

impl CsvOption {
    /// The name of the method that sets it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Separator => "separator",
            Self::DecimalMark => "decimal_mark",
            Self::HeaderLine => "header_line",
            Self::ColumnNames => "column_names",
            Self::SkipLines => "skip_lines",
            Self::MissingMarkers => "missing_markers",
            Self::Kind => "kind",
            Self::Ignore => "ignore",
            Self::UnknownLevelsAsMissing => "unknown_levels_as_missing",
            Self::MaxCells => "max_cells",
            Self::Encoding => "encoding",
            Self::Sheet => "sheet",
            Self::IdColumns => "id_columns",
        }
    }
}

/// What is wrong or ambiguous in a file, and where.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadError {
    /// The file's name.
    pub file: String,
    /// The line, counted from 1 as an editor does. For a record of several lines, its first.
    /// In a workbook, the number that the sheet gives the row. Parquet has no lines.
    pub line: Option<u64>,
    /// The column's name.
    pub column: Option<String>,
    /// What is wrong.
    pub cause: String,
    /// The options that could settle it. Empty if only the file can be mended.
    pub options: &'static [CsvOption],
    /// The row's number and identifier. They are boxed, since every result has room for an error.
    row: Option<Box<(u64, Option<String>)>>,
    /// A limit is passed on some row, but that row is no worse than the others.
    is_past_limit: bool,
}

impl ReadError {
    /// The row that is at fault, counted from 0 below the header.
    pub fn row(&self) -> Option<u64> {
        self.row.as_ref().map(|row| row.0)
    }

    /// That row's identifier, if one was asked for and could be read.
    pub fn id(&self) -> Option<&str> {
        self.row.as_ref()?.1.as_deref()
    }

    /// The same error with no row, for a message that has already named it.
    #[must_use]
    #[doc(hidden)]
    pub fn without_row(self) -> Self {
        Self { row: None, ..self }
    }

    /// Whether the fault lies in one row, which
    /// [`skip_bad_rows`](crate::Source::skip_bad_rows) would leave out.
    pub fn is_bad_row(&self) -> bool {
        self.row.is_some() && !self.is_past_limit
    }

    /// The message with the options under other names, such as a command line's flags. An option
    /// named `None` is left out.
    pub fn message(&self, name: impl Fn(CsvOption) -> Option<String>) -> String {
        let line = self.line.map(|line| format!(", line {line}"));
        let line =
            line.or_else(|| self.row().map(|row| format!(", row {row}"))).unwrap_or_default();
        let column = self.column.as_ref().map(|column| format!(", column {}", quoted(column)));
        let (file, column) = (printable(&self.file), column.unwrap_or_default());
        let applies = |option: &CsvOption| self.line.is_some() || *option != CsvOption::SkipLines;
        let names: Vec<String> =
            self.options.iter().copied().filter(applies).filter_map(name).collect();
        let hint =
            if names.is_empty() { "".into() } else { format!(" (see {})", names.join(", ")) };
        format!("{file}{line}{column}: {}{hint}", self.cause)
    }

    pub(crate) fn new(cause: impl Into<String>, options: &'static [CsvOption]) -> Self {
        let (file, cause) = (String::new(), cause.into());
        Self { file, line: None, row: None, column: None, cause, options, is_past_limit: false }
    }

    pub(crate) fn past_limit(self) -> Self {
        Self { is_past_limit: true, ..self }
    }

    pub(crate) fn in_row(self, row: u64, id: Option<String>) -> Self {
        Self { row: Some(Box::new((row, id))), ..self }
    }

    pub(crate) fn on_header(self, line: Option<u64>) -> Self {
        Self { line, ..self }
    }

    pub(crate) fn on_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn in_column(self, name: &str) -> Self {
        Self { column: Some(name.into()), ..self }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message(|option| Some(format!("`{}`", option.name()))))
    }
}

impl std::error::Error for ReadError {}
