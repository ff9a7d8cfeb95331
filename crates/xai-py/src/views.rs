//! Records as people read them.

use numpy::PyReadonlyArray3;
use pyo3::prelude::*;
use xai_core::{Record, Rule, WarningKind};
use xai_report::{HighlightedText, HtmlReport, ImageOverlay, Terminal, rule_set_page};

use crate::{
    errors::{Raises, SettingError},
    json, masker,
};

/// One record as text.
#[pyfunction]
pub fn text(record: &str, top: usize) -> Raises<String> {
    Ok(Terminal::new().top(top).explanation(&Record::from_json(record)?.explanation)?)
}

/// A stored record as this release writes it, unless it is malformed.
#[pyfunction]
pub fn checked_record(record: &str) -> Raises<String> {
    let record = Record::from_json(record)?;
    xai_report::internal::check_explanation(&record.explanation)?;
    Ok(record.to_json())
}

/// A rule's conditions as text.
#[pyfunction]
pub fn rule(conditions: &str) -> Raises<String> {
    Ok(json::read::<Rule>(conditions)?.to_string())
}

/// A set of rules as text.
#[pyfunction]
pub fn rule_set_text(set: &str) -> Raises<String> {
    Ok(Terminal::new().rule_set(&json::read(set)?)?)
}

/// A page about a set of rules.
#[pyfunction]
pub fn rule_set_html(set: &str, title: &str) -> Raises<String> {
    Ok(rule_set_page(&json::read(set)?, title)?)
}

/// A page about one row's decision, from its counterfactual and perhaps its reasons.
#[pyfunction]
pub fn decision_page(
    record: &str,
    reasons: Option<(PyRef<'_, crate::reasons::ReasonCodes>, String)>,
    title: &str,
) -> Raises<String> {
    let shares = reasons.as_ref().map(|(_, record)| Record::from_json(record)).transpose()?;
    let reasons =
        reasons.as_ref().zip(shares.as_ref()).map(|((codes, _), own)| (&codes.0, &own.explanation));
    Ok(xai_report::decision_page(&Record::from_json(record)?, reasons, title)?)
}

/// Refuses a name that no warning has, which would otherwise just never be found.
#[pyfunction]
pub fn require_warning_kind(kind: &str) -> PyResult<()> {
    let known = serde_json::from_value::<WarningKind>(kind.into());
    known.map(drop).map_err(|cause| SettingError::new_err(format!("kind is {kind:?}: {cause}")))
}

/// A sentence about those of `all` the outputs that are not `shown`, if one is needed.
#[pyfunction]
pub fn left_out(all: Vec<String>, scale: &str, shown: Vec<String>) -> Raises<Option<String>> {
    let is_shown = |name: &str| shown.iter().any(|own| own == name);
    Ok(xai_report::internal::outputs_left_out(
        &all,
        json::word(scale)?,
        is_shown,
        "choose with target=",
    ))
}

/// A page that has no record yet.
pub fn blank_page(title: &str, top: usize, notes: &[String], brief: bool) -> HtmlReport {
    let page = notes.iter().fold(HtmlReport::new(title).top(top), |page, note| page.note(note));
    if brief { page.brief() } else { page }
}

/// A page about any number of records, which are taken one at a time.
#[pyfunction]
pub fn html(
    py: Python<'_>,
    records: &Bound<'_, PyAny>,
    title: &str,
    top: usize,
    notes: Vec<String>,
    brief: bool,
) -> Raises<String> {
    let mut report = blank_page(title, top, &notes, brief);
    for record in records.try_iter()? {
        report.push(&Record::from_json(&record?.extract::<String>()?)?)?;
    }
    Ok(py.detach(|| report.render())?)
}

/// A page with a text's words highlighted.
#[pyfunction]
pub fn highlighted_text(text: &str, record: &str, title: &str, top: usize) -> Raises<String> {
    Ok(HighlightedText::new(title)
        .top(top)
        .render(text, &Record::from_json(record)?.explanation)?)
}

/// A page with an image's segments overlaid.
#[pyfunction]
pub fn image_overlay(
    pixels: PyReadonlyArray3<'_, u8>,
    record: &str,
    title: &str,
    top: usize,
) -> Raises<String> {
    let (image, record) = (masker::image(&pixels)?, Record::from_json(record)?);
    Ok(pixels
        .py()
        .detach(|| ImageOverlay::new(title).top(top).render(&image, &record.explanation))?)
}
