//! A model file that is ready to predict a table.

use ndarray::{Array2, ArrayView2};
use xai_core::{Model, ModelError, Outputs, Result, Schema, TreeEnsemble};

/// A [`ModelFile`](crate::ModelFile) that takes a table's own columns and level indices. Made by
/// [`ModelFile::bind`](crate::ModelFile::bind).
#[derive(Debug, Clone)]
pub struct BoundModel {
    pub(super) engine: Engine,
    pub(super) notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub(super) enum Engine {
    Trees(TreeEnsemble),
    #[cfg(feature = "onnx")]
    Onnx(std::sync::Arc<super::onnx::Runner>),
}

impl BoundModel {
    /// The trees of an XGBoost or LightGBM model, for Tree SHAP or for their
    /// [`margins`](TreeEnsemble::margins).
    pub fn ensemble(&self) -> Option<&TreeEnsemble> {
        match &self.engine {
            Engine::Trees(trees) => Some(trees),
            #[cfg(feature = "onnx")]
            Engine::Onnx(_) => None,
        }
    }

    /// What was assumed in reading the file and matching it to the table. Each bears on whether
    /// this is the model that the user means, so show them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn model(&self) -> &dyn Model {
        match &self.engine {
            Engine::Trees(trees) => trees,
            #[cfg(feature = "onnx")]
            Engine::Onnx(runner) => runner,
        }
    }
}

impl Model for BoundModel {
    fn outputs(&self) -> &Outputs {
        self.model().outputs()
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        self.model().predict(rows)
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        Some(self)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.model().check_schema(schema)
    }
}
