//! One of xai's figures beside another tool's, and how to find such pairs in the results.

use anyhow::{Context, Result, anyhow};

use super::{
    figures::{duration, megabytes, times},
    jobs::Workload,
    report::{Figure, Measurement, OURS, Results},
    tables,
    targets::{Measure, Target},
};

/// One job's figures on one data set, as they are printed.
#[derive(Debug)]
pub struct Comparison {
    pub data: String,
    /// The rows that a figure is for, unless the job's label says so itself.
    pub rows: Option<u64>,
    pub ours: String,
    /// The other tool's name and figure. It is empty if nothing is compared.
    pub theirs: String,
    /// A ratio, or two figures side by side.
    pub outcome: Option<String>,
    /// Orders the comparisons of one job, so that the ends of their range can be found.
    pub rank: f64,
    pub is_behind: bool,
}

/// A job's comparisons, with the main data first. An error names a result that is missing.
pub type Comparisons = Vec<Result<Comparison>>;

/// Reads one of a measurement's counts of rules.
pub type Count = fn(&Measurement) -> Option<u64>;

impl Comparison {
    /// A figure that no other tool gives.
    pub fn alone(data: &str, figure: f64, show: fn(f64) -> String) -> Self {
        Self {
            data: data.into(),
            rows: None,
            ours: show(figure),
            theirs: String::new(),
            outcome: None,
            rank: figure,
            is_behind: false,
        }
    }

    pub fn by_ratio(data: &str, measure: Measure, ours: f64, peer: &str, theirs: f64) -> Self {
        let ratio = measure.ratio(ours, theirs);
        Self {
            data: data.into(),
            rows: None,
            ours: measure.show(ours),
            theirs: format!("{peer}, {}", measure.show(theirs)),
            outcome: Some(times(ratio)),
            rank: ratio,
            is_behind: ratio < 1.0,
        }
    }

    /// For scores of which more is better, and which a ratio does not suit since they can be 0. A
    /// tool that has no score is behind one that has.
    pub fn side_by_side(
        data: &str,
        show: fn(f64) -> String,
        ours: Option<f64>,
        peer: &str,
        theirs: Option<f64>,
    ) -> Self {
        let [our_text, their_text] = [ours, theirs].map(|score| score.map_or("none".into(), show));
        Self {
            data: data.into(),
            rows: None,
            outcome: Some(format!("{our_text} / {their_text}")),
            ours: our_text,
            theirs: format!("{peer}, {their_text}"),
            rank: ours.unwrap_or(0.0),
            is_behind: ours < theirs,
        }
    }

    /// Names the comparison by its case, for a line that gathers several cases on the same data.
    pub fn called(self, data: &str) -> Self {
        Self { data: data.into(), ..self }
    }
}

fn our_measurement<'a>(
    results: &'a Results,
    workload: Workload,
    case: &str,
) -> Result<&'a Measurement> {
    let own = results.of(workload, case).find(|m| m.tool == OURS);
    own.with_context(|| format!("xai's result of \"{case}\" on {workload}"))
}

pub fn with_best_peer(
    results: &Results,
    workload: Workload,
    case: &str,
    measure: Measure,
) -> Result<Comparison> {
    let own = our_measurement(results, workload, case)?;
    let verdict = Target::behind_no_peer(case, measure).judge(results, workload);
    let verdict =
        verdict.with_context(|| format!("a peer's result of \"{case}\" on {workload}"))?;
    let (data, peer) = (workload.to_string(), verdict.peer);
    let mut found = Comparison::by_ratio(&data, measure, verdict.ours, &peer.tool, verdict.theirs);
    if measure == Measure::Time {
        found.rows = Some(own.rows);
        for (text, measurement) in [(&mut found.ours, own), (&mut found.theirs, peer)] {
            text.extend(tables::prefix(measurement).map(|_| " †"));
        }
    }
    Ok(found)
}

pub fn time_alone(results: &Results, workload: Workload, case: &str) -> Result<Comparison> {
    let own = our_measurement(results, workload, case)?;
    let found = Comparison::alone(&workload.to_string(), own.seconds, duration);
    Ok(Comparison { rows: Some(own.rows), ..found })
}

/// The share of the rules that were claimed to be precise which turned out to be so.
pub fn rules_that_hold(results: &Results, workload: Workload, held: Count) -> Result<Comparison> {
    let share = |m: &Measurement| {
        let claimed = m.claimed.filter(|&claimed| claimed > 0)?;
        Some(100.0 * held(m)? as f64 / claimed as f64)
    };
    let own = our_measurement(results, workload, "Anchors")?;
    let peers = results.of(workload, "Anchors").filter(|m| m.tool != OURS);
    let best = peers.max_by(|a, b| share(a).unwrap_or(-1.0).total_cmp(&share(b).unwrap_or(-1.0)));
    let best = best.with_context(|| format!("a peer's result of \"Anchors\" on {workload}"))?;
    let (data, show) = (workload.to_string(), |percent: f64| format!("{}%", percent.floor()));
    Ok(Comparison::side_by_side(&data, show, share(own), &best.tool, share(best)))
}

pub fn two_threads(results: &Results) -> Comparisons {
    let compare = |(one, two): (&Measurement, &Measurement)| {
        Ok(Comparison::by_ratio(&one.case, Measure::Time, two.seconds, "one thread", one.seconds))
    };
    or_missing(results.thread_pairs().map(compare).collect(), "the times of two threads")
}

/// The peak memory of a case, less its input and output.
pub fn memory(results: &Results, case: &str) -> Result<Comparison> {
    let beyond =
        |m: &Measurement| Some((m.rows, m.peak_bytes?.saturating_sub(m.input_output_bytes?)));
    let measured = results.of(Workload::Adult, case).find_map(beyond);
    let (rows, bytes) = measured.with_context(|| format!("the peak memory of \"{case}\""))?;
    let found = Comparison::alone("adult", bytes as f64, |bytes| megabytes(bytes as u64));
    Ok(Comparison { rows: Some(rows), ..found })
}

/// A comparison for each line of a study's `table`.
pub fn of_study<'a>(
    table: &str,
    lines: impl Iterator<Item = &'a Figure>,
    compare: impl Fn(&Figure) -> Result<Comparison>,
) -> Comparisons {
    or_missing(lines.map(compare).collect(), &format!("the figures of \"{table}\""))
}

fn or_missing(found: Comparisons, what: &str) -> Comparisons {
    if found.is_empty() { vec![Err(anyhow!("{what}"))] } else { found }
}
