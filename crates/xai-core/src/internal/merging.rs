//! Runs many rows' tasks in step, so that a model tied to one thread gets few large batches.

use std::{
    future::Future,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard},
    task::{Context, Poll, Waker},
};

use ndarray::s;
use rayon::prelude::*;

use super::evaluator::{Evaluator, Mailbox, stack};
use crate::Result;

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
    evaluator: &Evaluator<'_>,
    count: usize,
    window: usize,
    start: impl Fn(usize, Arc<Mutex<Mailbox>>) -> F,
) -> Result<Vec<T>>
where
    T: Send,
    F: Future<Output = Result<T>> + Send,
{
    let resources = evaluator.resources();
    let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
    let mut waiting = 0..count;
    let mut live: Vec<Task<F>> = Vec::new();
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
        answer(evaluator, &live)?;
    }
    Ok(results.into_iter().flatten().collect())
}

fn answer<F>(evaluator: &Evaluator<'_>, tasks: &[Task<F>]) -> Result<()> {
    let take = |task: &Task<F>| task.mailbox().inputs.take().expect("a task waits only for scores");
    let requests: Vec<_> = tasks.iter().map(take).collect();
    let Some(width) = requests.first().map(|request| request.ncols()) else { return Ok(()) };
    let sizes: Vec<usize> = requests.iter().map(|request| request.nrows()).collect();
    let scores = evaluator.score(stack(width, requests).view())?;
    let mut start = 0;
    for (task, rows) in tasks.iter().zip(sizes) {
        task.mailbox().scores = Some(scores.slice(s![start..start + rows, ..]).to_owned());
        start += rows;
    }
    Ok(())
}
