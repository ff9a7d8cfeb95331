//! `xai evaluate`.

mod advice;
mod findings;
mod sample;
mod tables;

use std::{io::Write, path::PathBuf, time::Instant};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use indicatif::HumanCount;
use xai_core::{ExplainOptions, Explainer, Target};
use xai_methods::{Answer, Method, Request, Subject};

use self::{findings::Judge, sample::Sample};
use crate::{
    console::Console,
    failure::require_usage,
    input::{InputFlags, Inputs},
    method::{self, OutputScale, Settings, method_parser},
    output::{Destination, format_of, require_known_extension},
};

#[derive(Args)]
pub struct Evaluate {
    /// The methods to compare; may be repeated [default: all that apply]
    #[arg(long, value_delimiter = ',', value_parser = method_parser())]
    method: Vec<Method>,
    /// The scale to work on [default: margin for boosted trees, else the model's own]
    #[arg(long, value_name = "SCALE")]
    output: Option<OutputScale>,
    /// How many of the rows are drawn at random
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(2..=1000))]
    sample: u16,
    /// How to write the results [default: jsonl if --out ends in that, else table]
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
    Jsonl,
}

impl Evaluate {
    /// Whether a flag that this command shares with others has no use here, and so stays out of its help.
    pub fn has_no_use_for(flag: &str) -> bool {
        let mut users =
            Method::ALL.iter().filter(|method| method.flags().contains(&flag)).peekable();
        users.peek().is_some() && !users.any(|&method| can_judge(method))
    }

    pub fn run(&self) -> Result<()> {
        crate::failure::require_usage(
            self.method.iter().all(|&method| can_judge(method)),
            "--method counterfactuals has nothing to evaluate: the model itself confirms each answer",
        )?;
        require_known_extension(self.format, self.out.as_deref())?;
        let mut out = Destination::open(self.out.as_deref(), self.input.paths())?;
        let console = &mut Console::new();
        let inputs = self.input.load(&[], console)?;
        // The curves follow the class with the highest score, so the model's own labels stay out.
        let fault = "--cutoff does not apply: evaluate follows the class with the highest score";
        require_usage(!self.input.has_cutoff(), fault)?;
        let scores = method::with_graph(method::scores(&inputs.model), &inputs);
        let subject = method::on_scale(&scores, self.output)?;
        let methods = self.methods(&subject, console);
        // The seed also draws the rows, so it applies whatever the methods.
        self.settings.require_use_by(&methods, &["seed"])?;
        let seed = self.settings.seed()?;
        let sample = Sample::draw(&inputs, self.sample.into(), seed, console)?;

        let passes = 1 + methods.iter().map(|&method| 1 + Judge::passes(method)).sum::<usize>();
        let monitor = console.progress("Evaluating", Some((passes * sample.table.len()) as u64));
        // A rule is always about the predicted class, so the other methods must be too.
        let target =
            if subject.outputs().is_classifier() { Target::Predicted } else { Target::Auto };
        // All are built first, so that a bad setting is refused before the slow work.
        let build = |&method: &Method| {
            let (request, start) = (self.settings.request(method, &target)?, Instant::now());
            let explainer =
                method::prepare(&request, &subject, inputs.population(), monitor.clone())
                    .map_err(|error| inputs.blame(error))?;
            Ok((method, explainer, start.elapsed()))
        };
        let explainers = methods.iter().map(build).collect::<Result<Vec<_>>>()?;
        let judge = Judge::new(&subject, &inputs.reference, &sample.table, seed, monitor)?;
        let mut findings = Vec::new();
        for (method, explainer, building) in explainers {
            let start = Instant::now();
            let explained = explainer.explain_rows(&sample.table, &ExplainOptions::default());
            let explanations = explained.context(method)?.concat();
            findings.push(judge.findings(method, &explanations, building + start.elapsed())?);
        }
        console.end_progress();
        console.count_skipped();

        match self.format.or_else(|| format_of(self.out.as_deref()?)).unwrap_or(Format::Table) {
            Format::Table => {
                let heading = heading(&inputs, &subject, &sample);
                writeln!(out, "{}", tables::render(&heading, &findings)?)?;
            }
            Format::Jsonl => {
                for findings in &findings {
                    writeln!(out, "{}", serde_json::to_string(findings)?)?;
                }
            }
        }
        out.complete()
    }

    fn methods(&self, subject: &Subject, console: &mut Console) -> Vec<Method> {
        let mut methods = self.method.clone();
        if methods.is_empty() {
            for &method in Method::ALL.iter().filter(|&&method| can_judge(method)) {
                match Request::new(method).obstacle(subject) {
                    Some(obstacle) => {
                        console.note(format_args!("{method} is left out: {obstacle}"))
                    }
                    None => methods.push(method),
                }
            }
        }
        methods.sort();
        methods.dedup();
        methods
    }
}

fn can_judge(method: Method) -> bool {
    method.answer() != Answer::Change
}

fn heading(inputs: &Inputs, subject: &Subject, sample: &Sample) -> String {
    let (outputs, drawn) = (subject.outputs(), sample.table.len());
    let what = if outputs.is_classifier() {
        format!("the {} of each row's predicted class", subject.scale())
    } else {
        format!("the output {:?}", outputs.names()[0])
    };
    let rows = if drawn as u64 == sample.out_of {
        format!("all {drawn} rows")
    } else {
        format!("{drawn} rows drawn at random from {}", HumanCount(sample.out_of))
    };
    format!(
        "Explanations of {what}, for {rows}, compared with {}. Ranges are 95% intervals.",
        inputs.reference_name
    )
}
