//! The rows on which trees that were read are compared with the library that they came from.

use rand::RngExt;
use xai_core::{
    Result, Table,
    internal::random::StreamKey,
    ndarray::{Array2, Axis, concatenate},
};

/// The fewest mixtures, which cost little beside the library's time for a call of any size.
const FEWEST: usize = 16;
/// The same for a model that `has_steps`. A step may combine two columns for rare values alone, and
/// takes so long to start that these cost little too.
const FEWEST_THROUGH_STEPS: usize = 256;
/// One mixture is added for this many rows.
const ROWS_PER_MIXTURE: usize = 64;
/// Copying this many cells takes longer than another call of the library does.
const CELLS_WORTH_A_CALL: usize = 1 << 18;

/// The rows of [`with_mixtures`], in one table or two. Many rows stay a table of their own, which
/// spares copying them on one thread.
///
/// # Errors
/// As [`with_mixtures`].
pub fn trials(rows: &Table, reference: &Table, has_steps: bool) -> Result<Vec<Table>> {
    if rows.values().len() < CELLS_WORTH_A_CALL {
        return Ok(vec![with_mixtures(rows, reference, has_steps)?]);
    }
    let (rows, schema) = (rows.aligned_to(reference.schema())?, reference.schema());
    let mixtures = Table::new(schema.clone(), mixtures(&rows, reference, has_steps))?;
    Ok(vec![rows, mixtures])
}

/// `rows`, followed by some that mix their features with those of `reference` rows.
///
/// Shapley values rest on such mixtures. A value that the trees misread may make no difference in
/// its own row, and yet do so in a mixture. Such values are mostly codes like -999, so each mixture
/// keeps the lowest, the highest or a missing value of one column.
///
/// # Errors
/// If the two tables have other columns.
pub fn with_mixtures(rows: &Table, reference: &Table, has_steps: bool) -> Result<Table> {
    let (rows, schema) = (rows.aligned_to(reference.schema())?, reference.schema());
    let mixtures = mixtures(&rows, reference, has_steps);
    let cells = concatenate(Axis(0), &[rows.values(), mixtures.view()]);
    Table::new(schema.clone(), cells.expect("both have the reference's columns"))
}

fn mixtures(rows: &Table, reference: &Table, has_steps: bool) -> Array2<f64> {
    let stream = &mut StreamKey::new(0, "mixtures").stream();
    let fewest = if has_steps { FEWEST_THROUGH_STEPS } else { FEWEST };
    let (unusual, count) = (unusual_cells(rows), fewest.max(rows.len() / ROWS_PER_MIXTURE));
    let kept = Vec::from_iter(unusual.into_iter().cycle().take(count));
    let mut mixtures =
        rows.values().select(Axis(0), &Vec::from_iter(kept.iter().map(|cell| cell.0)));
    for (mut mixture, (_, kept)) in mixtures.rows_mut().into_iter().zip(kept) {
        let donor = reference.row(stream.random_range(0..reference.len()));
        for feature in reference.schema().features() {
            if stream.random_ratio(2, 3) && !feature.columns().contains(&kept) {
                feature.columns().iter().for_each(|&column| mixture[column] = donor[column]);
            }
        }
    }
    mixtures
}

/// The row and the column of each column's lowest value, then of its highest, then of a gap.
fn unusual_cells(rows: &Table) -> Vec<(usize, usize)> {
    let width = rows.schema().columns().len();
    let (mut extents, mut found) =
        (vec![(f64::INFINITY, f64::NEG_INFINITY); width], vec![None; 3 * width]);
    for (index, row) in rows.rows().enumerate() {
        for (column, (&cell, (least, most))) in row.iter().zip(&mut extents).enumerate() {
            if cell < *least {
                (*least, found[column]) = (cell, Some((index, column)));
            }
            if cell > *most {
                (*most, found[width + column]) = (cell, Some((index, column)));
            }
            if cell.is_nan() {
                found[2 * width + column] = Some((index, column));
            }
        }
    }
    found.into_iter().flatten().collect()
}
