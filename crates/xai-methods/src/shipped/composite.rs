//! Models that are made of other models.

use std::sync::Arc;

use xai_core::{
    Model, ModelError, Outputs, Result, Schema,
    internal::{
        columns::require_same_columns,
        construct,
        form::{Form, Score},
    },
    ndarray::{Array2, ArrayView2, Axis, s},
};

use super::{Term, steps::Steps};
use crate::{Preparation, SharedModel};

/// The most prepared cells that are written out at once, which is 32 MiB.
const MOST_PREPARED_CELLS: usize = 1 << 22;

/// A model's checked answers, with a column for each output.
fn scores(model: &SharedModel, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
    Ok(construct::scores(model.outputs(), model.predict(rows)?, rows)?)
}

/// A model of prepared columns, which are looked up for it.
pub(crate) struct Behind {
    pub preparation: Arc<Preparation>,
    pub model: SharedModel,
}

impl Model for Behind {
    fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let lookup = self.preparation.lookup();
        let at_once = (MOST_PREPARED_CELLS / self.preparation.owners().len().max(1)).max(1);
        let mut all: Option<Array2<f64>> = None;
        for rows in rows.axis_chunks_iter(Axis(0), at_once) {
            let answer = self.model.predict(lookup.dense(rows)?.view())?;
            match &mut all {
                Some(all) => all.append(Axis(0), answer.view())?,
                None => all = Some(answer),
            }
        }
        all.ok_or_else(|| "it was given no rows".into())
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        self.model.as_sync().map(|_| self as _)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        require_same_columns(self.preparation.schema(), schema)
    }
}

/// A model whose scores are the input of the next.
pub(super) struct Chain {
    pub first: SharedModel,
    pub next: SharedModel,
    /// The next model again, if it is steps whose effect on a form is known.
    pub steps: Option<Arc<Steps>>,
}

impl Model for Chain {
    fn outputs(&self) -> &Outputs {
        self.next.outputs()
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        self.next.predict(scores(&self.first, rows)?.view())
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        self.first.as_sync().and(self.next.as_sync()).map(|_| self as _)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.first.check_schema(schema)
    }

    fn form(&self) -> Option<Form> {
        self.steps.as_ref()?.applied_to(self.first.form()?)
    }
}

/// A model that is called for its answers, and whose form is known from a reading of it.
pub(super) struct Described {
    pub called: SharedModel,
    pub read: SharedModel,
}

impl Model for Described {
    fn outputs(&self) -> &Outputs {
        self.called.outputs()
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        self.called.predict(rows)
    }

    fn form(&self) -> Option<Form> {
        self.read.form()
    }
}

/// A weighted sum of models' scores.
pub(super) struct Blend {
    pub terms: Vec<Term<SharedModel>>,
    pub outputs: Outputs,
}

impl Model for Blend {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let mut sums = Array2::zeros((rows.nrows(), self.outputs.names().len()));
        for Term { part, weight, skipped, first_output } in &self.terms {
            let scores = scores(part, rows)?;
            for (output, scores) in
                (*first_output..).zip(scores.slice(s![.., *skipped..]).columns())
            {
                sums.column_mut(output).scaled_add(*weight, &scores);
            }
        }
        Ok(sums)
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        self.terms.iter().all(|term| term.part.as_sync().is_some()).then_some(self)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.terms.iter().try_for_each(|term| term.part.check_schema(schema))
    }

    fn form(&self) -> Option<Form> {
        let mut scores = vec![Score::default(); self.outputs.names().len()];
        for Term { part, weight, skipped, first_output } in &self.terms {
            let own = part.form().filter(|form| !form.only_ranks)?;
            for (total, own) in scores[*first_output..].iter_mut().zip(&own.scores[*skipped..]) {
                *total = std::mem::take(total).plus(*weight, own);
            }
        }
        Some(Form { scores, only_ranks: false })
    }
}
