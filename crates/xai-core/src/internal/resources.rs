//! The limits and the monitor of a run.

use crate::{Error, ExplainOptions, Monitor, Result};

/// What a run may use, and who watches it. None of it bears on a fixed model's results.
#[derive(Debug, Clone)]
pub struct Resources {
    /// About how many bytes of model input and output may exist at once.
    pub batch_memory: usize,
    /// The memory of the text or image that a row stands for, which counts towards a batch's size.
    pub rendered_bytes: usize,
    /// About how many bytes of work may be kept for later rows.
    pub cache_memory: usize,
    /// Whether each call checks that the model has not changed and is not random.
    pub check: bool,
    /// Receives counts, and may cancel.
    pub monitor: Monitor,
}

impl Default for Resources {
    fn default() -> Self {
        Self {
            batch_memory: 64 << 20,
            rendered_bytes: 0,
            cache_memory: 256 << 20,
            check: true,
            monitor: Monitor::new(),
        }
    }
}

impl Resources {
    /// The resources of one call.
    #[must_use]
    pub fn under(&self, options: &ExplainOptions) -> Self {
        Self {
            check: options.check.unwrap_or(self.check),
            monitor: options.monitor.as_ref().unwrap_or(&self.monitor).clone(),
            ..*self
        }
    }

    /// Fails if the run has been cancelled.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.monitor.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports finished rows.
    pub fn count_explained(&self, rows: usize) {
        self.monitor.count_explained(rows);
    }
}
