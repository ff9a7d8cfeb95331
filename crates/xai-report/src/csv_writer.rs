//! Records as CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use serde::Serialize;
use xai_core::{
    Anchor, Attribution, Error, Record, Surrogate, Value, Warning,
    internal::{kind::Kind, text::printable},
};

use crate::{
    Reasons, check,
    verdict::{Tone, tone_of},
};

/// Why a [`CsvWriter`] failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CsvError {
    /// The record is malformed, or does not fit the file's columns. Nothing of it was written.
    #[error(transparent)]
    Record(#[from] Error),
    /// The destination failed, as a closed pipe does.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Writes attributions, anchors or reasons as they come. The first settles the file's columns.
///
/// Text that a spreadsheet would take for a formula gets a leading `'`. Numbers keep every digit,
/// and what is missing or unknown is an empty cell. A later release may add columns at the end.
#[derive(Debug)]
pub struct CsvWriter<W: Write> {
    writer: csv::Writer<W>,
    holds: Option<&'static str>,
    has_id_column: bool,
}

/// A line's cells, each with its column's name.
type Line = Vec<(&'static str, String)>;

impl<W: Write> CsvWriter<W> {
    /// A writer to `destination`, which needs no buffer of its own.
    pub fn new(destination: W) -> Self {
        Self { writer: csv::Writer::from_writer(destination), holds: None, has_id_column: false }
    }

    /// Writes a line per feature of an attribution or a surrogate, or one line for an anchor.
    ///
    /// # Errors
    /// See [`CsvError`].
    pub fn write(&mut self, record: &Record) -> Result<(), CsvError> {
        self.write_with_id(record, None)
    }

    /// As [`CsvWriter::write`], with the text that identifies the row, such as an applicant's
    /// number. The file has a column `id` after `row` if its first line has one.
    ///
    /// # Errors
    /// See [`CsvError`].
    pub fn write_with_id(&mut self, record: &Record, id: Option<&str>) -> Result<(), CsvError> {
        check::explanation(&record.explanation)?;
        match Kind::of(&record.explanation) {
            Kind::Attribution(shares) => {
                self.lines("attributions", id, feature_lines(record, shares, None))
            }
            Kind::Surrogate(fitted) => self.lines(
                "attributions",
                id,
                feature_lines(record, &fitted.attribution, Some(fitted)),
            ),
            Kind::Anchor(anchor) => self.lines("anchors", id, [anchor_line(record, anchor)]),
        }
    }

    /// Writes a line per reason, or one line with no rank for a row that has none.
    ///
    /// # Errors
    /// See [`CsvError`].
    pub fn write_reasons(&mut self, row: u64, reasons: &Reasons) -> Result<(), CsvError> {
        self.write_reasons_with_id(row, reasons, None)
    }

    /// As [`CsvWriter::write_reasons`], with an identifier as in [`CsvWriter::write_with_id`].
    ///
    /// # Errors
    /// See [`CsvError`].
    pub fn write_reasons_with_id(
        &mut self,
        row: u64,
        reasons: &Reasons,
        id: Option<&str>,
    ) -> Result<(), CsvError> {
        check::numbers("the base or the prediction", [reasons.base, reasons.prediction])?;
        let figures = reasons.reasons.iter().flat_map(|r| [Some(r.attribution), r.margin_of_error]);
        check::numbers("a reason's attribution or margin", figures.flatten())?;
        let indices = 0..reasons.reasons.len().max(1);
        self.lines("reasons", id, indices.map(|index| reason_line(row, reasons, index)))
    }

    /// Sends what is buffered to the destination.
    ///
    /// # Errors
    /// If the destination fails.
    pub fn flush(&mut self) -> Result<(), CsvError> {
        Ok(self.writer.flush()?)
    }

    /// Flushes what is buffered, and gives the destination back.
    ///
    /// # Errors
    /// If the destination fails. Dropping the writer instead would hide that.
    pub fn finish(self) -> Result<W, CsvError> {
        self.writer.into_inner().map_err(|failure| failure.into_error().into())
    }

    fn lines(
        &mut self,
        kind: &'static str,
        id: Option<&str>,
        lines: impl IntoIterator<Item = Line>,
    ) -> Result<(), CsvError> {
        if let Some(held) = self.holds.filter(|&held| held != kind) {
            return Err(
                Error::Unsupported(format!("a CSV file of {held} cannot hold {kind}")).into()
            );
        }
        if self.holds.is_none() {
            self.has_id_column = id.is_some();
        } else if id.is_some() && !self.has_id_column {
            let cause = "a CSV file that began without identifiers cannot hold one";
            return Err(Error::Unsupported(cause.into()).into());
        }
        for mut line in lines {
            if self.has_id_column {
                line.insert(1, ("id", text(id.unwrap_or_default())));
            }
            if self.holds.replace(kind).is_none() {
                self.writer.write_record(line.iter().map(|cell| cell.0)).map_err(io_error)?;
            }
            self.writer.write_record(line.iter().map(|cell| &cell.1)).map_err(io_error)?;
        }
        Ok(())
    }
}

/// Keeps the error's kind, by which a caller knows a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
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
    let start = vec![("row", record.row.to_string()), ("method", text(&run.method))];
    let end = vec![
        ("model_rows", run.model_rows.to_string()),
        ("verdict", verdict.into()),
        ("warnings", warning_kinds(&run.warnings)),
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
        let value = match &feature.value {
            Value::Number(x) => number(*x),
            Value::Text(level) => text(level),
            _ => String::new(),
        };
        let own = [
            ("feature", text(&feature.name)),
            ("value", value),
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
        ("covered_rows", anchor.covered_rows.to_string()),
        ("reference_precision", number(anchor.reference_precision)),
        ("base_rate", number(anchor.base_rate)),
    ];
    [start, own, end].concat()
}

fn reason_line(row: u64, reasons: &Reasons, index: usize) -> Line {
    let reason = reasons.reasons.get(index);
    let features = reason.iter().flat_map(|reason| &reason.features).map(|(name, _)| &**name);
    let values =
        reason.iter().flat_map(|reason| &reason.features).map(|(name, value)| match value {
            Value::Missing => format!("{name} is missing"),
            value => format!("{name} = {value}"),
        });
    let mut warnings = warning_kinds(&reasons.warnings);
    if reasons.no_worse_than_reference {
        warnings = format!("{warnings} no_worse_than_reference").trim_start().into();
    }
    vec![
        ("row", row.to_string()),
        ("output", text(&reasons.output)),
        ("scale", tags([reasons.scale])),
        ("prediction", number(reasons.prediction)),
        ("base", number(reasons.base)),
        ("adverse", tags([reasons.adverse])),
        ("reference", text(reasons.reference.as_deref().unwrap_or_default())),
        ("rank", reason.map(|_| (index + 1).to_string()).unwrap_or_default()),
        ("reason", text(reason.map_or("", |reason| &reason.wording))),
        ("features", text(&features.collect::<Vec<_>>().join(" | "))),
        ("values", text(&values.collect::<Vec<_>>().join(" | "))),
        ("attribution", number(reason.map(|reason| reason.attribution))),
        ("margin_of_error", number(reason.and_then(|reason| reason.margin_of_error))),
        ("doubts", tags(reason.iter().flat_map(|reason| &reason.doubts))),
        ("contenders", text(&reasons.contenders.join(" | "))),
        ("warnings", warnings),
    ]
}

fn number(number: impl Into<Option<f64>>) -> String {
    number.into().map(|x| Value::Number(x).to_string()).unwrap_or_default()
}

/// A kind from a later release comes from a file, so it is guarded like any other text.
fn warning_kinds(warnings: &[Warning]) -> String {
    text(&Vec::from_iter(warnings.iter().map(Warning::kind_name)).join(" "))
}

/// The names that these variants have in JSON, with spaces between.
fn tags(variants: impl IntoIterator<Item: Serialize>) -> String {
    let tag = |variant| Some(serde_json::to_value(variant).ok()?.as_str()?.to_owned());
    variants.into_iter().filter_map(tag).collect::<Vec<_>>().join(" ")
}

/// What follows a semicolon is guarded too, for in many locales a spreadsheet splits cells there.
/// A leading `'` is doubled, so that a program can undo this.
fn text(text: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let acts = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠', '\'']);
        format!("{}{part}", if acts { "'" } else { "" })
    };
    printable(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}
