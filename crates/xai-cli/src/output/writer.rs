//! Writing records one at a time in the chosen format.

use std::{io::Write, path::Path, sync::Arc};

use anyhow::Result;
use indicatif::HumanCount;
use xai_core::{Outputs, Record, Scale};
use xai_report::{
    CsvError, CsvWriter, HtmlReport, Plot, ReasonCodes, Reasons,
    internal::{Figure, outputs_left_out, shapley_reasons},
};

#[cfg(feature = "parquet")]
use super::parquet::Parquet;
use super::{
    Destination, Format, OutputFlags, ReasonFlags,
    plot::{require_place_for_png, write_picture},
    reasons::Request,
    require_known_extension,
    text::Text,
};
use crate::{
    console::{self, Console},
    flag_values::With,
};

pub struct Writer {
    view: View,
    request: Option<Request>,
    codes: Option<ReasonCodes>,
    /// The model's outputs if they are known, and those of them that were written.
    outputs: Option<(Outputs, Vec<Arc<str>>)>,
    written: u64,
    doubtful: u64,
    flagged: u64,
}

enum View {
    Table(Destination, Text),
    Jsonl(Destination),
    Csv(Box<CsvWriter<Destination>>),
    Html(Destination, Box<HtmlReport>),
    Picture {
        out: Destination,
        figure: Box<Figure>,
        plot: Plot,
        is_png: bool,
    },
    #[cfg(feature = "parquet")]
    Parquet(Box<Parquet>),
}

