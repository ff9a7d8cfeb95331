//! Naming rows, and finding those that fail.

use pyo3::prelude::*;
use xai_core::{Error, internal::text};
use xai_methods::{OnError, isolate_among};

/// The positions of the rows that fail alone: of them all with `skip`, and otherwise of the first.
/// `attempt` takes the start and the end of some rows, and returns whether they succeed.
#[pyfunction]
pub fn failing_rows(count: usize, skip: bool, attempt: &Bound<'_, PyAny>) -> PyResult<Vec<usize>> {
    let (mut raised, on_error) = (None, if skip { OnError::Skip } else { OnError::Stop });
    let outcomes = isolate_among(count, on_error, |rows| {
        match attempt.call1((rows.start, rows.end)).and_then(|answer| answer.extract()) {
            Ok(true) => Ok(vec![(); rows.len()]),
            // Python keeps the cause.
            Ok(false) => Err(Error::ModelOutput(String::new())),
            Err(exception) => {
                raised = Some(exception);
                Err(Error::Cancelled)
            }
        }
    });
    let failures = outcomes.unwrap_or_default().into_iter().filter_map(Result::err);
    raised.map_or_else(|| Ok(failures.map(|failure| failure.row).collect()), Err)
}

/// The one text that stands for a row's values in its identifying columns.
#[pyfunction]
pub fn joined_id(values: Vec<String>) -> String {
    text::joined_id(&values)
}

/// What a message calls a row, after the word "row".
#[pyfunction]
pub fn row_label(row: u64, id: Option<&str>) -> String {
    text::row_label(row, id)
}
