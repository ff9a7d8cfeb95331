//! Conditions on columns, and rules made of them.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Result, Table, Value,
    internal::{predicate::Predicate, text::printable},
};

/// How a [`Condition`] compares a cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Op {
    /// The cell is a number no greater than the value.
    #[serde(rename = "<=")]
    AtMost,
    /// The cell is a number greater than the value.
    #[serde(rename = ">")]
    Above,
    /// The cell is this number or level.
    #[serde(rename = "==")]
    Equals,
    /// The cell is missing. A missing cell meets no other condition.
    #[serde(rename = "missing")]
    Missing,
    /// The cell is the value or later. Rules have it for times, in place of [`Op::Above`].
    #[serde(rename = ">=")]
    AtLeast,
    /// The cell is earlier than the value. Rules have it for times, in place of [`Op::AtMost`].
    #[serde(rename = "<")]
    Below,
    /// The cell is one of the value's [levels](Value::Levels).
    #[serde(rename = "in")]
    OneOf,
    /// The cell is a level, and none of the value's [levels](Value::Levels).
    #[serde(rename = "not in")]
    NoneOf,
    /// The cell is not missing.
    #[serde(rename = "not missing")]
    NotMissing,
}

impl Op {
    /// The first version of the record format that has it.
    pub(crate) fn format_version(self) -> u32 {
        match self {
            Self::AtMost | Self::Above | Self::Equals | Self::Missing => 1,
            Self::AtLeast | Self::Below | Self::OneOf | Self::NoneOf | Self::NotMissing => 2,
        }
    }

    /// Whether it holds for the cells past some threshold.
    pub fn is_lower_bound(self) -> bool {
        matches!(self, Self::Above | Self::AtLeast)
    }

    /// Whether it holds for the cells short of some threshold.
    pub fn is_upper_bound(self) -> bool {
        matches!(self, Self::AtMost | Self::Below)
    }
}

/// A test of one column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Condition {
    /// The column's name.
    pub feature: Arc<str>,
    /// The comparison.
    pub op: Op,
    /// What the cell is compared with.
    pub value: Value,
}

impl Condition {
    /// `column <= threshold`.
    pub fn at_most(column: &str, threshold: f64) -> Self {
        Self { feature: column.into(), op: Op::AtMost, value: threshold.into() }
    }

    /// `column > threshold`.
    pub fn above(column: &str, threshold: f64) -> Self {
        Self { feature: column.into(), op: Op::Above, value: threshold.into() }
    }

    /// `column == value`, for a number or a level's name.
    pub fn equals(column: &str, value: impl Into<Value>) -> Self {
        Self { feature: column.into(), op: Op::Equals, value: value.into() }
    }

    /// `column` is missing.
    pub fn missing(column: &str) -> Self {
        Self { feature: column.into(), op: Op::Missing, value: Value::Missing }
    }

    /// `column` is not missing.
    pub fn not_missing(column: &str) -> Self {
        Self { op: Op::NotMissing, ..Self::missing(column) }
    }

    /// `column` is one of these levels. On a column of numbers they are numbers as text, such as "12".
    pub fn one_of(column: &str, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let levels = levels.into_iter().map(|level| level.as_ref().into()).collect();
        Self { feature: column.into(), op: Op::OneOf, value: Value::Levels(levels) }
    }

    /// `column` is neither missing nor one of these levels.
    pub fn none_of(column: &str, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { op: Op::NoneOf, ..Self::one_of(column, levels) }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, value) = (printable(&self.feature), &self.value);
        f.pad(&match self.op {
            Op::AtMost => format!("{name} <= {value}"),
            Op::Above => format!("{name} > {value}"),
            Op::AtLeast => format!("{name} >= {value}"),
            Op::Below => format!("{name} < {value}"),
            Op::Equals => format!("{name} = {value}"),
            Op::Missing => format!("{name} is missing"),
            Op::OneOf => format!("{name} in {value}"),
            Op::NoneOf => format!("{name} not in {value}"),
            Op::NotMissing => format!("{name} is not missing"),
        })
    }
}

/// Conditions that must all hold. The empty rule covers every row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rule {
    conditions: Vec<Condition>,
}

impl Rule {
    /// The rule that all these conditions hold.
    pub fn new(conditions: impl IntoIterator<Item = Condition>) -> Self {
        Self { conditions: conditions.into_iter().collect() }
    }

    /// Its conditions.
    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// For each row, whether it meets every condition. Columns and levels are matched by name,
    /// and no row has a level that the table does not list.
    ///
    /// # Errors
    /// If a column is absent, or holds categories where a condition has a number or the reverse.
    pub fn covers(&self, rows: &Table) -> Result<Vec<bool>> {
        let (mut lists, mut others) = (Vec::new(), Vec::new());
        for condition in &self.conditions {
            let column = rows.schema().index_of(&condition.feature)?;
            match Predicate::listed_numbers(condition, rows.schema())? {
                Some(listed) => lists.push((column, listed, condition.op == Op::OneOf)),
                None => others.push(condition.clone()),
            }
        }
        let predicates = Predicate::bind_all(&Self::new(others), rows)?;
        let meets = |row: &[f64]| {
            predicates.iter().all(|predicate| predicate.holds(row))
                && lists.iter().all(|(column, listed, is_in)| {
                    !row[*column].is_nan() && listed.contains(&row[*column]) == *is_in
                })
        };
        Ok(rows.rows().map(|row| meets(row.cells())).collect())
    }
}

impl fmt::Display for Rule {
    /// Neighbouring bounds on one column read as an interval: `1 < x <= 2`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_interval = |low: &Condition, high: &Condition| {
            low.feature == high.feature && low.op.is_lower_bound() && high.op.is_upper_bound()
        };
        let parts: Vec<String> = (self.conditions.chunk_by(is_interval))
            .map(|part| match part {
                [low, high] if low.op == Op::AtLeast => format!("{} <= {high}", low.value),
                [low, high] => format!("{} < {high}", low.value),
                _ => part[0].to_string(),
            })
            .collect();
        f.pad(&if parts.is_empty() { "always".into() } else { parts.join(" and ") })
    }
}
