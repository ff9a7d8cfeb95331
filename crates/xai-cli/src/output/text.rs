//! Explanations for a terminal, with a summary after several.

use std::{collections::BTreeMap, io::Write};

use anyhow::{Context, Result};
use xai_core::{
    Record,
    internal::{
        pick::Picker,
        text::{printable, row_label},
    },
};
use xai_report::{
    Reasons, Summary, Terminal,
    internal::{is_of_parts, reference_of},
};

use crate::flag_values::With;

/// More summaries than this would not be read, and each holds a sample of rows.
const MOST_SUMMARIES: usize = 20;

pub struct Text {
    terminal: Terminal,
    /// By method, output and scale.
    summaries: BTreeMap<[String; 3], Summary>,
    reference: Option<String>,
    separator: &'static str,
    /// If there is one, its pick is written in place of the rows.
    picker: Option<Box<Picker>>,
}

impl Text {
    pub fn new(top: Option<usize>, picker: Option<Picker>) -> Self {
        let terminal = Terminal::new().with(top, Terminal::top);
        Self {
            terminal,
            summaries: BTreeMap::new(),
            reference: None,
            separator: "",
            picker: picker.map(Box::new),
        }
    }

    pub fn write(
        &mut self,
        out: &mut impl Write,
        record: &Record,
        reasons: Option<&Reasons>,
    ) -> Result<()> {
        // Under a pick too, since a summary refuses another model or reference group.
        if reasons.is_none() {
            self.summarise(record)?;
        }
        if let Some(picker) = &mut self.picker {
            let shares = record.explanation.attribution();
            picker.push_with_id(
                record.row,
                record.id.as_deref(),
                shares.context(
                    "a pick needs attributions, and an anchor has none, nor has a counterfactual",
                )?,
            )?;
            return self.state_reference(out, record);
        }
        let body = match reasons {
            Some(reasons) => reasons.to_string(),
            None => self.terminal.explanation(&record.explanation)?,
        };
        write!(out, "{}", std::mem::replace(&mut self.separator, "\n"))?;
        if reasons.is_none() {
            self.state_reference(out, record)?;
        }
        let row = row_label(record.row, record.id.as_deref());
        Ok(writeln!(out, "Row {row}\n{}", body.trim_end())?)
    }

    pub fn finish(self, out: &mut impl Write) -> Result<()> {
        if let Some(picker) = &self.picker {
            return Ok(writeln!(out, "{}", self.terminal.pick(&picker.pick()?)?)?);
        }
        for summary in self.summaries.values().filter(|summary| summary.row_count() > 1) {
            writeln!(out, "\n{}", self.terminal.summary(summary)?)?;
        }
        Ok(())
    }

    fn state_reference(&mut self, out: &mut impl Write, record: &Record) -> Result<()> {
        let reference = reference_of(record.explanation.run());
        if reference != self.reference.as_deref() {
            self.reference = reference.map(Into::into);
            let group = printable(reference.unwrap_or("no stated group"));
            writeln!(out, "Compared with {group}.\n")?;
        }
        Ok(())
    }

    fn summarise(&mut self, record: &Record) -> Result<()> {
        let shares = record.explanation.attribution().filter(|shares| !is_of_parts(shares));
        let Some(shares) = shares else { return Ok(()) };
        let key =
            [shares.run.method.to_string(), shares.output.to_string(), shares.scale.to_string()];
        if self.summaries.len() < MOST_SUMMARIES || self.summaries.contains_key(&key) {
            self.summaries.entry(key).or_default().push(record)?;
        }
        Ok(())
    }
}
