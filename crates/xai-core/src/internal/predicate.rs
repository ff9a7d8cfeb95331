//! Conditions resolved against a schema.

use crate::{Condition, Error, Op, Result, Rule, Schema, Value};

/// A [`Condition`] on a column's index and a cell's stored number.
#[derive(Debug, Clone, Copy)]
pub struct Predicate {
    /// The column's index.
    pub column: usize,
    /// The comparison.
    pub op: Op,
    /// The threshold, number or level index.
    pub operand: f64,
}

impl Predicate {
    /// `column <= threshold`.
    pub fn at_most(column: usize, threshold: f64) -> Self {
        Self { column, op: Op::AtMost, operand: threshold }
    }

    /// `column > threshold`.
    pub fn above(column: usize, threshold: f64) -> Self {
        Self { column, op: Op::Above, operand: threshold }
    }

    /// The column holds exactly `cell`, which may be missing.
    pub fn same_as(column: usize, cell: f64) -> Self {
        if cell.is_nan() {
            Self { column, op: Op::Missing, operand: 0.0 }
        } else {
            Self { column, op: Op::Equals, operand: cell }
        }
    }

    /// Resolves a condition. A level that the column lacks gives a predicate that never holds.
    pub fn bind(condition: &Condition, schema: &Schema) -> Result<Self> {
        let column = schema.index_of(&condition.feature)?;
        let operand = match (condition.op, &condition.value, schema.columns()[column].levels()) {
            (Op::Missing, ..) => 0.0,
            (_, Value::Number(number), None) if number.is_finite() => number + 0.0,
            (Op::Equals, Value::Text(name), Some(levels)) => {
                levels.iter().position(|level| level == name).map_or(f64::NAN, |code| code as f64)
            }
            (.., levels) => {
                let needs =
                    if levels.is_some() { "== and a level's name" } else { "a finite number" };
                return Err(Error::Schema(format!(
                    "the condition `{condition}` does not fit its column, which needs {needs}"
                )));
            }
        };
        Ok(Self { column, op: condition.op, operand })
    }

    /// Resolves each of a rule's conditions.
    pub fn bind_all(rule: &Rule, schema: &Schema) -> Result<Vec<Self>> {
        rule.conditions().iter().map(|condition| Self::bind(condition, schema)).collect()
    }

    /// The same test by name.
    pub fn to_condition(self, schema: &Schema) -> Condition {
        let column = &schema.columns()[self.column];
        let value =
            if self.op == Op::Missing { Value::Missing } else { column.value(self.operand) };
        Condition { feature: column.name().into(), op: self.op, value }
    }

    /// Whether a cell of its column passes.
    #[inline]
    pub fn accepts(self, cell: f64) -> bool {
        match self.op {
            Op::AtMost => cell <= self.operand,
            Op::Above => cell > self.operand,
            Op::Equals => cell == self.operand,
            Op::Missing => cell.is_nan(),
        }
    }

    /// Whether a row passes.
    #[inline]
    pub fn holds(self, row: &[f64]) -> bool {
        self.accepts(row[self.column])
    }

    /// Identifies it, and sorts by column with a lower bound before an upper one.
    pub fn key(self) -> [u64; 3] {
        let op = match self.op {
            Op::Above => 0,
            Op::AtMost => 1,
            Op::Equals => 2,
            Op::Missing => 3,
        };
        [self.column as u64, op, self.operand.to_bits()]
    }
}

impl PartialEq for Predicate {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}
