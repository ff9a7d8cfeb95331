//! How a review, or one part of it, is written.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::{Args, ValueEnum};
use xai_core::review::Finding;
use xai_report::{Terminal, internal::FindingTable, review_page};

use crate::{
    failure::require_usage,
    flag_values::{With, count},
    output::{
        Destination, format_of,
        plot::{LookFlags, require_place_for_png, write_picture},
        require_known_extension,
    },
};

#[derive(Args)]
#[command(next_help_heading = "Results")]
pub struct OutputFlags {
    /// How to write the results [default: as --out ends in .html, .json, .csv, .svg or .png, else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, once the results are complete [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// table, svg, png: how many features get a line of their own [default: 10]
    #[arg(long, value_name = "N", value_parser = count())]
    top: Option<usize>,
    /// html, svg, png: the title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    look: LookFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Table,
    Html,
    Json,
    Csv,
    Svg,
    Png,
}

impl OutputFlags {
    fn format(&self) -> Format {
        self.format.or_else(|| format_of(self.out.as_deref()?)).unwrap_or(Format::Table)
    }

    /// Checks the flags against each other, and opens the destination.
    pub fn open<'a>(
        &self,
        is_one_part: bool,
        inputs: impl Iterator<Item = &'a Path>,
    ) -> Result<Destination> {
        require_known_extension(self.format, self.out.as_deref())?;
        let format = self.format();
        let is_picture = matches!(format, Format::Svg | Format::Png);
        let fault = "csv, svg and png hold one part of a review; choose it with --part";
        require_usage(is_one_part || !(is_picture || format == Format::Csv), fault)?;
        let unused = (self.look.given().filter(|_| !is_picture))
            .or(self.top.filter(|_| !is_picture && format != Format::Table).map(|_| "--top"))
            .or(self
                .title
                .as_ref()
                .filter(|_| !is_picture && format != Format::Html)
                .map(|_| "--title"));
        let fault = format_args!("{} does not apply to this format", unused.unwrap_or_default());
        require_usage(unused.is_none(), fault)?;
        if format == Format::Png {
            require_place_for_png(self.out.as_deref())?;
        }
        Destination::open(self.out.as_deref(), inputs)
    }

    /// `title` and `notes` are for a page.
    pub fn write(
        &self,
        mut out: Destination,
        finding: &Finding,
        title: &str,
        notes: &[String],
    ) -> Result<()> {
        let own_title = self.title.as_deref();
        match self.format() {
            Format::Table => writeln!(
                out,
                "{}",
                Terminal::new().with(self.top, Terminal::top).finding(finding, None)?
            )?,
            Format::Html => {
                writeln!(out, "{}", review_page(finding, own_title.unwrap_or(title), notes)?)?
            }
            Format::Json => writeln!(out, "{}", finding.to_json())?,
            Format::Csv => {
                // A table of numbers has no place for what qualifies them.
                let scope = finding.scope();
                scope
                    .run
                    .warnings
                    .iter()
                    .for_each(|warning| crate::console::say("warning", warning));
                FindingTable::of(finding)?.write_csv(&mut out)?;
            }
            format @ (Format::Svg | Format::Png) => {
                let picture = self.look.plot(self.top, own_title).finding(finding, None)?;
                write_picture(&mut out, &picture, format == Format::Png)?;
            }
        }
        out.complete()
    }
}
