//! Reason codes from flags and a file of wordings.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use xai_core::{Explanation, Value};
use xai_datasets::{CsvReader, Kind, Source};
use xai_report::{Adverse, ReasonCodes};

use crate::{
    flag_values::{With, count},
    input::without_options,
};

#[derive(Args, Default)]
#[command(next_help_heading = "Reason codes")]
pub struct ReasonFlags {
    /// Give each row's N most adverse reasons; needs --adverse, and --class for a classifier
    #[arg(long, value_name = "N", requires = "adverse", value_parser = count())]
    reasons: Option<usize>,
    /// The direction of the explained class or output that is bad for the person
    #[arg(long, value_name = "DIRECTION", requires = "reasons")]
    adverse: Option<Direction>,
    /// A table with the columns feature and reason, and perhaps high and low; features with one reason are added up
    #[arg(long, value_name = "FILE", requires = "reasons")]
    wording: Option<PathBuf>,
    /// Never give this feature as a reason, and flag each row where it would have been one; may be repeated
    #[arg(long, value_name = "FEATURE", requires = "reasons")]
    withhold: Vec<String>,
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
    wordings: Vec<Wording>,
    withheld: Vec<String>,
}

/// One entry of the file of wordings.
struct Wording {
    feature: Arc<str>,
    reason: Option<Arc<str>>,
    high: Option<Arc<str>>,
    low: Option<Arc<str>>,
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
        Request::new(top, adverse, self.path(), &self.withhold).map(Some)
    }
}

fn read_wordings(path: &Path) -> Result<Vec<Wording>> {
    let file = Source::open(path).map_err(without_options)?;
    let mut reader = CsvReader::new().missing_markers([""; 0]).match_case(true);
    // A header that cannot be read is reported below, with the columns that are needed.
    let header = file.header(&reader).unwrap_or_default();
    let is_there = |name: &&str| header.iter().any(|own| own.trim().eq_ignore_ascii_case(name));
    let forms = ["high", "low"].into_iter().filter(is_there);
    let names = Vec::from_iter(["feature", "reason"].into_iter().chain(forms));
    reader = names.iter().fold(reader.only(&names), |r, name| r.kind(name, Kind::Categorical));
    let (read, _) = file.read(&reader).map_err(without_options)?;
    let columns = read.table.schema().columns();
    let wording = |(index, row): (usize, &[f64])| {
        let [feature, reason, high, low] = ["feature", "reason", "high", "low"].map(|name| {
            let column = names.iter().position(|own| *own == name)?;
            let Value::Text(text) = columns[column].value(row[column]) else { return None };
            Some(text)
        });
        match feature.filter(|_| reason.is_some() || high.is_some() || low.is_some()) {
            Some(feature) => Ok(Wording { feature, reason, high, low }),
            None => {
                bail!("{}: entry {} lacks its feature or its reason", path.display(), index + 1)
            }
        }
    };
    read.table.rows().map(|row| row.cells()).enumerate().map(wording).collect()
}

impl Request {
    pub fn new(
        top: usize,
        adverse: Adverse,
        wording: Option<&Path>,
        withheld: &[String],
    ) -> Result<Self> {
        let wordings = wording.map(read_wordings).transpose().context("--wording")?;
        Ok(Self { top, adverse, wordings: wordings.unwrap_or_default(), withheld: withheld.into() })
    }

    /// Reason codes for the output of `first`.
    pub fn codes(&self, first: &Explanation) -> ReasonCodes {
        let output = first.attribution().map_or("", |shares| &shares.output);
        let codes = ReasonCodes::new(output, self.adverse).top(self.top).withhold(&self.withheld);
        self.wordings.iter().fold(codes, |codes, Wording { feature, reason, high, low }| {
            codes
                .with(reason.as_deref(), |codes, text| codes.reason(text, [feature]))
                .with(high.as_deref(), |codes, text| codes.high(text, [feature]))
                .with(low.as_deref(), |codes, text| codes.low(text, [feature]))
        })
    }
}
