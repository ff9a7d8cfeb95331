//! Records of text, with the lines that they are on.

use std::{
    io::{self, Read},
    path::Path,
};

use csv::{ErrorKind, StringRecord};

use super::{
    CsvReader, ReadError,
    framing::{Framing, Lines},
    layout::Layout,
    limits,
    spelling::trimmed,
};
use crate::{Error, Result};

pub const NOT_TEXT: &str = "this is not UTF-8 text; unpack an archive, and save a workbook or text in \
                        another encoding as \"CSV UTF-8\"";

/// What a file says a cell is, apart from its text. A CSV file has only text.
#[derive(Clone, Copy)]
pub enum Stored {
    Text,
    /// This number, whatever marks the cells of text in its column use.
    Number(f64),
    /// No value, even in a column that has an empty level.
    Missing,
    /// Nothing that a model could be given, for this reason.
    Unusable(&'static str),
}

#[derive(Clone, Default)]
pub struct Record {
    fields: StringRecord,
    /// One for each field, or none if all are text.
    stored: Vec<Stored>,
    pub lines: Lines,
}

/// A file's records, in their order.
pub trait RecordReader {
    /// Overwrites `record` with the next one. False at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool>;

    /// The first records that are not empty, as many as decide a file's layout and kinds.
    fn sample(&mut self) -> Result<Vec<Record>> {
        let (mut sample, mut record, mut bytes) = (Vec::new(), Record::default(), 0);
        while sample.len() < limits::SAMPLE_RECORDS
            && bytes < limits::SAMPLE_BYTES
            && self.read(&mut record)?
        {
            // Empty cells count too, as their separators would in text.
            bytes += record.fields.as_slice().len() + record.width();
            sample.extend((!record.is_blank()).then(|| record.clone()));
        }
        Ok(sample)
    }
}

impl<R: RecordReader + ?Sized> RecordReader for Box<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        (**self).read(record)
    }
}

impl Record {
    /// Empties the record, to be filled with the cells of `line`.
    pub fn start(&mut self, line: u64) {
        self.fields.clear();
        self.stored.clear();
        self.lines = Lines { first: line, last: line };
    }

    pub fn push(&mut self, text: &str, stored: Stored) {
        self.fields.push_field(text);
        self.stored.push(stored);
    }

    pub fn stored(&self, index: usize) -> Stored {
        self.stored.get(index).copied().unwrap_or(Stored::Text)
    }

    /// Whether no cell holds anything, not even something that cannot be used.
    pub fn is_blank(&self) -> bool {
        let is_unusable = |stored: &Stored| matches!(stored, Stored::Unusable(_));
        self.filled().next().is_none() && !self.stored.iter().any(is_unusable)
    }

    pub fn line(&self) -> u64 {
        self.lines.first
    }

    pub fn width(&self) -> usize {
        self.fields.len()
    }

    /// A cell without its padding. Empty past the record's end.
    pub fn cell(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", trimmed)
    }

    /// A cell with its padding, which a model may tell apart from the cell without.
    pub fn padded_cell(&self, index: usize) -> &str {
        self.fields.get(index).unwrap_or_default()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(trimmed)
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }
}

pub struct Records<R>(csv::Reader<Framing<R>>);

impl<R: Read> Records<R> {
    pub fn below_header(file: R, layout: &Layout, options: &CsvReader) -> Self {
        let separator = layout.separator.expect("the layout was found in text");
        Self::new(file, separator, layout.first_data_line, options)
    }

    pub fn new(source: R, separator: u8, first_line: u64, options: &CsvReader) -> Self {
        let framing = Framing::new(source, separator, first_line, options.skip_lines.clone());
        let mut builder = csv::ReaderBuilder::new();
        Self(builder.delimiter(separator).has_headers(false).flexible(true).from_reader(framing))
    }
}

impl<R: Read> RecordReader for Records<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let outcome = self.0.read_record(&mut record.fields);
        record.lines = self.0.get_mut().take_lines();
        outcome.map_err(|error| match error.into_kind() {
            ErrorKind::Io(cause) => cause.downcast().map_or_else(unnamed_io, Error::Read),
            // With records of any width and no serde, only decoding is left to fail.
            _ => ReadError::new(NOT_TEXT, &[]).on_line(record.line()).into(),
        })
    }
}

/// The start of a file, which is read twice: once to learn its form, and once for its rows.
#[derive(Default)]
pub struct Head {
    bytes: Vec<u8>,
    is_whole_file: bool,
}

/// The first records that are not empty, and the fault that ended them, if one did.
pub struct Sample {
    pub separator: u8,
    pub records: Vec<Record>,
    pub fault: Option<Error>,
}

impl Head {
    pub fn read(source: &mut impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        source.take(limits::SAMPLE_BYTES as u64).read_to_end(&mut bytes).map_err(unnamed_io)?;
        let is_whole_file = bytes.len() < limits::SAMPLE_BYTES;
        // Dropped here, or a quote behind it would not be seen to open the first field.
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..'\u{feff}'.len_utf8());
        }
        Ok(Self { bytes, is_whole_file })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn is_whole_file(&self) -> bool {
        self.is_whole_file
    }

    pub fn sample(&self, separator: u8, options: &CsvReader) -> Sample {
        let mut sample = Sample { separator, records: Vec::new(), fault: None };
        let first_line = options.header_line.unwrap_or(1);
        let mut records = Records::new(self.bytes(), separator, first_line, options);
        let mut record = Record::default();
        while sample.records.len() < limits::SAMPLE_RECORDS {
            let outcome = records.read(&mut record);
            let may_be_cut = !self.is_whole_file && records.0.get_ref().source().is_empty();
            match outcome {
                _ if may_be_cut => break,
                Ok(false) => break,
                Ok(true) if record.filled().next().is_none() => {}
                Ok(true) => sample.records.push(record.clone()),
                Err(fault) => {
                    sample.fault = Some(fault);
                    break;
                }
            }
        }
        sample
    }

    /// The whole file again.
    pub fn followed_by<R: Read>(self, rest: R) -> WholeFile<R> {
        // A terminal would wait for more if it were read again after its end.
        io::Cursor::new(self.bytes).chain(rest.take(if self.is_whole_file { 0 } else { u64::MAX }))
    }

    /// Refuses the kinds of file that get mistaken for a table.
    pub fn require_table_text(&self) -> Result<(), ReadError> {
        let start = self.bytes.trim_ascii_start();
        let start = &start[..start.len().min(64)];
        let opens = |openings: &[&str]| {
            let text =
                Vec::from_iter(start.iter().filter(|b| **b != b' ').map(u8::to_ascii_lowercase));
            openings.iter().any(|opening| text.starts_with(opening.as_bytes()))
        };
        let first_line = start.split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or(start);
        let cause = if first_line.iter().any(|byte| byte.is_ascii_control() && *byte != b'\t') {
            NOT_TEXT
        } else if opens(&["{\"", "{\n", "{\r", "[{", "[[", "[\"", "[\n", "[\r"]) {
            "this is JSON, not a CSV or TSV table"
        } else if opens(&["<?xml", "<!doctype", "<html", "<table"]) {
            "this is HTML or XML, not a CSV or TSV table"
        } else {
            return Ok(());
        };
        Err(ReadError::new(cause, &[]))
    }
}

pub type WholeFile<R> = io::Chain<io::Cursor<Vec<u8>>, io::Take<R>>;

pub fn unnamed_io(cause: io::Error) -> Error {
    Error::io(Path::new(""), cause)
}
