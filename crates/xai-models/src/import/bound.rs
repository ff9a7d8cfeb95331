//! A model file that is ready to predict a table.

use ndarray::{Array2, ArrayView2};
use xai_core::{
    CombinationEnsemble, Error, Model, ModelError, Network, Outputs, Result, Schema, Table,
    TreeEnsemble,
};

use super::cut::Cut;

/// A [`ModelFile`](crate::ModelFile) that takes a table's own columns and level indices. Made by
/// [`ModelFile::bind`](crate::ModelFile::bind).
#[derive(Debug, Clone)]
pub struct BoundModel {
    pub(super) engine: Engine,
    pub(super) notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub(super) enum Engine {
    Trees {
        trees: TreeEnsemble,
        /// The margin above which the second of two classes is predicted, if that is not 0.
        cut: Option<f64>,
    },
    Combinations {
        trees: CombinationEnsemble,
        cut: Option<f64>,
    },
    Cut(Cut),
    #[cfg(feature = "onnx")]
    Onnx(std::sync::Arc<super::onnx::Runner>),
}

impl BoundModel {
    /// The trees of an XGBoost, LightGBM or CatBoost model, for Tree SHAP or for their
    /// [`margins`](TreeEnsemble::margins). A CatBoost model has either these or
    /// [`combinations`](Self::combinations).
    pub fn ensemble(&self) -> Option<&TreeEnsemble> {
        if let Engine::Trees { trees, .. } = &self.engine { Some(trees) } else { None }
    }

    /// The trees of a CatBoost model that splits on combinations of columns, or on sets of so many
    /// levels that ordinary trees would be slow.
    pub fn combinations(&self) -> Option<&CombinationEnsemble> {
        if let Engine::Combinations { trees, .. } = &self.engine { Some(trees) } else { None }
    }

    /// An ONNX graph of matrix products and element-wise activations as a [`Network`], for Deep SHAP
    /// or for its [`margins`](Network::margins). The reading is checked: it must give ONNX Runtime's
    /// own answers for the `reference` rows.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the model is no such graph, in which case the message names the
    /// first operator that stands in the way, or if the answers differ. [`Error::Format`] if a
    /// tensor is damaged. Also if `reference` has no rows, or lacks a cell that the network reads.
    #[cfg_attr(not(feature = "onnx"), allow(unused_variables))]
    pub fn network(&self, reference: &Table) -> Result<Network> {
        #[cfg(feature = "onnx")]
        if let Engine::Onnx(runner) = &self.engine {
            return runner.network(reference);
        }
        Err(Error::Unsupported("the model is made of trees, and is no network".into()))
    }

    /// What was assumed in reading the file and matching it to the table. Each bears on whether
    /// this is the model that the user means, so show them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The model's own decision on the label scale, if the file has one apart from its scores: an
    /// ONNX graph's label output, CatBoost's stored probability threshold, or the cut at 0.5 of a
    /// saved `XGBClassifier` under `binary:logitraw`. That decision need not be the class with the
    /// highest score, so explain it wherever the question is which class the model predicts, as in
    /// Anchors.
    ///
    /// It is `None` for a regression, and where the highest score is the decision by definition.
    pub fn labels(&self) -> Option<Self> {
        let engine = match &self.engine {
            Engine::Trees { trees, cut } => Engine::Cut(Cut::new(trees.margins(), (*cut)?)),
            Engine::Combinations { trees, cut } => Engine::Cut(Cut::new(trees.margins(), (*cut)?)),
            Engine::Cut(_) => self.engine.clone(),
            #[cfg(feature = "onnx")]
            Engine::Onnx(runner) => Engine::Onnx(runner.labels()?.into()),
        };
        Some(Self { engine, notes: self.notes.clone() })
    }

    fn model(&self) -> &dyn Model {
        match &self.engine {
            Engine::Trees { trees, .. } => trees,
            Engine::Combinations { trees, .. } => trees,
            Engine::Cut(cut) => cut,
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

    fn form(&self) -> Option<xai_core::internal::form::Form> {
        self.model().form()
    }
}
