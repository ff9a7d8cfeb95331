//! The size and seed of a run, and its progress display.

use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use xai_core::{Monitor, Table};

const QUICK_ROWS: usize = 12;

pub struct Lab {
    pub seed: u64,
    pub quick: bool,
}

impl Lab {
    pub fn new(seed: u64, quick: bool) -> Self {
        Self { seed, quick }
    }

    /// The first rows of `rows`: up to `most`, or a few in a quick run.
    pub fn first_rows(&self, rows: &Table, most: usize) -> Result<Table> {
        let most = if self.quick { most.min(QUICK_ROWS) } else { most };
        Ok(rows.select(0..rows.len().min(most))?)
    }

    /// Runs work on `rows` rows under a progress bar, which only a terminal shows.
    pub fn step<T>(
        &self,
        name: &str,
        rows: usize,
        work: impl FnOnce(Monitor) -> xai_core::Result<T>,
    ) -> Result<T> {
        let style = ProgressStyle::with_template("{msg:40} {bar:24} {pos}/{len}")?;
        let bar = ProgressBar::new(rows as u64).with_style(style).with_message(name.to_owned());
        let shown = bar.clone();
        let result = work(Monitor::with_listener(move |progress| {
            shown.set_position(progress.rows_explained)
        }));
        bar.finish_and_clear();
        eprintln!("{name}: {:.1} s", bar.elapsed().as_secs_f64());
        Ok(result?)
    }

    pub fn timed<T>(&self, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let started = Instant::now();
        work().inspect(|_| eprintln!("{name}: {:.1} s in all", started.elapsed().as_secs_f64()))
    }
}

/// The mean of the numbers that are there; `None` if none is.
pub fn mean(numbers: impl IntoIterator<Item: Into<Option<f64>>>) -> Option<f64> {
    let numbers: Vec<f64> = numbers.into_iter().filter_map(Into::into).collect();
    (!numbers.is_empty()).then(|| numbers.iter().sum::<f64>() / numbers.len() as f64)
}
