//! The full tables that the command prints: every peer's figures, and the verdicts on our targets.

use std::collections::BTreeMap;

use super::{
    figures::{duration, grouped, megabytes, significant, times},
    jobs::Workload,
    report::{Check, Measurement, OURS, Results},
    targets::{
        FRAME_TARGETS, MOST_BYTES, Measure, TARGETS, TWO_THREADS, Target, Verdict, with_rows,
    },
};
use crate::section::{Cell, Section};

const VERDICT: [&str; 6] = ["xai", "peer", "peer's", "ratio", "target", "verdict"];
const RATIO_NOTE: &str = "A ratio says how many times faster, more accurate or wider in coverage \
    xai is; below 1 it is behind. † Scaled up from the first rows.";

pub fn all(results: &Results) -> Vec<Section> {
    [times_taken, agreement, setting, anchors, sampled, memory, threads, others, targets, frames]
        .map(|table| table(results))
        .into()
}

pub fn targets(results: &Results) -> Section {
    let header = ["job"].into_iter().chain(VERDICT);
    let mut section = Section::new("targets", "Targets, on the adult workload".into(), header);
    for target in &TARGETS {
        match target.judge(results, Workload::Adult) {
            Some(verdict) => section.push(&verdict.label, verdict_cells(target, &verdict)),
            None => section.push(target.case, ["", "", "", "", "", "not run"].map(Cell::from)),
        }
    }
    let gain = |(one, two): &(&Measurement, &Measurement)| one.seconds / two.seconds;
    match results.thread_pairs().min_by(|a, b| gain(a).total_cmp(&gain(b))) {
        Some(pair @ (one, two)) => {
            let figures = [duration(two.seconds), "one thread".into(), duration(one.seconds)];
            let cells = figures.into_iter().chain(against(gain(&pair), TWO_THREADS));
            let label = format!("two threads, where they gain least: {}", one.case);
            section.push(&label, cells.map(Cell::from));
        }
        None => section.push("two threads", ["", "", "", "", "", "not run"].map(Cell::from)),
    }
    section.notes.push(RATIO_NOTE.into());
    section
}

fn frames(results: &Results) -> Section {
    let header = ["workload", "job"].into_iter().chain(VERDICT);
    let mut section = Section::new("frame-targets", "Targets, on frames".into(), header);
    for &workload in Workload::FRAMES {
        for target in FRAME_TARGETS {
            if let Some(verdict) = target.judge(results, workload) {
                let cells = verdict_cells(target, &verdict);
                section
                    .push(&workload.to_string(), [verdict.label.into()].into_iter().chain(cells));
            }
        }
    }
    section
}

pub fn others(results: &Results) -> Section {
    let header = ["workload", "job"].into_iter().chain(VERDICT);
    let title = "The other workloads, against the best peer in each job";
    let mut section = Section::new("others", title.into(), header);
    let mut own: Vec<_> = results.measurements().filter(|(_, m)| m.tool == OURS).collect();
    own.retain(|(workload, _)| Workload::ARRAYS[1..].contains(workload));
    own.sort_by_key(|&(workload, _)| workload as usize);
    for (workload, measurement) in own {
        for measure in [Measure::Time, Measure::Error, Measure::Coverage] {
            let target = Target::behind_no_peer(&measurement.case, measure);
            if let Some(verdict) = target.judge(results, workload) {
                let cells = verdict_cells(&target, &verdict);
                section
                    .push(&workload.to_string(), [verdict.label.into()].into_iter().chain(cells));
            }
        }
    }
    section
}

fn verdict_cells(target: &Target<'_>, verdict: &Verdict<'_>) -> Vec<Cell> {
    let Verdict { ours, peer, ratio, .. } = *verdict;
    let theirs = peer_figure(target.measure, verdict);
    let figures = [target.measure.show(ours), peer.tool.clone(), theirs];
    figures.into_iter().chain(against(ratio, target.ratio)).map(Cell::from).collect()
}

/// The peer's figure, with † if it is a time that was scaled up from the first rows.
fn peer_figure(measure: Measure, verdict: &Verdict<'_>) -> String {
    let is_scaled = measure == Measure::Time && prefix(verdict.peer).is_some();
    format!("{}{}", measure.show(verdict.theirs), if is_scaled { " †" } else { "" })
}

fn against(ratio: f64, target: f64) -> [String; 3] {
    [times(ratio), format!("≥ {target}×"), outcome(ratio >= target).into()]
}

