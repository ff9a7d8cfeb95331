//! The workspace's own tasks, run as `cargo xtask`.

mod compare;
mod page;
mod reproduce;
mod section;

use std::{path::Path, process::ExitCode};

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Redo the experiments of Skluzáček (2020), and compare the default methods with them
    Reproduce(reproduce::Options),
    /// Measure our explainers beside other packages, on the same models and rows
    Compare(compare::Options),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Reproduce(options) => reproduce::run(&options),
        Task::Compare(options) => compare::run(&options),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
