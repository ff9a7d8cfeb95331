//! The only caller of a model.
//!
//! An algorithm is an `async` function that awaits [`Scorer::score`]. For a model that any thread
//! may call, the wait is over at once. For any other, the function is suspended, and its request
//! is merged with those of other rows into one call on the caller's thread. So each algorithm is
//! written once, for one row, and cannot tell which happened.

use std::{
    future::{Future, poll_fn},
    pin::pin,
    sync::{Arc, Mutex, MutexGuard},
    task::{Context, Poll, Waker},
};

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

pub use super::resources::Resources;
use super::{
    merging::{self, Mailbox, stack},
    settings::require,
    text::named_cells,
};
use crate::{
    Error, Model, ModelError, Outputs, Result, Schema, outputs::NOT_FINITE, trees::BLOCK_ROWS,
};

/// Inputs for a parallel model are made and scored in pieces that stay in the processor's cache.
const PARALLEL_CHUNK_BYTES: usize = 256 << 10;

/// The allocator itself reuses the memory of smaller requests.
const CELLS_WORTH_KEEPING: usize = 1 << 19;

/// Runs algorithms against one model: batches, checks, counts and cancels.
pub struct Evaluator<'a> {
    model: &'a dyn Model,
    resources: &'a Resources,
    schema: Schema,
    width: usize,
}

impl<'a> Evaluator<'a> {
    /// Checks that the model's declaration is sound and that it takes these columns.
    pub fn new(model: &'a dyn Model, schema: &Schema, resources: &'a Resources) -> Result<Self> {
        let memory = resources.batch_memory;
        require(memory >= 64 << 10, "batch_memory", memory, "at least 65536 bytes")?;
        model.outputs().check()?;
        model.check_schema(schema)?;
        Ok(Self { model, resources, schema: schema.clone(), width: schema.columns().len() })
    }

    /// What the model returns.
    pub fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    pub(super) fn checks_model(&self) -> bool {
        self.resources.check
    }

    /// The checked scores of these rows: rows × outputs.
    pub fn score(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        if let Some(model) = self.model.as_sync() {
            let piece_rows = self.parallel_chunk_rows();
            return call_in_parallel(model, &self.schema, self.resources, rows, piece_rows);
        }
        let batches = rows.axis_chunks_iter(Axis(0), self.batch_rows());
        let scores = batches.map(|batch| call(self.model, &self.schema, self.resources, batch));
        Ok(stack(self.model.outputs().names().len(), scores.collect::<Result<_>>()?))
    }

    /// Runs `task` for each index below `count`, on every core, and returns the results in order.
    ///
    /// `request_rows` is about the most rows that one task asks for at a time. It decides how many
    /// tasks are under way at once.
    pub fn run<T, F>(
        &self,
        count: usize,
        request_rows: usize,
        task: impl Fn(usize, Scorer<'a>) -> F + Sync,
    ) -> Result<Vec<T>>
    where
        T: Send,
        F: Future<Output = Result<T>> + Send,
    {
        let (resources, width, threads) =
            (self.resources, self.width, rayon::current_num_threads());
        let outputs = self.model.outputs().names().len();
        let Some(model) = self.model.as_sync() else {
            // Requests and their merged copy exist together, so each gets half.
            let merged_rows = (self.batch_rows() / 2).max(1);
            let chunk_rows = (merged_rows / count.clamp(1, threads)).max(1);
            let window = (merged_rows / request_rows.clamp(1, chunk_rows)).min(4096);
            let start = |index, mailbox| {
                task(
                    index,
                    Scorer {
                        route: Route::Merged(mailbox),
                        width,
                        outputs,
                        chunk_rows,
                        spare: Mutex::default(),
                    },
                )
            };
            return merging::run(resources, |rows| self.score(rows), count, window, start);
        };
        // With fewer tasks than threads, it is each task's requests that keep the cores busy.
        let piece_rows = self.parallel_chunk_rows();
        let pieces = if count < threads { 8 * threads } else { 1 };
        let chunk_rows = (piece_rows * pieces).min(self.batch_rows());
        let schema = &self.schema;
        let finish = |index| {
            resources.check_cancelled()?;
            let route = Route::Direct { model, schema: schema.clone(), resources, piece_rows };
            let future = pin!(task(
                index,
                Scorer { route, width, outputs, chunk_rows, spare: Mutex::default() }
            ));
            let Poll::Ready(result) = future.poll(&mut Context::from_waker(Waker::noop())) else {
                unreachable!("a task awaits only its scorer, which answers at once");
            };
            result.inspect(|_| resources.count_explained(1))
        };
        (0..count).into_par_iter().with_max_len(1).map(finish).collect()
    }

    fn row_bytes(&self) -> usize {
        let numbers = self.width + self.model.outputs().names().len();
        self.resources.rendered_bytes.saturating_add(size_of::<f64>() * numbers)
    }

    fn batch_rows(&self) -> usize {
        (self.resources.batch_memory / self.row_bytes()).max(1)
    }

    fn parallel_chunk_rows(&self) -> usize {
        let share = self.batch_rows() / rayon::current_num_threads();
        // Trees are quickest on whole blocks.
        let blocks = (PARALLEL_CHUNK_BYTES / self.row_bytes() / BLOCK_ROWS).max(1);
        (blocks * BLOCK_ROWS).min(share).max(1)
    }
}

enum Route<'a> {
    Direct {
        model: &'a (dyn Model + Sync),
        schema: Schema,
        resources: &'a Resources,
        piece_rows: usize,
    },
    Merged(Arc<Mutex<Mailbox>>),
}

