//! The records and the report of wide sparse rows, whose values Python keeps in arrays.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use xai_core::{Attribution, Column, Explanation, Record, Result, Schema};

use crate::{errors::Raises, json, views::blank_page};

/// Some features' names, and for each its cell, value, standard error and margin.
pub type Features<'py> = (Vec<String>, PyReadonlyArray2<'py, f64>);

/// The record of these features. `head` has the output's name, the scale and the run.
#[pyfunction]
pub fn listed_record(
    head: (String, String, String),
    base: f64,
    prediction: f64,
    features: Features<'_>,
) -> Raises<String> {
    let mut shares = attribution(&features)?;
    (shares.output, shares.scale) = (head.0.into(), json::read(&head.1)?);
    (shares.run, shares.base, shares.prediction) = (json::read(&head.2)?, base, prediction);
    Ok(json::record(shares))
}

/// A page about rows that each come as a record, and the features that the summary is to cover.
#[pyfunction]
pub fn wide_html(
    py: Python<'_>,
    rows: &Bound<'_, PyAny>,
    title: &str,
    top: usize,
    notes: Vec<String>,
    brief: bool,
) -> Raises<String> {
    let mut report = blank_page(title, top, &notes, brief);
    for row in rows.try_iter()? {
        let (record, common): (String, Features<'_>) = row?.extract()?;
        let record = Record::from_json(&record)?;
        report.push(&record)?;
        report.summarise(&with_features(record, &common)?)?;
    }
    Ok(py.detach(|| report.render())?)
}

/// The record with the features that all rows share in place of its own.
pub fn with_features(mut record: Record, common: &Features<'_>) -> Result<Record> {
    let features = attribution(common)?.features;
    match &mut record.explanation {
        Explanation::Attribution(shares) => shares.features = features,
        Explanation::Surrogate(fitted) => fitted.attribution.features = features,
        _ => {}
    }
    Ok(record)
}

fn attribution((names, numbers): &Features<'_>) -> Result<Attribution> {
    let columns = names.iter().map(|name| Column::continuous(name).with_infinities());
    let (schema, numbers) = (Schema::new(columns)?, numbers.as_array());
    let [cells, values] = [0, 1].map(|column| numbers.column(column).to_vec());
    let mut shares = Attribution::new(&schema, cells, "", xai_core::Scale::Value, 0.0, &values)?;
    for (feature, numbers) in shares.features.iter_mut().zip(numbers.rows()) {
        let known = |at: usize| Some(numbers[at]).filter(|number| !number.is_nan());
        (feature.std_error, feature.margin_of_error) = (known(2), known(3));
    }
    Ok(shares)
}
