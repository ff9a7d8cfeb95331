//! Records as the lines of a flat table, which is then written as CSV or Parquet.

use std::sync::Arc;

use serde::Serialize;
use xai_core::{
    Anchor, Attribution, Change, ChangeSet, Counterfactual, Decision, Error, MeasuredOn, Record,
    Result, Surrogate, Value, Warning, internal::kind::Kind,
};

use crate::{
    Reasons, check,
    verdict::{Tone, tone_of},
};

/// One cell of a line. All the cells of a column are of one variant.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    /// A whole number, if there is one.
    Count(Option<u64>),
    /// A figure, if it is known.
    Number(Option<f64>),
    /// Text, as it is. It may come from a user's file.
    Text(Arc<str>),
    /// A feature's value, which is a number in some lines and a level in others.
    Value(Value),
}

/// A line's cells, each with its column's name.
pub type Line = Vec<(&'static str, Cell)>;

/// Makes the lines of one file. The first record settles the file's columns.
#[derive(Debug, Default)]
pub struct Lines {
    holds: Option<&'static str>,
    has_id_column: bool,
    has_decision_column: bool,
    has_realistic_columns: bool,
}

impl Lines {
    /// A line per feature of an attribution or a surrogate, per change of a counterfactual, or one line
    /// for an anchor.
    pub fn of_record(&mut self, record: &Record, id: Option<&str>) -> Result<Vec<Line>> {
        check::explanation(&record.explanation)?;
        let id = id.or(record.id.as_deref());
        let labels = (id, record.explanation.run().decision.as_ref());
        match Kind::of(&record.explanation) {
            Kind::Attribution(shares) => {
                self.admit("attributions", labels, feature_lines(record, shares, None))
            }
            Kind::Surrogate(fitted) => self.admit(
                "attributions",
                labels,
                feature_lines(record, &fitted.attribution, Some(fitted)),
            ),
            Kind::Anchor(anchor) => {
                let line = [anchor_line(record, anchor), self.realistic_cells(anchor)?].concat();
                self.admit("anchors", labels, [line])
            }
            Kind::Counterfactual(found) => {
                self.admit("counterfactuals", labels, change_lines(record, found))
            }
        }
    }

    /// The further columns of a file that begins with a rule from realistic sampling. Without them,
    /// such a rule's precision would be taken for one on samples.
    fn realistic_cells(&mut self, anchor: &Anchor) -> Result<Line> {
        let is_realistic = anchor.measured_on != MeasuredOn::Samples;
        if self.holds.is_none() {
            self.has_realistic_columns = is_realistic;
        } else if is_realistic && !self.has_realistic_columns && self.holds == Some("anchors") {
            let cause = "a Parquet or CSV file that began with a rule from independent sampling \
                         cannot hold a realistic one; put the realistic rules first";
            return Err(Error::Unsupported(cause.into()));
        }
        let cells = [
            ("measured_on", tags([anchor.measured_on])),
            ("independent_precision", number(anchor.independent_precision)),
        ];
        Ok(if self.has_realistic_columns { cells.into() } else { Vec::new() })
    }

    /// A line per reason, or one line with no rank for a row that has none.
    pub fn of_reasons(
        &mut self,
        row: u64,
        reasons: &Reasons,
        id: Option<&str>,
    ) -> Result<Vec<Line>> {
        check::numbers("the base or the prediction", [reasons.base, reasons.prediction])?;
        let figures = reasons.reasons.iter().flat_map(|r| [Some(r.attribution), r.margin_of_error]);
        check::numbers("a reason's attribution or margin", figures.flatten())?;
        let indices = 0..reasons.reasons.len().max(1);
        self.admit(
            "reasons",
            (id, reasons.decision.as_ref()),
            indices.map(|index| reason_line(row, reasons, index)),
        )
    }

    /// Refuses lines that do not fit the file's columns, and gives the others their identifier and decision.
    fn admit(
        &mut self,
        kind: &'static str,
        (id, decision): (Option<&str>, Option<&Decision>),
        lines: impl IntoIterator<Item = Line>,
    ) -> Result<Vec<Line>> {
        if let Some(held) = self.holds.filter(|&held| held != kind) {
            let cause = format!("a Parquet or CSV file of {held} cannot hold {kind}");
            return Err(Error::Unsupported(cause));
        }
        if self.holds.is_none() {
            (self.has_id_column, self.has_decision_column) = (id.is_some(), decision.is_some());
        } else if id.is_some() && !self.has_id_column {
            let cause = "a Parquet or CSV file that began without identifiers cannot hold one";
            return Err(Error::Unsupported(cause.into()));
        }
        let mut lines = Vec::from_iter(lines);
        if self.has_id_column {
            let id = text(id.unwrap_or_default());
            lines.iter_mut().for_each(|line| line.insert(1, ("id", id.clone())));
        }
        if self.has_decision_column {
            let class = text(decision.map_or("", |decision| &decision.class));
            lines.iter_mut().for_each(|line| line.push(("decision", class.clone())));
        }
        if !lines.is_empty() {
            self.holds = Some(kind);
        }
        Ok(lines)
    }
}

/// The columns that begin a line of any explanation, and those that end it.
fn run_cells(record: &Record) -> (Line, Line) {
    let run = record.explanation.run();
    let verdict = match tone_of(&record.explanation) {
        Tone::Sound => "ok",
        Tone::Caution => "warned",
        Tone::Unsound => "unreliable",
    };
    let start = vec![("row", count(record.row)), ("method", text(&run.method))];
    let end = vec![
        ("model_rows", count(run.model_rows)),
        ("verdict", text(verdict)),
        ("warnings", text(&warning_kinds(&run.warnings))),
    ];
    (start, end)
}

fn feature_lines(
    record: &Record,
    attribution: &Attribution,
    surrogate: Option<&Surrogate>,
) -> impl Iterator<Item = Line> {
    let (mut start, end) = run_cells(record);
    start.extend([
        ("output", text(&attribution.output)),
        ("scale", tags([attribution.scale])),
        ("prediction", number(attribution.prediction)),
        ("base", number(attribution.base)),
        ("local_prediction", number(surrogate.map(|s| s.local_prediction))),
        ("held_out_r2", number(surrogate.map(|s| s.fidelity.held_out_r2))),
    ]);
    attribution.features.iter().map(move |feature| {
        let own = [
            ("feature", text(&feature.name)),
            ("value", Cell::Value(feature.value.clone())),
            ("attribution", number(feature.attribution)),
            ("std_error", number(feature.std_error)),
            ("margin_of_error", number(feature.margin_of_error)),
        ];
        start.iter().cloned().chain(own).chain(end.iter().cloned()).collect()
    })
}

fn anchor_line(record: &Record, anchor: &Anchor) -> Line {
    let (start, end) = run_cells(record);
    let own = vec![
        ("label", text(&anchor.label)),
        ("status", tags([anchor.status])),
        ("rule", text(&anchor.rule.to_string())),
        ("precision", number((anchor.precision_samples > 0).then_some(anchor.precision))),
        ("precision_lower", number(anchor.precision_lower)),
        ("precision_upper", number(anchor.precision_upper)),
        ("coverage", number(anchor.coverage)),
        ("covered_rows", count(anchor.covered_rows)),
        ("reference_precision", number(anchor.reference_precision)),
        ("base_rate", number(anchor.base_rate)),
    ];
    [start, own, end].concat()
}

/// A row with no answer gets one line, which has its status.
fn change_lines(record: &Record, found: &Counterfactual) -> Vec<Line> {
    let (start, end) = run_cells(record);
    let line = |own: Option<(u64, &ChangeSet, &Change)>| {
        let (answer, change) = (own.map(|own| own.1), own.map(|own| own.2));
        let value = |value: Option<&Value>| Cell::Value(value.cloned().unwrap_or(Value::Missing));
        let own = vec![
            ("output", text(&found.output)),
            ("status", tags([found.status])),
            ("prediction", number(found.prediction)),
            ("lower_bound", number(found.lower_bound)),
            ("answer", Cell::Count(own.map(|own| own.0))),
            ("cost", number(answer.map(|answer| answer.cost))),
            ("new_prediction", number(answer.map(|answer| answer.prediction))),
            ("feature", text(change.map_or("", |change| &change.feature))),
            ("value", value(change.map(|change| &change.from))),
            ("new_value", value(change.map(|change| &change.to))),
            ("change_cost", number(change.map(|change| change.cost))),
            ("unusual", text(answer.and_then(|answer| answer.unusual.as_deref()).unwrap_or(""))),
        ];
        [start.clone(), own, end.clone()].concat()
    };
    let changes = (1..).zip(&found.answers).flat_map(|(number, answer)| {
        answer.changes.iter().map(move |change| Some((number, answer, change)))
    });
    changes.chain(found.answers.is_empty().then_some(None)).map(line).collect()
}

fn reason_line(row: u64, reasons: &Reasons, index: usize) -> Line {
    let reason = reasons.reasons.get(index);
    let features = reason.iter().flat_map(|reason| &reason.features).map(|(name, _)| &**name);
    let values = reason.iter().flat_map(|reason| {
        reason.features.iter().map(|(name, value)| match value {
            Value::Missing => format!("{name} is missing"),
            value => format!("{name} = {value}{}", reason.median_note(name)),
        })
    });
    let withheld = Vec::from_iter(reasons.withheld.iter().map(|withheld| &*withheld.wording));
    let mut warnings = warning_kinds(&reasons.warnings);
    let of_the_list = [
        (reasons.no_worse_than_reference, "no_worse_than_reference"),
        (reasons.is_decided_favourably(), "decided_favourably"),
        (reasons.is_flagged(), "withheld_reason"),
    ];
    for (_, name) in of_the_list.into_iter().filter(|(applies, _)| *applies) {
        warnings = format!("{warnings} {name}").trim_start().into();
    }
    vec![
        ("row", count(row)),
        ("output", text(&reasons.output)),
        ("scale", tags([reasons.scale])),
        ("prediction", number(reasons.prediction)),
        ("base", number(reasons.base)),
        ("adverse", tags([reasons.adverse])),
        ("reference", text(reasons.reference.as_deref().unwrap_or_default())),
        ("rank", Cell::Count(reason.map(|_| index as u64 + 1))),
        ("reason", text(reason.map_or("", |reason| &reason.wording))),
        ("features", text(&features.collect::<Vec<_>>().join(" | "))),
        ("values", text(&values.collect::<Vec<_>>().join(" | "))),
        ("attribution", number(reason.map(|reason| reason.attribution))),
        ("margin_of_error", number(reason.and_then(|reason| reason.margin_of_error))),
        ("doubts", tags(reason.iter().flat_map(|reason| &reason.doubts))),
        ("contenders", text(&reasons.contenders.join(" | "))),
        ("warnings", text(&warnings)),
        ("withheld", text(&withheld.join(" | "))),
    ]
}

fn count(count: u64) -> Cell {
    Cell::Count(Some(count))
}

fn number(number: impl Into<Option<f64>>) -> Cell {
    Cell::Number(number.into())
}

fn text(text: &str) -> Cell {
    Cell::Text(text.into())
}

fn warning_kinds(warnings: &[Warning]) -> String {
    Vec::from_iter(warnings.iter().map(Warning::kind_name)).join(" ")
}

/// The names that these variants have in JSON, with spaces between.
fn tags(variants: impl IntoIterator<Item: Serialize>) -> Cell {
    let tag = |variant| Some(serde_json::to_value(variant).ok()?.as_str()?.to_owned());
    text(&variants.into_iter().filter_map(tag).collect::<Vec<_>>().join(" "))
}
