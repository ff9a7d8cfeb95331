//! Watching and stopping a run.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

/// The work really done since a [`Monitor`] was made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Rows whose explanation is finished.
    pub rows_explained: u64,
    /// Rows sent to the model. Sharing samples makes this less than the explanations' own counts.
    pub model_rows: u64,
    /// Calls of the model.
    pub model_calls: u64,
}

/// A handle to follow an explainer's work and to cancel it. Clones share their state.
#[derive(Clone, Default)]
pub struct Monitor(Arc<State>);

#[derive(Default)]
struct State {
    rows_explained: AtomicU64,
    model_rows: AtomicU64,
    model_calls: AtomicU64,
    cancelled: AtomicBool,
    listener: Option<Box<dyn Fn(Progress) + Send + Sync>>,
}

impl Monitor {
    /// A monitor to be read with [`Monitor::progress`].
    pub fn new() -> Self {
        Self::default()
    }

    /// A monitor that calls `listener`, from any thread, each time rows are finished.
    pub fn with_listener(listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(State { listener: Some(Box::new(listener)), ..State::default() }))
    }

    /// The counts so far.
    pub fn progress(&self) -> Progress {
        Progress {
            rows_explained: self.0.rows_explained.load(Relaxed),
            model_rows: self.0.model_rows.load(Relaxed),
            model_calls: self.0.model_calls.load(Relaxed),
        }
    }

    /// Ends every run under this monitor, now and later, with
    /// [`Error::Cancelled`](crate::Error::Cancelled) before its next model call.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`Monitor::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub(crate) fn count_call(&self, rows: usize) {
        self.0.model_calls.fetch_add(1, Relaxed);
        self.0.model_rows.fetch_add(rows as u64, Relaxed);
    }

    pub(crate) fn count_explained(&self, rows: usize) {
        self.0.rows_explained.fetch_add(rows as u64, Relaxed);
        if let Some(listener) = &self.0.listener {
            listener(self.progress());
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Monitor").field(&self.progress()).finish()
    }
}
