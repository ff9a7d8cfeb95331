//! Verdicts, agreement and tables, from made-up measurements.

use std::{fs, path::Path};

use clap::ValueEnum;

use super::{
    environments::require_current,
    figures::{duration, grouped, times},
    jobs::{
        Job,
        Workload::{self, Adult, Forest, Wide},
    },
    report::{Check, Figure, Measurement, OURS, Report, Results},
    studies, summary, tables,
    targets::{FRAME_TARGETS, TARGETS},
};
use crate::section::Section;

fn timed(case: &str, tool: &str, seconds: f64) -> Measurement {
    Measurement { case: case.into(), tool: tool.into(), seconds, rows: 1000, ..Default::default() }
}

fn results(workload: Workload, measurements: impl Into<Vec<Measurement>>) -> Results {
    let report = Report { measurements: measurements.into(), ..Default::default() };
    Results { reports: vec![(workload, report)], absent: Vec::new() }
}

/// The rows that were measured.
fn lines(section: &Section) -> Vec<String> {
    let line = |row: &Vec<_>| Vec::from_iter(row.iter().map(ToString::to_string)).join(" | ");
    section.rows.iter().map(line).filter(|line| !line.ends_with("not run")).collect()
}

#[test]
fn the_best_peer_is_the_one_to_beat_in_each_measure() {
    let anchors = |tool, seconds, coverage| Measurement {
        coverage: Some(coverage),
        timed_rows: Some(60),
        ..timed("Anchors", tool, seconds)
    };
    let all = [anchors(OURS, 2.0, 0.2), anchors("slow", 500.0, 0.16), anchors("fast", 30.0, 0.1)];
    let results = results(Adult, all);
    assert_eq!(
        lines(&tables::targets(&results)),
        [
            "Anchors: 1,000 rows | 2.00 s | fast | 30.0 s † | 15.0× | ≥ 15× | met",
            "Anchors: coverage | 0.200 | slow | 0.160 | 1.25× | ≥ 1.5× | MISSED",
        ]
    );
    assert_eq!(
        lines(&tables::times_taken(&results)),
        ["adult | Anchors: 1,000 rows | 2.00 s | fast 30.0 s († 60), slow 500 s († 60)"]
    );
}

#[test]
fn a_target_that_names_its_peers_ignores_the_others() {
    let case = "sampled SHAP, 20,000 model rows";
    let errors = [(OURS, 0.25), ("shap Kernel", 1.0), ("shapiq A", 0.5), ("shapiq B", 0.125)];
    let all = errors.map(|(tool, x)| Measurement { rmse: Some(x), ..timed(case, tool, 1.0) });
    assert_eq!(
        lines(&tables::targets(&results(Adult, all))),
        [
            format!("{case}: RMSE | 0.250 | shap Kernel | 1.00 | 4.00× | ≥ 3× | met"),
            format!("{case}: RMSE | 0.250 | shapiq B | 0.125 | 0.50× | ≥ 1× | MISSED"),
        ]
    );
}

#[test]
fn a_loss_on_another_workload_is_shown_and_meets_no_target_of_adult() {
    let case = "tree prediction";
    let results = results(Forest, [timed(case, OURS, 0.004), timed(case, "xgboost", 0.001)]);
    assert_eq!(
        lines(&tables::others(&results)),
        [
            "forest | tree prediction: 1,000 rows | 4.00 ms | xgboost | 1.00 ms | 0.25× | ≥ 1× | MISSED"
        ]
    );
    assert!(lines(&tables::targets(&results)).is_empty());
}

