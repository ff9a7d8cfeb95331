//! `cargo xtask compare`. The jobs themselves are in Python, in xtask/compare.

mod comparison;
mod environments;
mod figures;
mod jobs;
mod lines;
mod machine;
mod report;
mod studies;
mod summary;
mod tables;
mod targets;
#[cfg(test)]
mod tests;

use std::{
    env,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, Result, ensure};

use crate::{page, section::Section};
use environments::Environments;
use jobs::{Job, Run, Workload};
use report::Results;

const HOW_TO_GET_ADULT: &str = "pass --adult FILE, or set XAI_DATA_DIR to a folder with adult.csv. \
    It is adult.data of the Adult set in the UCI Machine Learning Repository, below the header line \
    that docs/performance.md gives";

#[derive(clap::Args)]
pub struct Options {
    /// Python 3.12 or later, from which the peers' environments are made on the first run
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    python: PathBuf,
    /// The Adult data, with german.csv beside it [default: adult.csv in XAI_DATA_DIR]
    #[arg(long, value_name = "FILE")]
    adult: Option<PathBuf>,
    /// Check on a few rows that everything runs and agrees; the times mean little
    #[arg(long)]
    quick: bool,
    /// Run only these jobs, and keep the earlier results of the others
    #[arg(long, value_name = "JOB", value_delimiter = ',')]
    only: Vec<Job>,
    /// Run only these workloads, and keep the earlier results of the others
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    workload: Vec<Workload>,
    /// Measure processor time, for tuning on a busy machine; two threads then show no gain
    #[arg(long, conflicts_with = "quick")]
    cpu_time: bool,
    /// Run nothing, and write the tables from the kept results
    #[arg(long, conflicts_with_all = ["only", "workload"])]
    tables_only: bool,
    /// Where the environments, models and results go [default: target/compare]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Also rewrite the table of docs/performance.md, which needs the results of every job
    #[arg(long, conflicts_with_all = ["quick", "cpu_time"])]
    write_docs: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let out = options.out.clone().unwrap_or_else(|| crate::workspace_root().join("target/compare"));
    let out = std::path::absolute(out)?;
    let kind = match options {
        Options { quick: true, .. } => "quick",
        Options { cpu_time: true, .. } => "cpu-time",
        _ => "full",
    };
    let folder = out.join("results").join(kind);
    let failed = if options.tables_only { Vec::new() } else { measure(options, &out, &folder)? };

    let results = Results::read(&folder)?;
    ensure!(!results.reports.is_empty(), "there are no results in {}", folder.display());
    let mut sections = tables::all(&results);
    let of_studies = studies::tables(&results);
    let targets = (!of_studies.is_empty()).then(|| studies::targets(&results));
    sections.extend(of_studies.into_iter().chain(targets));
    sections.push(summary::table(&results));
    for section in &sections {
        // A reader that has gone, such as `head`, must not cost the files.
        let _ = writeln!(io::stdout(), "{}", section.to_text()?);
    }
    let markdown = sections.iter().map(Section::to_markdown).collect::<Result<Vec<_>>>()?;
    page::write(&folder.join("results.md"), &markdown.join("\n"))?;
    eprintln!("The results are in {}", folder.display());

    let failures = results.failures();
    ensure!(failures.is_empty(), "the answers do not agree:\n  {}", failures.join("\n  "));
    ensure!(
        failed.is_empty(),
        "these runs failed: {}. The other results are kept; redo a run with --only JOB --workload NAME",
        failed.join(", ")
    );
    if options.write_docs {
        summary::write(&crate::workspace_root().join("docs/performance.md"), &results)?;
    }
    Ok(())
}

/// Returns the runs that failed. A whole comparison is long, so one failure does not stop the rest.
fn measure(options: &Options, out: &Path, folder: &Path) -> Result<Vec<String>> {
    let wanted = |run: &Run| {
        (options.only.is_empty() || options.only.contains(&run.job))
            && (options.workload.is_empty() || options.workload.contains(&run.workload))
    };
    let runs: Vec<Run> = Run::all().filter(wanted).collect();
    ensure!(!runs.is_empty(), "none of these jobs applies to these workloads");
    let adult = find_adult(options.adult.clone())?;
    let environments = Environments::prepare(out, &options.python)?;
    let models = out.join("workloads");
    page::create_folder(&models)?;
    page::create_folder(folder)?;

    let (started, context) = (Instant::now(), machine::describe());
    let produce = |run: Run| {
        let mut command = run.command(&environments);
        command.arg("--adult").arg(&adult).arg("--models").arg(&models);
        if run.job == Job::Reading {
            command.envs(environments::readers(out, &options.python)?);
        }
        command.args(options.quick.then_some("--quick"));
        command.args(options.cpu_time.then_some("--cpu-time"));
        report::produce(&mut command, &run.file_in(folder), &context)
    };
    let mut failed = Vec::new();
    for run in runs {
        eprintln!("[{:4.0} s] {run}", started.elapsed().as_secs_f64());
        if let Err(error) = produce(run) {
            eprintln!("{run} failed: {error:#}");
            failed.push(run.to_string());
        }
    }
    eprintln!("Measured in {:.0} s", started.elapsed().as_secs_f64());
    Ok(failed)
}

fn find_adult(given: Option<PathBuf>) -> Result<PathBuf> {
    let in_folder = || Some(Path::new(&env::var_os("XAI_DATA_DIR")?).join("adult.csv"));
    let path = given.or_else(in_folder);
    let path = path.with_context(|| format!("the Adult data is needed: {HOW_TO_GET_ADULT}"))?;
    ensure!(path.is_file(), "there is no file {}: {HOW_TO_GET_ADULT}", path.display());
    Ok(std::path::absolute(path)?)
}
