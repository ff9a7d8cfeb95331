//! Any method's explainer, with the warnings that every front end gives about a row.

use xai_core::{
    ExplainOptions, Explainer, Explanation, Result, RowCheck, Table, Warning, WarningKind, predict,
};
use xai_shap::TreeShap;

use crate::{Method, SharedModel};

/// With fewer reference rows, a result says more about them than about the explained row.
const FEWEST_REFERENCE_ROWS: usize = 10;

/// The population that rows are compared with.
#[derive(Debug, Clone, Copy)]
pub struct Reference<'a> {
    /// Its rows.
    pub rows: &'a Table,
    /// The data that those rows were chosen from. It shows which values are usual, as a group such
    /// as the approved applicants would not.
    pub source: &'a Table,
}

impl<'a> From<&'a Table> for Reference<'a> {
    fn from(rows: &'a Table) -> Self {
        Self { rows, source: rows }
    }
}

/// An explainer that is ready for rows.
pub struct Prepared {
    engine: Engine,
    check: RowCheck,
    few_reference_rows: Option<Warning>,
    /// The model's own labels, if the target is the predicted class and the scores do not show it.
    decision: Option<SharedModel>,
}

pub(crate) enum Engine {
    Trees(Box<TreeShap>),
    Calling(Box<dyn Explainer + Send + Sync>),
}

impl Engine {
    pub fn calling(explainer: impl Explainer + Send + Sync + 'static) -> Self {
        Self::Calling(Box::new(explainer))
    }
}

impl Prepared {
    pub(crate) fn new(
        engine: Engine,
        method: Method,
        reference: Reference<'_>,
        decision: Option<SharedModel>,
    ) -> Self {
        let count = reference.rows.len();
        let is_few = count < FEWEST_REFERENCE_ROWS && method.uses_reference();
        let few_reference_rows = is_few.then(|| {
            let rows = if count == 1 { "row" } else { "rows" };
            let message = format!(
                "this is compared with only {count} reference {rows}, too few to stand for a \
                 population; give the training data as the reference, and the rows to explain apart"
            );
            Warning::new(WarningKind::FewSamples, message)
        });
        Self { engine, check: RowCheck::new(reference.source), few_reference_rows, decision }
    }

    /// The explainer itself, if it reads exact values from trees.
    pub fn tree_shap(&self) -> Option<&TreeShap> {
        if let Engine::Trees(trees) = &self.engine { Some(trees) } else { None }
    }

    /// The warnings that [`Explainer::explain_rows`] adds to each row's explanations.
    ///
    /// # Errors
    /// If the rows do not match the reference data.
    pub fn row_warnings(&self, rows: &Table) -> Result<Vec<Vec<Warning>>> {
        let mut warnings = self.check.warnings(rows)?;
        warnings.iter_mut().for_each(|own| own.extend(self.few_reference_rows.clone()));
        Ok(warnings)
    }
}

impl Explainer for Prepared {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let decision = self.decision.as_ref().filter(|_| !options.all_outputs);
        let options = &options.clone().all_outputs(options.all_outputs || decision.is_some());
        let mut explained = match &self.engine {
            Engine::Trees(trees) => trees.explain_rows(rows, options)?,
            Engine::Calling(explainer) => explainer.explain_rows(rows, options)?,
        };
        if let Some(decision) = decision {
            for (outputs, label) in explained.iter_mut().zip(predict(decision, rows)?.labels()) {
                *outputs = vec![outputs.swap_remove(label)];
            }
        }
        for (explanations, warnings) in explained.iter_mut().zip(self.row_warnings(rows)?) {
            explanations.iter_mut().for_each(|e| e.run_mut().warnings.extend_from_slice(&warnings));
        }
        Ok(explained)
    }
}
