//! Many rows' interactions as one array.

use std::sync::Arc;

use ndarray::{Array1, Array4, ArrayView3};
use rayon::prelude::*;
use xai_core::{Result, Scale, Schema, Table};

use super::{
    TreeShap, interactions::require_room, leaf_pairs::LeafPairs, plan::Plan, reference::cells,
    sums::require_finite,
};

/// Fewer rows than this share too few patterns, and are quicker to walk one by one.
const ROWS_WORTH_PATTERNS: usize = 8;
/// The most sums in a block of rows, which take 64 MiB.
const MOST_BLOCK_SUMS: usize = 1 << 23;
/// With more rows than this, a leaf's sums no longer stay in the cache.
const MOST_BLOCK_ROWS: usize = 4096;

/// The interactions of many rows, as plain arrays.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DenseInteractions {
    /// Rows × features × features × outputs. Each row and output has the matrix that
    /// [`Interactions::values`](crate::Interactions::values) describes.
    pub values: Array4<f64>,
    /// For each output, what the sum of a row's matrix is added to.
    pub base_values: Array1<f64>,
    /// Its [`features`](Schema::features) name the second and the third axis.
    pub schema: Schema,
    /// The names of the last axis.
    pub outputs: Vec<Arc<str>>,
    /// The scale of every number.
    pub scale: Scale,
}

impl TreeShap {
    /// The interactions as one array, with the outputs of [`TreeShap::explain_dense`]. For many rows
    /// it is far quicker than [`TreeShap::interactions_batch`], and agrees with that to rounding.
    ///
    /// # Errors
    /// As [`TreeShap::interactions_batch`], and if the array would take more than 4 GiB.
    pub fn interactions_dense(&self, rows: &Table) -> Result<DenseInteractions> {
        let outputs = self.settings.dense_outputs(self.target, &self.sums);
        let features = self.engine.features;
        require_room(features, rows.len().saturating_mul(outputs.len()))?;
        // Rows count as explained once their interactions are done, and not already here.
        let shapley = self.dense(rows, |_| ())?;
        let rows = rows.aligned_to(&self.schema)?;
        let mut values = Array4::zeros((rows.len(), features, features, outputs.len()));
        let most = (2 * MOST_BLOCK_SUMS / (features * features)).clamp(1, MOST_BLOCK_ROWS);
        let blocks = rows.len().div_ceil(most).next_multiple_of(rayon::current_num_threads());
        let block_rows = rows.len().div_ceil(blocks);
        let numbers = values.as_slice_mut().expect("a new array is contiguous");
        let blocks = numbers.par_chunks_mut(block_rows * features * features * outputs.len());
        let blocks = blocks.zip(cells(&rows).par_chunks(block_rows * self.engine.width));
        blocks.enumerate().try_for_each(|(index, (block, cells))| {
            for sum in self.sums.behind_all(&outputs) {
                self.write_pairs(sum, &outputs, cells, rows.len() >= ROWS_WORTH_PATTERNS, block)?;
            }
            let (start, count) = (index * block_rows, cells.len() / self.engine.width);
            write_main_effects(
                shapley.values.slice(ndarray::s![start..start + count, .., ..]),
                block,
            );
            self.settings.resources.count_explained(count);
            require_finite(block)
        })?;
        let super::DenseValues { base_values, schema, outputs, scale, .. } = shapley;
        Ok(DenseInteractions { values, base_values, schema, outputs, scale })
    }

    /// Adds one raw sum's interactions, off the diagonal, to the `outputs` that it is behind.
    fn write_pairs(
        &self,
        sum: usize,
        outputs: &[usize],
        cells: &[f64],
        by_pattern: bool,
        block: &mut [f64],
    ) -> Result<()> {
        let (engine, features) = (&*self.engine, self.engine.features);
        let own =
            outputs.iter().enumerate().filter(|&(_, &output)| self.sums.behind(output) == sum);
        let halves =
            Vec::from_iter(own.map(|(slot, &output)| (slot, self.sums.signed(output, 0.5))));
        let add = |matrix: &mut [f64], (a, b): (usize, usize), index: f64| {
            for &(slot, half) in &halves {
                matrix[(a * features + b) * outputs.len() + slot] += half * index;
                matrix[(b * features + a) * outputs.len() + slot] += half * index;
            }
        };
        let matrix_size = features * features * outputs.len();
        let (tabulated, walked): (Vec<_>, Vec<_>) =
            engine.terms(sum).partition(|&term| by_pattern && LeafPairs::can_take(term));
        if !tabulated.is_empty() {
            let mut pairs = LeafPairs::new(engine, cells);
            for term in tabulated {
                engine.resources.check_cancelled()?;
                engine.instructions.run(
                    #[inline(always)]
                    || pairs.add(term),
                );
            }
            let sums = Vec::from_iter(pairs.sums());
            // Eight rows' sums share a line of the cache.
            for (run, matrices) in block.chunks_mut(8 * matrix_size).enumerate() {
                for (pair, sums) in &sums {
                    let own = matrices.chunks_exact_mut(matrix_size).zip(&sums[8 * run..]);
                    own.for_each(|(matrix, &index)| add(matrix, *pair, index));
                }
            }
        }
        if !walked.is_empty() {
            let plan = Plan::walking(engine, walked);
            for (row, matrix) in
                cells.chunks_exact(engine.width).zip(block.chunks_exact_mut(matrix_size))
            {
                for (at, index) in plan.interactions(row)?.1.into_iter().enumerate() {
                    add(matrix, (at / features, at % features), index);
                }
            }
        }
        Ok(())
    }
}

/// Puts on each matrix's diagonal what the interactions leave of the Shapley values.
fn write_main_effects(shapley: ArrayView3<'_, f64>, block: &mut [f64]) {
    let (_, features, outputs) = shapley.dim();
    for (line, others) in block.chunks_exact_mut(features * outputs).enumerate() {
        let (row, own) = (line / features, line % features);
        for slot in 0..outputs {
            let shared: f64 = others[slot..].iter().step_by(outputs).sum();
            others[own * outputs + slot] = shapley[[row, own, slot]] - shared;
        }
    }
}
