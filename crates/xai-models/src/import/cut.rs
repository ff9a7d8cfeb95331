//! The decision of a booster that cuts its margin somewhere other than 0.

use std::{fmt, panic::RefUnwindSafe, sync::Arc};

use ndarray::{Array2, ArrayView2};
use xai_core::{Model, ModelError, Outputs, Result, Schema};

/// Predicts the second of two classes where the trees' lone margin is above `cut`.
#[derive(Debug, Clone)]
pub(super) struct Cut {
    margins: Arc<dyn Margins>,
    cut: f64,
    outputs: Outputs,
}

/// Either kind of ensemble, with the traits that a [`BoundModel`](crate::BoundModel) has.
pub(super) trait Margins:
    Model + fmt::Debug + Send + Sync + RefUnwindSafe + 'static
{
}

impl<M: Model + fmt::Debug + Send + Sync + RefUnwindSafe + 'static> Margins for M {}

impl Cut {
    pub fn new(margins: impl Margins, cut: f64) -> Self {
        let outputs = Outputs::labels(margins.outputs().names());
        Self { margins: Arc::new(margins), cut, outputs }
    }
}

impl Model for Cut {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        Ok(self.margins.predict(rows)?.mapv_into(|margin| f64::from(margin > self.cut)))
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.margins.check_schema(schema)
    }
}
