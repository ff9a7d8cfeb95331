//! Runs many rows' tasks in step, so that a model tied to one thread gets few large batches.

use std::{
    future::Future,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard},
    task::{Context, Poll, Waker},
};

use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

use super::resources::Resources;
use crate::Result;

/// Where a suspended task leaves its inputs, and finds them again with their scores.
#[derive(Default)]
pub(super) struct Mailbox {
    pub inputs: Option<Array2<f64>>,
    pub scores: Option<Array2<f64>>,
}

struct Task<F> {
    index: usize,
    future: Pin<Box<F>>,
    mailbox: Arc<Mutex<Mailbox>>,
}

impl<F> Task<F> {
    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().expect("nothing panics while holding the mailbox")
    }
}

/// Keeps up to `window` tasks under way. Each round advances them all, on every core, to their
/// next request, and then answers all the requests with one call from this thread.
pub(super) fn run<T, F>(
    resources: &Resources,
    score: impl Fn(ArrayView2<'_, f64>) -> Result<Array2<f64>>,
    count: usize,
    window: usize,
    start: impl Fn(usize, Arc<Mutex<Mailbox>>) -> F,
) -> Result<Vec<T>>
where
    T: Send,
    F: Future<Output = Result<T>> + Send,
{
    let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
    let mut waiting = 0..count;
    let mut live: Vec<Task<F>> = Vec::new();
    let mut merged = Vec::new();
    while !(live.is_empty() && waiting.is_empty()) {
        resources.check_cancelled()?;
        for index in waiting.by_ref().take(window - live.len()) {
            let mailbox = Arc::<Mutex<Mailbox>>::default();
            live.push(Task { index, future: Box::pin(start(index, mailbox.clone())), mailbox });
        }
        let advance =
            |task: &mut Task<F>| task.future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        let states: Vec<_> = live.par_iter_mut().map(advance).collect();
        for (task, state) in std::mem::take(&mut live).into_iter().zip(states) {
            match state {
                Poll::Pending => live.push(task),
                Poll::Ready(result) => {
                    results[task.index] = Some(result?);
                    resources.count_explained(1);
                }
            }
        }
        answer(&score, &live, &mut merged)?;
    }
    Ok(results.into_iter().flatten().collect())
}

fn answer<F>(
    score: impl Fn(ArrayView2<'_, f64>) -> Result<Array2<f64>>,
    tasks: &[Task<F>],
    merged: &mut Vec<f64>,
) -> Result<()> {
    let take = |task: &Task<F>| task.mailbox().inputs.take().expect("a task waits only for scores");
    let requests: Vec<_> = tasks.iter().map(take).collect();
    let Some(width) = requests.first().map(|request| request.ncols()) else { return Ok(()) };
    let scores = if let [only] = &requests[..] {
        score(only.view())?
    } else {
        merged.clear();
        merged.reserve_exact(requests.iter().map(|request| request.len()).sum());
        for request in &requests {
            merged.extend_from_slice(request.as_slice().expect("a request is made from a vector"));
        }
        score(ArrayView2::from_shape((merged.len() / width, width), merged).expect("whole rows"))?
    };
    let mut start = 0;
    for (task, request) in tasks.iter().zip(requests) {
        let (mut mailbox, end) = (task.mailbox(), start + request.nrows());
        mailbox.scores = Some(scores.slice(s![start..end, ..]).to_owned());
        (mailbox.inputs, start) = (Some(request), end);
    }
    Ok(())
}

/// Joins blocks of rows into one row-major matrix.
pub(super) fn stack(columns: usize, mut blocks: Vec<Array2<f64>>) -> Array2<f64> {
    if blocks.len() == 1 && blocks[0].is_standard_layout() {
        return blocks.remove(0);
    }
    let mut cells = Vec::with_capacity(blocks.iter().map(|block| block.len()).sum());
    for block in blocks {
        match block.as_slice() {
            Some(slice) => cells.extend_from_slice(slice),
            None => cells.extend(&block),
        }
    }
    Array2::from_shape_vec((cells.len() / columns, columns), cells).expect("whole rows")
}