fn outcome(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

/// The rows that were timed, if they are not all.
pub fn prefix(measurement: &Measurement) -> Option<u64> {
    measurement.timed_rows.filter(|&timed| timed < measurement.rows)
}

fn threads(results: &Results) -> Section {
    let header = ["job", "one thread", "two threads", "ratio", "target", "verdict"];
    let mut section = Section::new("threads", "Two threads, on the adult workload".into(), header);
    for (one, two) in results.thread_pairs() {
        let figures = [one.seconds, two.seconds].map(duration).into_iter();
        let cells = figures.chain(against(one.seconds / two.seconds, TWO_THREADS));
        section.push(&with_rows(one), cells.map(Cell::from));
    }
    section
}

pub fn memory(results: &Results) -> Section {
    let header = ["job", "time", "peak", "input and output", "beyond them", "target", "verdict"];
    let mut section = Section::new("memory", "Memory, on the adult workload".into(), header);
    for (_, m) in results.measurements() {
        let Some((peak, needed)) = m.peak_bytes.zip(m.input_output_bytes) else { continue };
        let beyond = peak.saturating_sub(needed);
        let sizes = [peak, needed, beyond].map(megabytes);
        let verdict = [format!("< {}", megabytes(MOST_BYTES)), outcome(beyond < MOST_BYTES).into()];
        let cells = [duration(m.seconds)].into_iter().chain(sizes).chain(verdict);
        section.push(&with_rows(m), cells.map(Cell::from));
    }
    section.notes.push("The peak is the whole process's, with Python and its libraries.".into());
    section
}

fn anchors(results: &Results) -> Section {
    let counts = ["rows", "claimed", "hold on samples", "hold on reference rows"];
    let header = ["workload", "tool", "coverage", "model rows a row"].into_iter().chain(counts);
    let title = "Anchors, on the rows that every tool explained";
    let mut section = Section::new("anchors", title.into(), header);
    for (workload, m) in results.measurements().filter(|(_, m)| m.coverage.is_some()) {
        let count = |count: Option<u64>| Cell::number(count.map(|count| count as f64), 0);
        let held = |held: Option<u64>| match held.zip(m.claimed) {
            Some((held, claimed @ 1..)) => format!("{held} ({}%)", 100 * held / claimed).into(),
            _ => Cell::blank(),
        };
        let figures = [m.tool.clone().into(), Cell::number(m.coverage, 4), model_rows(m)];
        let counts =
            [count(m.judged), count(m.claimed), held(m.hold_on_samples), held(m.hold_on_reference)];
        section.push(&workload.to_string(), figures.into_iter().chain(counts));
    }
    section
}

fn sampled(results: &Results) -> Section {
    let header = ["workload", "job", "tool", "relative RMSE", "model rows a row", "time"];
    let mut section =
        Section::new("sampled-shap", "Sampled SHAP through a callback".into(), header);
    for (workload, m) in results.measurements().filter(|(_, m)| m.rmse.is_some()) {
        let (job, tool, time) = (with_rows(m), m.tool.clone(), duration(m.seconds));
        let cells = [job.into(), tool.into(), Cell::number(m.rmse, 4), model_rows(m), time.into()];
        section.push(&workload.to_string(), cells);
    }
    section
}

fn model_rows(measurement: &Measurement) -> Cell {
    measurement.model_rows.map_or_else(Cell::blank, |rows| grouped(rows.round() as u64).into())
}

pub fn times_taken(results: &Results) -> Section {
    let header = ["workload", "job", "xai", "peers"];
    let mut section = Section::new("times", "Every tool's time, on one thread".into(), header);
    for (workload, own) in results.measurements().filter(|(_, m)| m.tool == OURS) {
        if own.threads.is_some() || own.peak_bytes.is_some() || own.rmse.is_some() {
            continue;
        }
        let mut peers: Vec<_> =
            results.of(workload, &own.case).filter(|m| m.tool != OURS).collect();
        peers.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let show = |peer: &&Measurement| {
            let note = prefix(peer).map(|rows| format!(" († {})", grouped(rows)));
            format!("{} {}{}", peer.tool, duration(peer.seconds), note.unwrap_or_default())
        };
        let peers = Vec::from_iter(peers.iter().map(show)).join(", ");
        let cells = [with_rows(own), duration(own.seconds), peers];
        section.push(&workload.to_string(), cells.map(Cell::from));
    }
    section.notes.push("† Scaled up from this many of the first rows.".into());
    section
}

pub fn agreement(results: &Results) -> Section {
    let header = ["check", "made", "worst", "of", "limit", "verdict"];
    let mut section = Section::new("agreement", "Agreement of the answers".into(), header);
    let mut by_kind: BTreeMap<&str, Vec<&Check>> = BTreeMap::new();
    for check in results.reports.iter().flat_map(|(_, report)| &report.checks) {
        by_kind.entry(&check.what).or_default().push(check);
    }
    for (what, checks) in by_kind {
        let Some(worst) = checks.iter().max_by(|a, b| a.found.total_cmp(&b.found)) else {
            continue;
        };
        let verdict = if checks.iter().all(|check| check.passes()) { "passed" } else { "FAILED" };
        let (made, tool) = (checks.len().to_string(), worst.tool.clone());
        let cells =
            [made, significant(worst.found), tool, significant(worst.limit), verdict.into()];
        section.push(what, cells.map(Cell::from));
    }
    section
}

/// Results that were kept from several runs may name several commits or versions.
pub fn setting(results: &Results) -> Section {
    let mut section =
        Section::new("setting", "Hardware and versions".into(), ["", "measured with"]);
    let reports = || results.reports.iter().map(|(_, report)| report);
    let machine = Vec::from_iter(reports().flat_map(|report| &report.machine));
    for facts in [machine, reports().flat_map(|report| &report.versions).collect()] {
        let mut by_name: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, fact) in facts {
            let known = by_name.entry(name).or_default();
            if !known.contains(&fact.as_str()) {
                known.push(fact);
            }
        }
        by_name.into_iter().for_each(|(name, facts)| section.push(name, [facts.join(", ").into()]));
    }
    section
}
