//! The distinct values of a column or of a group of columns.

use std::collections::HashMap;

use ndarray::ArrayView1;

/// Distinct values, each known by its *code*, which is its place among them.
#[derive(Clone, Default)]
pub struct Distinct {
    /// A column's values in ascending order, with a missing one last. A group has none.
    pub values: Vec<f64>,
    /// By code, the first row that has the value.
    pub first_rows: Vec<usize>,
    /// By code, the weight of the rows that have the value.
    pub weights: Vec<f64>,
    /// Each row's code.
    pub codes: Vec<u32>,
}

impl Distinct {
    pub fn of_column(cells: ArrayView1<'_, f64>, weights: &[f64]) -> Self {
        let cells = cells.to_vec();
        let (count, codes) = code_small_numbers(&cells).unwrap_or_else(|| code_by_sorting(&cells));
        let coded = Self::of_codes(count, codes, weights);
        Self { values: coded.first_rows.iter().map(|&row| cells[row]).collect(), ..coded }
    }

    /// The combinations of several columns' values, in the order in which they first occur.
    pub fn of_group<'a>(columns: impl Iterator<Item = &'a Self>, weights: &[f64]) -> Self {
        let (mut count, mut codes) = (1, vec![0; weights.len()]);
        for column in columns {
            let mut known = HashMap::new();
            for (code, &further) in codes.iter_mut().zip(&column.codes) {
                let next = known.len() as u32;
                *code = *known.entry((*code, further)).or_insert(next);
            }
            count = known.len();
        }
        Self::of_codes(count, codes, weights)
    }

    fn of_codes(count: usize, codes: Vec<u32>, row_weights: &[f64]) -> Self {
        let (mut first_rows, mut weights) = (vec![0; count], vec![0.0; count]);
        for (row, (&code, weight)) in codes.iter().zip(row_weights).enumerate().rev() {
            first_rows[code as usize] = row;
            weights[code as usize] += weight;
        }
        Self { values: Vec::new(), first_rows, weights, codes }
    }

    /// The code of a column's missing value, if it has one.
    pub fn missing(&self) -> Option<usize> {
        self.values.last().filter(|last| last.is_nan()).map(|_| self.values.len() - 1)
    }

    /// The codes of the `most` values that have most weight, in ascending order.
    pub fn heaviest(&self, most: usize) -> Vec<usize> {
        let mut codes = Vec::from_iter(0..self.weights.len());
        codes.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
        codes.truncate(most);
        codes.sort_unstable();
        codes
    }
}

/// Levels and most whole numbers can be coded through a table, which is far quicker than sorting.
fn code_small_numbers(cells: &[f64]) -> Option<(usize, Vec<u32>)> {
    const MISSING: usize = 1 << 12;
    let (mut codes, mut table) = (Vec::with_capacity(cells.len()), vec![0; MISSING + 1]);
    for &cell in cells {
        let slot = match cell as usize {
            _ if cell.is_nan() => MISSING,
            slot if slot < MISSING && slot as f64 == cell => slot,
            _ => return None,
        };
        table[slot] = 1;
        codes.push(slot as u32);
    }
    let mut count = 0;
    for entry in &mut table {
        (*entry, count) = (count, count + *entry);
    }
    codes.iter_mut().for_each(|code| *code = table[*code as usize]);
    Some((count as usize, codes))
}

/// A table's cells have one NaN and one zero, so their bits tell them apart.
fn code_by_sorting(cells: &[f64]) -> (usize, Vec<u32>) {
    let in_order = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let keys = cells.iter().map(|cell| in_order(cell.to_bits() as i64));
    let mut sorted = Vec::from_iter(keys.zip(0_u32..));
    sorted.sort_unstable_by_key(|&(key, _)| key);
    let (mut count, mut codes) = (0, vec![0; cells.len()]);
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|&(_, row)| codes[row as usize] = count as u32);
        count += 1;
    }
    (count, codes)
}

/// For values of these `weights` in ascending order, the share of the weight up to each one's end.
///
/// No value counts for more than one of `parts` equal parts. Otherwise a column that is mostly 0 would
/// have nearly all its quantiles there, and its other values would not be seen.
pub fn evened_ranks(weights: &[f64], parts: usize) -> Vec<f64> {
    let capped_total = |cap: f64| weights.iter().map(|weight| weight.min(cap)).sum::<f64>();
    let mut cap = capped_total(f64::INFINITY) / parts as f64;
    for _ in 0..200 {
        let before = cap;
        cap = capped_total(before) / parts as f64;
        if cap > before * 0.999 {
            break;
        }
    }
    let (total, mut sum) = (capped_total(cap), 0.0);
    let rank = |weight: &f64| {
        sum += weight.min(cap);
        sum / total
    };
    weights.iter().map(rank).collect()
}
