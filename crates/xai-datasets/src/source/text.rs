//! CSV and TSV, from bytes that can be read only once.

use std::io::{self, Read};

use xai_core::internal::settings::out_of_range;

use super::{AnyRecords, Extent, Format};
use crate::{
    CsvReader, Result,
    delimited::{
        layout::Layout,
        limits,
        note::Notes,
        records::{Head, Record, Records, unnamed_io},
        rows::Plan,
    },
};

type Bytes = Box<dyn Read + Send>;

pub struct Text {
    head: Head,
    /// What a preview has read after the head.
    previewed: Vec<u8>,
    rest: Bytes,
}

impl Text {
    pub fn new(bytes: Bytes, encoding: Option<&str>) -> Result<Self> {
        let mut rest = decoded(bytes, encoding)?;
        Ok(Self { head: Head::read(&mut rest)?, previewed: Vec::new(), rest })
    }

    /// The whole lines in the head, and in as many bytes again.
    fn start(&mut self) -> Result<Vec<u8>> {
        if !self.head.is_whole_file() && self.previewed.is_empty() {
            let mut more = self.rest.by_ref().take(limits::SAMPLE_BYTES as u64);
            more.read_to_end(&mut self.previewed).map_err(unnamed_io)?;
        }
        let mut start = [self.head.bytes(), &self.previewed].concat();
        if self.previewed.len() == limits::SAMPLE_BYTES {
            let last_line_end = start.iter().rposition(|byte| matches!(byte, b'\n' | b'\r'));
            start.truncate(last_line_end.unwrap_or(start.len()));
        }
        Ok(start)
    }
}

impl Format for Text {
    fn layout(&self, options: &CsvReader, notes: &mut Notes) -> Result<(Layout, Vec<Record>)> {
        Layout::find(&self.head, options, notes)
    }

    fn records(&mut self, plan: &Plan, options: &CsvReader, extent: Extent) -> Result<AnyRecords> {
        let bytes: Bytes = if extent == Extent::Start {
            Box::new(io::Cursor::new(self.start()?))
        } else {
            let previewed = io::Cursor::new(std::mem::take(&mut self.previewed));
            let rest = std::mem::replace(&mut self.rest, Box::new(io::empty()));
            Box::new(std::mem::take(&mut self.head).followed_by(previewed.chain(rest)))
        };
        Ok(Box::new(Records::below_header(bytes, &plan.layout, options)))
    }
}

/// The text as UTF-8. A byte-order mark holds over `encoding`.
#[cfg(feature = "encodings")]
fn decoded(bytes: Bytes, encoding: Option<&str>) -> Result<Bytes> {
    use encoding_rs::{Encoding, UTF_8};

    let find = |name: &str| {
        // Python's users write `latin-1`, which the web spells `latin1`.
        let spellings = [name.to_owned(), name.replace('-', "")];
        let found = spellings.iter().find_map(|n| Encoding::for_label_no_replacement(n.as_bytes()));
        let allowed = "the name of an encoding, such as windows-1252, utf-16le, shift_jis or gbk";
        found.ok_or_else(|| out_of_range("encoding", format_args!("{name:?}"), allowed))
    };
    // UTF-8 is passed on as it is, so that a bad byte is refused and not replaced.
    let encoding = encoding.map(find).transpose()?.filter(|&encoding| encoding != UTF_8);
    let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    builder.encoding(encoding).bom_override(true).utf8_passthru(encoding.is_none());
    Ok(Box::new(builder.build(bytes)))
}

#[cfg(not(feature = "encodings"))]
fn decoded(bytes: Bytes, encoding: Option<&str>) -> Result<Bytes> {
    let allowed = "unset, in a program that was built without the feature `encodings`";
    encoding.map_or(Ok(bytes), |name| Err(out_of_range("encoding", name, allowed).into()))
}
