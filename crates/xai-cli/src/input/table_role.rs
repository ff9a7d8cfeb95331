//! What a table is read for, which decides the flags that its errors name.

use anyhow::{Error, anyhow};
use xai_core::internal::text::row_label;
use xai_datasets::{CsvOption, ReadError};

use crate::failure::usage;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// `--data`, where `--rows` is given too.
    Reference,
    /// `--data`, whose own rows are explained.
    ReferenceAndRows,
    Rows,
}

impl Role {
    /// The error with flags in place of the reader's options.
    pub fn worded(self, error: xai_datasets::Error) -> Error {
        match error {
            xai_datasets::Error::Read(error) => match error.row().filter(|_| error.is_bad_row()) {
                Some(row) => {
                    let (row, cause) = (row_label(row, error.id()), self.cause(&error));
                    anyhow!("row {row}: {cause}{}", self.advice())
                }
                None => anyhow!(error.message(|option| Some(self.flag(option)))),
            },
            xai_datasets::Error::Core(error @ xai_core::Error::Setting { .. }) => usage(error),
            other => other.into(),
        }
    }

    /// What is wrong with a bad row, for a message that has already named that row.
    pub fn cause(self, error: &ReadError) -> String {
        error.clone().without_row().message(|option| Some(self.flag(option)))
    }

    /// How to get past a bad row. Those of `--data` alone are never skipped, since leaving one out
    /// changes the result of every row that is compared with it.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Reference => "; with --rows, no row of --data is skipped",
            Self::ReferenceAndRows | Self::Rows => "; --skip-bad-rows leaves such rows out",
        }
    }

    fn flag(self, option: CsvOption) -> String {
        let name = option.name().replace('_', "-");
        match option {
            CsvOption::Separator
            | CsvOption::DecimalMark
            | CsvOption::HeaderLine
            | CsvOption::SkipLines
            | CsvOption::Sheet
                if self == Self::Rows =>
            {
                format!("--rows-{name}")
            }
            CsvOption::Encoding if self == Self::Rows => {
                "--rows-encoding, or --encoding for both files".into()
            }
            CsvOption::Kind => "--kind, --levels".into(),
            CsvOption::IdColumns => "--id".into(),
            _ => format!("--{name}"),
        }
    }
}

/// For a file or a column whose reading no flag changes.
pub fn without_options(error: xai_datasets::Error) -> Error {
    match error {
        xai_datasets::Error::Read(error) => anyhow!(error.message(|_| None)),
        other => other.into(),
    }
}