#[test]
fn threads_are_judged_by_the_worst_job_and_must_not_change_an_answer() {
    let runs = [("a", 1, 4.0, "x"), ("b", 1, 3.0, "y"), ("a", 2, 2.0, "z"), ("b", 2, 2.0, "y")];
    let runs = runs.map(|(case, threads, seconds, digest)| Measurement {
        threads: Some(threads),
        digest: Some(digest.into()),
        ..timed(case, OURS, seconds)
    });
    let results = results(Adult, runs);
    assert_eq!(
        lines(&tables::targets(&results)),
        [
            "two threads, where they gain least: b | 2.00 s | one thread | 3.00 s | 1.50× | ≥ 1.8× | MISSED"
        ]
    );
    assert_eq!(results.failures(), ["a: two threads change it"]);
}

#[test]
fn memory_is_judged_beyond_input_and_output() {
    let runs = [1_299_000_000, 1_300_000_000].map(|peak| Measurement {
        peak_bytes: Some(peak),
        input_output_bytes: Some(300_000_000),
        ..timed("a", OURS, 1.0)
    });
    let lines = lines(&tables::memory(&results(Adult, runs)));
    assert!(lines[0].ends_with("| 999 MB | < 1,000 MB | met"), "{lines:?}");
    assert!(lines[1].ends_with("| 1,000 MB | < 1,000 MB | MISSED"), "{lines:?}");
}

#[test]
fn a_check_fails_above_its_limit_or_without_a_number() {
    let mut results = results(Adult, []);
    let checks = [("equal", 1e-4), ("above", 2e-4), ("lost", f64::NAN)];
    results.reports[0].1.checks = (checks.into_iter())
        .map(|(tool, found)| Check { what: "gap".into(), tool: tool.into(), found, limit: 1e-4 })
        .collect();
    assert_eq!(
        results.failures(),
        ["adult, above, gap: 0.0002 is above 0.0001", "adult, lost, gap: NaN is above 0.0001"]
    );
    assert!(lines(&tables::agreement(&results))[0].ends_with("FAILED"));
}

#[test]
fn results_from_several_commits_name_them_all() {
    let report = |commit: &str| Report {
        machine: [("commit".into(), commit.into())].into(),
        ..Default::default()
    };
    let reports = ["one", "two", "one"].map(|commit| (Adult, report(commit))).into();
    let results = Results { reports, absent: Vec::new() };
    assert_eq!(lines(&tables::setting(&results)), ["commit | one, two"]);
}

fn figure(table: &str, subject: &str, values: &[(&str, f64)]) -> Figure {
    let values = values.iter().map(|&(name, value)| (name.into(), value)).collect();
    Figure { table: table.into(), subject: subject.into(), values }
}

fn noted(figures: impl Into<Vec<Figure>>) -> Results {
    let report = Report { figures: figures.into(), ..Default::default() };
    Results { reports: vec![(Workload::Own, report)], absent: Vec::new() }
}

/// A result for every case that has a target, and for every name that a study's script has in
/// quotes. So a figure that is renamed in its script goes missing here.
fn complete_results() -> Results {
    let mut figures = Vec::new();
    for (script, table, subjects) in [
        (
            "deep_forest",
            "deep-forest",
            &["xai, exact", "shap's default", "xai, target_error=1"][..],
        ),
        ("probabilities", "probabilities", &["adult"]),
        ("wide_lime", "wide-lime", &["500 columns"]),
        ("lime_additive", "lime-additive", &["adult"]),
        ("wide_anchors", "wide-anchors", &["500 columns"]),
        ("realistic_rules", "realistic-rules", &["adult"]),
        ("realistic_rules", "realistic-cost", &["adult"]),
        ("counterfactuals", "counterfactuals-trees", &["wine"]),
        ("counterfactuals", "counterfactuals-network", &["wine"]),
    ] {
        let path = crate::workspace_root().join(format!("xtask/compare/{script}.py"));
        let source = fs::read_to_string(path).unwrap();
        let quoted = Vec::from_iter(source.split('"').map(|name| (name, 0.5)));
        assert!(quoted.contains(&(table, 0.5)), "{script} does not note {table}");
        figures.extend(subjects.iter().map(|subject| figure(table, subject, &quoted)));
    }
    let mut all = noted(figures);

    let measured = |case: &str, tool: &str, seconds: f64| Measurement {
        model_rows: Some(1.0),
        rmse: Some(1.0),
        coverage: Some(1.0),
        peak_bytes: Some(2),
        input_output_bytes: Some(1),
        ..timed(case, tool, seconds)
    };
    let with_targets = TARGETS.iter().chain(FRAME_TARGETS).map(|target| target.case);
    let without = ["interactions, whole background", "Tree SHAP, interventional", "LIME"];
    let cases = Vec::from_iter(with_targets.chain(without));
    for &workload in Workload::ARRAYS.iter().chain(Workload::FRAMES) {
        let pair = |case: &&str| [measured(case, OURS, 0.125), measured(case, "peer", 987.0)];
        all.reports.extend(results(workload, Vec::from_iter(cases.iter().flat_map(pair))).reports);
    }
    let threads = [1, 2].map(|n| Measurement { threads: Some(n), ..timed("LIME", OURS, 1.0) });
    all.reports.extend(results(Adult, threads).reports);
    all
}

