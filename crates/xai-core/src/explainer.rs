//! The contract that every explainer of tables meets.

use crate::{Explanation, Monitor, Result, Table};

/// Anything that explains rows. Use it to choose a method at run time.
///
/// Each explainer also has its own `explain_batch`, which returns that method's type of result.
pub trait Explainer {
    /// The explanations of each row: one, or one for each output if `options` asks for that.
    ///
    /// # Errors
    /// If there are no rows, they do not match the reference data, the model fails, or the run is
    /// cancelled.
    fn explain_rows(&self, rows: &Table, options: &ExplainOptions)
    -> Result<Vec<Vec<Explanation>>>;
}

/// What may differ from one call of [`Explainer::explain_rows`] to the next.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
#[must_use]
pub struct ExplainOptions {
    /// Whether every output is explained, and not the target alone.
    pub all_outputs: bool,
    /// The monitor of this call, if it is not the one that the explainer was built with.
    pub monitor: Option<Monitor>,
    /// Whether this call checks the model, if that is not as the explainer was built.
    pub check: Option<bool>,
}

impl ExplainOptions {
    /// Explains every output. A rule is always about the predicted class, so Anchors ignores this.
    pub fn all_outputs(self, all_outputs: bool) -> Self {
        Self { all_outputs, ..self }
    }

    /// Whether this call checks that the model has not changed and is not random.
    pub fn check(self, check: bool) -> Self {
        Self { check: Some(check), ..self }
    }

    /// Reports this call's progress to `monitor`, and stops when it is cancelled.
    pub fn monitor(self, monitor: Monitor) -> Self {
        Self { monitor: Some(monitor), ..self }
    }
}
