//! The strongest pairs among some rows' interactions.

use numpy::PyReadonlyArray3;
use pyo3::prelude::*;
use xai_report::{PairSummary, Terminal, internal::with_footnote};

use crate::{
    errors::Raises,
    figure::{Look, Picture},
    json,
};

/// Totals over one output's interactions.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Pairs(PairSummary);

#[pymethods]
impl Pairs {
    /// `values` are rows × features × features. `head` has the output's name, the scale and the method.
    #[new]
    fn new(
        values: PyReadonlyArray3<'_, f64>,
        features: Vec<String>,
        head: (String, String, String),
        warned: Vec<bool>,
    ) -> Raises<Self> {
        let mut summary = PairSummary::new(features, &head.0, json::word(&head.1)?, &head.2);
        for (matrix, warned) in values.as_array().outer_iter().zip(warned) {
            summary.push(matrix, warned)?;
        }
        Ok(Self(summary))
    }

    /// Each pair's features, mean size and mean, the strongest first.
    fn ranked(&self) -> Vec<(String, String, f64, f64)> {
        let pairs = self.0.pairs().into_iter();
        pairs
            .map(|p| {
                (p.features[0].to_string(), p.features[1].to_string(), p.mean_absolute, p.mean)
            })
            .collect()
    }

    fn text(&self) -> Raises<String> {
        Ok(Terminal::new().pairs(&self.0)?)
    }

    fn picture(&self, look: Look, note: Option<String>) -> Raises<Picture> {
        Ok(Picture(with_footnote(look.plot()?, note).pairs(&self.0)?))
    }
}
