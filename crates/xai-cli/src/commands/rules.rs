//! `xai rules`.

use std::{io::Write, path::PathBuf, sync::Arc};

use anyhow::Result;
use clap::{Args, ValueEnum};
use xai_core::{Model, Target};
use xai_methods::Method;
use xai_report::{Terminal, internal::REFERENCE_SETTING, rule_set_page};

use crate::{
    console::Console,
    failure::{in_flag, require_usage},
    input::InputFlags,
    method::{self, Settings},
    output::{Destination, format_of, require_known_extension},
};

#[derive(Args)]
pub struct Rules {
    /// The class whose decisions the rules should cover
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    class: String,
    /// The most rules
    #[arg(long, value_name = "N", default_value_t = 5)]
    max_rules: usize,
    /// How to write the rules [default: as --out ends in .json or .html, else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, once the results are complete [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
    Html,
}

impl Rules {
    /// Whether a flag that this command shares with others has no use here, and so stays out of its help.
    pub fn has_no_use_for(flag: &str) -> bool {
        let is_setting = Method::ALL.iter().any(|method| method.flags().contains(&flag));
        ["rows", "sampling", "beam_width", "level_sets"].contains(&flag)
            || (is_setting && !Method::Anchors.flags().contains(&flag))
    }

    pub fn run(&self) -> Result<()> {
        require_known_extension(self.format, self.out.as_deref())?;
        self.settings.require_use_by(&[Method::Anchors], &[])?;
        require_usage(
            self.input.rows.is_none(),
            "--rows does not apply: the rules are tested on held-out rows of --data",
        )?;
        let fault = "--reference-predicted does not apply: rules are tested on rows of every class";
        require_usage(self.input.reference.given() != Some("--reference-predicted"), fault)?;
        let mut out = Destination::open(self.out.as_deref(), self.input.paths())?;
        let console = &mut Console::new();
        let inputs = self.input.load(&[], console)?;
        let subject = method::on_scale(&inputs.shipped, None)?;
        let mut request = self.settings.request(Method::Anchors, &Target::Auto)?;
        if self.settings.get("sampling").is_none() {
            request = request.with("sampling", "realistic")?;
        }
        let monitor = console.progress("Searching", None);
        let explainer = method::prepare(&request, &subject, inputs.population(), monitor)
            .map_err(|error| inputs.blame(error))?;
        inputs.model.outputs().index_of(&self.class).map_err(in_flag("--class"))?;
        let mut set = explainer
            .anchors()?
            .rule_set(&self.class, self.max_rules)
            .map_err(method::with_flag_named)?;
        set.run.warnings.extend(explainer.reference_warning());
        Arc::make_mut(&mut set.run.settings)
            .insert(REFERENCE_SETTING.into(), inputs.reference_name);
        console.end_progress();
        console.count_skipped();

        let written = match self
            .format
            .or_else(|| format_of(self.out.as_deref()?))
            .unwrap_or(Format::Table)
        {
            Format::Table => Terminal::new().rule_set(&set)?,
            Format::Json => serde_json::to_string(&set)?,
            Format::Html => rule_set_page(&set, &format!("When the model decides {}", set.label))?,
        };
        writeln!(out, "{written}")?;
        out.complete()
    }
}
