//! Telling whether two explanations are of one model and one set of reference rows.

use ndarray::ArrayView2;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{Column, Table, internal::random::StreamKey};

/// How far the numbers of one model may move, as its answers do on other hardware.
const ROUNDING: f64 = 2e-4;

/// A short summary of the model and the reference rows behind an explanation.
///
/// Summaries and picks refuse to pool explanations whose fingerprints do not match. Compare only
/// those of one method and scale. It guards against mistakes, and is no cryptographic proof.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// A summary of the model, unless it is random. A hash would not do, as the last bits of a
    /// model's answers vary between machines.
    model: Option<[f64; 4]>,
    /// A hash of the reference rows, in hexadecimal.
    reference: Option<String>,
}

impl Fingerprint {
    /// `numbers` are the model's answers or parameters, with a column for each output, and `rows`
    /// the [`weighted_hashes`] of its reference data.
    pub(crate) fn new(numbers: Option<ArrayView2<'_, f64>>, rows: Option<&[u64]>) -> Self {
        let model = numbers.map(summary);
        let sum = |rows: &[u64]| rows.iter().copied().fold(0, u64::wrapping_add);
        Self { model, reference: rows.map(|rows| format!("{:016x}", sum(rows))) }
    }

    /// The same model against the reference data with these [`row_hashes`].
    pub(crate) fn against(&self, rows: &[u64]) -> Self {
        Self { model: self.model, ..Self::new(None, Some(rows)) }
    }

    /// What differs, in words that follow "is of", or `None` if the two match.
    pub fn mismatch(&self, other: &Self) -> Option<&'static str> {
        if self.reference != other.reference {
            return Some("other reference rows");
        }
        let is_same = match (self.model, other.model) {
            (Some(own), Some(other)) => {
                own.iter().zip(other).all(|(a, b)| (a - b).abs() <= ROUNDING)
            }
            (own, other) => own == other,
        };
        (!is_same).then_some("another model")
    }
}

/// Randomly weighted means of each column's centre, of its spread, and twice of its shape. These are
/// kept apart so that a large offset, or a large output beside a small one, hides nothing.
fn summary(numbers: ArrayView2<'_, f64>) -> [f64; 4] {
    let (stream, mut sums) = (&mut StreamKey::new(0, "fingerprint").stream(), [0.0; 4]);
    let mut add = |slot: usize, term: f64| sums[slot] += term * stream.random_range(0.0..1.0);
    for column in numbers.columns() {
        // Dividing by the largest number first keeps every sum finite.
        let size = column.fold(f64::MIN_POSITIVE, |size, x| size.max(x.abs()));
        let (column, count) = (column.mapv(|x| x / size), column.len() as f64);
        let centre = column.sum() / count;
        // Less spread than this may be rounding alone.
        let spread = (column.fold(0.0, |sum, x| sum + (x - centre).abs()) / count).max(1e-3);
        add(0, (centre / spread).asinh());
        add(1, spread.ln() + size.ln());
        for slot in [2, 3] {
            column.iter().for_each(|x| add(slot, (x - centre) / spread / count.sqrt()));
        }
    }
    sums.map(|sum| sum / numbers.ncols() as f64)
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

/// The [`row_hashes`] of a table, each mixed with its row's weight if there are weights.
pub(crate) fn weighted_hashes(table: &Table, mut hashes: Vec<u64>) -> Vec<u64> {
    for (hash, &weight) in hashes.iter_mut().zip(table.weights().unwrap_or_default()) {
        // The last bits of a weight depend on the scale on which it was given, so they are left out.
        *hash = StreamKey::new(*hash, "weight").with((weight as f32).to_bits().into()).word();
    }
    hashes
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