/// What writing the summary into a copy of the page returns, and the page before and after.
fn write_page(results: &Results) -> (anyhow::Result<()>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("performance.md");
    let before = fs::read_to_string(crate::workspace_root().join("docs/performance.md")).unwrap();
    fs::write(&copy, &before).unwrap();
    (summary::write(&copy, results), before, fs::read_to_string(&copy).unwrap())
}

#[test]
fn the_page_gets_a_line_for_every_job_and_no_verdict() {
    let results = complete_results();
    let (written, _, page) = write_page(&results);
    written.unwrap();
    assert!(page.contains("7,896×") && !page.contains("| verdict") && !page.contains("MISSED"));
    assert_eq!(page.matches("<!-- end ").count(), 1);
    let shown = super::lines::all(&results);
    for job in Job::value_variants() {
        let is_shown = shown.iter().any(|line| line.job == *job && page.contains(&line.label));
        assert!(is_shown, "the table has no line for {job}");
    }
}

#[test]
fn a_missing_result_is_named_and_leaves_the_page_alone() {
    let mut results = complete_results();
    for (workload, report) in &mut results.reports {
        let is_lost = |m: &Measurement| m.case == "tree prediction" && m.tool == "peer";
        report.measurements.retain(|m| *workload != Wide || !is_lost(m));
        for line in &mut report.figures {
            line.values.remove("proved");
        }
    }
    let (written, before, after) = write_page(&results);
    let error = written.unwrap_err().to_string();
    assert_eq!(
        Vec::from_iter(error.lines().filter_map(|line| line.strip_prefix("  "))),
        [
            r#"a peer's result of "tree prediction" on wide, from the job prediction"#,
            r#"the figure "proved" of "wine" in "counterfactuals-trees", from the job counterfactuals"#,
        ]
    );
    assert_eq!(before, after);
}

#[test]
fn the_summary_marks_a_loss_on_any_workload() {
    let case = "tree prediction";
    let mut all = Results::default();
    for (workload, ours) in [(Adult, 1.0), (Wide, 0.5), (Forest, 4.0)] {
        let peer = Measurement { timed_rows: Some(10), ..timed(case, "peer", 2.0) };
        all.reports.extend(results(workload, [timed(case, OURS, ours), peer]).reports);
    }
    assert_eq!(
        lines(&summary::table(&all)),
        [
            "tree prediction: 1,000 rows | adult | 1.00 s | peer, 2.00 s † | 2.00× | ▼ 0.50× (forest); 4.00× (wide)"
        ]
    );
}

#[test]
fn a_range_over_many_data_sets_never_takes_in_a_loss() {
    let times = [("a", 0.5), ("b", 4.0), ("c", 0.25), ("d", 8.0), ("e", 2.0), ("f", 3.0)];
    let line = |(data, lime)| figure("wide-lime", data, &[("a row", 1.0), ("lime, a row", lime)]);
    assert_eq!(
        lines(&summary::table(&noted(times.map(line)))),
        [
            "wide LIME: a row | a | 1.00 s | lime, 500 ms | ▼ 0.50× | ▼ 0.25× (c); 2.00× to 8.00× (4 others)"
        ]
    );
}

