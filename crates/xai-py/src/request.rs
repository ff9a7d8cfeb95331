//! A method with its settings, and the decisions that follow from them.

use numpy::{PyArray2, ToPyArray};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};
use xai_core::{
    Outputs, Scale, Target,
    internal::{construct, stats::argmax},
};
use xai_methods::{FrontEnd, Method, default_scale};

use crate::{errors::Raises, json, table::Table};

/// A method whose settings have been read.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Request(pub xai_methods::Request);

#[pymethods]
impl Request {
    #[new]
    fn new(method: &str, settings: &str, batch_memory: usize) -> Raises<Self> {
        let mut request =
            xai_methods::Request::new(method.parse()?).with("batch_memory", batch_memory)?;
        for (name, value) in json::read::<Map<String, Value>>(settings)? {
            request = request.with(&name, value)?;
        }
        // The tables cost about as much to build as reading and checking the trees already has.
        request.always_tables = true;
        Ok(Self(request))
    }

    #[getter]
    fn explains_decision(&self) -> bool {
        self.0.method().explains_decision()
    }

    #[getter]
    fn needs_few_model_rows(&self) -> bool {
        self.0.needs_few_model_rows()
    }

    #[getter]
    fn reads_values(&self) -> bool {
        self.0.reads_values()
    }

    #[getter]
    fn reads_network(&self) -> bool {
        self.0.reads_network()
    }

    #[getter]
    fn draws_fractions(&self) -> bool {
        self.0.draws_fractions()
    }

    #[getter]
    fn makes_up_values(&self) -> bool {
        self.0.method().answer() == xai_methods::Answer::Change
    }

    /// Cells with the values that the method may make up, beyond those of the reference `data`.
    fn values_to_try<'py>(
        &self,
        py: Python<'py>,
        data: &Table,
    ) -> Raises<Option<Bound<'py, PyArray2<f64>>>> {
        Ok(self.0.values_to_try(&data.0)?.map(|rows| rows.values().to_pyarray(py)))
    }

    fn default_scale(&self, offered: Vec<String>, is_boosted: bool) -> Raises<Option<String>> {
        let offered = offered.iter().map(|name| json::word(name)).collect::<Result<Vec<_>, _>>()?;
        Ok(default_scale(FrontEnd::Python(&self.0), &offered, is_boosted).map(|s| s.to_string()))
    }
}

/// A method's settings as JSON, against which the tests check the signatures.
#[pyfunction]
pub fn settings(method: &str) -> Raises<String> {
    let settings = method.parse::<Method>()?.settings().into_iter();
    let described =
        settings.map(|s| (s.name.into(), json!({"default": s.default, "choices": s.choices})));
    Ok(json::write(&Map::from_iter(described)))
}

/// The scales on which a stored model answers, its own first.
#[pyfunction]
pub fn offered_scales(own: &str, has_trees: bool) -> Raises<Vec<String>> {
    Ok(xai_methods::offered_scales(json::word(own)?, has_trees)
        .iter()
        .map(Scale::to_string)
        .collect())
}

/// The outputs of the margins behind these.
#[pyfunction]
pub fn margin_outputs(outputs: &str) -> Raises<String> {
    Ok(json::write(&construct::margin_outputs(&json::read(outputs)?)))
}

/// The position of the output that is shown by default, or that of the `predicted` class.
#[pyfunction]
pub fn default_output(outputs: &str, predictions: Vec<f64>, predicted: bool) -> Raises<usize> {
    let outputs: Outputs = json::read(outputs)?;
    let target =
        if predicted && outputs.is_classifier() { Target::Predicted } else { Target::Auto };
    Ok(construct::target_index(&target, &outputs)?.unwrap_or_else(|| argmax(predictions)))
}
