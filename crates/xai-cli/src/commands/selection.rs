//! Which of the rows are explained.

use anyhow::{Result, bail};
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Choosing rows")]
pub struct Selection {
    /// Only these rows, counted from 0 below the header
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    row: Vec<u64>,
    /// Only the first N rows, of those that other flags leave
    #[arg(long, value_name = "N", conflicts_with = "row", value_parser = clap::value_parser!(u64).range(1..))]
    first: Option<u64>,
}

impl Selection {
    pub fn includes(&self, row: u64) -> bool {
        self.first.is_none_or(|first| row < first) && (self.row.is_empty() || self.lists(row))
    }

    /// Whether the row was asked for by number.
    pub fn lists(&self, row: u64) -> bool {
        self.row.contains(&row)
    }

    /// Whether a row from number `next` on may be included.
    pub fn reaches(&self, next: u64) -> bool {
        self.includes(next) || self.row.iter().any(|&row| row > next)
    }

    /// How many are included of `all` rows.
    pub fn count(&self, all: Option<u64>) -> Option<u64> {
        let listed = Some(self.row.len() as u64).filter(|&listed| listed > 0);
        [listed, self.first, all].into_iter().flatten().min()
    }

    /// Fails if a row was asked for by number, and `is_present` denies it.
    pub fn require_present(&self, is_present: impl Fn(u64) -> bool) -> Result<()> {
        match self.row.iter().find(|&&row| !is_present(row)) {
            Some(row) => bail!("there is no row {row}; rows are counted from 0"),
            None => Ok(()),
        }
    }
}
