//! Why data could not be had.

use std::{io, path::Path};

use xai_core::internal::text::printable;

use crate::ReadError;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data could not be made, read or fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or the parts of a table do not fit together.
    #[error(transparent)]
    Core(#[from] xai_core::Error),
    /// A file could not be opened, read or written.
    #[error("{}: {cause}", printable(.file))]
    #[non_exhaustive]
    Io {
        /// The file's name.
        file: String,
        /// What the operating system reported.
        cause: io::Error,
    },
    /// A file's content is not a table, is ambiguous, or is past a limit.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A file is not the data set that it was read as.
    #[error("{} is not the {dataset} data set: {cause}", printable(.file))]
    #[non_exhaustive]
    WrongData {
        /// The file's name.
        file: String,
        /// The data set that was expected.
        dataset: &'static str,
        /// How the file differs.
        cause: String,
    },
    /// A download failed, or brought other bytes than expected. Nothing was kept.
    #[error("could not download {address}: {}", printable(.cause))]
    #[non_exhaustive]
    Download {
        /// What was asked for.
        address: String,
        /// What went wrong.
        cause: String,
    },
}

impl Error {
    pub(crate) fn io(path: &Path, cause: io::Error) -> Self {
        Self::Io { file: path.display().to_string(), cause }
    }

    /// Names the file, which the parts of the reader do not know.
    pub(crate) fn in_file(mut self, name: &str) -> Self {
        if let Self::Io { file, .. } | Self::Read(ReadError { file, .. }) = &mut self {
            *file = name.into();
        }
        self
    }
}
