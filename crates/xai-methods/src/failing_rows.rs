//! Finding the rows that make a batch fail, so that they can be named or left out.

use std::ops::Range;

use xai_core::{Error, Result, Table};

/// What to do about a row on which the model fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnError {
    /// Look no further than the first such row.
    Stop,
    /// Go on with the other rows.
    Skip,
}

/// A row that fails even when it is alone.
#[derive(Debug)]
pub struct RowFailure {
    /// Its position in the batch.
    pub row: usize,
    /// Why it fails.
    pub error: Error,
}

/// Whether one row can be the cause of this error, as it cannot of a bad setting or a cancellation.
pub fn is_fault_of_a_row(error: &Error) -> bool {
    matches!(
        error,
        Error::Model(_) | Error::ModelOutput(_) | Error::Numeric(_) | Error::Cell { .. }
    )
}

/// Each row's result of `work`, or its failure. Under [`OnError::Stop`] the list ends at the first
/// failure.
///
/// `work` gives one result for each row of the table that it gets. It is called once if no row
/// fails. A batch that fails is halved until the failing rows stand alone, which changes no result,
/// because an explanation does not depend on its batch. To end the search at once, as after an
/// interrupt inside the model, `work` returns [`Error::Cancelled`].
///
/// # Errors
/// Those of `work` that are no row's fault. Under [`OnError::Stop`], also the error of a batch whose
/// rows all succeed apart.
pub fn isolate_failures<T>(
    rows: &Table,
    on_error: OnError,
    mut work: impl FnMut(&Table) -> Result<Vec<T>>,
) -> Result<Vec<Result<T, RowFailure>>> {
    isolate_among(rows.len(), on_error, |range| match range.len() == rows.len() {
        true => work(rows),
        false => work(&rows.select(range)?),
    })
}

/// The same for `count` rows that need not be in a table. `work` gets a range of their positions.
///
/// # Errors
/// As [`isolate_failures`].
pub fn isolate_among<T>(
    count: usize,
    on_error: OnError,
    work: impl FnMut(Range<usize>) -> Result<Vec<T>>,
) -> Result<Vec<Result<T, RowFailure>>> {
    let mut search = Search { on_error, work, outcomes: Vec::with_capacity(count) };
    if count > 0 {
        search.attempt(0..count)?;
    }
    Ok(search.outcomes)
}

struct Search<T, F> {
    on_error: OnError,
    work: F,
    outcomes: Vec<Result<T, RowFailure>>,
}

impl<T, F: FnMut(Range<usize>) -> Result<Vec<T>>> Search<T, F> {
    fn attempt(&mut self, range: Range<usize>) -> Result<()> {
        let mut error = match (self.work)(range.clone()) {
            Ok(results) => {
                self.outcomes.extend(results.into_iter().map(Ok));
                return Ok(());
            }
            Err(error) if is_fault_of_a_row(&error) => error,
            Err(error) => return Err(error),
        };
        if range.len() == 1 {
            if let Error::Cell { row, .. } = &mut error {
                *row = range.start;
            }
            self.outcomes.push(Err(RowFailure { row: range.start, error }));
            return Ok(());
        }
        let middle = range.start + range.len() / 2;
        for half in [range.start..middle, middle..range.end] {
            self.attempt(half)?;
            if self.on_error == OnError::Stop && self.outcomes.last().is_some_and(Result::is_err) {
                return Ok(());
            }
        }
        match self.on_error {
            OnError::Stop => Err(error),
            OnError::Skip => Ok(()),
        }
    }
}
