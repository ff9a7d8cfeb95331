//! One method's faithfulness over the sampled rows, in numbers.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use xai_core::{
    Anchor, Explanation, MeasuredOn, Monitor, Scale, Status, Stop, Surrogate, Table, Warning,
    WarningKind,
    internal::{
        kind::Kind,
        stats::{Moments, t_95},
    },
};
use xai_eval::{Audit, Curves, Faithfulness};
use xai_methods::{Answer, Method, SharedModel, Subject};

/// A line of `--format jsonl`.
#[derive(Serialize)]
pub struct Findings {
    pub method: &'static str,
    #[serde(skip)]
    pub answer: Answer,
    pub scale: Scale,
    pub rows: usize,
    pub areas: Areas,
    pub random_areas: Areas,
    /// The mean of how much lower the deletion area is, and how much higher the insertion area.
    pub gain_over_random: Estimate,
    /// As a share of the values' size. `None` for rules, and where the values are all 0.
    pub distance_from_shapley: Option<Estimate>,
    pub exact_rows: usize,
    pub warned_rows: usize,
    pub fit: Option<Fit>,
    pub rules: Option<Rules>,
    pub model_rows_per_row: f64,
    pub seconds: f64,
}

#[derive(Serialize, Clone, Copy)]
pub struct Areas {
    pub deletion: f64,
    pub insertion: f64,
}

/// A figure and its 95% interval.
#[derive(Serialize, Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Serialize)]
pub struct Fit {
    pub median_held_out_r2: f64,
    pub poor_rows: usize,
}

#[derive(Serialize)]
pub struct Rules {
    pub certified_rows: usize,
    /// Under realistic sampling, the further rules that are certified only on generated rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certified_on_generated_rows: Option<usize>,
    pub no_condition_needed_rows: usize,
    /// Of the certified rules, of both kinds.
    pub median_coverage: Option<f64>,
}

pub struct Judge<'a> {
    faithfulness: Faithfulness<SharedModel>,
    rows: &'a Table,
    scale: Scale,
    random: Vec<Curves>,
}

impl<'a> Judge<'a> {
    pub fn new(
        subject: &Subject,
        reference: &Table,
        rows: &'a Table,
        seed: u64,
        monitor: Monitor,
    ) -> Result<Self> {
        let builder = Faithfulness::builder().seed(seed).link(subject.link()).monitor(monitor);
        let faithfulness = builder.build(subject.model(), reference)?;
        let random = faithfulness.random_curves(rows)?;
        Ok(Self { faithfulness, rows, scale: subject.scale(), random })
    }

    /// How often judging `method` goes over the rows.
    pub fn passes(method: Method) -> usize {
        if method.explains_decision() { 1 } else { 2 }
    }

    pub fn findings(
        &self,
        method: Method,
        explanations: &[Explanation],
        time: Duration,
    ) -> Result<Findings> {
        let curves = self.faithfulness.curves(self.rows, explanations)?;
        let gain = |(own, random): (&Curves, &Curves)| {
            let (own, random) = (Areas::of(own), Areas::of(random));
            (random.deletion - own.deletion + own.insertion - random.insertion) / 2.0
        };
        let shares: Option<Vec<_>> =
            explanations.iter().map(|e| e.attribution().cloned()).collect();
        let audits =
            shares.map(|shares| self.faithfulness.audit(self.rows, &shares)).transpose()?;
        let (mut surrogates, mut anchors) = (Vec::new(), Vec::new());
        for explanation in explanations {
            match Kind::of(explanation) {
                Kind::Surrogate(surrogate) => surrogates.push(surrogate),
                Kind::Anchor(anchor) => anchors.push(anchor),
                Kind::Attribution(_) | Kind::Counterfactual(_) => {}
            }
        }
        let runs = || explanations.iter().map(Explanation::run);
        // That a method approximates is what the distance measures, and says nothing of one row.
        let is_about_row = |warning: &Warning| warning.kind != WarningKind::Approximate;
        Ok(Findings {
            method: method.name(),
            answer: method.answer(),
            scale: self.scale,
            rows: explanations.len(),
            areas: Areas::mean(&curves),
            random_areas: Areas::mean(&self.random),
            gain_over_random: Estimate::of_mean(curves.iter().zip(&self.random).map(gain)),
            distance_from_shapley: audits.and_then(|audits| distance(&audits)),
            exact_rows: runs().filter(|run| run.stop == Stop::Exact).count(),
            warned_rows: runs().filter(|run| run.warnings.iter().any(is_about_row)).count(),
            fit: Fit::of(&surrogates),
            rules: Rules::of(&anchors),
            model_rows_per_row: mean(runs().map(|run| run.model_rows as f64)),
            seconds: time.as_secs_f64(),
        })
    }
}

