//! Finding each prepared column's owner, and testing that it has no other.

use rand::RngExt;
use xai_core::{
    Error, Result, Table,
    internal::random::StreamKey,
    ndarray::{Array2, ArrayView2},
};

use super::{
    Preparation, Transform,
    cells::{Entry, PreparedCells, find},
    known::{Keys, Known, keys_of},
};

/// How many mixtures of values test the steps when they are first learnt.
const FIRST_MIXTURES: usize = 512;
/// How many test each later batch of new values.
const LATER_MIXTURES: usize = 64;
/// How far a step's rounding may depend on a value's place in its batch, relative to the result.
const ROUNDING: f64 = 1e-12;

pub(super) fn from_nothing(
    data: &Table,
    absent: f64,
    transform: Transform<'_>,
) -> Result<Option<Preparation>> {
    let keys = keys_of(data);
    let (inputs, listed) = trial_rows(&keys, &keys, FIRST_MIXTURES);
    let Some(prepared) = run(transform, inputs.view())? else { return Ok(None) };
    let Some(owners) = find_owners(inputs.view(), &prepared, listed, transform)? else {
        return Ok(None);
    };
    let constants = prepared.row(0).iter().copied().filter(|entry| owners[entry.0].is_none());
    let preparation = Preparation {
        schema: data.schema().clone(),
        constants: constants.collect(),
        known: Known::new(keys, &prepared, &owners),
        owners,
        absent: if prepared.is_sparse { absent } else { 0.0 },
        admitted: Default::default(),
        folds: Default::default(),
    };
    Ok(accounts_for(&preparation, None, inputs.view(), &prepared).then_some(preparation))
}

/// The values of `rows` that are new, or `None` if the known owners do not account for them.
pub(super) fn further(
    preparation: &Preparation,
    rows: &Table,
    transform: Transform<'_>,
) -> Result<Option<Known>> {
    let mut keys = keys_of(rows);
    for (column, keys) in keys.iter_mut().enumerate() {
        keys.retain(|&key| preparation.known.entries(column, key).is_none());
    }
    if keys.iter().all(Vec::is_empty) {
        let nothing = PreparedCells::dense(Array2::zeros((0, 0)).view());
        return Ok(Some(Known::new(keys, &nothing, &[])));
    }
    let (inputs, _) = trial_rows(&keys, &preparation.known.keys, LATER_MIXTURES);
    let prepared = run(transform, inputs.view())?;
    let Some(prepared) = prepared.filter(|cells| cells.width == preparation.owners.len()) else {
        return Ok(None);
    };
    let values = Known::new(keys, &prepared, &preparation.owners);
    Ok(accounts_for(preparation, Some(&values), inputs.view(), &prepared).then_some(values))
}

/// The prepared `inputs`, unless the steps add or drop rows.
fn run(transform: Transform<'_>, inputs: ArrayView2<'_, f64>) -> Result<Option<PreparedCells>> {
    let prepared = transform(inputs).map_err(Error::Model)?;
    Ok((prepared.len() == inputs.nrows()).then_some(prepared))
}

/// Rows that list each column's `keys` side by side, and their number. Then follow `mixtures` of
/// those keys and the `others`, which favour the ends and the gaps, where steps treat values apart.
fn trial_rows(keys: &Keys, others: &Keys, mixtures: usize) -> (Array2<f64>, usize) {
    let listed = keys.iter().map(Vec::len).max().unwrap_or(0);
    let stream = &mut StreamKey::new(0, "preparation").stream();
    let cell = |(row, column): (usize, usize)| {
        let is_own = !keys[column].is_empty() && (row < listed || stream.random());
        let keys = if is_own { &keys[column] } else { &others[column] };
        let last = keys.len() - 1;
        keys[match stream.random_range(0..6) {
            _ if row < listed => row % keys.len(),
            0 => 0,
            1 => last,
            // The last key may be the missing one, and then this is the largest.
            2 => last.saturating_sub(1),
            _ => stream.random_range(0..=last),
        }]
    };
    (Array2::from_shape_fn((listed + mixtures, keys.len()), cell), listed)
}