/// One task's way to the model.
pub struct Scorer<'a> {
    route: Route<'a>,
    width: usize,
    outputs: usize,
    chunk_rows: usize,
    /// The memory of the last request. Fresh pages for each would take longer than most models do.
    spare: Mutex<Vec<f64>>,
}

impl Scorer<'_> {
    /// The most rows to make and ask for at a time. No result may depend on it.
    pub fn chunk_rows(&self) -> usize {
        self.chunk_rows
    }

    /// The scores of rows given one after another: one number per output for each, likewise flat.
    pub async fn score(&self, cells: Vec<f64>) -> Result<Vec<f64>> {
        if cells.is_empty() {
            return Ok(Vec::new());
        }
        let rows = cells.len() / self.width;
        let inputs = Array2::from_shape_vec((rows, self.width), cells).expect("whole rows");
        let (scores, inputs) = match &self.route {
            Route::Direct { model, schema, resources, piece_rows } => (
                call_in_parallel(*model, schema, resources, inputs.view(), *piece_rows)?,
                Some(inputs),
            ),
            Route::Merged(mailbox) => {
                let open = || mailbox.lock().expect("nothing panics while holding the mailbox");
                open().inputs = Some(inputs);
                let scores =
                    poll_fn(|_| open().scores.take().map_or(Poll::Pending, Poll::Ready)).await;
                (scores, open().inputs.take())
            }
        };
        if let Some(inputs) = inputs.filter(|inputs| inputs.len() >= CELLS_WORTH_KEEPING) {
            *self.spare() = inputs.into_raw_vec_and_offset().0;
        }
        debug_assert_eq!(scores.dim(), (rows, self.outputs));
        Ok(scores.as_slice().map_or_else(|| scores.iter().copied().collect(), <[f64]>::to_vec))
    }

    fn spare(&self) -> MutexGuard<'_, Vec<f64>> {
        self.spare.lock().expect("nothing panics while holding it")
    }

    /// Counts rows that were scored from the model's trees, without asking it.
    pub(super) fn count_unasked(&self, rows: usize) -> Result<()> {
        let Route::Direct { resources, .. } = &self.route else { return Ok(()) };
        resources.monitor.count_call(rows);
        resources.check_cancelled()
    }

    /// Scores `count` rows a chunk at a time. `write` appends the row with the given index, and is
    /// called in order.
    pub async fn score_each(
        &self,
        count: usize,
        mut write: impl FnMut(usize, &mut Vec<f64>),
    ) -> Result<Vec<f64>> {
        let mut scores = Vec::with_capacity(count * self.outputs);
        for start in (0..count).step_by(self.chunk_rows) {
            let end = count.min(start + self.chunk_rows);
            let mut cells = std::mem::take(&mut *self.spare());
            cells.clear();
            cells.reserve_exact((end - start) * self.width);
            (start..end).for_each(|index| write(index, &mut cells));
            scores.extend(self.score(cells).await?);
        }
        Ok(scores)
    }
}

fn call(
    model: &dyn Model,
    schema: &Schema,
    resources: &Resources,
    rows: ArrayView2<'_, f64>,
) -> Result<Array2<f64>> {
    resources.check_cancelled()?;
    let answer = model.predict(rows).map_err(|cause| naming_input(cause, model, schema, rows))?;
    resources.monitor.count_call(rows.nrows());
    model.outputs().to_scores(answer, rows, Some(schema))
}

/// The error for a model's failure on `rows`.
///
/// A model that wraps another, as a cut-off does, checks the inner answers itself, but does not know
/// the columns' names. If it found one that is not finite, the input is found by halving the rows.
fn naming_input(
    mut cause: ModelError,
    model: &dyn Model,
    schema: &Schema,
    mut rows: ArrayView2<'_, f64>,
) -> Error {
    if let Some(Error::ModelOutput(fault)) = cause.downcast_mut()
        && fault.contains(NOT_FINITE)
    {
        while rows.nrows() > 1 {
            let (first, second) = rows.split_at(Axis(0), rows.nrows() / 2);
            rows = if model.predict(first).is_err() { first } else { second };
        }
        if rows.nrows() == 1 && model.predict(rows).is_err() {
            *fault += &format!("; the input was {}", named_cells(schema, rows));
        }
    }
    Error::Model(cause)
}

fn call_in_parallel(
    model: &(dyn Model + Sync),
    schema: &Schema,
    resources: &Resources,
    rows: ArrayView2<'_, f64>,
    piece_rows: usize,
) -> Result<Array2<f64>> {
    let pieces: Vec<_> = rows.axis_chunks_iter(Axis(0), piece_rows).collect();
    let scores = match pieces[..] {
        [only] => vec![call(model, schema, resources, only)?],
        _ => pieces
            .par_iter()
            .map(|&piece| call(model, schema, resources, piece))
            .collect::<Result<_>>()?,
    };
    Ok(stack(model.outputs().names().len(), scores))
}