impl Areas {
    fn of(curves: &Curves) -> Self {
        Self { deletion: curves.deletion_area(), insertion: curves.insertion_area() }
    }

    fn mean(curves: &[Curves]) -> Self {
        Self {
            deletion: mean(curves.iter().map(Curves::deletion_area)),
            insertion: mean(curves.iter().map(Curves::insertion_area)),
        }
    }
}

impl Estimate {
    fn of_mean(values: impl Iterator<Item = f64>) -> Self {
        let moments: Moments = values.collect();
        let margin = t_95((moments.count() - 1) as f64) * moments.variance_of_mean().sqrt();
        Self { value: moments.mean(), low: moments.mean() - margin, high: moments.mean() + margin }
    }
}

impl Fit {
    fn of(surrogates: &[&Surrogate]) -> Option<Self> {
        let is_poor = |surrogate: &&&Surrogate| {
            let run = &surrogate.attribution.run;
            run.has_warning(WarningKind::PoorFit) || run.has_warning(WarningKind::WrongAtRow)
        };
        Some(Self {
            median_held_out_r2: median(surrogates.iter().map(|s| s.fidelity.held_out_r2))?,
            poor_rows: surrogates.iter().filter(is_poor).count(),
        })
    }
}

impl Rules {
    fn of(anchors: &[&Anchor]) -> Option<Self> {
        let with = |status| anchors.iter().filter(move |anchor| anchor.status == status);
        let is_realistic = anchors.iter().any(|anchor| anchor.measured_on != MeasuredOn::Samples);
        let generated = || with(Status::CertifiedOnGeneratedRows);
        (!anchors.is_empty()).then(|| Self {
            certified_rows: with(Status::Certified).count(),
            certified_on_generated_rows: is_realistic.then(|| generated().count()),
            no_condition_needed_rows: with(Status::NoConditionNeeded).count(),
            median_coverage: median(
                with(Status::Certified).chain(generated()).map(|anchor| anchor.coverage),
            ),
        })
    }
}

/// Rows are pooled before the root is taken. Each audit is unbiased only as a square, which may be
/// negative, so a mean of roots would find error in exact values.
fn distance(audits: &[Audit]) -> Option<Estimate> {
    let size =
        Some(mean(audits.iter().map(|audit| audit.squared_size))).filter(|&size| size > 0.0)?;
    let ratio = mean(audits.iter().map(|audit| audit.squared_error)) / size;
    // The delta method for a ratio of means.
    let linearised =
        |audit: &Audit| ratio + (audit.squared_error - ratio * audit.squared_size) / size;
    let mut squared = Estimate::of_mean(audits.iter().map(linearised));
    // Errors that are plain to see are skewed, and an even interval would reach 0 all the same.
    if audits.iter().all(|audit| audit.squared_error > 0.0) {
        let factor = ((squared.high - ratio) / ratio).exp();
        (squared.low, squared.high) = (ratio / factor, ratio * factor);
    }
    let [value, low, high] = [squared.value, squared.low, squared.high].map(|x| x.max(0.0).sqrt());
    Some(Estimate { value, low, high })
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    values.collect::<Moments>().mean()
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    Some(values[last / 2].midpoint(values[last.div_ceil(2)]))
}
