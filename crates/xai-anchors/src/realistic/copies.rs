//! Telling copies of a reference row from rows that are equal by chance.
//!
//! A copy, as oversampling or a faulty join makes, is no further evidence for a rule. Two people who
//! happen to give the same answers are. The two are told apart by how many rows like this one the rest of
//! the table would lead one to expect.

use std::collections::HashMap;

use xai_core::{Feature, Table, internal::random::StreamKey};

/// The repeats of a row are copies if fewer rows equal to it than this are expected.
const FEWEST_EXPECTED: f64 = 0.01;
/// A feature with no more values than this is coarse, so that any one of its values may come up again.
const MOST_COARSE_VALUES: usize = 32;

/// The positions of all rows but the copies, in ascending order. The first of equal rows is no copy.
pub(super) fn originals(data: &Table) -> Vec<usize> {
    let features = data.schema().features();
    let key = |row: usize, feature: &Feature| {
        let (cells, columns) = (data.row(row).cells(), feature.columns());
        let bits = |&column: &usize| match cells[column] {
            cell if cell.is_nan() => f64::NAN.to_bits(),
            cell => (cell + 0.0).to_bits(),
        };
        StreamKey::new(columns[0] as u64, "").with_all(columns.iter().map(bits)).word()
    };
    // A row's key is the sum of its features' keys, so that any one feature can be taken out of it.
    let of_row = |row| features.iter().map(|own| key(row, own)).fold(0, u64::wrapping_add);
    let keys = Vec::from_iter((0..data.len()).map(of_row));
    let mut first_with_key = HashMap::with_capacity(keys.len());
    let firsts =
        keys.iter().enumerate().map(|(row, key)| *first_with_key.entry(key).or_insert(row));
    let firsts = Vec::from_iter(firsts);
    let (distinct, repeats): (Vec<_>, Vec<_>) =
        (0..data.len()).partition(|&row| firsts[row] == row);
    if repeats.is_empty() {
        return distinct;
    }

    // For each repeat, the equal rows to expect if the features were independent, and those to expect
    // from the rows that differ from it in only one feature. The latter allows for dependence.
    let mut expected = vec![(data.len() as f64, 0.0_f64); repeats.len()];
    for feature in features {
        let (mut with_value, mut with_rest) = (HashMap::new(), HashMap::new());
        for &row in &distinct {
            let own = key(row, feature);
            *with_value.entry(own).or_insert(0.0) += 1.0;
            *with_rest.entry(keys[row].wrapping_sub(own)).or_insert(0.0) += 1.0;
        }
        let itself = f64::from(with_value.len() > MOST_COARSE_VALUES);
        for (&row, (if_independent, from_neighbours)) in repeats.iter().zip(&mut expected) {
            let own = key(row, feature);
            let share = (with_value[&own] - itself) / distinct.len() as f64;
            let neighbours = with_rest[&keys[row].wrapping_sub(own)] - 1.0;
            *if_independent *= share;
            *from_neighbours = from_neighbours.max(neighbours * share);
        }
    }
    let by_chance =
        repeats.into_iter().zip(expected).filter(|(_, (a, b))| a.max(*b) >= FEWEST_EXPECTED);
    let mut originals = Vec::from_iter(distinct.into_iter().chain(by_chance.map(|(row, _)| row)));
    originals.sort_unstable();
    originals
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use xai_core::Schema;

    use super::*;

    fn table<const N: usize>(rows: usize, row: impl Fn([f64; 4]) -> [f64; N]) -> Table {
        let stream = &mut StreamKey::new(0, "rows").stream();
        let schema = Schema::continuous((0..N).map(|column| format!("x{column}"))).unwrap();
        Table::from_rows(schema, (0..rows).map(|_| row(stream.random()))).unwrap()
    }

    fn level(uniform: f64, levels: f64) -> f64 {
        (uniform * levels).floor()
    }

    #[test]
    fn copies_of_rows_that_could_not_recur_are_dropped() {
        let tables = [
            table(300, |[a, ..]| [a]),
            table(300, |[a, b, ..]| [a, if b < 0.5 { f64::NAN } else { 1.0 }]),
            table(300, |cells| cells.map(|cell| level(cell, 200.0))),
        ];
        for data in tables {
            let copied = data.select((0..300).cycle().take(1400)).unwrap();
            assert_eq!(originals(&copied), Vec::from_iter(0..300));
        }
    }

    #[test]
    fn rows_that_repeat_by_chance_are_kept() {
        let tables =
            [
                table(3000, |[a, ..]| [level(a, 5.0)]),
                table(3000, |[a, b, c, _]| [level(a, 60.0), level(b, 4.0), level(c, 2.0)]),
                // Each of two categories is written in ten columns of zeros and ones.
                table(3000, |cells| {
                    std::array::from_fn::<_, 20, _>(|at| {
                        f64::from(level(cells[at / 10], 10.0) == (at % 10) as f64)
                    })
                }),
                // A third of the accounts are empty.
                table(3000, |[a, b, c, _]| {
                    if a < 0.33 { [0.0; 2] } else { [(b - 0.3).max(0.0), (c - 0.3).max(0.0)] }
                }),
            ];
        for data in tables {
            assert_eq!(originals(&data).len(), 3000);
        }
    }
}
