//! `xai report`.

use std::{
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use xai_core::{Explanation, Record, Scale, internal::kind::Kind};

use super::selection::Selection;
use crate::{
    console::Console,
    failure::require_usage,
    input::source,
    output::{OutputFlags, ReasonFlags, Writer},
};

const LONGEST_LINE: u64 = 64 << 20;

#[derive(Args)]
pub struct Report {
    /// Files that `xai explain --format jsonl` wrote, or - for standard input
    #[arg(required = true, value_name = "JSONL")]
    files: Vec<PathBuf>,
    /// Only the explanations of this class or output
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    class: Option<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    results: OutputFlags,
    #[command(flatten)]
    reasons: ReasonFlags,
}

impl Report {
    pub fn run(&self) -> Result<()> {
        let paths = self.files.iter().map(PathBuf::as_path);
        let mut writer = Writer::open(&self.results, &self.reasons, paths)?;
        let console = &mut Console::new();
        let (mut unmet, mut shown, mut of_other_classes) = (self.selection.unmet(), 0_u64, 0_u64);
        for path in &self.files {
            for_each_record(path, |record| {
                if !self.selection.includes(record.row, record.id.as_deref()) {
                    return Ok(());
                }
                if !self.is_of_class(&record.explanation)? {
                    of_other_classes += 1;
                    return Ok(());
                }
                unmet.meet(record.row, record.id.as_deref());
                shown += 1;
                writer.write(&record)
            })?;
        }
        if of_other_classes > 0 {
            console
                .note(format_args!("explanations of other classes left out: {of_other_classes}"));
        }
        unmet.require_none()?;
        ensure!(shown > 0, "there is no explanation to show");
        writer.finish(console)
    }

    fn is_of_class(&self, explanation: &Explanation) -> Result<bool> {
        let shares = explanation.attribution();
        let Some(class) = &self.class else {
            let is_of_a_class = shares.is_some_and(|shares| shares.scale != Scale::Value);
            let fault = "--reasons needs --class, to say which class --adverse is about";
            return require_usage(!(is_of_a_class && self.reasons.are_wanted()), fault)
                .map(|()| true);
        };
        Ok(Kind::of(explanation).output() == class)
    }
}

fn for_each_record(path: &Path, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let (name, source) = source::open(path)?;
    let (mut source, mut line) = (BufReader::new(source), String::new());
    for number in 1_u64.. {
        let place = || format!("{name}, line {number}");
        line.clear();
        let length = source.by_ref().take(LONGEST_LINE).read_line(&mut line).with_context(place)?;
        if length == 0 {
            break;
        }
        ensure!((length as u64) < LONGEST_LINE, "{}: it is longer than 64 MiB", place());
        let json = line.trim_start_matches('\u{feff}').trim();
        if !json.is_empty() {
            let record = Record::from_json(json).with_context(place)?;
            visit(record).with_context(place)?;
        }
    }
    Ok(())
}
