//! The options for reading tables, as flags.

use clap::{Args, ValueEnum, value_parser};
use xai_datasets::{CsvReader, DecimalMark, SourceOptions};
use xai_methods::OnError;

use crate::flag_values::{List, With, count};

#[derive(Args)]
#[command(next_help_heading = "Reading tables (an error names the flag that it needs)")]
pub struct TableFlags {
    /// Leave out, and list, the rows to explain that cannot be read or on which the model fails
    #[arg(long)]
    skip_bad_rows: bool,
    /// The sheet of a workbook [default: the only one that holds a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The encoding of text without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// What separates fields: a character, or tab
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    separator: Option<char>,
    /// The decimal mark of every number
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<Mark>,
    /// The line of --data that names the columns, counted from 1
    #[arg(long, value_name = "LINE", value_parser = value_parser!(u64).range(1..))]
    header_line: Option<u64>,
    /// Lines of --data to leave out, such as units or totals
    #[arg(long, value_name = "LINES", value_delimiter = ',', value_parser = value_parser!(u64).range(1..))]
    skip_lines: Vec<u64>,
    /// The columns' names, for files without a header
    #[arg(long, value_name = "A,B", conflicts_with_all = ["header_line", "rows_header_line"])]
    column_names: Option<List>,
    /// What stands for a missing value, in place of NA, N/A, #N/A, <NA>, NaN, null and ?
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    missing_markers: Option<Vec<String>>,
    /// Read an unknown category as missing, with a warning on its row, instead of refusing it
    #[arg(long)]
    unknown_levels_as_missing: bool,
    /// Keep apart categories that differ only in letter case
    #[arg(long)]
    match_case: bool,
    /// The most cells of --data to hold in memory, at 8 bytes each [default: 50000000]
    #[arg(long, value_name = "N", value_parser = count())]
    max_cells: Option<usize>,
    /// The sheet of --rows, if it is another
    #[arg(long, value_name = "NAME", requires = "rows")]
    rows_sheet: Option<String>,
    /// The encoding of --rows, if it is another
    #[arg(long, value_name = "NAME", requires = "rows")]
    rows_encoding: Option<String>,
    /// The separator of --rows, if it is another
    #[arg(long, value_name = "CHAR", value_parser = separator, requires = "rows")]
    rows_separator: Option<char>,
    /// The decimal mark of --rows, if it is another
    #[arg(long, value_name = "MARK", requires = "rows")]
    rows_decimal_mark: Option<Mark>,
    /// The line of --rows that names the columns
    #[arg(long, value_name = "LINE", requires = "rows", value_parser = value_parser!(u64).range(1..))]
    rows_header_line: Option<u64>,
    /// Lines of --rows to leave out
    #[arg(long, value_name = "LINES", requires = "rows", value_delimiter = ',')]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    rows_skip_lines: Vec<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "expected one character, or tab"),
    }
}

impl TableFlags {
    pub fn on_error(&self) -> OnError {
        if self.skip_bad_rows { OnError::Skip } else { OnError::Stop }
    }

    pub fn data_source(&self) -> SourceOptions {
        SourceOptions::new()
            .with(self.sheet.as_ref(), SourceOptions::sheet)
            .with(self.encoding.as_ref(), SourceOptions::encoding)
    }

    pub fn rows_source(&self) -> SourceOptions {
        self.data_source()
            .with(self.rows_sheet.as_ref(), SourceOptions::sheet)
            .with(self.rows_encoding.as_ref(), SourceOptions::encoding)
    }

    pub fn data_reader(&self) -> CsvReader {
        let reader = self.reader(self.separator, self.decimal_mark);
        reader
            .with(self.header_line, CsvReader::header_line)
            .skip_lines(self.skip_lines.iter().copied())
            .with(self.max_cells, CsvReader::max_cells)
    }

    /// Line numbers are not shared: one meant for `--data` would drop somebody from `--rows`.
    pub fn rows_reader(&self) -> CsvReader {
        self.reader(
            self.rows_separator.or(self.separator),
            self.rows_decimal_mark.or(self.decimal_mark),
        )
        .with(self.rows_header_line, CsvReader::header_line)
        .skip_lines(self.rows_skip_lines.iter().copied())
    }

    fn reader(&self, separator: Option<char>, mark: Option<Mark>) -> CsvReader {
        let mark = mark.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        });
        CsvReader::new()
            .with(separator, CsvReader::separator)
            .with(mark, CsvReader::decimal_mark)
            .with(self.column_names.as_ref().map(List::trimmed), CsvReader::column_names)
            .with(self.missing_markers.as_ref(), CsvReader::missing_markers)
            .unknown_levels_as_missing(self.unknown_levels_as_missing)
            .infinities(true)
            .match_case(self.match_case)
    }
}
