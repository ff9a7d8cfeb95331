//! Runs Rust work on other threads while the Python thread that asked for it waits.
//!
//! The waiting thread takes the interpreter lock only to call the model, to report progress and to
//! let signal handlers run, which Python does on no other thread.

use std::{
    cell::RefCell,
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender, channel},
    },
    time::Duration,
};

use numpy::{PyReadonlyArray2, ndarray::Array2};
use pyo3::{exceptions::PyOSError, prelude::*};
use rayon::ThreadPoolBuilder;
use xai_core::{Error, ModelError, Monitor, Result};

use crate::errors::Raises;

/// The longest that Ctrl-C goes unnoticed.
const POLL: Duration = Duration::from_millis(50);

/// What Python lends to one run.
#[derive(FromPyObject)]
pub struct Host {
    /// Takes a batch, and returns a matrix of 64-bit floats.
    predict: Py<PyAny>,
    /// Takes the rows explained and the model rows spent.
    report: Py<PyAny>,
}

type MakeBatch = Box<dyn FnOnce(Python<'_>) -> Py<PyAny> + Send>;

struct Request {
    /// The part of a model to call, if not the host's whole model.
    part: Option<Arc<Py<PyAny>>>,
    batch: MakeBatch,
    reply: Sender<Array2<f64>>,
}

thread_local! {
    /// The way to the host of the run that this thread leads.
    static REQUESTS: RefCell<Option<Sender<Request>>> = const { RefCell::new(None) };
}

/// Closes the way to the host, also in a panic. That is how the host learns that the work is over.
struct Connection;

impl Drop for Connection {
    fn drop(&mut self) {
        REQUESTS.set(None);
    }
}

/// Has the host predict a batch. Only the thread that leads a run may ask, as is the case for any
/// model that does not opt in to parallel calls.
pub fn predict<T>(
    batch: impl FnOnce(Python<'_>) -> Bound<'_, T> + Send + 'static,
) -> Result<Array2<f64>, ModelError> {
    predict_with(None, batch)
}

/// The same, with a function that is a `part` of the model in place of the whole.
pub fn predict_with<T>(
    part: Option<Arc<Py<PyAny>>>,
    batch: impl FnOnce(Python<'_>) -> Bound<'_, T> + Send + 'static,
) -> Result<Array2<f64>, ModelError> {
    let (reply, answer) = channel();
    let request = Request { part, batch: Box::new(|py| batch(py).into_any().unbind()), reply };
    let requests = REQUESTS.with_borrow(Clone::clone).ok_or("it was called outside its run")?;
    requests.send(request).map_err(|_| Error::Cancelled)?;
    Ok(answer.recv()?)
}

impl Host {
    /// Does `work` without the interpreter lock. An exception on the Python side cancels it through
    /// the monitor, and is raised as it is.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Monitor) -> Result<T> + Send,
    ) -> Raises<T> {
        // A pool that outlived the run would have no threads in a forked child, and hang there.
        let pool = ThreadPoolBuilder::new().build();
        let pool = pool.map_err(|cause| PyOSError::new_err(cause.to_string()))?;
        let (monitor, mut result) = (Monitor::new(), Err(Error::Cancelled));
        py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, requests) = channel();
                scope.spawn(|_| {
                    REQUESTS.set(Some(sender));
                    let _connection = Connection;
                    result = work(monitor.clone());
                });
                self.serve(requests, &monitor).inspect_err(|_| monitor.cancel())
            })
        })?;
        Ok(result?)
    }

    /// Does brief `work` on this thread. It must neither call the host's model nor use rayon, whose
    /// global pool would hang in a forked child.
    pub fn run_here<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Monitor) -> Result<T> + Send,
    ) -> Raises<T> {
        let monitor = Monitor::new();
        let result = py.detach(|| work(monitor.clone()))?;
        self.report_progress(py, &monitor)?;
        Ok(result)
    }

    /// Calls the model, on the Python thread.
    pub fn call_model(&self, batch: Bound<'_, PyAny>) -> PyResult<Array2<f64>> {
        call(&self.predict, batch)
    }

    fn report_progress(&self, py: Python<'_>, monitor: &Monitor) -> PyResult<()> {
        let progress = monitor.progress();
        self.report.call1(py, (progress.rows_explained, progress.model_rows)).map(drop)
    }

    fn serve(&self, requests: Receiver<Request>, monitor: &Monitor) -> PyResult<()> {
        loop {
            let received = requests.recv_timeout(POLL);
            let finished = matches!(received, Err(RecvTimeoutError::Disconnected));
            Python::attach(|py| {
                py.check_signals()?;
                if let Ok(Request { part, batch, reply }) = received {
                    let function = part.as_deref().unwrap_or(&self.predict);
                    let scores = call(function, batch(py).into_bound(py))?;
                    // Only a thread that has panicked stops listening, and the scope reports that.
                    let _ = reply.send(scores);
                }
                self.report_progress(py, monitor)
            })?;
            if finished {
                return Ok(());
            }
        }
    }
}

fn call(function: &Py<PyAny>, batch: Bound<'_, PyAny>) -> PyResult<Array2<f64>> {
    let answer = function.bind(batch.py()).call1((batch,))?;
    Ok(answer.extract::<PyReadonlyArray2<'_, f64>>()?.as_array().to_owned())
}
