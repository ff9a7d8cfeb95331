//! Reason codes.

use pyo3::{IntoPyObjectExt, prelude::*};
use xai_core::{Record, Value};
use xai_report::{
    HtmlReport, Reasons,
    internal::{Cell, Lines, shapley_reasons},
};

use crate::{errors::Raises, json};

/// Each feature with its wording.
type Wordings = Vec<(String, String)>;

/// How features become reasons.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct ReasonCodes(pub xai_report::ReasonCodes);

#[pymethods]
impl ReasonCodes {
    #[new]
    fn new(
        output: &str,
        adverse: &str,
        top: usize,
        wordings: [Wordings; 3],
        withhold: Vec<String>,
        reference: Option<&str>,
    ) -> Raises<Self> {
        let [plain, high, low] = wordings;
        let codes = xai_report::ReasonCodes::new(output, json::word(adverse)?).top(top);
        let codes = plain.iter().fold(codes, |codes, (name, text)| codes.reason(text, [name]));
        let codes = high.iter().fold(codes, |codes, (name, text)| codes.high(text, [name]));
        let codes = low.iter().fold(codes, |codes, (name, text)| codes.low(text, [name]));
        let codes = reference.into_iter().fold(codes, xai_report::ReasonCodes::reference);
        Ok(Self(codes.withhold(withhold)))
    }

    /// One record's reasons as JSON, whether they are settled, and whether its decision is favourable.
    fn reasons(&self, record: &str) -> Raises<(String, bool, bool)> {
        let reasons = shapley_reasons(&self.0, &Record::from_json(record)?.explanation)?;
        Ok((json::write(&reasons), reasons.is_settled(), reasons.is_decided_favourably()))
    }

    /// A page about any number of records, with their reasons.
    fn html(
        &self,
        py: Python<'_>,
        records: &Bound<'_, PyAny>,
        title: &str,
        top: usize,
    ) -> Raises<String> {
        let mut report = HtmlReport::new(title).top(top).reason_codes(self.0.clone());
        for record in records.try_iter()? {
            report.push(&Record::from_json(&record?.extract::<String>()?)?)?;
        }
        Ok(py.detach(|| report.render())?)
    }
}

/// One row's reasons as text.
#[pyfunction]
pub fn reasons_text(reasons: &str) -> Raises<String> {
    Ok(json::read::<Reasons>(reasons)?.to_string())
}

/// A column's name, whether it holds text, and its cells.
type Column = (&'static str, bool, Vec<Py<PyAny>>);

/// The columns of the CSV format for some rows' reasons. `row` is the position among those given.
#[pyfunction]
pub fn reason_columns(py: Python<'_>, reasons: Vec<String>) -> Raises<Vec<Column>> {
    let (mut lines, mut columns) = (Lines::default(), Vec::<Column>::new());
    for (row, reasons) in (0..).zip(&reasons) {
        for line in lines.of_reasons(row, &json::read(reasons)?, None)? {
            if columns.is_empty() {
                let is_text = |cell: &Cell| matches!(cell, Cell::Text(_));
                columns.extend(line.iter().map(|(name, cell)| (*name, is_text(cell), Vec::new())));
            }
            for ((_, cell), (.., cells)) in line.into_iter().zip(&mut columns) {
                cells.push(match cell {
                    Cell::Count(count) => count.into_py_any(py)?,
                    Cell::Number(number) => number.into_py_any(py)?,
                    Cell::Text(text) | Cell::Value(Value::Text(text)) => (*text).into_py_any(py)?,
                    Cell::Value(Value::Number(number)) => number.into_py_any(py)?,
                    Cell::Value(_) => py.None(),
                });
            }
        }
    }
    Ok(columns)
}
