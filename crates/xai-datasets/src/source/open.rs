//! Opening a file as the format that its first bytes show.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{Format, Naming, Source, text::Text};
use crate::{Error, ReadError, Result, delimited::records::unnamed_io};

/// What cannot be told from a file, and so is given to open it.
///
/// ```no_run
/// let source = xai_datasets::SourceOptions::new().sheet("May").open("loans.xlsx")?;
/// # Ok::<(), xai_datasets::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct SourceOptions {
    sheet: Option<String>,
    encoding: Option<String>,
}

/// A file whose first bytes have been read.
struct Opened {
    start: Vec<u8>,
    rest: Rest,
}

enum Rest {
    File(File),
    /// What can be read only once, such as a pipe.
    Stream(Box<dyn Read + Send>),
}

impl SourceOptions {
    /// The options for UTF-8 text, and for a workbook with one table.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name of a workbook's sheet to read. By default, the only one that holds a table. Other
    /// formats ignore it.
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.sheet = Some(name.into());
        self
    }

    /// The encoding of text without a byte-order mark, by its name on the web, such as
    /// `windows-1252` or `shift_jis`. Default UTF-8. It needs the feature `encodings`, as does
    /// UTF-16 with a byte-order mark. Other formats ignore it.
    pub fn encoding(mut self, name: impl Into<String>) -> Self {
        self.encoding = Some(name.into());
        self
    }

    /// Opens a file, a named pipe, or a folder of Parquet files such as Spark writes.
    ///
    /// # Errors
    /// [`Error::Read`] if the file is damaged, is past a limit, needs a feature that is off, or
    /// lacks the sheet. [`Error::Io`] if it cannot be read, and [`Error::Core`] if the encoding is
    /// unknown.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Source> {
        let path = path.as_ref();
        let name = path.display().to_string();
        #[cfg(feature = "parquet")]
        if path.is_dir() {
            let parts = super::parquet::Parquet::in_folder(path).map_err(|e| e.in_file(&name))?;
            return Ok(source(parts, name, false));
        }
        let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
        let is_plain = file.metadata().is_ok_and(|found| found.is_file());
        let rest = if is_plain { Rest::File(file) } else { Rest::Stream(Box::new(file)) };
        self.recognise(&name, rest).map_err(|error| error.in_file(&name))
    }

    /// As [`SourceOptions::open`], from any stream of bytes. Errors call it `name`. Anything but
    /// plain text is first copied to a temporary file that has no name.
    ///
    /// # Errors
    /// As [`SourceOptions::open`].
    pub fn open_from(&self, name: &str, bytes: impl Read + Send + 'static) -> Result<Source> {
        self.recognise(name, Rest::Stream(Box::new(bytes))).map_err(|error| error.in_file(name))
    }

    fn recognise(&self, name: &str, rest: Rest) -> Result<Source> {
        let opened = Opened::new(rest).map_err(unnamed_io)?;
        let text =
            |bytes| Ok(source(Text::new(bytes, self.encoding.as_deref())?, name.into(), true));
        match opened.start[..] {
            // The fifth byte begins Parquet's first header, and cannot be part of a column's name.
            [b'P', b'A', b'R', b'1', 0x15] => {
                #[cfg(feature = "parquet")]
                return Ok(source(
                    super::parquet::Parquet::new(opened.file()?)?,
                    name.into(),
                    false,
                ));
                #[cfg(not(feature = "parquet"))]
                Err(not_built("Parquet", "parquet"))
            }
            [b'P', b'K', 3, 4, ..] => {
                #[cfg(feature = "xlsx")]
                return super::workbook::Sheet::open(opened.file()?, self.sheet.as_deref())
                    .map(|sheet| source(sheet, name.into(), true));
                #[cfg(not(feature = "xlsx"))]
                Err(not_built("a workbook or an archive", "xlsx"))
            }
            [0x1f, 0x8b, ..] => {
                #[cfg(feature = "gzip")]
                return text(super::gzip::unpacked(opened.file()?)?);
                #[cfg(not(feature = "gzip"))]
                Err(not_built("compressed with gzip", "gzip"))
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                let cause = "this is a workbook in the old .xls format, or one with a password; \
                             save it as .xlsx without a password";
                Err(ReadError::new(cause, &[]).into())
            }
            _ => text(opened.stream()),
        }
    }
}

impl Opened {
    fn new(mut rest: Rest) -> io::Result<Self> {
        let bytes: &mut dyn Read = match &mut rest {
            Rest::File(file) => file,
            Rest::Stream(stream) => stream,
        };
        let mut start = Vec::new();
        bytes.take(5).read_to_end(&mut start)?;
        Ok(Self { start, rest })
    }

    /// All the bytes, from the first.
    fn stream(self) -> Box<dyn Read + Send> {
        let start = io::Cursor::new(self.start);
        match self.rest {
            Rest::File(file) => Box::new(start.chain(file)),
            Rest::Stream(stream) => Box::new(start.chain(stream)),
        }
    }

    /// All the bytes, for a format that is read from its end or more than once.
    #[cfg(any(feature = "gzip", feature = "parquet", feature = "xlsx"))]
    fn file(self) -> Result<File> {
        use std::io::Seek;

        let rewound = || {
            let mut file = match self.rest {
                Rest::File(file) => file,
                Rest::Stream(_) => {
                    let mut copy = tempfile::tempfile()?;
                    io::copy(&mut self.stream(), &mut copy)?;
                    copy
                }
            };
            file.rewind().map(|()| file)
        };
        rewound().map_err(unnamed_io)
    }
}

fn source(format: impl Format + 'static, name: String, has_lines: bool) -> Source {
    let naming = Naming { name, has_lines };
    Source { format: Box::new(format), naming, id_columns: Vec::new(), skips_bad_rows: false }
}

#[cfg(not(all(feature = "gzip", feature = "parquet", feature = "xlsx")))]
fn not_built(what: &str, feature: &str) -> Error {
    let cause =
        format!("this is {what}, and the program was built without the feature `{feature}`");
    ReadError::new(cause, &[]).into()
}
