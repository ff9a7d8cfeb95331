//! `cargo xtask reproduce`.

mod artificial;
mod chapter_one;
mod faithfulness;
mod files;
mod lab;
mod methods;
mod published;
mod subjects;
mod worked_row;

use std::{
    io::{self, Write},
    path::PathBuf,
    time::Instant,
};

use anyhow::{Result, ensure};
use xai_datasets::{Dataset, divorce};

use crate::{page, section::Section};
use lab::Lab;
use subjects::Subject;

const HOW_TO_GET_DIVORCE: &str =
    "pass --download, --divorce FILE, or set XAI_DATA_DIR to a folder with divorce.csv";

#[derive(clap::Args)]
pub struct Options {
    /// Explain only a few rows of each set
    #[arg(long)]
    quick: bool,
    /// The seed of the data, the models and the explainers
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The divorce data [default: divorce.csv in XAI_DATA_DIR, or the downloaded copy]
    #[arg(long, value_name = "FILE", conflicts_with = "download")]
    divorce: Option<PathBuf>,
    /// Fetch the divorce data, check its hash and cache it
    #[arg(long)]
    download: bool,
    /// Where the results go [default: target/reproduce]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Also rewrite the tables and figures of docs/reproduction.md
    #[arg(long, conflicts_with_all = ["quick", "seed"])]
    write_docs: bool,
}

/// The HTTPS client is slow to compile and needs a C compiler, so it is built only when it is used.
fn download_divorce() -> Result<()> {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args([
        "run",
        "--package=xai-datasets",
        "--features=download",
        "--example=download_divorce",
    ]);
    let status = cargo.current_dir(crate::workspace_root()).status()?;
    ensure!(status.success(), "the divorce data could not be downloaded");
    Ok(())
}

pub fn run(options: &Options) -> Result<()> {
    let started = Instant::now();
    if options.download {
        download_divorce()?;
    }
    let divorce = match &options.divorce {
        Some(path) => Some(divorce::read(path)?),
        None => divorce::find()?,
    };
    ensure!(
        divorce.is_some() || !options.write_docs,
        "--write-docs needs the divorce data, or its tables would be lost: {HOW_TO_GET_DIVORCE}"
    );
    let out =
        options.out.clone().unwrap_or_else(|| crate::workspace_root().join("target/reproduce"));
    page::create_folder(&out)?;

    let lab = Lab::new(options.seed, options.quick);
    let artificial = subjects::artificial(&lab)?;
    let mut sections = Vec::new();
    experiments(&lab, &artificial, divorce.as_ref(), |section| {
        // A reader that has gone, such as `head`, must not cost the files.
        let _ = writeln!(io::stdout(), "{}", section.to_text()?);
        sections.push(section);
        Ok(())
    })?;
    if divorce.is_none() {
        let _ = writeln!(io::stdout(), "The divorce data was not found: {HOW_TO_GET_DIVORCE}.");
    }

    files::write_results(&out, &lab, &sections)?;
    files::write_figures(&out, &artificial)?;
    if options.write_docs {
        let docs = crate::workspace_root().join("docs");
        page::rewrite_tables(&docs.join("reproduction.md"), &sections)?;
        files::write_figures(&docs.join("images"), &artificial)?;
    }
    eprintln!("Wrote {} in {:.0} s", out.display(), started.elapsed().as_secs_f64());
    Ok(())
}

fn experiments(
    lab: &Lab,
    artificial: &[Subject],
    divorce: Option<&Dataset>,
    mut publish: impl FnMut(Section) -> Result<()>,
) -> Result<()> {
    let thesis = lab.timed("Table 2.1", || {
        artificial
            .iter()
            .map(|subject| artificial::thesis_scores(lab, subject))
            .collect::<Result<Vec<_>>>()
    })?;
    publish(artificial::table_2_1(lab, artificial, &thesis))?;

    let mut real = vec![subjects::breast_cancer(lab)?];
    real.extend(divorce.map(|data| subjects::divorce(lab, data)).transpose()?);
    for subject in &real {
        worked_row::tables(lab, subject)?.into_iter().try_for_each(&mut publish)?;
    }

    publish(artificial::defaults_table(lab, artificial, &thesis)?)?;
    let iris = subjects::iris(lab)?;
    for subject in real.iter().chain([&iris]) {
        publish(faithfulness::table(lab, subject)?)?;
    }
    for subject in &real {
        publish(chapter_one::metrics(lab, subject)?)?;
    }
    publish(chapter_one::model_selection(lab)?)
}
