//! What a Pipeline's steps make of each input column, learnt by watching them.
//!
//! Steps are *column-wise* if each prepared column depends on one input column, its *owner*. Mixing
//! rows then commutes with preparing them. Explainers only mix the values of reference rows and of
//! explained rows, so it is enough to know what the steps make of each of those values, once.

mod cells;
mod fold;
mod known;
mod learn;

use std::sync::{Arc, Mutex, Weak};

use xai_core::{
    Error, ModelError, Result, Schema, Table,
    ndarray::{Array2, ArrayView2},
};

pub(crate) use self::cells::Entry;
pub use self::cells::PreparedCells;
use self::{fold::Fold, known::Known};

/// Runs the steps on rows of input cells.
pub type Transform<'a> =
    &'a mut dyn FnMut(ArrayView2<'_, f64>) -> Result<PreparedCells, ModelError>;

/// Column-wise steps, as tables of what they make of each value.
pub struct Preparation {
    schema: Schema,
    /// For each prepared column, its input column. One that has never varied has none.
    owners: Vec<Option<usize>>,
    /// The entries of the prepared columns that have no owner.
    constants: Vec<Entry>,
    /// What a prepared cell without an entry is: 0, or NaN for a model that takes it as missing.
    absent: f64,
    known: Known,
    /// The further values of the rows that are being explained.
    admitted: Mutex<Vec<Weak<Known>>>,
    /// The splits that have been moved onto input columns, which new values must not contradict.
    folds: Mutex<Vec<Fold>>,
}

/// While this is kept, models behind a [`Preparation`] take the values of some further rows.
pub struct Admission {
    _values: Arc<Known>,
}

impl Preparation {
    /// Learns the steps on the values of `data`. It is `None` if they are not column-wise. If they
    /// return a sparse matrix, `absent` is what the model takes a cell without an entry for.
    ///
    /// # Errors
    /// If `transform` fails.
    pub fn learn(data: &Table, absent: f64, transform: Transform<'_>) -> Result<Option<Self>> {
        learn::from_nothing(data, absent, transform)
    }

    /// Learns the values that `rows` add. It is `None` if they contradict what was learnt before, as
    /// when one sets off a prepared column that had never varied. Then learn anew, with these rows.
    ///
    /// # Errors
    /// If `transform` fails, or the rows have other columns.
    pub fn admit(&self, rows: &Table, transform: Transform<'_>) -> Result<Option<Admission>> {
        let Some(values) = learn::further(self, &rows.aligned_to(&self.schema)?, transform)? else {
            return Ok(None);
        };
        if !fold::hold(self, &values) {
            return Ok(None);
        }
        let values = Arc::new(values);
        let mut admitted = self.admitted.lock().expect("nothing panics while holding it");
        admitted.retain(|earlier| earlier.strong_count() > 0);
        admitted.push(Arc::downgrade(&values));
        Ok(Some(Admission { _values: values }))
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.schema
    }

    /// For each prepared column, the input column that it comes from, if it has ever varied.
    pub(crate) fn owners(&self) -> &[Option<usize>] {
        &self.owners
    }

    pub(crate) fn constants(&self) -> &[Entry] {
        &self.constants
    }

    pub(crate) fn absent(&self) -> f64 {
        self.absent
    }

    /// Every value that is known now.
    pub(crate) fn lookup(&self) -> Lookup<'_> {
        let admitted = self.admitted.lock().expect("nothing panics while holding it");
        Lookup { preparation: self, admitted: admitted.iter().filter_map(Weak::upgrade).collect() }
    }
}

/// A [`Preparation`]'s values at one moment, which can be read without a lock.
pub(crate) struct Lookup<'a> {
    preparation: &'a Preparation,
    admitted: Vec<Arc<Known>>,
}

impl Lookup<'_> {
    /// The prepared cells that one input cell gives rise to.
    #[inline]
    pub fn entries(&self, column: usize, cell: f64) -> Result<&[Entry]> {
        let mut tables =
            [&self.preparation.known].into_iter().chain(self.admitted.iter().map(|k| &**k));
        tables.find_map(|known| known.entries(column, cell)).ok_or_else(|| {
            let column = &self.preparation.schema.columns()[column];
            Error::Unsupported(format!(
                "the Pipeline's steps were not asked about {} = {}",
                column.name(),
                column.value(cell)
            ))
        })
    }

    /// The prepared rows, with every cell written out.
    pub fn dense(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let Preparation { owners, constants, absent, .. } = self.preparation;
        let mut current = vec![*absent; owners.len()];
        constants.iter().for_each(|&(target, value)| current[target] = value);
        let mut cells = Vec::with_capacity(rows.nrows() * owners.len());
        // Explainers change few cells from one row to the next, so only those are looked up.
        let mut last: Vec<(Option<u64>, &[Entry])> = vec![(None, &[]); rows.ncols()];
        for row in rows.rows() {
            for (column, (&cell, (bits, entries))) in row.iter().zip(&mut last).enumerate() {
                if bits.replace(cell.to_bits()) != Some(cell.to_bits()) {
                    entries.iter().for_each(|&(target, _)| current[target] = *absent);
                    *entries = self.entries(column, cell)?;
                    entries.iter().for_each(|&(target, value)| current[target] = value);
                }
            }
            cells.extend_from_slice(&current);
        }
        let shape = (rows.nrows(), owners.len());
        Ok(Array2::from_shape_vec(shape, cells).expect("whole rows"))
    }
}
