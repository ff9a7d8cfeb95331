//! Reading CSV and TSV files.
//!
//! `framing` and `records` turn bytes into records. From a sample of those, `layout` finds the
//! separator and the header, `selection` the columns to read, and `column` their kinds. `rows`
//! then reads the file from its start, in one pass.

mod column;
mod decimal;
mod error;
mod framing;
mod inference;
mod known_levels;
mod known_spellings;
mod layout;
mod limits;
mod missing;
mod names;
mod note;
mod number;
mod options;
mod read;
mod records;
mod rows;
mod seen_levels;
mod selection;
mod separator;
mod spelling;
mod totals;

pub use error::{CsvOption, ReadError};
pub use note::{Note, NoteKind};
pub use number::DecimalMark;
pub use options::{CsvReader, Kind};
pub use read::{CsvChunks, CsvTable};
