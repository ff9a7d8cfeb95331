//! The lines that tell of pandas categories: `pandas_categorical` and `feature_infos`.

use std::{str::FromStr, sync::Arc};

use serde_json::Value;
use xai_core::Result;

use crate::import::{
    damaged,
    levels::Levels,
    placement::{Observed, Placements},
    unsupported,
};

/// The most pairs of a list and a column that are weighed.
const MAX_PAIRS: usize = 10_000_000;

impl FromStr for Observed {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "none" {
            return Ok(Self { range: None, is_categorical: false });
        }
        if let Some(range) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let (least, most) = range.split_once(':').ok_or("not a range")?;
            return Ok(Self {
                range: Some((least.parse()?, most.parse()?)),
                is_categorical: false,
            });
        }
        let mut codes = text.split(':').map(str::parse).collect::<Result<Vec<i64>, _>>()?;
        // LightGBM lists -1 for the missing values.
        codes.retain(|&code| code >= 0);
        let ends = codes.iter().min().zip(codes.iter().max());
        Ok(Self { range: ends.map(|(&a, &b)| (a as f64, b as f64)), is_categorical: true })
    }
}

/// The ways to place the lists, given their JSON.
pub(super) fn placements(json: Option<&str>, columns: Vec<Observed>) -> Result<Placements> {
    let lists = parse(json.unwrap_or("null"))?;
    let spare = columns.len().saturating_sub(lists.len());
    if (lists.len() + 1).saturating_mul(spare + 1) > MAX_PAIRS {
        return Err(unsupported("a model with so many columns and pandas categories together"));
    }
    Placements::new(lists, columns)
        .ok_or_else(|| damaged("pandas_categorical does not fit its columns"))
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
