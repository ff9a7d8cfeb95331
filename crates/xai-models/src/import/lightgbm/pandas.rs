//! Which column each list in `pandas_categorical` belongs to.
//!
//! The file has a list for each pandas category, in the order of the columns, and does not say
//! which columns those were. An ordered category is trained as a number, and a column of numbers
//! can be trained as categorical. So lists are placed where the values seen in training allow, on
//! as many categorical columns as can be. What that leaves open, a table has to settle.

use std::{str::FromStr, sync::Arc};

use ndarray::Array2;
use serde_json::Value;
use xai_core::Result;

use crate::import::{damaged, input::Takes, levels::Levels, unsupported};

/// The most pairs of a list and a column that are weighed.
const MAX_PAIRS: usize = 10_000_000;

/// What training saw in a column: an entry of `feature_infos`.
#[derive(Clone, Copy)]
pub(super) enum Observed {
    /// Too little to split on.
    Nothing {
        categorical: bool,
    },
    Numbers {
        least: f64,
        most: f64,
    },
    Codes {
        most: i64,
    },
}

impl FromStr for Observed {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "none" {
            return Ok(Self::Nothing { categorical: false });
        }
        if let Some(range) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let (least, most) = range.split_once(':').ok_or("not a range")?;
            return Ok(Self::Numbers { least: least.parse()?, most: most.parse()? });
        }
        let most =
            text.split(':').try_fold(-1, |most, code| code.parse().map(|c: i64| c.max(most)));
        Ok(Self::Codes { most: most? })
    }
}

impl Observed {
    fn is_categorical(self) -> bool {
        matches!(self, Self::Codes { .. } | Self::Nothing { categorical: true })
    }

    fn could_be_codes_of(self, list: &Levels) -> bool {
        let is_code = |x: f64| x.fract() == 0.0 && (0.0..list.names().len() as f64).contains(&x);
        match self {
            Self::Nothing { .. } => true,
            Self::Numbers { least, most } => is_code(least) && is_code(most),
            Self::Codes { most } => most < list.names().len() as i64,
        }
    }
}

/// What each column takes, given the JSON of the lists.
pub(super) fn assign(json: Option<&str>, columns: &[Observed]) -> Result<Vec<Takes>> {
    let lists = parse(json.unwrap_or("null"))?;
    let misfit = || damaged("pandas_categorical does not fit its columns");
    let spare = columns.len().checked_sub(lists.len()).ok_or_else(misfit)?;
    if (lists.len() + 1).saturating_mul(spare + 1) > MAX_PAIRS {
        return Err(unsupported("a model with so many columns and pandas categories together"));
    }
    // A state is how many lists are placed and how many columns got none. Its column is their sum.
    let gain = |placed: usize, passed: usize| {
        let column = columns[placed + passed];
        column.could_be_codes_of(&lists[placed]).then_some(u32::from(column.is_categorical()))
    };
    // The most categorical columns that can yet get a list, if the remaining lists fit at all.
    let mut best = Array2::from_elem((lists.len() + 1, spare + 1), Some(0));
    let on_placing = |best: &Array2<Option<u32>>, placed: usize, passed: usize| {
        Some(best.get((placed + 1, passed)).copied()?? + gain(placed, passed)?)
    };
    let on_passing =
        |best: &Array2<_>, placed, passed: usize| best.get((placed, passed + 1)).copied()?;
    for placed in (0..lists.len()).rev() {
        for passed in (0..=spare).rev() {
            best[(placed, passed)] =
                on_placing(&best, placed, passed).max(on_passing(&best, placed, passed));
        }
    }
    best[(0, 0)].ok_or_else(misfit)?;

    // Follows every best way at once, a column at a time.
    let mut states = vec![0];
    let takes = |(index, column): (usize, &Observed)| {
        let (mut next, mut candidates, mut may_have_none) = (Vec::new(), Vec::new(), false);
        for &placed in &states {
            let (passed, score) = (index - placed, best[(placed, index - placed)]);
            if on_passing(&best, placed, passed) == score {
                may_have_none = true;
                next.push(placed);
            }
            if on_placing(&best, placed, passed) == score {
                candidates.push(lists[placed].clone());
                next.push(placed + 1);
            }
        }
        next.dedup();
        states = next;
        match (&candidates[..], column.is_categorical()) {
            ([], true) => Takes::Codes,
            ([], false) => Takes::Number,
            ([only], _) if !may_have_none => Takes::Levels(only.clone()),
            (_, codes) => Takes::OneOf { lists: candidates, codes },
        }
    };
    Ok(columns.iter().enumerate().map(takes).collect())
}

fn parse(json: &str) -> Result<Vec<Arc<Levels>>> {
    let lists: Option<Vec<Vec<Value>>> = serde_json::from_str(json)
        .map_err(|cause| damaged(format!("pandas_categorical cannot be read: {cause}")))?;
    let name = |value: &Value| match value {
        Value::String(text) => Ok(text.as_str().into()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string().into()),
        _ => Err(unsupported("a pandas category that is not a string, a number or a truth value")),
    };
    let levels = |list: Vec<Value>| {
        let names = list.iter().map(name).collect::<Result<_>>()?;
        let mut levels = Levels::new(names, !list.iter().any(Value::is_string))?;
        levels.unseen_is_missing = true;
        Ok(Arc::new(levels))
    };
    lists.into_iter().flatten().map(levels).collect()
}
