//! Which of the rows are explained.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Choosing rows")]
pub struct Selection {
    /// Only these rows, counted from 0 below the header
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    row: Vec<u64>,
    /// Only the rows with this identifier, as --id gives it; may be repeated
    #[arg(long, value_name = "ID", conflicts_with_all = ["row", "first"], allow_negative_numbers = true)]
    row_id: Vec<String>,
    /// Only the first N rows, of those that other flags leave
    #[arg(long, value_name = "N", conflicts_with = "row", value_parser = clap::value_parser!(u64).range(1..))]
    first: Option<u64>,
}

/// The rows that were asked for by number or identifier, and have not been met yet.
pub struct Unmet<'a> {
    rows: BTreeSet<u64>,
    ids: BTreeSet<&'a str>,
}

impl Selection {
    pub fn includes(&self, row: u64, id: Option<&str>) -> bool {
        self.first.is_none_or(|first| row < first)
            && (self.row.is_empty() || self.row.contains(&row))
            && (self.row_id.is_empty() || self.ids().any(|wanted| Some(wanted) == id))
    }

    /// As [`Self::includes`], for a bad row, whose identifier may be unknown and so may be any.
    pub fn may_include(&self, row: u64, id: Option<&str>) -> bool {
        self.includes(row, id) || (self.is_by_id() && id.is_none())
    }

    pub fn is_by_id(&self) -> bool {
        !self.row_id.is_empty()
    }

    /// Whether a row from number `next` on may be included. Several rows can have one identifier.
    pub fn reaches(&self, next: u64) -> bool {
        self.may_include(next, None) || self.row.iter().any(|&row| row > next)
    }

    /// How many are included of `all` rows.
    pub fn count(&self, all: Option<u64>) -> Option<u64> {
        let listed = Some((self.row.len() + self.row_id.len()) as u64).filter(|&listed| listed > 0);
        [listed, self.first, all].into_iter().flatten().min()
    }

    pub fn unmet(&self) -> Unmet<'_> {
        Unmet { rows: self.row.iter().copied().collect(), ids: self.ids().collect() }
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        self.row_id.iter().map(|id| id.trim())
    }
}

impl Unmet<'_> {
    pub fn meet(&mut self, row: u64, id: Option<&str>) {
        self.rows.remove(&row);
        if let Some(id) = id {
            self.ids.remove(id);
        }
    }

    pub fn require_none(&self) -> Result<()> {
        match (self.rows.first(), self.ids.first()) {
            (Some(row), _) => bail!("there is no row {row}; rows are counted from 0"),
            (_, Some(id)) => bail!("no row has the id {id:?}"),
            _ => Ok(()),
        }
    }
}
