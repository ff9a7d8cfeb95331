//! From records to a table, JSON lines, CSV, Parquet, a page or a plot.

mod destination;
#[cfg(feature = "onnx")]
mod image;
#[cfg(feature = "parquet")]
mod parquet;
pub mod plot;
mod reasons;
mod reference;
mod text;
mod writer;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use xai_core::internal::pick::{DEFAULT_TOP_FEATURES, Picker};

#[cfg(feature = "onnx")]
pub use self::image::ImageWriter;
pub use self::{
    destination::Destination,
    reasons::{ReasonFlags, Request as ReasonRequest},
    reference::state_reference,
    writer::{Writer, unwrapped},
};
use crate::{
    failure::{require_usage, usage},
    flag_values::{count, spelling},
};

#[derive(Args, Default)]
#[command(next_help_heading = "Results")]
pub struct OutputFlags {
    /// How to write the results [default: as --out ends in .jsonl, .csv, .parquet, .html, .svg or .png, else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, once the results are complete [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// table, html, svg, png: how many features get a line of their own [default: 10]
    #[arg(long, value_name = "N", value_parser = count())]
    top: Option<usize>,
    /// html, svg, png: the title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// html: how many explanations are shown one by one [default: 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=10_000))]
    row_sections: Option<u16>,
    /// table, html: pick up to N rows that together show the most of the model
    #[arg(long, value_name = "N", value_parser = count())]
    pick: Option<usize>,
    /// How many features each row keeps for --pick [default: 5]
    #[arg(long, value_name = "N", value_parser = count(), requires = "pick")]
    pick_features: Option<usize>,
    #[command(flatten)]
    plot: plot::PlotFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Jsonl,
    Csv,
    Html,
    #[cfg(feature = "parquet")]
    Parquet,
    Svg,
    Png,
}

impl OutputFlags {
    /// An HTML page, whatever the file's extension.
    pub fn page(out: &Path, title: &str) -> Self {
        Self {
            format: Some(Format::Html),
            out: Some(out.into()),
            title: Some(title.into()),
            ..Self::default()
        }
    }

    pub fn picks(&self) -> bool {
        self.pick.is_some()
    }

    fn format(&self) -> Format {
        self.format.or_else(|| format_of(self.out.as_deref()?)).unwrap_or(Format::Table)
    }

    /// The picker that `--pick` asks for.
    fn picker(&self) -> Result<Option<Picker>> {
        let features = self.pick_features.unwrap_or(DEFAULT_TOP_FEATURES);
        self.pick.map(|rows| Picker::new(rows, features)).transpose().map_err(usage)
    }

    /// Refuses a flag that the format has no use for.
    fn check(&self, reasons: &ReasonFlags) -> Result<()> {
        let format = self.format();
        let is_plot = matches!(format, Format::Svg | Format::Png);
        let of_plot = self.plot.given();
        let flags = [
            (of_plot.unwrap_or_default(), of_plot.is_some(), is_plot),
            ("--reasons", reasons.are_wanted(), !is_plot),
            (
                "--top",
                self.top.is_some(),
                is_plot || matches!(format, Format::Table | Format::Html),
            ),
            ("--pick", self.pick.is_some(), matches!(format, Format::Table | Format::Html)),
            ("--title", self.title.is_some(), is_plot || format == Format::Html),
            ("--row-sections", self.row_sections.is_some(), format == Format::Html),
        ];
        for (flag, given, applies) in flags {
            let fault = format!("{flag} does not apply to --format {}", spelling(&format));
            require_usage(applies || !given, fault)?;
        }
        let picks_reasons = self.pick.is_some() && format == Format::Table && reasons.are_wanted();
        require_usage(!picks_reasons, "--pick does not apply to a table of reasons")?;
        let tops_reasons = self.top.is_some() && format == Format::Table && reasons.are_wanted();
        require_usage(!tops_reasons, "--top does not apply to a table of reasons; use --reasons N")
    }
}

/// The format that a file's extension names.
pub fn format_of<F: ValueEnum>(path: &Path) -> Option<F> {
    F::from_str(path.extension()?.to_str()?, true).ok()
}

/// Refuses to put plain text under a name that promises something else, such as a workbook.
pub fn require_known_extension<F: ValueEnum>(stated: Option<F>, out: Option<&Path>) -> Result<()> {
    let Some(out) = out.filter(|out| stated.is_none() && format_of::<F>(out).is_none()) else {
        return Ok(());
    };
    require_usage(
        out.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("txt")),
        format_args!(
            "--out {}: its extension names no format that this command writes; choose another, or give --format",
            out.display()
        ),
    )
}
