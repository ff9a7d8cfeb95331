//! Finding the header, and checking that records have its shape.

use super::{
    CsvOption::{ColumnNames, HeaderLine, Separator, SkipLines},
    CsvReader, NoteKind, ReadError, limits,
    names::NameIndex,
    note::Notes,
    number,
    records::{Head, Record},
    separator::{split_sample, stated_for_excel},
    spelling::{canonical, quoted, quoted_list},
};
use crate::Result;

pub struct Layout {
    /// What separates the fields, in a file of text.
    pub separator: Option<u8>,
    /// One for each field of the header. Some may be empty.
    pub names: Vec<String>,
    pub header_line: Option<u64>,
    /// Rows start on this line or later.
    pub first_data_line: u64,
    /// The fields that hold the row labels of the data frame that the file was written from.
    pub index_fields: Vec<usize>,
    /// The number of rows, if the file states it and its columns, as Parquet does. Each record is
    /// then a row, whatever it holds, and has that row's number in place of a line.
    pub stated_rows: Option<u64>,
    /// The number of fields in every row.
    width: usize,
    /// The fields that belong to no column, and so must be empty.
    void_fields: Vec<usize>,
}

impl Layout {
    pub fn stated(names: Vec<String>, index_fields: Vec<usize>, rows: u64) -> Self {
        Self {
            separator: None,
            width: names.len(),
            names,
            header_line: None,
            first_data_line: 0,
            index_fields,
            stated_rows: Some(rows),
            void_fields: Vec::new(),
        }
    }

    /// The layout, and the first rows.
    pub fn find(
        head: &Head,
        options: &CsvReader,
        notes: &mut Notes,
    ) -> Result<(Self, Vec<Record>)> {
        head.require_table_text()?;
        let sample = split_sample(head, options)?;
        let mut rows = sample.records;
        if stated_for_excel(head.bytes()).is_some() {
            rows.retain(|record| record.line() > 1);
        }
        Self::among(rows, Some(sample.separator), options, notes)
    }

    /// As [`Layout::find`], given a file's first records that are not empty.
    pub fn among(
        mut rows: Vec<Record>,
        separator: Option<u8>,
        options: &CsvReader,
        notes: &mut Notes,
    ) -> Result<(Self, Vec<Record>)> {
        let Some(first) = rows.first() else {
            return Err(match options.header_line {
                Some(line) => {
                    ReadError::new("there is no header here", &[HeaderLine]).on_line(line)
                }
                None => ReadError::new("the file is empty", &[]),
            }
            .into());
        };
        if let Some(wide) = rows.iter().find(|record| record.width() > limits::COLUMNS) {
            let (found, most) = (wide.width(), limits::COLUMNS);
            let cause = format!("{found} columns are more than the limit of {most}");
            return Err(ReadError::new(cause, &[]).on_line(wide.line()).into());
        }

        let (names, header_line, first_data_line) = match find_header(&rows, options)? {
            Some(index) => {
                let header = &rows[index];
                if index > 0 {
                    let (text, line) = (quoted_list(first.filled()), header.line());
                    let message = || format!("skipped {text}; the header is on line {line}");
                    notes.add(NoteKind::LinesAboveHeader, first.line(), message);
                }
                let (names, lines) = (header.cells().map(canonical).collect(), header.lines);
                rows.drain(..=index);
                (names, Some(lines.first), lines.last + 1)
            }
            None => (options.column_names.clone().unwrap_or_default(), None, first.line()),
        };
        if names.len() == 1 && header_line.is_some() {
            notes.add(NoteKind::OneColumn, None, || {
                let why = if separator.is_some() { "no separator was found, so " } else { "" };
                format!("{why}there is one column, and blank lines are not rows")
            });
        }

        let width = row_width(&names, &rows, options.skips_bad_rows);
        // A first column without a name is the row index that pandas and R write.
        let is_void = |&field: &usize| match names.get(field) {
            Some(name) => name.is_empty() && field > 0 && options.only.is_none(),
            None => true,
        };
        let void_fields = (0..width).filter(is_void).collect();
        let index_fields = Vec::from_iter(names.first().is_some_and(String::is_empty).then_some(0));
        let layout = Self {
            separator,
            names,
            header_line,
            first_data_line,
            index_fields,
            stated_rows: None,
            width,
            void_fields,
        };
        if options.skips_bad_rows {
            rows.retain(|record| layout.check(record).is_ok());
        }
        // A wrong shape explains more than the missing column or stray word that it leads to.
        for (row, record) in (0..).zip(&rows) {
            layout.check(record).map_err(|error| error.in_row(row, None))?;
        }
        Ok((layout, rows))
    }

