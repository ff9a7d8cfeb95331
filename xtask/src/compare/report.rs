//! What the jobs report, and whether their answers agree.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::{
    environments::succeed,
    jobs::{Run, Workload},
};
use crate::page;

/// The tool that the peers are compared with.
pub const OURS: &str = "xai";

/// One tool's figures in one case. A job gives those that apply.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measurement {
    pub case: String,
    pub tool: String,
    /// For all the `rows`, scaled up if there were fewer `timed_rows`.
    pub seconds: f64,
    pub rows: u64,
    pub timed_rows: Option<u64>,
    /// For each explained row.
    pub model_rows: Option<f64>,
    pub rmse: Option<f64>,
    pub coverage: Option<f64>,
    /// The rules that were measured, those that were claimed to be precise, and those that are.
    pub judged: Option<u64>,
    pub claimed: Option<u64>,
    pub hold_on_samples: Option<u64>,
    pub hold_on_reference: Option<u64>,
    pub threads: Option<u64>,
    /// A hash of the answers.
    pub digest: Option<String>,
    pub peak_bytes: Option<u64>,
    pub input_output_bytes: Option<u64>,
}

/// One line of a table in [`studies`](super::studies).
#[derive(Debug, Deserialize)]
pub struct Figure {
    pub table: String,
    pub subject: String,
    pub values: BTreeMap<String, f64>,
}

impl Figure {
    /// The error names the figure, for a list of what is missing.
    pub fn get(&self, name: &str) -> Result<f64> {
        let Self { table, subject, values } = self;
        let value = values.get(name).copied();
        value.with_context(|| format!("the figure \"{name}\" of \"{subject}\" in \"{table}\""))
    }
}

#[derive(Debug, Deserialize)]
pub struct Check {
    pub what: String,
    pub tool: String,
    pub found: f64,
    pub limit: f64,
}

impl Check {
    pub fn passes(&self) -> bool {
        self.found <= self.limit
    }
}

#[derive(Debug, Default, Deserialize)]
pub struct Report {
    pub measurements: Vec<Measurement>,
    pub checks: Vec<Check>,
    #[serde(default)]
    pub figures: Vec<Figure>,
    pub versions: BTreeMap<String, String>,
    pub machine: BTreeMap<String, String>,
}

/// Runs a job, and keeps its report in `file`. A job that fails leaves none, not even an older one.
pub fn produce(job: &mut Command, file: &Path, machine: &BTreeMap<String, String>) -> Result<()> {
    if file.exists() {
        fs::remove_file(file)?;
    }
    let unfinished = file.with_extension("part");
    succeed(job.arg("--out").arg(&unfinished))?;
    let mut report: Value = serde_json::from_str(&fs::read_to_string(&unfinished)?)?;
    report["machine"] = serde_json::to_value(machine)?;
    page::write(file, &format!("{report:#}\n"))?;
    Ok(fs::remove_file(unfinished)?)
}

#[derive(Debug, Default)]
pub struct Results {
    pub reports: Vec<(Workload, Report)>,
    /// The runs that have no report.
    pub absent: Vec<String>,
}

impl Results {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut results = Self::default();
        for run in Run::all() {
            let file = run.file_in(folder);
            if !file.exists() {
                results.absent.push(run.to_string());
                continue;
            }
            let report = serde_json::from_str(&fs::read_to_string(&file)?);
            let report = report.with_context(|| format!("cannot read {}", file.display()))?;
            results.reports.push((run.workload, report));
        }
        Ok(results)
    }

    pub fn measurements(&self) -> impl Iterator<Item = (Workload, &Measurement)> {
        let reports = self.reports.iter();
        reports.flat_map(|(workload, report)| report.measurements.iter().map(|m| (*workload, m)))
    }

    /// The lines that were noted for a study's `table`.
    pub fn figures(&self, table: &str) -> impl Iterator<Item = &Figure> {
        let all = self.reports.iter().flat_map(|(_, report)| &report.figures);
        all.filter(move |line| line.table == table)
    }

    /// Each tool's figures in a case with one thread each.
    pub fn of(&self, workload: Workload, case: &str) -> impl Iterator<Item = &Measurement> {
        let beside_peers = self.measurements().filter(|(_, m)| m.threads.is_none());
        beside_peers.filter(move |(w, m)| *w == workload && m.case == case).map(|(_, m)| m)
    }

    /// Our figures for each case with one thread and with two.
    pub fn thread_pairs(&self) -> impl Iterator<Item = (&Measurement, &Measurement)> {
        let with = |n| self.measurements().map(|(_, m)| m).filter(move |m| m.threads == Some(n));
        with(1).filter_map(move |one| Some((one, with(2).find(|two| two.case == one.case)?)))
    }

    /// A line for each disagreement.
    pub fn failures(&self) -> Vec<String> {
        let mut failures = Vec::new();
        for (workload, report) in &self.reports {
            for Check { what, tool, found, limit } in report.checks.iter().filter(|c| !c.passes()) {
                failures.push(format!("{workload}, {tool}, {what}: {found} is above {limit}"));
            }
        }
        let changed = self.thread_pairs().filter(|(one, two)| one.digest != two.digest);
        failures.extend(changed.map(|(one, _)| format!("{}: two threads change it", one.case)));
        failures
    }
}