#[test]
fn a_higher_cost_or_a_time_that_cannot_be_matched_is_a_loss() {
    let figures = [
        figure("probabilities", "a", &[("shap's error", 0.5), ("error over shap's", 0.25)]),
        figure("probabilities", "b", &[("shap's error", 0.5)]),
        figure("counterfactuals-trees", "a", &[("cost over OCEAN's", 2.0)]),
    ];
    assert_eq!(
        lines(&summary::table(&noted(figures))),
        [
            "a booster's probabilities: RMSE in shap's time | a | 0.125 | shap, 0.500 | 4.00× | ▼ always slower (b)",
            "counterfactuals of trees: relative cost | a | 2.00 | OCEAN, 1.00 | ▼ 0.50× | ",
        ]
    );
}

#[test]
fn the_summary_sets_rules_beside_the_best_peer_in_each_test() {
    let anchors = |tool, model_rows, claimed, on_samples, on_reference| Measurement {
        coverage: Some(0.5),
        model_rows: Some(model_rows),
        claimed: Some(claimed),
        hold_on_samples: Some(on_samples),
        hold_on_reference: Some(on_reference),
        ..timed("Anchors", tool, 1.0)
    };
    let all = [
        anchors(OURS, 8000.0, 10, 10, 9),
        anchors("a", 2000.0, 3, 2, 1),
        anchors("b", 4000.0, 8, 3, 8),
        anchors("claims nothing", 9000.0, 0, 0, 0),
    ];
    assert_eq!(
        lines(&summary::table(&results(Adult, all)))[2..],
        [
            "Anchors: model rows for one rule | adult | 8,000 | a, 2,000 | ▼ 0.25× | ",
            "Anchors: rules that hold on samples | adult | 100% | a, 66% | 100% / 66% | ",
            "Anchors: rules that hold on reference rows | adult | 90% | b, 100% | ▼ 90% / 100% | ",
        ]
    );
}

#[test]
fn a_near_miss_is_not_rounded_up_to_its_target() {
    assert_eq!([9.999, 1.6999, 99.99, 1234.9].map(times), ["9.99×", "1.69×", "99.9×", "1,234×"]);
    assert_eq!([1.234e-5, 0.5, 1234.0].map(duration), ["12.3 µs", "500 ms", "1234 s"]);
    assert_eq!(grouped(1_002_030), "1,002,030");
}

#[test]
fn an_old_python_is_refused_by_name() {
    let check = |printed| require_current(Path::new("my-python"), printed);
    assert!(check("Python 3.12.0\n").is_ok() && check("Python 3.14.0rc1").is_ok());
    for printed in ["Python 3.11.7", "Python 3.9.1", "", "perl 5.36"] {
        let error = check(printed).unwrap_err().to_string();
        assert!(error.contains("my-python") && error.contains("--python"), "{error}");
    }
}

#[test]
fn a_study_is_judged_on_each_data_set() {
    let values = [("features", 4.0), ("precision", 0.96), ("coverage", 0.5)];
    let results = noted(["adult", "divorce"].map(|data| figure("realistic-rules", data, &values)));
    assert_eq!(
        lines(&studies::targets(&results)),
        [
            "realistic-rules | adult | features | 4 | ≤ 4 | met",
            "realistic-rules | adult | precision | 0.960 | ≥ 0.950 | met",
            "realistic-rules | divorce | features | 4 | ≤ 3 | MISSED",
            "realistic-rules | divorce | precision | 0.960 | ≥ 0.950 | met",
        ]
    );
    assert_eq!(studies::tables(&complete_results()).len(), 9);
}
