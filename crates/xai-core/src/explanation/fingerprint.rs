//! Telling whether two explanations are of one model and one set of reference rows.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{Column, Table, internal::random::StreamKey};

/// How far the sums of one model may move, relative to their size, on other hardware.
const ROUNDING: f64 = 1e-5;

/// A short summary of the model and the reference rows behind an explanation.
///
/// Summaries and picks refuse to pool explanations whose fingerprints do not match. Compare only
/// those of one method and scale. It guards against mistakes, and is no cryptographic proof.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The mean size of numbers that characterise the model, and two randomly weighted means of
    /// them. A hash would not do, as the last bits of a model's answers vary between machines.
    model: [f64; 3],
    /// A hash of the reference rows, in hexadecimal.
    reference: Option<String>,
}

impl Fingerprint {
    /// `numbers` are the model's parameters or answers, and `rows` the [`row_hashes`] of its
    /// reference data.
    pub(crate) fn new(numbers: impl IntoIterator<Item = f64>, rows: Option<&[u64]>) -> Self {
        let stream = &mut StreamKey::new(0, "fingerprint").stream();
        let (mut model, mut count) = ([0.0; 3], 0.0);
        for number in numbers {
            // A running mean cannot overflow.
            count += 1.0;
            let terms =
                [number.abs(), number * stream.random::<f64>(), number * stream.random::<f64>()];
            model
                .iter_mut()
                .zip(terms)
                .for_each(|(mean, term)| *mean += term / count - *mean / count);
        }
        let sum = |rows: &[u64]| rows.iter().copied().fold(0, u64::wrapping_add);
        Self { model, reference: rows.map(|rows| format!("{:016x}", sum(rows))) }
    }

    /// What differs, in words that follow "is of", or `None` if the two match.
    pub fn mismatch(&self, other: &Self) -> Option<&'static str> {
        let slack = ROUNDING * self.model[0].max(other.model[0]);
        if self.reference != other.reference {
            return Some("other reference rows");
        }
        let differs =
            self.model.iter().zip(other.model).any(|(own, other)| (own - other).abs() > slack);
        differs.then_some("another model")
    }
}

/// A hash of each row, which does not depend on the order of the columns or of their levels.
pub(crate) fn row_hashes(table: &Table) -> Vec<u64> {
    let names = table.schema().columns().iter().map(Column::name);
    let places = places_in_alphabet(names);
    let columns =
        Vec::from_iter(table.schema().columns().iter().zip(places).map(|(column, place)| {
            let levels = column.levels().unwrap_or_default().iter();
            let levels = Vec::from_iter(levels.map(|level| StreamKey::new(0, level).word()));
            (StreamKey::new(place, ""), levels)
        }));
    let of_cell = |((key, levels), &cell): (&(StreamKey, Vec<u64>), &f64)| {
        let level = levels.get(cell as usize).filter(|_| !cell.is_nan());
        key.with(level.copied().unwrap_or(cell.to_bits())).word()
    };
    let sums =
        table.rows().map(|row| columns.iter().zip(row).map(of_cell).fold(0, u64::wrapping_add));
    sums.map(|sum| StreamKey::new(sum, "").word()).collect()
}

/// Each name's place in alphabetical order. It tells columns apart whatever their order, and is the
/// same for an array's made-up names as for a frame's numbers.
pub(crate) fn places_in_alphabet<'a>(names: impl Iterator<Item = &'a str>) -> Vec<u64> {
    let mut sorted = Vec::from_iter(names.zip(0..));
    sorted.sort_unstable();
    let mut places = vec![0; sorted.len()];
    (0..).zip(sorted).for_each(|(place, (_, position))| places[position] = place);
    places
}
