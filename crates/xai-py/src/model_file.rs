//! XGBoost, LightGBM, CatBoost and ONNX models in their stored form.

use std::path::PathBuf;

use pyo3::prelude::*;
use xai_core::{Outputs, Schema};
use xai_methods::Subject;
use xai_models::{Format, InputKind};

use crate::{errors::Raises, json, model::Model, table::Table};

/// Notes ONNX Runtime's library if it is in `folder`, and says whether it is.
#[pyfunction]
pub fn find_onnx_runtime_in(folder: PathBuf) -> bool {
    xai_models::internal::find_onnx_runtime_in(folder)
}

/// A model that has been read, and not yet matched to a table.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct ModelFile(xai_models::ModelFile);

#[pymethods]
impl ModelFile {
    #[new]
    #[pyo3(signature = (content, all_rounds, missing = None))]
    fn new(py: Python<'_>, content: &[u8], all_rounds: bool, missing: Option<f64>) -> Raises<Self> {
        let file = py.detach(|| xai_models::ModelFile::from_bytes(content))?;
        let file = missing.into_iter().try_fold(file, xai_models::ModelFile::with_missing)?;
        Ok(Self(if all_rounds { file.with_all_rounds() } else { file }))
    }

    #[getter]
    fn has_trees(&self) -> bool {
        self.0.format() != Format::Onnx
    }

    /// The cell that its library takes an entry for that a sparse matrix leaves out.
    #[getter]
    fn absent(&self) -> f64 {
        let is_xgboost = matches!(self.0.format(), Format::XgboostJson | Format::XgboostUbjson);
        if is_xgboost { f64::NAN } else { 0.0 }
    }

    /// Whether its library takes the last of a sparse row's entries for one column.
    #[getter]
    fn keeps_last_duplicate(&self) -> bool {
        matches!(self.0.format(), Format::XgboostJson | Format::XgboostUbjson | Format::Lightgbm)
    }

    #[getter]
    fn column_names(&self) -> Option<Vec<&str>> {
        self.0.columns().iter().map(|column| column.name()).collect()
    }

    /// Those of a table's distinct column `names` that the model takes, in the model's order.
    fn columns_among(&self, names: Vec<String>) -> Raises<Vec<String>> {
        let taken = self.0.select_columns(&Schema::continuous(names)?)?;
        Ok(taken.columns().iter().map(|column| column.name().into()).collect())
    }

    #[getter]
    fn outputs(&self) -> String {
        json::write(self.0.outputs())
    }

    #[getter]
    fn cutoff(&self) -> Option<f64> {
        self.0.cutoff()
    }

    /// The positions of the columns that a CatBoost model takes as categories.
    #[getter]
    fn category_columns(&self) -> Vec<usize> {
        let (columns, is_catboost) = (self.0.columns(), self.0.format() == Format::CatboostJson);
        (0..columns.len())
            .filter(|&at| is_catboost && columns[at].kind() == InputKind::Text)
            .collect()
    }

    /// The same CatBoost model, given these texts for the levels of the column at this position.
    fn with_category_texts(&self, column: usize, texts: Vec<String>) -> Raises<Self> {
        Ok(Self(self.0.clone().with_category_texts(column, texts)?))
    }

    /// The same model, taking its categories as codes.
    fn with_category_codes(&self) -> Self {
        Self(self.0.clone().with_category_codes())
    }

    /// The model of tables like `data`, whose `columns` it takes, and what was assumed on the way.
    fn bind(
        &self,
        py: Python<'_>,
        data: &Table,
        columns: Option<Vec<String>>,
        outputs: &str,
    ) -> Raises<(Model, Vec<String>)> {
        let mut file = self.0.clone().with_outputs(json::read::<Outputs>(outputs)?)?;
        if let Some(columns) = columns {
            file = file.with_column_names(columns)?;
        }
        let bound = py.detach(|| file.with_levels_placed_by(&data.0)?.bind(data.0.schema()))?;
        let notes = bound.notes().to_vec();
        let (trees, labels) = (bound.ensemble().cloned(), bound.labels());
        let combinations = bound.combinations().cloned();
        let subject = Subject::new(bound.clone(), trees).with_combinations(combinations);
        let reference = data.0.clone();
        let subject = subject.with_decision(labels).with_graph(move || bound.network(&reference));
        Ok((subject.into(), notes))
    }
}
