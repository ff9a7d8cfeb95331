//! Records as people read them.

use pyo3::prelude::*;
use xai_core::{Record, Rule};
use xai_report::{HtmlReport, Plot, Terminal};

use crate::{errors::Raises, json};

/// One record as text.
#[pyfunction]
pub fn text(record: &str, top: usize) -> Raises<String> {
    Ok(Terminal::new().top(top).explanation(&Record::from_json(record)?.explanation)?)
}

/// A rule's conditions as text.
#[pyfunction]
pub fn rule(conditions: &str) -> Raises<String> {
    Ok(json::read::<Rule>(conditions)?.to_string())
}

/// One record as a picture.
#[pyfunction]
pub fn svg(record: &str, top: usize) -> Raises<String> {
    Ok(Plot::new().top(top).explanation(&Record::from_json(record)?.explanation)?.to_string())
}

/// A page about any number of records, which are taken one at a time.
#[pyfunction]
pub fn html(py: Python<'_>, records: &Bound<'_, PyAny>, title: &str, top: usize) -> Raises<String> {
    let mut report = HtmlReport::new(title).top(top);
    for record in records.try_iter()? {
        report.push(&Record::from_json(&record?.extract::<String>()?)?)?;
    }
    Ok(py.detach(|| report.render())?)
}