impl Writer {
    pub fn open<'a>(
        flags: &OutputFlags,
        reasons: &'a ReasonFlags,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        flags.check(reasons)?;
        let picker = flags.picker()?;
        let out =
            Destination::open(flags.out.as_deref(), inputs.into_iter().chain(reasons.path()))?;
        require_known_extension(flags.format, flags.out.as_deref())?;
        let view = match flags.format() {
            Format::Table => View::Table(out, Text::new(flags.top, picker)),
            Format::Jsonl => View::Jsonl(out),
            Format::Csv => View::Csv(CsvWriter::new(out).into()),
            #[cfg(feature = "parquet")]
            Format::Parquet => View::Parquet(Parquet::new(out, flags.out.as_deref())?.into()),
            format @ (Format::Svg | Format::Png) => {
                let is_png = format == Format::Png;
                if is_png {
                    require_place_for_png(flags.out.as_deref())?;
                }
                let plot = flags.plot.look.plot(flags.top, flags.title.as_deref());
                View::Picture { out, figure: flags.plot.figure()?.into(), plot, is_png }
            }
            Format::Html => {
                let report = HtmlReport::new(flags.title.as_deref().unwrap_or("Explanations"))
                    .with(flags.top, HtmlReport::top)
                    .with(flags.pick, HtmlReport::pick)
                    .with(flags.pick_features, HtmlReport::pick_features)
                    .with(flags.row_sections.map(usize::from), HtmlReport::row_sections);
                View::Html(out, report.into())
            }
        };
        Ok(Self {
            view,
            request: reasons.request()?,
            codes: None,
            outputs: None,
            written: 0,
            doubtful: 0,
            flagged: 0,
        })
    }

    /// Adds a line under a page's title. The other formats have no place for it.
    pub fn fact(&mut self, name: &str, value: impl ToString) {
        self.edit_page(|page| page.fact(name, value));
    }

    /// Has the results say which of these outputs they leave out. A page or a plot always does, since
    /// its reader did not see the flags. A terminal does if a regression's output was not `chosen`.
    pub fn expect_outputs(&mut self, outputs: &Outputs, chosen: bool) {
        let is_for_others = matches!(self.view, View::Html(..) | View::Picture { .. });
        if is_for_others || (outputs.scale() == Scale::Value && !chosen) {
            self.outputs = Some((outputs.clone(), Vec::new()));
        }
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        if let Some(request) = self.request.take() {
            let codes = request.codes(&record.explanation);
            self.edit_page(|page| page.reason_codes(codes.clone()));
            self.codes = Some(codes);
        }
        let reasons = self
            .codes
            .as_ref()
            .map(|codes| shapley_reasons(codes, &record.explanation))
            .transpose()?;
        match (&mut self.view, &reasons) {
            (View::Table(out, text), _) => text.write(out, record, reasons.as_ref())?,
            (View::Jsonl(out), _) => writeln!(out, "{}", json_line(record, reasons.as_ref())?)?,
            (View::Csv(csv), None) => csv.write(record).map_err(unwrapped)?,
            (View::Csv(csv), Some(reasons)) => csv
                .write_reasons_with_id(record.row, reasons, record.id.as_deref())
                .map_err(unwrapped)?,
            (View::Html(_, page), _) => page.push(record)?,
            (View::Picture { figure, .. }, _) => figure.push(record)?,
            #[cfg(feature = "parquet")]
            (View::Parquet(parquet), _) => parquet.write(record, reasons.as_ref())?,
        }
        if let Some(((_, shown), shares)) =
            self.outputs.as_mut().zip(record.explanation.attribution())
            && !shown.contains(&shares.output)
        {
            shown.push(shares.output.clone());
        }
        let warned = !record.explanation.run().warnings.is_empty();
        self.written += 1;
        self.flagged += u64::from(reasons.as_ref().is_some_and(Reasons::is_flagged));
        self.doubtful += u64::from(warned || reasons.is_some_and(|reasons| !reasons.is_settled()));
        Ok(())
    }

    /// Sends on what is buffered, so that a progress bar is not drawn into the middle of a line.
    pub fn flush(&mut self) -> Result<()> {
        match &mut self.view {
            View::Table(out, _) | View::Jsonl(out) => Ok(out.flush()?),
            View::Csv(csv) => csv.flush().map_err(unwrapped),
            View::Html(..) | View::Picture { .. } => Ok(()),
            #[cfg(feature = "parquet")]
            View::Parquet(_) => Ok(()),
        }
    }

    pub fn finish(self, console: &Console) -> Result<()> {
        console.end_progress();
        let left_out = self.outputs.as_ref().and_then(|(all, shown)| {
            let is_shown = |name: &str| shown.iter().any(|own| **own == *name);
            outputs_left_out(all.names(), all.scale(), is_shown, "see --class and --all-classes")
        });
        if !matches!(self.view, View::Html(..) | View::Picture { .. }) {
            left_out.iter().for_each(|note| console::say("note", note));
        }
        let out = match self.view {
            View::Table(mut out, text) => text.finish(&mut out).map(|()| out)?,
            View::Jsonl(out) => out,
            View::Csv(csv) => csv.finish().map_err(unwrapped)?,
            #[cfg(feature = "parquet")]
            View::Parquet(parquet) => parquet.finish()?,
            View::Picture { mut out, figure, plot, is_png } => {
                write_picture(&mut out, &figure.draw(&plot, left_out)?, is_png).map(|()| out)?
            }
            View::Html(mut out, page) => {
                let page = console
                    .notes()
                    .iter()
                    .chain(&left_out)
                    .fold(*page, |page, note| page.note(note));
                out.write_all(page.render()?.as_bytes()).map(|()| out)?
            }
        };
        out.complete()?;
        if self.flagged > 0 {
            let (flagged, written) = (HumanCount(self.flagged), HumanCount(self.written));
            let what = "a withheld reason would or could have been listed";
            console::say(
                "warning",
                format_args!("{flagged} of {written} rows are flagged: {what}"),
            );
        }
        if self.doubtful > 0 {
            let (doubtful, written) = (HumanCount(self.doubtful), HumanCount(self.written));
            let what = if self.codes.is_some() { "warnings or doubts" } else { "warnings" };
            console::say(
                "warning",
                format_args!("there are {what} on {doubtful} of {written} results"),
            );
        }
        Ok(())
    }

    fn edit_page(&mut self, edit: impl FnOnce(HtmlReport) -> HtmlReport) {
        if let View::Html(_, page) = &mut self.view {
            **page = edit(std::mem::replace(page, HtmlReport::new("")));
        }
    }
}

/// The reasons are a further field, so that the line still reads as a record.
fn json_line(record: &Record, reasons: Option<&Reasons>) -> Result<String> {
    let mut fields = serde_json::Map::new();
    if let Some(reasons) = reasons {
        fields.insert("reason_codes".into(), serde_json::to_value(reasons)?);
    }
    Ok(record.to_json_with(fields))
}

/// Lays an I/O error bare, so that a closed pipe is known as one.
pub fn unwrapped(error: CsvError) -> anyhow::Error {
    match error {
        CsvError::Io(error) => error.into(),
        other => other.into(),
    }
}
