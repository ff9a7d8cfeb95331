//! Which job runs on which workload.

use std::{
    fmt,
    path::{Path, PathBuf},
    process::Command,
};

use clap::ValueEnum;

use super::environments::Environments;

/// Every library in the comparison takes its number of threads from one of these.
const THREAD_LIMITS: [&str; 5] = [
    "RAYON_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
];

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Job {
    TreeShap,
    TreeShapRow,
    Prediction,
    Lime,
    Anchors,
    SampledShap,
    Threads,
    Memory,
    Shipped,
    Interactions,
    Scale,
    Reading,
    Effects,
    RealisticRules,
    LimeAdditive,
    WideLime,
    WideAnchors,
    DeepForest,
    Counterfactuals,
    Probabilities,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Workload {
    Adult,
    Wide,
    Forest,
    Network,
    Credit,
    Census,
    /// Whatever data the job brings
    Own,
}

impl Workload {
    /// One model each, on an array of numbers.
    pub const ARRAYS: &[Self] = &[Self::Adult, Self::Wide, Self::Forest, Self::Network];
    /// Tables with words in them, for which each job trains the models that people would.
    pub const FRAMES: &[Self] = &[Self::Credit, Self::Census];
}

impl Job {
    pub fn workloads(self) -> &'static [Workload] {
        match self {
            Self::Lime | Self::Anchors | Self::SampledShap => Workload::ARRAYS,
            Self::Shipped => Workload::FRAMES,
            Self::TreeShap | Self::TreeShapRow | Self::Prediction | Self::Interactions => {
                &[Workload::Adult, Workload::Wide, Workload::Forest]
            }
            Self::Effects | Self::Threads | Self::Memory | Self::Scale | Self::Reading => {
                &[Workload::Adult]
            }
            Self::RealisticRules
            | Self::LimeAdditive
            | Self::WideLime
            | Self::WideAnchors
            | Self::DeepForest
            | Self::Counterfactuals
            | Self::Probabilities => &[Workload::Own],
        }
    }

    /// Each part has a process of its own.
    fn parts(self) -> &'static [&'static str] {
        match self {
            Self::Memory => &["path-dependent", "interventional"],
            Self::Scale => &["times", "lime-memory"],
            _ => &[""],
        }
    }

    fn module(self) -> String {
        match self {
            Self::Lime => "compare.lime_tabular".into(),
            _ => format!("compare.{}", name(&self).replace('-', "_")),
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&name(self))
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&name(self))
    }
}

/// One process.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub job: Job,
    pub workload: Workload,
    part: &'static str,
}

impl Run {
    pub fn all() -> impl Iterator<Item = Self> {
        Job::value_variants().iter().flat_map(|&job| {
            job.workloads().iter().flat_map(move |&workload| {
                job.parts().iter().map(move |part| Self { job, workload, part })
            })
        })
    }

    pub fn file_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{self}.json"))
    }

    pub fn command(&self, environments: &Environments) -> Command {
        let mut command = Command::new(&environments.python);
        command.current_dir(crate::workspace_root().join("xtask"));
        command.envs(THREAD_LIMITS.map(|limit| (limit, "1"))).env("TQDM_DISABLE", "1");
        command.args(["-m", &self.job.module(), "--workload", &name(&self.workload)]);
        command.args(["--part", self.part]).arg("--shap-rs").arg(&environments.shap_rs);
        command.arg("--alibi-python").arg(&environments.alibi_python);
        command
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.part.is_empty() { "" } else { "." };
        write!(f, "{}.{}{dot}{}", self.job, self.workload, self.part)
    }
}

fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no variant is skipped").get_name().into()
}
