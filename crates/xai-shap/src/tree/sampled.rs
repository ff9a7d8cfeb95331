//! Interventional values of deep trees, estimated from samples of the reference rows.

use std::sync::Arc;

use rayon::prelude::*;
use xai_core::{
    AsRow, Attribution, ExplainOptions, Explainer, Explanation, Result, Stop, Table,
    internal::{
        batch::{ScoredRows, Wanted, as_explanations, explain_one},
        construct,
        random::StreamKey,
        settings::require,
        shapley::Estimate,
    },
};

use super::{
    TreeShap,
    draws::{Sampler, Solution},
};

/// An exact row is costly from this many pairs of a reference row and a leaf that no table can hold.
const COSTLY_PAIRS: u64 = 4_000_000_000;

/// The most rows that take turns at a tree while it is in the cache.
const BLOCK_ROWS: usize = 16;

/// Estimates of the values of a [`TreeShap`], with error bars, for when those are
/// [costly](TreeShap::is_costly). [`TreeShap::sampled`] makes one.
///
/// Each tree is explained exactly against reference rows that are drawn for that tree alone, so the
/// trees' errors largely cancel. The base is still the mean over all of the reference data, and the
/// values still add up to the prediction. A row gets exact values if its target would take longer to
/// reach than they do.
///
/// An estimate's [`Run`](crate::Run) has the method `sampled-tree-shap`, and its `model_rows` count the
/// draws for one tree. A result has the same bits in any batch, and on any number of threads.
#[derive(Debug, Clone)]
pub struct SampledTreeShap {
    exact: TreeShap,
    target_error: f64,
    seed: u64,
}

impl TreeShap {
    /// Whether one row's exact values take long enough, about a tenth of a second or more, to be
    /// worth [estimating](TreeShap::sampled).
    ///
    /// They do if the reference rows, times the leaves whose paths have more than 8 distinct features,
    /// come to 4 billion for some output. A hundred fully grown trees reach that at about 20,000 rows.
    pub fn is_costly(&self) -> bool {
        let rows = self.engine.reference.as_ref().map_or(0, |reference| reference.rows() as u64);
        let pairs = |sum| rows.saturating_mul(self.engine.leaves(sum).long as u64);
        (0..self.sums.count()).any(|sum| pairs(sum) >= COSTLY_PAIRS)
    }

    /// An explainer that samples the reference rows until every standard error is at most
    /// `target_error`.
    ///
    /// # Errors
    /// If `target_error` is not above 0, or this explainer is path-dependent.
    pub fn sampled(self, target_error: f64, seed: u64) -> Result<SampledTreeShap> {
        let is_valid = target_error.is_finite() && target_error > 0.0;
        require(is_valid, "target_error", target_error, "a finite number above 0")?;
        if self.background.is_none() {
            let cause = "path-dependent values have no reference rows to sample";
            return Err(xai_core::Error::Unsupported(cause.into()));
        }
        Ok(SampledTreeShap { exact: self, target_error, seed })
    }
}

impl SampledTreeShap {
    /// Explains one row, as [`TreeShap::explain`] does.
    ///
    /// # Errors
    /// As [`TreeShap::explain`].
    pub fn explain(&self, row: impl AsRow) -> Result<Attribution> {
        explain_one(&self.exact.schema, row, |rows| self.explain_batch(rows))
    }

    /// Explains each row, on every core.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`].
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Attribution>> {
        let explained = self.explain_wanted(rows, Wanted::One(self.exact.target))?;
        Ok(explained.into_iter().flatten().collect())
    }

    fn explain_wanted(&self, rows: &Table, wanted: Wanted) -> Result<Vec<Vec<Attribution>>> {
        let rows = self.exact.score(rows)?;
        let all: Vec<usize> = (0..rows.table().len()).collect();
        let block_rows = all.len().div_ceil(rayon::current_num_threads()).clamp(1, BLOCK_ROWS);
        let blocks =
            all.par_chunks(block_rows).map(|block| self.explain_block(&rows, block, wanted));
        Ok(blocks.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn explain_block(
        &self,
        rows: &ScoredRows,
        block: &[usize],
        wanted: Wanted,
    ) -> Result<Vec<Vec<Attribution>>> {
        let TreeShap { engine, sums, .. } = &self.exact;
        let outputs: Vec<_> = block.iter().map(|&row| wanted.of(rows, row)).collect();
        let mut explained = vec![Vec::new(); block.len()];
        for sum in 0..sums.count() {
            let is_behind = |&&output: &&usize| sums.behind(output) == sum;
            let own = |&index: &usize| outputs[index].iter().filter(is_behind);
            let indices: Vec<_> = (0..block.len()).filter(|index| own(index).count() > 0).collect();
            if indices.is_empty() {
                continue;
            }
            let output = sums.output_of(sum);
            let question = |&index: &usize| {
                (rows.cells(block[index]), rows.scores(block[index])[output] - sums.base(output))
            };
            let key = StreamKey::new(self.seed, "tree-shap").with(sum as u64);
            let questions: Vec<_> = indices.iter().map(question).collect();
            let solutions = Sampler::new(engine, sum).solve(&questions, self.target_error, key)?;
            for (index, solution) in indices.iter().zip(solutions) {
                for &output in own(index) {
                    let shares = self.attribution(rows, block[*index], output, &solution)?;
                    explained[*index].push(shares);
                }
            }
        }
        engine.resources.count_explained(block.len());
        Ok(explained)
    }

    fn attribution(
        &self,
        rows: &ScoredRows,
        row: usize,
        output: usize,
        solution: &Solution,
    ) -> Result<Attribution> {
        let (estimate, draws) = match solution {
            Solution::Exact(values) => return self.exact.attribution(rows, row, output, values),
            Solution::Estimated { estimate, draws } => (estimate, draws),
        };
        let mut shares = self.exact.attribution(rows, row, output, &estimate.values)?;
        Estimate { values: shares.values().to_vec(), ..estimate.clone() }.write_to(&mut shares);
        let run = &mut shares.run;
        (run.method, run.seed) = ("sampled-tree-shap".into(), self.seed);
        (run.model_rows, run.stop) = (run.model_rows + draws, Stop::TargetReached);
        Arc::make_mut(&mut run.settings)
            .insert("target_error".into(), self.target_error.to_string());
        construct::finite(shares)
    }
}

impl Explainer for SampledTreeShap {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let monitor = self.exact.settings.resources.under(options).monitor;
        let shap = Self { exact: self.exact.clone().with_monitor(monitor), ..*self };
        shap.explain_wanted(rows, Wanted::new(options, self.exact.target)).map(as_explanations)
    }
}
