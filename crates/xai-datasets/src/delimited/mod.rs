//! Reading CSV and TSV files.
//!
//! `framing` and `records` turn bytes into records. From a sample of those, `layout` finds the
//! separator and the header, `selection` the columns to read, and `column` their kinds. `rows`
//! then reads the file from its start, in one pass. The other formats, in `source`, make records
//! of their own, and share every step after that.

mod column;
mod decimal;
mod error;
mod framing;
mod inference;
mod known_levels;
mod known_spellings;
pub(crate) mod layout;
pub(crate) mod limits;
mod missing;
mod names;
pub(crate) mod note;
mod number;
mod options;
mod read;
pub(crate) mod records;
pub(crate) mod rows;
mod seen_levels;
pub(crate) mod selection;
mod separator;
pub(crate) mod spelling;
mod totals;

pub use error::{CsvOption, ReadError};
pub use note::{Note, NoteKind};
pub use number::DecimalMark;
pub use options::{CsvReader, Kind};
pub use read::{CsvChunks, CsvTable};
