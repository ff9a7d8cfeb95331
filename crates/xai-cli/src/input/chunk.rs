//! Some rows of a file, with what is known of each, and the bad rows among them.

use std::{collections::BTreeMap, fmt, ops::Range};

use anyhow::{Error, Result, anyhow};
use xai_core::{Table, Warning, WarningKind, internal::text::row_label, predict};
use xai_datasets::Batch;
use xai_methods::{OnError, RowFailure, is_fault_of_a_row, isolate_failures};
use xai_models::BoundModel;

use super::table_role::Role;

pub struct Chunk {
    pub table: Table,
    /// Each row's position in its file, from 0.
    pub numbers: Vec<u64>,
    /// Each row's identifier. Empty without `--id`.
    ids: Vec<String>,
    /// What reading gave cause for, by the numbers of the rows that have any.
    warnings: BTreeMap<u64, Vec<Warning>>,
    pub skipped: Vec<BadRow>,
    role: Role,
    on_error: OnError,
}

/// A row that could not be read, or on which the model failed.
pub struct BadRow {
    pub number: u64,
    pub id: Option<String>,
    cause: String,
}

impl fmt::Display for BadRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}: {}", row_label(self.number, self.id.as_deref()), self.cause)
    }
}

impl Chunk {
    pub fn new(batch: Batch, role: Role, on_error: OnError) -> Self {
        // A row with a category that was read as missing is not explained as it was given.
        let mut warnings = BTreeMap::<_, Vec<_>>::new();
        for (row, column) in batch.unknown_levels {
            let column = batch.table.schema().columns()[column].name();
            let message = format!("{column} has an unknown category, which was read as missing");
            warnings.entry(row).or_default().push(Warning::new(WarningKind::UnseenValue, message));
        }
        let skipped = batch.skipped.into_iter().map(|fault| BadRow {
            number: fault.row().expect("what is skipped is a row"),
            cause: role.cause(&fault),
            id: fault.id().map(Into::into),
        });
        let Batch { table, numbers, ids, .. } = batch;
        Self { table, numbers, ids, warnings, skipped: skipped.collect(), role, on_error }
    }

    pub fn id(&self, position: usize) -> Option<&str> {
        self.ids.get(position).map(String::as_str)
    }

    pub fn warnings(&self, position: usize) -> &[Warning] {
        self.warnings.get(&self.numbers[position]).map_or(&[], Vec::as_slice)
    }

    pub fn positions(&self) -> Range<usize> {
        0..self.table.len()
    }

    /// The number that follows those of its rows, good and bad.
    pub fn end(&self) -> u64 {
        let skipped = self.skipped.iter().map(|bad| bad.number);
        skipped.chain(self.numbers.last().copied()).max().map_or(0, |last| last + 1)
    }

    /// The rows at these positions, without the list of those skipped.
    pub fn select(&self, positions: &[usize]) -> Result<Self> {
        let numbers = Vec::from_iter(positions.iter().map(|&position| self.numbers[position]));
        let warned = numbers.iter().filter_map(|number| self.warnings.get_key_value(number));
        Ok(Self {
            table: self.table.select(positions.iter().copied())?,
            ids: positions
                .iter()
                .filter_map(|&position| self.id(position))
                .map(Into::into)
                .collect(),
            warnings: warned.map(|(&number, own)| (number, own.clone())).collect(),
            numbers,
            skipped: Vec::new(),
            role: self.role,
            on_error: self.on_error,
        })
    }

    /// As [`Chunk::select`], with that list.
    pub fn keeping(self, positions: &[usize]) -> Result<Self> {
        let kept = self.select(positions)?;
        Ok(Self { skipped: self.skipped, ..kept })
    }

    /// What `work` gives for each of the rows at `positions`, beside its position. A row on which
    /// it fails is added to the skipped ones, or else named in the error.
    pub fn attempt<T>(
        &mut self,
        positions: &[usize],
        work: impl FnMut(&Table) -> xai_core::Result<Vec<T>>,
    ) -> Result<Vec<(usize, T)>> {
        let rows = self.table.select(positions.iter().copied())?;
        let mut results = Vec::new();
        for (&position, outcome) in
            positions.iter().zip(isolate_failures(&rows, self.on_error, work)?)
        {
            match outcome {
                Ok(result) => results.push((position, result)),
                Err(failure) if self.on_error == OnError::Skip => {
                    self.skipped.push(self.bad_row(position, failure));
                }
                Err(failure) => return Err(self.refusal(position, failure)),
            }
        }
        self.skipped.sort_by_key(|bad| bad.number);
        Ok(results)
    }

    /// The positions of the rows that are left once those that `model` cannot predict are skipped.
    /// Unless bad rows are skipped, the model is not called.
    pub fn screened_by(&mut self, model: &BoundModel) -> Result<Vec<usize>> {
        let all = Vec::from_iter(self.positions());
        if self.on_error == OnError::Stop {
            return Ok(all);
        }
        let predicted = self.attempt(&all, |rows| predictable(model, rows))?;
        Ok(predicted.into_iter().map(|(position, ())| position).collect())
    }

    /// In place of a model's `error` that names no row, that of the first row that it fails on.
    pub fn blame(&self, model: &BoundModel, error: Error) -> Error {
        if !error.downcast_ref().is_some_and(is_fault_of_a_row) {
            return error;
        }
        let outcomes =
            isolate_failures(&self.table, OnError::Stop, |rows| predictable(model, rows));
        match outcomes.ok().and_then(|mut outcomes| outcomes.pop()) {
            Some(Err(failure)) => self.refusal(failure.row, failure),
            _ => error,
        }
    }

    fn bad_row(&self, position: usize, failure: RowFailure) -> BadRow {
        let id = self.id(position).map(Into::into);
        BadRow { number: self.numbers[position], id, cause: failure.error.to_string() }
    }

    fn refusal(&self, position: usize, failure: RowFailure) -> Error {
        let file = if self.role == Role::Reference { "in --data, " } else { "" };
        anyhow!("{file}{}{}", self.bad_row(position, failure), self.role.advice())
    }
}

fn predictable(model: &BoundModel, rows: &Table) -> xai_core::Result<Vec<()>> {
    predict(model, rows).map(|_| vec![(); rows.len()])
}
