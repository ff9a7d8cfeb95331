//! Many rows' values as one array.

use std::sync::Arc;

use ndarray::{Array1, Array3};
use rayon::prelude::*;
use xai_core::{Error, Result, Scale, Schema, Table, Target};

use super::{
    TreeShap, TreeShapBuilder,
    plan::Plan,
    reference::cells,
    sums::{Sums, require_finite},
};

/// The exact Shapley values of many rows, as plain arrays.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DenseValues {
    /// Rows × features × outputs.
    pub values: Array3<f64>,
    /// For each output, what a row's values are added to.
    pub base_values: Array1<f64>,
    /// Its [`features`](Schema::features) name the second axis.
    pub schema: Schema,
    /// The names of the third axis.
    pub outputs: Vec<Arc<str>>,
    /// The scale of every number.
    pub scale: Scale,
}

impl TreeShapBuilder {
    /// The outputs that [`DenseValues`] hold, given the index of the target.
    pub(crate) fn dense_outputs(&self, target: Option<usize>, sums: &Sums) -> Vec<usize> {
        match (&self.target, target) {
            (Target::Named(_), Some(output)) => vec![output],
            _ => (0..sums.output_count()).collect(),
        }
    }
}

impl TreeShap {
    /// The values as one array, for more rows than are worth an [`Attribution`](crate::Attribution)
    /// each. It holds every output, or only the one that the
    /// [target](crate::TreeShapBuilder::target) names.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`].
    pub fn explain_dense(&self, rows: &Table) -> Result<DenseValues> {
        self.dense(rows, |count| self.settings.resources.count_explained(count))
    }

    /// `done` is told of each block of rows.
    pub(super) fn dense(&self, rows: &Table, done: impl Fn(usize) + Sync) -> Result<DenseValues> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to explain" });
        }
        let outputs = self.settings.dense_outputs(self.target, &self.sums);
        let all = self.margin_outputs();
        Ok(DenseValues {
            values: self.values_of(&rows.aligned_to(&self.schema)?, &outputs, &done)?,
            base_values: outputs.iter().map(|&output| self.sums.base(output)).collect(),
            schema: self.schema.clone(),
            outputs: outputs.iter().map(|&output| all.names()[output].clone()).collect(),
            scale: all.scale(),
        })
    }

    fn values_of(
        &self,
        rows: &Table,
        outputs: &[usize],
        done: &(dyn Fn(usize) + Sync),
    ) -> Result<Array3<f64>> {
        let sums: Vec<usize> = self.sums.behind_all(outputs).collect();
        let plans = sums.iter().map(|&sum| Plan::for_rows(&self.engine, sum, rows.len()));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let (features, width) = (self.schema.features().len(), self.schema.columns().len());
        let row_numbers = features * outputs.len();
        let explain = |(block, cells): (&mut [f64], &[f64])| {
            for (&sum, plan) in sums.iter().zip(&plans) {
                let values = plan.values(cells)?;
                require_finite(&values)?;
                let own = outputs.iter().enumerate().filter(|&(_, &o)| self.sums.behind(o) == sum);
                for (first, &output) in own {
                    let places = block[first..].iter_mut().step_by(outputs.len());
                    places
                        .zip(&values)
                        .for_each(|(place, &v)| *place = self.sums.signed(output, v));
                }
            }
            done(block.len() / row_numbers);
            Ok::<_, Error>(())
        };
        let mut values = Array3::zeros((rows.len(), features, outputs.len()));
        let numbers = values.as_slice_mut().expect("a new array is contiguous");
        if rows.len() == 1 {
            // Waking another thread would take longer. The Python package counts on none being used.
            explain((numbers, cells(rows)))?;
        } else {
            let block_rows = Plan::shared_block_rows(&plans, rows.len());
            let blocks = numbers.par_chunks_mut(block_rows * row_numbers);
            blocks.zip(cells(rows).par_chunks(block_rows * width)).try_for_each(explain)?;
        }
        Ok(values)
    }
}
