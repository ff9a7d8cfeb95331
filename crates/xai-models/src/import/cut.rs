//! The decision of a booster that cuts its margin somewhere other than 0.

use ndarray::{Array2, ArrayView2};
use xai_core::{Model, ModelError, Outputs, Result, Schema, TreeEnsemble};

/// Predicts the second of two classes where the trees' lone margin is above `cut`.
#[derive(Debug, Clone)]
pub(super) struct Cut {
    trees: TreeEnsemble,
    cut: f64,
    outputs: Outputs,
}

impl Cut {
    pub fn new(trees: &TreeEnsemble, cut: f64) -> Self {
        Self { trees: trees.clone(), cut, outputs: Outputs::labels(trees.outputs().names()) }
    }
}

impl Model for Cut {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        Ok(self.trees.predict(rows)?.mapv_into(|margin| f64::from(margin > self.cut)))
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.trees.check_schema(schema)
    }
}
