//! The log-odds of a model that has only probabilities.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use xai_core::{
    Model, ModelError, Outputs, Result, Schema, Warning, WarningKind,
    internal::{construct, shapley::LOGIT_CLIP},
    ndarray::{Array2, ArrayView2},
};

use crate::SharedModel;

pub(super) struct LogOdds {
    probabilities: SharedModel,
    outputs: Outputs,
    has_clipped: AtomicBool,
}

impl LogOdds {
    pub fn of(probabilities: SharedModel) -> Arc<Self> {
        let outputs = construct::margin_outputs(probabilities.outputs());
        Arc::new(Self { probabilities, outputs, has_clipped: false.into() })
    }

    /// A warning if any probability so far had no finite log-odds.
    pub fn warning(&self) -> Option<Warning> {
        let message = format!(
            "the model gives some probabilities within {LOGIT_CLIP:e} of 0 or 1, which were clipped \
             there to give them log-odds; review its probabilities instead"
        );
        self.has_clipped
            .load(Ordering::Relaxed)
            .then(|| Warning::new(WarningKind::Clipped, message))
    }
}

impl Model for LogOdds {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let answer = self.probabilities.predict(rows)?;
        let scores = construct::scores(self.probabilities.outputs(), answer, rows)?;
        Ok(scores.mapv(|probability| {
            let kept = probability.clamp(LOGIT_CLIP, 1.0 - LOGIT_CLIP);
            if kept != probability {
                self.has_clipped.store(true, Ordering::Relaxed);
            }
            (kept / (1.0 - kept)).ln()
        }))
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        self.probabilities.as_sync().map(|_| self as _)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.probabilities.check_schema(schema)
    }
}
