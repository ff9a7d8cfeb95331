//! The weights of reference rows.
//!
//! Whatever takes reference data first passes it through [`counted`]. The code after that never
//! meets a row of weight 0, and gets the same numbers whatever the scale of the user's weights.

use std::sync::Arc;

use super::{batch::require_reference, settings::require};
use crate::{Error, Result, Run, Table};

/// The setting by which a record says that its reference rows were weighted.
const SETTING: &str = "weights";
/// A weight counts as at least this share of the largest, so that no sum or square overflows.
const LEAST_SHARE: f64 = 1.0 / (1_u128 << 100) as f64;
/// Weights are turned into whole numbers if the lightest then is at most this.
const LARGEST_DENOMINATOR: u32 = 1000;

/// What is wrong with a row's weight, unless it is finite and not negative.
pub fn fault(weight: f64) -> Option<String> {
    (!weight.is_finite() || weight < 0.0).then(|| {
        let found = if weight.is_nan() { "missing".into() } else { weight.to_string() };
        format!("its weight is {found}, but must be a finite number that is not negative")
    })
}

/// Fails unless each of this many `rows` has one valid weight.
pub fn require_valid(weights: &[f64], rows: usize) -> Result<()> {
    let allowed = format_args!("{rows}, one for each row");
    require(weights.len() == rows, "the number of weights", weights.len(), allowed)?;
    let first = weights.iter().enumerate().find_map(|(row, &weight)| Some((row, fault(weight)?)));
    first.map_or(Ok(()), |(row, fault)| Err(Error::Schema(format!("row {row}: {fault}"))))
}

/// Fails if the weights leave no row to count.
pub fn require_one_above_zero(weights: &[f64]) -> Result<()> {
    if weights.iter().any(|&weight| weight > 0.0) {
        return Ok(());
    }
    Err(Error::Schema("every row has a weight of 0, so no row counts".into()))
}

/// The rows of reference `data` whose weight is above 0, with weights of 1 or more.
///
/// Equal weights are dropped. Weights in simple ratios become the smallest whole numbers in those
/// ratios, with which bins and random draws are exactly those of repeated rows.
pub fn counted(data: &Table) -> Result<Table> {
    require_reference(data)?;
    let Some(weights) = data.weights() else { return Ok(data.clone()) };
    require_one_above_zero(weights)?;
    let rows =
        if weights.contains(&0.0) { data.select(counted_positions(data))? } else { data.clone() };
    let scaled = rescaled(weights.iter().copied().filter(|&weight| weight > 0.0));
    Ok(rows.weighted(scaled.iter().any(|&weight| weight != 1.0).then_some(scaled)))
}

/// The position in `data` of each row that [`counted`] keeps.
pub fn counted_positions(data: &Table) -> impl Iterator<Item = usize> {
    each(data).enumerate().filter(|&(_, weight)| weight > 0.0).map(|(row, _)| row)
}

/// An `error` about a cell of the [`counted`] rows, with that row's position in `data`.
pub fn renumbered(error: Error, data: &Table) -> Error {
    let Error::Cell { row, column, cause } = error else { return error };
    Error::Cell { row: counted_positions(data).nth(row).unwrap_or(row), column, cause }
}

fn rescaled(weights: impl Iterator<Item = f64> + Clone) -> Arc<[f64]> {
    let least = weights.clone().fold(f64::MAX, f64::min);
    let unit = least.max(LEAST_SHARE * weights.clone().fold(0.0, f64::max));
    let ratios = weights.map(move |weight| (weight / unit).max(1.0));
    let is_whole = |number: f64| (number - number.round()).abs() <= 1e-15 * number;
    let denominator = ratios.clone().try_fold(1, |known: u32, ratio| {
        let mut multiples = (known..=LARGEST_DENOMINATOR).step_by(known as usize);
        multiples.find(|&multiple| is_whole(ratio * f64::from(multiple)))
    });
    match denominator {
        Some(denominator) => ratios.map(|ratio| (ratio * f64::from(denominator)).round()).collect(),
        None => ratios.collect(),
    }
}

/// Each row's weight, which is 1 in a table without weights.
pub fn each(rows: &Table) -> impl Iterator<Item = f64> + Clone {
    let weights = rows.weights();
    (0..rows.len()).map(move |row| weights.map_or(1.0, |weights| weights[row]))
}

/// The sum of the weights of [`counted`] rows.
pub fn total(rows: &Table) -> f64 {
    rows.weights().map_or(rows.len() as f64, |weights| weights.iter().sum())
}

/// The weighted mean of one number for each of the [`counted`] `rows`.
pub fn mean(rows: &Table, numbers: impl IntoIterator<Item = f64>) -> f64 {
    let terms = numbers.into_iter().zip(each(rows)).map(|(number, weight)| number * weight);
    terms.sum::<f64>() / total(rows)
}

/// `cells`, which has one row for each of `rows`, with the weights of those.
pub fn carried_over(rows: &Table, cells: Table) -> Table {
    assert_eq!(rows.len(), cells.len());
    cells.weighted(rows.weights().map(Into::into))
}

/// Kish's effective number of rows: how many of equal weight would give as steady a mean.
pub fn effective_rows(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    // Dividing by the largest weight makes the answer for equal weights exactly their number.
    let largest = weights.clone().fold(0.0, f64::max);
    let shares = weights.map(|weight| weight / largest);
    let (sum, squares) = shares.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    if largest > 0.0 { sum * sum / squares } else { 0.0 }
}

/// An effective number of rows as people read it. It is rounded down, so that one which is just too
/// small does not read as enough.
pub fn shown(effective_rows: f64) -> f64 {
    (effective_rows * 10.0).floor() / 10.0
}

/// What a record says of the weights of [`counted`] rows, if they have any.
pub(crate) fn describe(rows: &Table) -> Option<String> {
    let effective = shown(effective_rows(rows.weights()?.iter().copied()));
    Some(format!("{} rows, worth {effective} of equal weight", rows.len()))
}

/// `run` with what [`describe`] gave among its settings.
pub(crate) fn state(mut run: Run, description: Option<String>) -> Run {
    if let Some(description) = description {
        Arc::make_mut(&mut run.settings).insert(SETTING.into(), description);
    }
    run
}

/// Whether a run's reference rows were weighted, so that its shares of them are shares of weight.
pub fn is_weighted(run: &Run) -> bool {
    run.settings.contains_key(SETTING)
}