/// Each prepared column's owner, on the assumption that it has just one.
///
/// A prepared column that varies has a *witness*: a row in which it differs from the first row. Take
/// the input columns whose number has a certain bit from the witness, and the others from the first
/// row. Which of its two values the prepared column then has is that bit of its owner's number.
fn find_owners(
    inputs: ArrayView2<'_, f64>,
    prepared: &PreparedCells,
    listed: usize,
    transform: Transform<'_>,
) -> Result<Option<Vec<Option<usize>>>> {
    let (first, mut witnesses) = (prepared.row(0), Vec::new());
    let mut witness_of = vec![None; prepared.width];
    let mut steady = first.to_vec();
    for row in 1..listed {
        let entries = prepared.row(row);
        let mut is_witness = false;
        for &(target, _) in entries.iter().chain(&steady) {
            let bits = |entries| find(entries, target).map(canonical);
            if witness_of[target].is_none() && bits(entries) != bits(first) {
                (witness_of[target], is_witness) = (Some(witnesses.len()), true);
            }
        }
        if is_witness {
            witnesses.push(row);
            steady.retain(|entry| witness_of[entry.0].is_none());
        }
    }
    let bits = inputs.ncols().next_power_of_two().ilog2() as usize;
    if witnesses.is_empty() || bits == 0 {
        return Ok(Some(witness_of.into_iter().map(|witness| witness.map(|_| 0)).collect()));
    }
    let probes = Array2::from_shape_fn((witnesses.len() * bits, inputs.ncols()), |(at, column)| {
        inputs[[if column >> (at % bits) & 1 == 1 { witnesses[at / bits] } else { 0 }, column]]
    });
    let Some(answers) = run(transform, probes.view())?.filter(|a| a.width == prepared.width) else {
        return Ok(None);
    };
    let owner = |target: usize, witness: usize| {
        let [before, after] =
            [first, prepared.row(witnesses[witness])].map(|row| find(row, target));
        (0..bits).try_fold(0, |owner, bit| {
            let found = find(answers.row(witness * bits + bit), target);
            let (stayed, moved) = (gap(found, before), gap(found, after));
            (stayed.min(moved) <= ROUNDING).then_some(owner | usize::from(moved < stayed) << bit)
        })
    };
    let owners = witness_of.into_iter().enumerate().map(|(target, witness)| match witness {
        Some(witness) => owner(target, witness).filter(|&owner| owner < inputs.ncols()).map(Some),
        None => Some(None),
    });
    Ok(owners.collect())
}

/// Whether looking up each cell of `inputs` gives just the entries that the steps gave.
fn accounts_for(
    preparation: &Preparation,
    further: Option<&Known>,
    inputs: ArrayView2<'_, f64>,
    prepared: &PreparedCells,
) -> bool {
    let mut expected: Vec<Entry> = Vec::new();
    inputs.rows().into_iter().enumerate().all(|(row, cells)| {
        expected.clone_from(&preparation.constants);
        for (column, &cell) in cells.iter().enumerate() {
            let entries = preparation.known.entries(column, cell);
            let entries = entries.or_else(|| further?.entries(column, cell));
            expected.extend(entries.expect("trial rows are made of keys"));
        }
        expected.sort_unstable_by_key(|entry| entry.0);
        let found = prepared.row(row);
        let is_same =
            |(a, b): (&Entry, &Entry)| a.0 == b.0 && gap(Some(a.1), Some(b.1)) <= ROUNDING;
        found.len() == expected.len() && found.iter().zip(&expected).all(is_same)
    })
}

/// How far two prepared cells are apart, relative to their size.
fn gap(first: Option<f64>, second: Option<f64>) -> f64 {
    match (first, second) {
        _ if first.map(canonical) == second.map(canonical) => 0.0,
        (Some(a), Some(b)) if a.is_finite() && b.is_finite() => {
            (a - b).abs() / a.abs().max(b.abs())
        }
        _ => f64::INFINITY,
    }
}

/// Bits that are equal for equal numbers, and for any two NaNs.
fn canonical(cell: f64) -> u64 {
    if cell.is_nan() { f64::NAN } else { cell + 0.0 }.to_bits()
}