    /// Whether the cell in `field` is that column's. Any but the first may have been moved along in
    /// a record with too few or too many.
    pub fn is_in_place(&self, record: &Record, field: usize) -> bool {
        field == 0 || record.width() == self.width
    }

    /// Refuses a record that is not a row of this table.
    pub fn check(&self, record: &Record) -> Result<(), ReadError> {
        let refuse = |cause, options| Err(ReadError::new(cause, options).on_line(record.line()));
        let header = || match self.header_line {
            Some(line) => format!("the header on line {line}"),
            None => "the list of column names".into(),
        };
        if record.width() != self.width {
            let (found, expected, cells) =
                (record.width(), self.width, quoted_list(record.cells()));
            let cause = format!("{} calls for {expected} fields, not {found}: {cells}", header());
            return refuse(cause, &[HeaderLine, SkipLines, Separator]);
        }
        if let Some(&field) = self.void_fields.iter().find(|&&field| !record.cell(field).is_empty())
        {
            let (cell, number) = (quoted(record.cell(field)), field + 1);
            let cause = format!("field {number} holds {cell}, but has no name in {}", header());
            let options = &[HeaderLine, Separator];
            return refuse(cause, if self.separator.is_some() { options } else { &options[..1] });
        }
        let same = |(cell, name): (&str, &String)| cell.eq_ignore_ascii_case(name);
        let repeats = record.cells().zip(&self.names).all(same);
        if repeats && self.stated_rows.is_none() && has_word(&self.names) {
            return refuse(format!("this line repeats {}", header()), &[SkipLines]);
        }
        Ok(())
    }
}

/// The header's position among `records`, or `None` if the names were given in its place.
fn find_header(records: &[Record], options: &CsvReader) -> Result<Option<usize>, ReadError> {
    if let Some(line) = options.header_line {
        let absent = || ReadError::new("there is no header here", &[HeaderLine]).on_line(line);
        return if records[0].line() == line { Ok(Some(0)) } else { Err(absent()) };
    }
    let holds = |record: &Record, names: &[String]| {
        record.width() >= names.len() && {
            let index = NameIndex::new(record.cells());
            names.iter().all(|name| !index.find(name).is_empty())
        }
    };
    let is_title = |record: &Record| record.filled().count() == 1;
    let is_wide = 2 * records.iter().filter(|record| !is_title(record)).count() >= records.len();
    // `,a` above rows of two fields is an index and a column, not a title.
    let is_header =
        |record: &Record| !is_title(record) || (record.width() == 2 && record.cell(0).is_empty());
    let below_titles = records.iter().position(is_header).filter(|_| is_wide).unwrap_or(0);

    if let Some(names) = &options.column_names {
        return Ok(
            (has_word(names) && holds(&records[below_titles], names)).then_some(below_titles)
        );
    }
    if let Some(names) = &options.only {
        let searched = if has_word(names) { records.len().min(below_titles + 50) } else { 0 };
        let mut candidates = [below_titles].into_iter().chain(0..searched);
        if let Some(found) = candidates.find(|&index| holds(&records[index], names)) {
            return Ok(Some(found));
        }
    }
    let header = &records[below_titles];
    if let Some(cell) = header.filled().find(|cell| number::parse(cell).is_some()) {
        let cause =
            format!("this may be a row and not the header: it holds the number {}", quoted(cell));
        return Err(ReadError::new(cause, &[HeaderLine, ColumnNames]).on_line(header.line()));
    }
    Ok(Some(below_titles))
}

/// The header's width, unless the rows agree in having more or fewer separators at their end.
/// A single row with one more is as likely to hold an unquoted separator. Where bad rows are
/// skipped, it is enough that most agree.
fn row_width(names: &[String], rows: &[Record], skips_bad_rows: bool) -> usize {
    let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let mut widths = Vec::from_iter(rows.iter().map(Record::width));
    widths.sort_unstable();
    let Some(&width) = widths.get(widths.len() / 2) else { return names.len() };
    let fits = |row: &Record| row.width() == width && row.cells().skip(named).all(str::is_empty);
    let is_plausible = width >= named && (width <= names.len() || rows.len() > 1);
    let needed = if skips_bad_rows { rows.len() / 2 + 1 } else { rows.len() };
    if is_plausible && rows.iter().filter(|row| fits(row)).count() >= needed {
        width
    } else {
        names.len()
    }
}

/// Names that are all numbers may also turn up in a row.
fn has_word(names: &[String]) -> bool {
    names.iter().any(|name| number::parse(name).is_none())
}
