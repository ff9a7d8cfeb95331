//! The tables of docs/performance.md: each job beside its peers, on every workload.
//!
//! They have no targets or verdicts, which matter only to those who tune the code. They are in
//! [`tables`](super::tables), with every peer's figures.

use super::{
    figures::{duration, megabytes, times},
    jobs::Workload,
    report::{Measurement, OURS, Results},
    tables,
    targets::{FRAME_TARGETS, Measure, Target, Verdict, with_rows},
};
use crate::section::{Cell, Section};

/// Reads one of a measurement's counts of rules.
type Count = fn(&Measurement) -> Option<u64>;

const PRECISION_TESTS: [(&str, Count); 2] = [
    ("rules that hold on samples", |m| m.hold_on_samples),
    ("rules that hold on reference rows", |m| m.hold_on_reference),
];

pub fn table(results: &Results) -> Section {
    let workloads = Workload::ARRAYS.iter().map(Workload::to_string);
    let header = ["job", "xai, on adult", "best peer, on adult"].map(String::from);
    let title = "xai beside the best peer in each job";
    let mut section = Section::new("summary", title.into(), header.into_iter().chain(workloads));

    for own in one_of_each_job(results) {
        let is_anchors = own.coverage.is_some();
        let measures = [Measure::Time, Measure::Error, Measure::Coverage].into_iter();
        for measure in measures.chain(is_anchors.then_some(Measure::ModelRows)) {
            push_ratios(&mut section, results, Target::behind_no_peer(&own.case, measure));
        }
        for (test, held) in PRECISION_TESTS.into_iter().filter(|_| is_anchors) {
            push_shares(&mut section, results, &own.case, test, held);
        }
    }
    for (one, two) in results.thread_pairs() {
        let alone = format!("xai on one thread, {}", duration(one.seconds));
        let cells = [duration(two.seconds), alone, ratio(one.seconds / two.seconds)];
        section.push(&format!("two threads, {}", with_rows(one)), cells.map(Cell::from));
    }
    for (_, own) in results.measurements() {
        if let Some((peak, needed)) = own.peak_bytes.zip(own.input_output_bytes) {
            let beyond = megabytes(peak.saturating_sub(needed));
            section.push(&format!("memory, {}", with_rows(own)), [beyond.into()]);
        }
    }

    with_notes(section, results)
}

/// The jobs on tables with words in them. Each is compared with several ways to do it.
pub fn frames(results: &Results) -> Section {
    let workloads = Workload::FRAMES.iter();
    let columns = workloads.flat_map(|workload| [format!("xai, on {workload}"), "ratio".into()]);
    let header = ["job", "compared with"].map(String::from).into_iter().chain(columns);
    let mut section = Section::new("frames", "Models as they are shipped".into(), header);
    for target in FRAME_TARGETS {
        let verdicts = Vec::from_iter(Workload::FRAMES.iter().map(|&w| target.judge(results, w)));
        let Some(first) = verdicts.iter().flatten().next() else { continue };
        let figures = verdicts.iter().flat_map(|verdict| {
            let shown = verdict.as_ref().map(|v| [target.measure.show(v.ours), ratio(v.ratio)]);
            shown.unwrap_or_default()
        });
        let cells = [first.peer.tool.clone()].into_iter().chain(figures);
        section.push(&first.label, cells.map(Cell::from));
    }
    with_notes(section, results)
}

fn with_notes(mut section: Section, results: &Results) -> Section {
    section.notes.push("▼ xai is behind. † Scaled up from the first rows.\n".into());
    section.notes.push(measured_with(results));
    section
}

pub fn measured_with(results: &Results) -> String {
    let setting = tables::setting(results).rows;
    let facts = Vec::from_iter(setting.iter().map(|row| format!("{} {}", row[0], row[1])));
    format!("Measured with: {}.", facts.join("; "))
}

/// Our first measurement of each case, whichever workload it is from.
fn one_of_each_job(results: &Results) -> Vec<&Measurement> {
    let mut jobs: Vec<&Measurement> = Vec::new();
    for (_, own) in results.measurements().filter(|(_, m)| m.tool == OURS) {
        if own.threads.is_none() && jobs.iter().all(|job| job.case != own.case) {
            jobs.push(own);
        }
    }
    jobs
}

/// Adds a row of how many times better we are than the best peer, unless no peer was measured.
fn push_ratios(section: &mut Section, results: &Results, target: Target<'_>) {
    let judge = |&workload: &Workload| target.judge(results, workload);
    let verdicts = Vec::from_iter(Workload::ARRAYS.iter().map(judge));
    let Some(first) = verdicts.iter().flatten().next() else { return };
    let figures = judge(&Workload::Adult).map(|verdict| {
        let theirs = tables::peer_figure(target.measure, &verdict);
        [target.measure.show(verdict.ours), format!("{}, {theirs}", verdict.peer.tool)]
    });
    let show = |verdict: &Option<Verdict<'_>>| verdict.as_ref().map(|v| ratio(v.ratio));
    let ratios = verdicts.iter().map(|verdict| show(verdict).unwrap_or_default());
    let cells = figures.unwrap_or_default().into_iter().chain(ratios);
    section.push(&first.label, cells.map(Cell::from));
}

/// Adds a row of the share of claimed rules that pass a test of their precision, as ours / the best
/// peer's. A ratio would not do, since a peer's share can be 0.
fn push_shares(section: &mut Section, results: &Results, case: &str, test: &str, held: Count) {
    let pair = |&workload: &Workload| {
        let shares = || results.of(workload, case).filter_map(|m| Share::of(m, held));
        let ours = shares().find(|share| share.tool == OURS)?;
        let peers = shares().filter(|share| share.tool != OURS);
        Some((ours, peers.max_by(|a, b| a.percent().total_cmp(&b.percent()))?))
    };
    let figures = pair(&Workload::Adult)
        .map(|(ours, theirs)| [ours.counts(), format!("{}, {}", theirs.tool, theirs.counts())]);
    let shares = Workload::ARRAYS.iter().map(|workload| {
        let Some((ours, theirs)) = pair(workload) else { return String::new() };
        let (ours, theirs) = (ours.percent(), theirs.percent());
        marked(format!("{}% / {}%", ours.floor(), theirs.floor()), ours < theirs)
    });
    let cells = figures.unwrap_or_default().into_iter().chain(shares);
    section.push(&format!("{case}: {test}"), cells.map(Cell::from));
}

/// How many of the rules that a tool claimed to be precise turned out to be so.
struct Share<'a> {
    tool: &'a str,
    held: u64,
    claimed: u64,
}

impl<'a> Share<'a> {
    fn of(measurement: &'a Measurement, held: Count) -> Option<Self> {
        let claimed = measurement.claimed.filter(|&claimed| claimed > 0)?;
        Some(Self { tool: &measurement.tool, held: held(measurement)?, claimed })
    }

    fn percent(&self) -> f64 {
        100.0 * self.held as f64 / self.claimed as f64
    }

    fn counts(&self) -> String {
        format!("{} of {}", self.held, self.claimed)
    }
}

fn ratio(times_better: f64) -> String {
    marked(times(times_better), times_better < 1.0)
}

fn marked(figure: String, is_behind: bool) -> String {
    if is_behind { format!("▼ {figure}") } else { figure }
}
