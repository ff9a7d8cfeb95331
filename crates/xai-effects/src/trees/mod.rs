//! Partial dependence from the structure of trees.
//!
//! Call a split *free* if it asks about a column that the grid sets. Rows go down a tree together, as
//! bits. Any other split divides the rows, while a free one sends all of them both ways and divides the
//! grid's points. A leaf is so reached by some rows at some points, and adds its value to just those.
//! One walk serves all the points, and it skips whatever has no free split above or below it, since
//! there each row's own sum is already right.
//!
//! Without a link it is enough to weigh the rows at each leaf. With one, each row's sum at each point
//! is kept, so that the link can be applied before the mean.

mod answers;
mod form;
mod route;
mod tally;

use std::{ops::Range, sync::OnceLock};

use ndarray::{Array2, s};
use rayon::prelude::*;
use xai_core::{
    Model, Result, Scale, Table, TreeEnsemble, TreeLink,
    internal::{
        evaluator::{Evaluator, Resources},
        simd::Instructions,
        weights,
    },
};

use self::{
    answers::Answers,
    form::{Exponential, Form, Plain},
    route::Route,
    tally::{ByRow, Overall, Tally},
};
use crate::{bits::BLOCK_ROWS, dependence::Points, study::Study};

/// Blocks are summed in runs of this many, so that no sum depends on the number of threads.
const BLOCKS_PER_TASK: usize = 8;
/// The most sums that are kept for each row, which is 64 MiB for a block.
const MOST_SUMS_PER_ROW: usize = 1 << 14;

/// An ensemble, and what all its curves on one table share.
pub struct Forest {
    ensemble: TreeEnsemble,
    /// The rows' answers, and their own raw sums as rows × sums.
    prepared: OnceLock<(Answers, Array2<f64>)>,
}

impl Forest {
    pub fn new(ensemble: TreeEnsemble) -> Self {
        Self { ensemble, prepared: OnceLock::new() }
    }

    /// The mean of every output at each point. It is `None` if that would take too much memory.
    pub fn means(&self, study: &Study<'_>, points: &Points) -> Result<Option<Vec<Vec<f64>>>> {
        match Exponential::for_trees(&self.ensemble) {
            Some(form) => self.means_in(form, study, points),
            None => self.means_in(Plain, study, points),
        }
    }

    fn means_in(
        &self,
        form: impl Form,
        study: &Study<'_>,
        points: &Points,
    ) -> Result<Option<Vec<Vec<f64>>>> {
        let (data, link, sums) =
            (&study.shared.data, self.ensemble.link(), self.ensemble.base().len());
        let (answers, own_sums) = self.prepared(study)?;
        let route = Route::new(&self.ensemble, answers, points, form);
        if link != TreeLink::Identity && route.slots * sums > MOST_SUMS_PER_ROW {
            return Ok(None);
        }
        let blocks = data.len().div_ceil(BLOCK_ROWS);
        let resources = &study.settings.resources;
        let walk = Walk { data, resources, route: &route, answers, own_sums };
        let task = |first: usize| {
            let blocks = first..blocks.min(first + BLOCKS_PER_TASK);
            match link {
                TreeLink::Identity => walk.sum(blocks, Overall::new(route.slots, sums)),
                _ => walk.sum(blocks, ByRow::new(form, route.slots, sums, link)),
            }
        };
        let tasks = (0..blocks).into_par_iter().step_by(BLOCKS_PER_TASK);
        let parts: Vec<Vec<f64>> = tasks.map(task).collect::<Result<_>>()?;

        let (total, outputs) = (weights::total(data), self.ensemble.outputs());
        let at_slot = |&slot: &usize| {
            let mean = |sum| parts.iter().map(|part| part[slot * sums + sum]).sum::<f64>() / total;
            let mut means = Vec::from_iter((0..sums).map(mean));
            let is_probability = outputs.scale() == Scale::Probability;
            if is_probability {
                means.iter_mut().for_each(|mean| *mean = mean.clamp(0.0, 1.0));
            }
            if sums < outputs.names().len() {
                means.insert(0, f64::from(is_probability) - means[0]);
            }
            means
        };
        Ok(Some(route.slot_of_point.iter().map(at_slot).collect()))
    }

    fn prepared(&self, study: &Study<'_>) -> Result<&(Answers, Array2<f64>)> {
        // Scoring uses rayon, whose threads must not wait for each other inside a lock.
        if self.prepared.get().is_none() {
            let (data, resources) = (&study.shared.data, &study.settings.resources);
            let margins = self.ensemble.margins();
            let scores =
                Evaluator::new(&margins, data.schema(), resources)?.score(data.values())?;
            // The single sum of two classes is the second one's margin.
            let first = scores.ncols() - self.ensemble.base().len();
            let answers = Answers::new(&self.ensemble, study.shared, resources.cache_memory);
            let _ = self.prepared.set((answers, scores.slice_move(s![.., first..])));
        }
        Ok(self.prepared.get().expect("it was just set"))
    }
}

/// What the tasks of one curve share.
struct Walk<'a> {
    data: &'a Table,
    resources: &'a Resources,
    route: &'a Route<'a>,
    answers: &'a Answers,
    own_sums: &'a Array2<f64>,
}

impl Walk<'_> {
    /// The weighted sum of the outputs of the rows in these `blocks`, as slots × sums.
    fn sum(&self, blocks: Range<usize>, mut tally: impl Tally) -> Result<Vec<f64>> {
        let mut stack = self.route.stack();
        for block in blocks {
            self.resources.check_cancelled()?;
            let rows = block * BLOCK_ROWS..self.data.len().min((block + 1) * BLOCK_ROWS);
            let weights = self.data.weights().map(|all| &all[rows.clone()]);
            Instructions::Widest.run(
                #[inline(always)]
                || {
                    tally.begin(self.own_sums.slice(s![rows.clone(), ..]), weights);
                    self.route.walk(self.data, self.answers, rows, &mut stack, &mut tally);
                    tally.end();
                },
            );
        }
        Ok(tally.totals())
    }
}
