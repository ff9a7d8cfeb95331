//! The three model-agnostic explainers of tables.

use pyo3::prelude::*;
use rayon::prelude::*;
use xai_anchors::{Anchors, AnchorsBuilder};
use xai_core::{Explanation, Result};
use xai_lime::{Lime, LimeBuilder};
use xai_shap::{Shap, ShapBuilder};

use crate::{
    errors::Raises,
    host::Host,
    json,
    model::{Model, SharedModel},
    table::Table,
};

/// A method with its settings, as Python names them.
#[derive(FromPyObject)]
pub struct Method {
    name: String,
    settings: String,
    batch_memory: usize,
}

/// The builder of any method.
pub enum Builder {
    Shap(ShapBuilder),
    Lime(LimeBuilder),
    Anchors(AnchorsBuilder),
}

impl Method {
    /// The builder that it describes.
    pub fn builder(&self) -> Raises<Builder> {
        let (settings, bytes) = (&*self.settings, self.batch_memory);
        Ok(match &*self.name {
            "shap" => Builder::Shap(json::settings::<ShapBuilder>(settings)?.batch_memory(bytes)),
            "lime" => Builder::Lime(json::settings::<LimeBuilder>(settings)?.batch_memory(bytes)),
            _ => Builder::Anchors(json::settings::<AnchorsBuilder>(settings)?.batch_memory(bytes)),
        })
    }
}

enum Fitted {
    Shap(Shap<SharedModel>),
    Lime(Lime<SharedModel>),
    Anchors(Anchors<SharedModel>),
}

/// An explainer that is ready for rows.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Explainer(Fitted);

#[pymethods]
impl Explainer {
    #[new]
    fn new(
        py: Python<'_>,
        host: Host,
        method: Method,
        model: &Model,
        data: &Table,
    ) -> Raises<Self> {
        let (builder, model, data) = (method.builder()?, model.shared.clone(), &data.0);
        let fitted = host.run(py, |monitor| match builder {
            Builder::Shap(b) => b.monitor(monitor).build(model, data).map(Fitted::Shap),
            Builder::Lime(b) => b.monitor(monitor).build(model, data).map(Fitted::Lime),
            Builder::Anchors(b) => b.monitor(monitor).build(model, data).map(Fitted::Anchors),
        });
        fitted.map(Self)
    }

    /// Each row's records: one for every output, or that of the target alone.
    fn explain(
        &self,
        py: Python<'_>,
        host: Host,
        rows: &Table,
        all_outputs: bool,
    ) -> Raises<Vec<Vec<String>>> {
        let rows = &rows.0;
        // Each run has a monitor of its own, as one that is cancelled stays so.
        host.run(py, |monitor| match &self.0 {
            Fitted::Shap(shap) => match shap.clone().with_monitor(monitor) {
                shap if all_outputs => many_each(shap.explain_all_outputs(rows)),
                shap => one_each(shap.explain_batch(rows)),
            },
            Fitted::Lime(lime) => match lime.clone().with_monitor(monitor) {
                lime if all_outputs => many_each(lime.explain_all_outputs(rows)),
                lime => one_each(lime.explain_batch(rows)),
            },
            Fitted::Anchors(anchors) => {
                one_each(anchors.clone().with_monitor(monitor).explain_batch(rows))
            }
        })
    }
}

fn one_each(rows: Result<Vec<impl Into<Explanation> + Send>>) -> Result<Vec<Vec<String>>> {
    Ok(rows?.into_par_iter().map(|row| vec![json::record(row)]).collect())
}

fn many_each(rows: Result<Vec<Vec<impl Into<Explanation> + Send>>>) -> Result<Vec<Vec<String>>> {
    Ok(rows?.into_par_iter().map(|row| row.into_iter().map(json::record).collect()).collect())
}
