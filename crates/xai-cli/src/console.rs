//! What goes to standard error: notes, errors and progress.

use std::{
    fmt::Display,
    io::{self, Write},
    time::Duration,
};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use xai_core::{Monitor, Progress, internal::text::printable};

/// A page lists this many skipped rows. Standard error lists them all.
const MOST_SKIPPED_ON_A_PAGE: u64 = 50;

pub fn say(label: &str, message: impl Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&message.to_string()));
}

/// A run's progress bar, which is drawn only on a terminal, and its notes.
pub struct Console {
    bar: ProgressBar,
    notes: Vec<String>,
    skipped: u64,
}

impl Console {
    pub fn new() -> Self {
        Self { bar: ProgressBar::hidden(), notes: Vec::new(), skipped: 0 }
    }

    /// Prints a note, and keeps it for readers of the report, who never see the terminal.
    pub fn note(&mut self, note: impl Display) {
        // A table that is read for two models gives its notes twice.
        let line = format!("Note: {note}");
        if !self.notes.contains(&line) {
            self.suspend(|| say("note", &note));
            self.notes.push(line);
        }
    }

    /// As [`Self::note`], for what puts every result in doubt.
    pub fn warn(&mut self, warning: impl Display) {
        self.suspend(|| say("warning", &warning));
        self.notes.push(format!("Warning: {warning}"));
    }

    /// Lists a row that gets no result, and why.
    pub fn skip(&mut self, row: impl Display) {
        self.suspend(|| say("skipped", &row));
        self.skipped += 1;
        if self.skipped <= MOST_SKIPPED_ON_A_PAGE {
            self.notes.push(format!("Skipped {row}"));
        }
    }

    /// Warns of how many rows were skipped, if any were.
    pub fn count_skipped(&mut self) {
        let count = HumanCount(self.skipped);
        match self.skipped {
            0 => {}
            1 => self.warn("1 bad row was skipped, and has no result"),
            2..=MOST_SKIPPED_ON_A_PAGE => {
                self.warn(format_args!("{count} bad rows were skipped, and have no result"));
            }
            _ => self.warn(format_args!(
                "{count} bad rows were skipped, and have no result; standard error lists them \
                 all, and a page the first {MOST_SKIPPED_ON_A_PAGE}"
            )),
        }
    }

    /// The notes and warnings so far, each labelled as such.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Starts a bar that follows the rows explained under the returned monitor.
    pub fn progress(&mut self, task: &'static str, rows: Option<u64>) -> Monitor {
        let template = match rows {
            Some(_) => "{msg} {wide_bar} {percent}%, {eta} left",
            None => "{msg} {spinner} {human_pos} rows in {elapsed}",
        };
        self.start(task, rows, template, |progress| progress.rows_explained)
    }

    /// Starts a bar that follows the model rows spent under the returned monitor.
    pub fn working(&mut self, task: &'static str) -> Monitor {
        let template = "{msg} {spinner} {human_pos} model rows in {elapsed}";
        self.start(task, None, template, |progress| progress.model_rows)
    }

    fn start(
        &mut self,
        task: &'static str,
        rows: Option<u64>,
        template: &str,
        position: fn(Progress) -> u64,
    ) -> Monitor {
        self.bar.finish_and_clear();
        self.bar = rows
            .map_or_else(ProgressBar::no_length, ProgressBar::new)
            .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
            .with_message(task)
            .with_finish(ProgressFinish::AndClear);
        self.bar.enable_steady_tick(Duration::from_millis(200));
        let bar = self.bar.clone();
        Monitor::with_listener(move |progress| bar.set_position(position(progress)))
    }

    pub fn end_progress(&self) {
        self.bar.finish_and_clear();
    }

    /// Takes the bar off the screen while `write` uses it.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }
}
