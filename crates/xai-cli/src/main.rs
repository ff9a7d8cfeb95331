//! The `xai` command. `docs/command-line.md` in the repository is its manual.

mod commands;
mod console;
mod failure;
mod flag_values;
mod input;
mod method;
mod output;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::commands::{Decision, Demo, Evaluate, Explain, Interactions, Report, Review, Rules};

/// Explain the predictions of an XGBoost, LightGBM, CatBoost or ONNX model on a table.
#[derive(Parser)]
#[command(name = "xai", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to work on; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "Resources")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Explain each row's prediction
    Explain(Box<Explain>),
    /// Write one page for one person: the decision, its reasons, and what would change it
    #[command(mut_args = |flag| if Decision::has_no_use_for(flag.get_id().as_str()) { flag.hide(true) } else { flag })]
    Decision(Box<Decision>),
    /// Measure how faithful each method is to your model
    #[command(mut_args = |flag| if Evaluate::has_no_use_for(flag.get_id().as_str()) { flag.hide(true) } else { flag })]
    Evaluate(Box<Evaluate>),
    /// Find the pairs of features that act together, from exact interaction values
    Interactions(Box<Interactions>),
    /// Find a few rules that together cover most decisions for a class
    #[command(mut_args = |flag| if Rules::has_no_use_for(flag.get_id().as_str()) { flag.hide(true) } else { flag })]
    Rules(Box<Rules>),
    /// Write one page about a whole model: effects, importance, interactions, groups and versions
    #[command(mut_args = |flag| if Review::has_no_use_for(flag.get_id().as_str()) { flag.hide(true) } else { flag })]
    Review(Box<Review>),
    /// Draw stored explanations as a table, CSV, Parquet, an HTML page or a plot
    Report(Box<Report>),
    /// Write a page about a model fitted to built-in data
    Demo(Demo),
}

fn main() -> ExitCode {
    run(Cli::parse()).map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS)
}

fn run(cli: Cli) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.map_or(0, usize::from))
        .build_global()?;
    match cli.command {
        Command::Explain(command) => command.run(),
        Command::Decision(command) => command.run(),
        Command::Evaluate(command) => command.run(),
        Command::Interactions(command) => command.run(),
        Command::Rules(command) => command.run(),
        Command::Review(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Demo(command) => command.run(),
    }
}
