//! The jobs that bring their own data. Each makes one table, with a line for each data set.

use super::{
    figures::{duration, grouped, percent, share, times},
    report::Results,
};
use crate::section::{Cell, Section};

struct Study {
    /// The name under which the job notes its figures.
    id: &'static str,
    title: &'static str,
    columns: &'static [Column],
}

/// A figure's name, how it is written, and its target.
struct Column(&'static str, fn(f64) -> String, Goal);

#[derive(Clone, Copy)]
enum Goal {
    None,
    AtLeast(f64),
    AtMost(f64),
}

const STUDIES: &[Study] = &[
    Study {
        id: "counterfactuals-trees",
        title: "Counterfactuals of trees, beside OCEAN and NICE",
        columns: &[
            Column("a row", duration, Goal::None),
            Column("proved", percent, Goal::None),
            Column("a proved row", duration, Goal::None),
            Column("rows that OCEAN proved", plain, Goal::None),
            Column("OCEAN, a row", duration, Goal::None),
            Column("faster", times, Goal::AtLeast(100.0)),
            Column("cost over OCEAN's", share, Goal::AtMost(1.02)),
            Column("cost over NICE's", share, Goal::AtMost(0.5)),
        ],
    },
    Study {
        id: "counterfactuals-network",
        title: "Counterfactuals of a network behind a callback",
        columns: &[
            Column("a row", duration, Goal::None),
            Column("model rows", count, Goal::None),
            Column("cost", share, Goal::None),
            Column("cost over NICE's", share, Goal::AtMost(1.0)),
            Column("cost over DiCE's", share, Goal::AtMost(1.0)),
        ],
    },
    Study {
        id: "probabilities",
        title: "SHAP of a booster's probabilities",
        columns: &[
            Column("a row", duration, Goal::None),
            Column("error", share, Goal::None),
            Column("shap, a row", duration, Goal::None),
            Column("shap's error", share, Goal::None),
            Column("budget in shap's time", count, Goal::None),
            Column("error over shap's", share, Goal::AtMost(0.333)),
        ],
    },
    Study {
        id: "realistic-rules",
        title: "Realistic rules, judged on later rows",
        columns: &[
            Column("rows with a rule", percent, Goal::AtLeast(0.85)),
            Column("on real rows", percent, Goal::None),
            Column("features", plain, Goal::AtMost(4.0)),
            Column("independent features", plain, Goal::None),
            Column("coverage", share, Goal::None),
            Column("over independent", times, Goal::AtLeast(1.5)),
            Column("precision", share, Goal::AtLeast(0.95)),
            Column("refuted", percent, Goal::AtMost(0.05)),
        ],
    },
    Study {
        id: "realistic-cost",
        title: "Realistic rules beside alibi, for each row of a batch",
        columns: &[
            Column("time", duration, Goal::None),
            Column("alibi's time", duration, Goal::None),
            Column("faster", times, Goal::AtLeast(100.0)),
            Column("model rows", count, Goal::None),
            Column("alibi's model rows", count, Goal::None),
            Column("fewer", times, Goal::AtLeast(10.0)),
        ],
    },
    Study {
        id: "lime-additive",
        title: "Additive LIME on XGBoost's margin",
        columns: &[
            Column("line's R²", share, Goal::None),
            Column("line warned", percent, Goal::None),
            Column("R²", share, Goal::AtLeast(0.75)),
            Column("warned", percent, Goal::AtMost(0.1)),
            Column("R² on the line's samples", share, Goal::None),
            Column("a row", duration, Goal::None),
            Column("lime, a row", duration, Goal::None),
            Column("ratio", times, Goal::AtLeast(10.0)),
        ],
    },
    Study {
        id: "wide-lime",
        title: "LIME on wide tables",
        columns: &[
            Column("set-up", duration, Goal::None),
            Column("a row", duration, Goal::None),
            Column("lime, a row", duration, Goal::None),
            Column("ratio", times, Goal::AtLeast(10.0)),
            Column("stopped after", duration, Goal::AtMost(1.0)),
        ],
    },
    Study {
        id: "wide-anchors",
        title: "Anchors on wide tables",
        columns: &[
            Column("a row", duration, Goal::None),
            // Over four times the columns, a quadratic method would reach 4.
            Column("time per column", times, Goal::AtMost(2.0)),
            Column("model rows", count, Goal::None),
            Column("most of the budget", percent, Goal::AtMost(1.0)),
            Column("certified", percent, Goal::None),
            Column("conditions", plain, Goal::None),
        ],
    },
    Study {
        id: "deep-forest",
        title: "A default random forest against 30,000 reference rows",
        columns: &[
            Column("set-up", duration, Goal::None),
            Column("a row", duration, Goal::None),
            Column("RMSE", small, Goal::None),
            Column("of shap's time a row", percent, Goal::AtMost(1.0)),
            Column("of shap's RMSE", percent, Goal::AtMost(0.5)),
            Column("within 2 standard errors", percent, Goal::AtLeast(0.9)),
        ],
    },
];

/// The targets that differ for one data set, by its name and the figure's.
const OWN_GOALS: [(&str, &str, Goal); 2] = [
    ("divorce", "features", Goal::AtMost(3.0)),
    // A fifth of what release 0.1.0 takes.
    ("xai, exact", "a row", Goal::AtMost(0.9)),
];

/// The table of each study that has results.
pub fn tables(results: &Results) -> Vec<Section> {
    let table = |study: &Study| {
        let header = ["data"].into_iter().chain(study.columns.iter().map(|column| column.0));
        let mut section = Section::new(study.id, study.title.into(), header);
        for line in results.figures(study.id) {
            let cell = |Column(name, show, _): &Column| {
                line.values.get(*name).map_or_else(Cell::blank, |&value| show(value).into())
            };
            section.push(&line.subject, study.columns.iter().map(cell));
        }
        section
    };
    STUDIES.iter().map(table).filter(|section| !section.rows.is_empty()).collect()
}

pub fn targets(results: &Results) -> Section {
    let header = ["job", "data", "figure", "xai", "target", "verdict"];
    let mut section =
        Section::new("study-targets", "Targets, on the jobs' own data".into(), header);
    for study in STUDIES {
        for line in results.figures(study.id) {
            for &Column(name, show, usual) in study.columns {
                let own = OWN_GOALS.iter().find(|own| (own.0, own.1) == (&line.subject, name));
                let (value, sign, bound, is_met) =
                    match (line.values.get(name), own.map_or(usual, |own| own.2)) {
                        (Some(&value), Goal::AtLeast(least)) => (value, '≥', least, value >= least),
                        (Some(&value), Goal::AtMost(most)) => (value, '≤', most, value <= most),
                        _ => continue,
                    };
                let (target, verdict) =
                    (format!("{sign} {}", show(bound)), if is_met { "met" } else { "MISSED" });
                let cells =
                    [line.subject.clone(), name.into(), show(value), target, verdict.into()];
                section.push(study.id, cells.map(Cell::from));
            }
        }
    }
    section
}

fn small(number: f64) -> String {
    format!("{number:.4}")
}

fn plain(number: f64) -> String {
    number.to_string()
}

fn count(number: f64) -> String {
    grouped(number.round() as u64)
}
