//! The one table of docs/performance.md: each job beside what it is compared with.
//!
//! It has no targets or verdicts, which matter only to those who tune the code. They are in
//! [`tables`] and [`studies`](super::studies), with every peer's figures.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{
    comparison::Comparison,
    figures::count_of_rows,
    lines::{self, Line},
    report::Results,
    tables,
};
use crate::{
    page,
    section::{Cell, Section},
};

/// More data sets than this are given as a range. A loss is always named.
const MOST_NAMED: usize = 3;

const HOW_TO_GO_ON: &str = "The other results are kept. Add --write-docs to a run of what is \
    missing (--only JOB, --workload NAME), or to --tables-only once it is there";

/// The lines that have results.
pub fn table(results: &Results) -> Section {
    let header = ["job", "data or case", "xai", "compared with", "ratio", "other data or cases"];
    let mut section = Section::new("summary", "xai beside other tools".into(), header);
    for Line { label, comparisons, .. } in lines::all(results) {
        let found = Vec::from_iter(comparisons.into_iter().flatten());
        let Some((main, others)) = found.split_first() else { continue };
        let rows = main.rows.map(|rows| format!(": {}", count_of_rows(rows))).unwrap_or_default();
        let ratio = if main.outcome.is_some() { outcome(main) } else { String::new() };
        let cells =
            [main.data.clone(), main.ours.clone(), main.theirs.clone(), ratio, list(others)];
        section.push(&format!("{label}{rows}"), cells.map(Cell::from));
    }
    section.notes.push("▼ xai is behind. † Scaled up from the first rows.\n".into());
    section.notes.push(measured_with(results));
    section
}

/// Puts the table into `page`. A table with gaps could hide a loss, so every result must be there.
pub fn write(page: &Path, results: &Results) -> Result<()> {
    ensure!(
        results.absent.is_empty(),
        "--write-docs needs every job's results, and these are absent: {}.\n{HOW_TO_GO_ON}",
        results.absent.join(", ")
    );
    let mut missing = Vec::new();
    for Line { job, comparisons, .. } in lines::all(results) {
        for what in comparisons.into_iter().filter_map(Result::err) {
            let message = format!("{what}, from the job {job}");
            if !missing.contains(&message) {
                missing.push(message);
            }
        }
    }
    ensure!(
        missing.is_empty(),
        "--write-docs needs these, which were not reported:\n  {}\n{HOW_TO_GO_ON}",
        missing.join("\n  ")
    );
    page::rewrite_tables(page, &[table(results)])
}

/// The losses, and then the rest.
fn list(others: &[Comparison]) -> String {
    let named = |own: &&Comparison| format!("{} ({})", outcome(own), own.data);
    let (losses, mut rest): (Vec<_>, Vec<_>) = others.iter().partition(|own| own.is_behind);
    let mut parts = Vec::from_iter(losses.iter().map(named));
    if rest.len() > MOST_NAMED {
        rest.sort_by(|a, b| a.rank.total_cmp(&b.rank));
        let (least, most) = (outcome(rest[0]), outcome(rest[rest.len() - 1]));
        parts.push(format!("{least} to {most} ({} others)", rest.len()));
    } else {
        parts.extend(rest.iter().map(named));
    }
    parts.join("; ")
}

/// The ratio, marked if it is a loss, or xai's own figure if nothing is compared.
fn outcome(comparison: &Comparison) -> String {
    let mark = if comparison.is_behind { "▼ " } else { "" };
    format!("{mark}{}", comparison.outcome.as_ref().unwrap_or(&comparison.ours))
}

fn measured_with(results: &Results) -> String {
    let setting = tables::setting(results).rows;
    let facts = Vec::from_iter(setting.iter().map(|row| format!("{} {}", row[0], row[1])));
    format!("Measured with: {}.", facts.join("; "))
}
