//! How much an attribution changes when nothing that matters does (section 1.5.3.1).

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use xai_core::{
    Attribution, Column, ColumnKind, Error, Result, Table,
    internal::{
        batch::require_reference,
        bins::sorted_column,
        random::StreamKey,
        settings::{require_between, require_positive},
        weights::counted,
    },
};

use crate::{
    pairing::{require_one_each, values_for},
    widening::append_columns,
};

/// For each row, how far its attribution moves when Gaussian noise is added to it: the distance
/// between the two over the sum of their lengths, so 0 is no change and 1 is the opposite.
///
/// Each numeric cell gets noise of `size` standard deviations of its column in `data`. Whole
/// numbers are rounded again; categories, groups and missing cells stay as they are. A model that
/// really changes there moves a faithful attribution too.
///
/// # Errors
/// If `size` is not above 0, the tables are empty or do not match, no feature can take noise,
/// `explain` fails, or it explains another output after the noise, as it may unless its target is
/// named.
pub fn noise_sensitivity(
    data: &Table,
    rows: &Table,
    size: f64,
    seed: u64,
    explain: impl Fn(&Table) -> Result<Vec<Attribution>>,
) -> Result<Vec<f64>> {
    require_positive("the size of the noise", size)?;
    let data = &counted(data)?;
    let (schema, rows) = (data.schema(), rows.aligned_to(data.schema())?);
    let (mut noisy, mut any_takes_noise) = (rows.values().to_owned(), false);
    for feature in schema.features() {
        let &[column] = feature.columns() else { continue };
        let spread = sorted_column(data, column).finite().mean_and_variance().1.sqrt();
        let kind = schema.columns()[column].kind();
        any_takes_noise |=
            spread > 0.0 && matches!(kind, ColumnKind::Continuous | ColumnKind::Integer);
        for (cell, row) in noisy.column_mut(column).iter_mut().zip(rows.rows()) {
            let mut stream =
                StreamKey::new(seed, "noise").with_row(row.cells()).with(column as u64).stream();
            let moved = *cell + size * spread * stream.sample::<f64, _>(StandardNormal);
            match schema.columns()[column].kind() {
                ColumnKind::Continuous => *cell = moved,
                ColumnKind::Integer => *cell = moved.round(),
                _ => {}
            }
        }
    }
    if !any_takes_noise {
        let cause = "noise needs a numeric column that varies and is in no group";
        return Err(Error::Unsupported(cause.into()));
    }
    let noisy = Table::new(schema.clone(), noisy)?;
    let pairs = paired((&rows, explain(&rows)?), (&noisy, explain(&noisy)?))?;
    Ok(pairs.iter().map(|(before, after)| change(before, after)).collect())
}

/// What [`random_feature_sensitivity`] returns for one row. Lower is better.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RandomFeatureEffect {
    /// The share of the absolute attribution that went to the random features.
    pub share_on_random: f64,
    /// How far the real features' attributions moved, as in [`noise_sensitivity`].
    pub change: f64,
}

/// Explains the rows as they are, and again with `count` columns of uniform noise appended.
///
/// `explain` gets the reference data and the rows. It may fit a new model to the wider table, or
/// use one that ignores the last columns.
///
/// # Errors
/// If `count` is not from 1 to 1,000, the tables are empty or do not match, or `explain` fails.
pub fn random_feature_sensitivity(
    data: &Table,
    rows: &Table,
    count: usize,
    seed: u64,
    explain: impl Fn(&Table, &Table) -> Result<Vec<Attribution>>,
) -> Result<Vec<RandomFeatureEffect>> {
    require_between("the number of random features", count, 1, 1000)?;
    require_reference(data)?;
    let rows = rows.aligned_to(data.schema())?;
    let mut stream = StreamKey::new(seed, "random features").stream();
    let added: Vec<_> =
        (1..=count).map(|i| Column::continuous(format!("random feature {i}"))).collect();
    let wide_data = append_columns(data, &added, |_| stream.random())?;
    let wide_rows = append_columns(&rows, &added, |_| stream.random())?;
    let pairs =
        paired((&rows, explain(data, &rows)?), (&wide_rows, explain(&wide_data, &wide_rows)?))?;
    let effect = |(before, after): &(Vec<f64>, Vec<f64>)| {
        let (real, random) = after.split_at(before.len());
        let [all, random] =
            [&after[..], random].map(|part| part.iter().map(|x| x.abs()).sum::<f64>());
        let share_on_random = if all > 0.0 { random / all } else { 0.0 };
        RandomFeatureEffect { share_on_random, change: change(before, real) }
    };
    Ok(pairs.iter().map(effect).collect())
}

fn paired(
    (rows, before): (&Table, Vec<Attribution>),
    (changed_rows, after): (&Table, Vec<Attribution>),
) -> Result<Vec<(Vec<f64>, Vec<f64>)>> {
    require_one_each(before.len(), rows.len())?;
    require_one_each(after.len(), rows.len())?;
    let pair = |(index, (before, after)): (usize, (&Attribution, &Attribution))| {
        if before.output != after.output {
            let (first, second) = (&before.output, &after.output);
            return Err(Error::Unsupported(format!(
                "row {index} was explained for {first:?} and then for {second:?}; name the target"
            )));
        }
        let after = values_for(after, changed_rows.schema(), changed_rows.row(index).cells())?;
        Ok((values_for(before, rows.schema(), rows.row(index).cells())?, after))
    };
    before.iter().zip(&after).enumerate().map(pair).collect()
}

fn change(before: &[f64], after: &[f64]) -> f64 {
    let length = |numbers: &[f64]| numbers.iter().map(|x| x * x).sum::<f64>().sqrt();
    let difference: Vec<f64> = before.iter().zip(after).map(|(a, b)| a - b).collect();
    let total = length(before) + length(after);
    if total > 0.0 { length(&difference) / total } else { 0.0 }
}
