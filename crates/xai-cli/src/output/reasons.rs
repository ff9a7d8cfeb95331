//! Reason codes from flags and a file of wordings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use xai_core::{Explanation, Value};
use xai_datasets::{CsvReader, Kind, Source};
use xai_report::{Adverse, ReasonCodes, Reasons};

use crate::{flag_values::count, input::without_options};

#[derive(Args, Default)]
#[command(next_help_heading = "Reason codes")]
pub struct ReasonFlags {
    /// Give each row's N most adverse reasons; needs --adverse, and --class for a classifier
    #[arg(long, value_name = "N", requires = "adverse", value_parser = count())]
    reasons: Option<usize>,
    /// The direction of the explained class or output that is bad for the person
    #[arg(long, value_name = "DIRECTION", requires = "reasons")]
    adverse: Option<Direction>,
    /// A table with the columns feature and reason; features with one reason are added up
    #[arg(long, value_name = "FILE", requires = "reasons")]
    wording: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Direction {
    Higher,
    Lower,
}

/// What is asked for, before the output is known from a record.
pub struct Request {
    top: usize,
    adverse: Adverse,
    /// Each feature and its reason.
    wordings: Vec<[String; 2]>,
}

impl ReasonFlags {
    pub fn are_wanted(&self) -> bool {
        self.reasons.is_some()
    }

    pub fn path(&self) -> Option<&Path> {
        self.wording.as_deref()
    }

    pub(super) fn request(&self) -> Result<Option<Request>> {
        let (Some(top), Some(direction)) = (self.reasons, self.adverse) else { return Ok(None) };
        let adverse = match direction {
            Direction::Higher => Adverse::Higher,
            Direction::Lower => Adverse::Lower,
        };
        let wordings = self.path().map(read_wordings).transpose().context("--wording")?;
        Ok(Some(Request { top, adverse, wordings: wordings.unwrap_or_default() }))
    }
}

fn read_wordings(path: &Path) -> Result<Vec<[String; 2]>> {
    let reader = CsvReader::new()
        .only(["feature", "reason"])
        .kind("feature", Kind::Categorical)
        .kind("reason", Kind::Categorical)
        .missing_markers([""; 0])
        .match_case(true);
    let (read, _) =
        Source::open(path).and_then(|file| file.read(&reader)).map_err(without_options)?;
    let columns = read.table.schema().columns();
    let pair = |(index, row): (usize, &[f64])| match [0, 1].map(|c| columns[c].value(row[c])) {
        [Value::Text(feature), Value::Text(reason)] => {
            Ok([feature.to_string(), reason.to_string()])
        }
        _ => {
            bail!("{}: entry {} lacks its feature or its reason", path.display(), index + 1)
        }
    };
    read.table.rows().map(|row| row.cells()).enumerate().map(pair).collect()
}

impl Request {
    /// Reason codes for the output of `first`.
    pub fn codes(&self, first: &Explanation) -> ReasonCodes {
        let output = first.attribution().map_or("", |shares| &shares.output);
        let codes = ReasonCodes::new(output, self.adverse).top(self.top);
        self.wordings.iter().fold(codes, |codes, [feature, reason]| codes.reason(reason, [feature]))
    }
}

pub fn reasons(codes: &ReasonCodes, explanation: &Explanation) -> Result<Reasons> {
    match (explanation, &*explanation.run().method) {
        (Explanation::Attribution(shares), method)
            if !["tree-path", "deep-shap"].contains(&method) =>
        {
            Ok(codes.reasons(shares)?)
        }
        (_, method) => bail!(
            "reasons need Shapley values against a reference group, which {method} does not give"
        ),
    }
}
