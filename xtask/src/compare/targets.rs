//! The targets, and whether they are met.

use super::{
    figures::{count_of_rows, duration, grouped, significant},
    jobs::Workload,
    report::{Measurement, OURS, Results},
};

/// Two threads must be this many times as fast as one.
pub const TWO_THREADS: f64 = 1.8;

/// The most that a million rows may take beyond input and output.
pub const MOST_BYTES: u64 = 1_000_000_000;

const ANY: &str = "";

/// On the adult workload.
pub const TARGETS: [Target; 31] = [
    Target::time("Tree SHAP, path-dependent", ANY, 10.0),
    Target::time("Tree SHAP, 100 background rows", ANY, 10.0),
    Target::time("Tree SHAP, whole background", ANY, 10.0),
    Target::time("Tree SHAP in bulk, path-dependent", "woodelf", 5.0),
    Target::time("Tree SHAP in bulk, whole background", "woodelf", 15.0),
    Target::time("Tree SHAP, fitted, path-dependent", ANY, 2.0),
    Target::time("Tree SHAP, fitted, 100 background rows", ANY, 2.0),
    Target::time("Tree SHAP, fitted, checked, path-dependent", ANY, 2.0),
    Target::time("Tree SHAP, fitted, checked, 100 background rows", ANY, 2.0),
    Target::time("interactions, path-dependent", "shap", 5.0),
    Target::time("tree prediction", "xgboost", 1.0),
    Target::time("LIME, model object", "lime", 100.0),
    Target::time("LIME, callback", "lime", 100.0),
    Target::time("LIME with set-up, model object", "lime", 3.0),
    Target::time("LIME with set-up, callback", "lime", 3.0),
    Target::time("Anchors", ANY, 15.0),
    Target { case: "Anchors", measure: Measure::Coverage, peers: ANY, ratio: 1.5 },
    Target::error("sampled SHAP, 20,000 model rows", "shap Kernel", 3.0),
    Target::error("sampled SHAP, 20,000 model rows", "shapiq", 1.0),
    Target::error("sampled SHAP, 200,000 model rows", "shap Kernel", 2.5),
    Target::error("sampled SHAP, 200,000 model rows", "shapiq", 1.0),
    Target::time("sampled SHAP, 500 columns, callback", "the model", 0.5),
    Target::time("sampled SHAP, 5,000 columns, callback", "the model", 0.5),
    Target::time("sampled SHAP, 500 columns, trees", "calling", 5.0),
    Target::time("sampled SHAP, 5,000 columns, trees", "calling", 5.0),
    Target { case: "target_error on a line", measure: Measure::ModelRows, peers: ANY, ratio: 1.0 },
    Target::time("to_frame", "explaining", 1.0),
    Target::time("reading CSV, Adult", "pyarrow", 0.5),
    Target::time("reading CSV, decimals", "pyarrow", 0.5),
    Target::time("all partial dependences, probability", "scikit-learn", 100.0),
    Target::time("all partial dependences, margin", "woodelf", 1.0),
];

/// On each of the workloads that are frames.
pub const FRAME_TARGETS: &[Target] = &[
    Target::time("Pipeline, margin", "its transform", 0.334),
    Target::time("Pipeline, margin, 100 reference rows", "shap", 20.0),
    Target::time("scorecard, margin", "shap", 1.0),
    Target::time("Pipeline, probability", "calling", 20.0),
    Target::time("calibrated booster, probability", "calling", 5.0),
    Target::time("CatBoost without combinations", "its ShapValues", 1.0),
    Target::time("CatBoost with combinations", "calling", 10.0),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Measure {
    Time,
    /// An error or a cost, of which less is better.
    Error,
    Coverage,
    /// The rows that the model is asked about for one explanation.
    ModelRows,
}

impl Measure {
    pub fn of(self, measurement: &Measurement) -> Option<f64> {
        match self {
            Self::Time => Some(measurement.seconds),
            Self::Error => measurement.rmse,
            Self::Coverage => measurement.coverage,
            Self::ModelRows => measurement.model_rows,
        }
    }

    pub fn show(self, figure: f64) -> String {
        match self {
            Self::Time => duration(figure),
            Self::Error | Self::Coverage => significant(figure),
            Self::ModelRows => grouped(figure.round() as u64),
        }
    }

    /// How many times better our figure is.
    pub fn ratio(self, ours: f64, theirs: f64) -> f64 {
        match self {
            _ if ours == theirs => 1.0,
            Self::Coverage => ours / theirs,
            Self::Time | Self::Error | Self::ModelRows => theirs / ours,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    pub case: &'a str,
    pub measure: Measure,
    /// The best of the peers whose names start with this is the one to beat.
    pub peers: &'a str,
    pub ratio: f64,
}

/// Our figure beside the best peer's.
#[derive(Debug)]
pub struct Verdict<'a> {
    pub label: String,
    pub ours: f64,
    pub theirs: f64,
    pub peer: &'a Measurement,
    pub ratio: f64,
}

impl<'a> Target<'a> {
    const fn time(case: &'a str, peers: &'a str, ratio: f64) -> Self {
        Self { case, measure: Measure::Time, peers, ratio }
    }

    const fn error(case: &'a str, peers: &'a str, ratio: f64) -> Self {
        Self { case, measure: Measure::Error, peers, ratio }
    }

    pub fn behind_no_peer(case: &'a str, measure: Measure) -> Self {
        Self { case, measure, peers: ANY, ratio: 1.0 }
    }

    /// `None` unless both we and a peer were measured.
    pub fn judge<'r>(&self, results: &'r Results, workload: Workload) -> Option<Verdict<'r>> {
        let Self { case, measure, peers, .. } = *self;
        let own = results.of(workload, case).find(|m| m.tool == OURS)?;
        let ours = measure.of(own)?;
        let rivals = results.of(workload, case).filter(|m| m.tool != OURS);
        let (peer, theirs, ratio) = (rivals.filter(|m| m.tool.starts_with(peers)))
            .filter_map(|peer| measure.of(peer).map(|x| (peer, x, measure.ratio(ours, x))))
            .min_by(|a, b| a.2.total_cmp(&b.2))?;
        let label = match measure {
            Measure::Time => with_rows(own),
            Measure::Error => format!("{case}: RMSE"),
            Measure::Coverage => format!("{case}: coverage"),
            Measure::ModelRows => format!("{case}: model rows for one explanation"),
        };
        Some(Verdict { label, ours, theirs, peer, ratio })
    }
}

pub fn with_rows(Measurement { case, rows, .. }: &Measurement) -> String {
    format!("{case}: {}", count_of_rows(*rows))
}
