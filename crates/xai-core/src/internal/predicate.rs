//! Conditions resolved against a schema.

use crate::{Condition, Error, Op, Result, Rule, Schema, Value};

/// A [`Condition`] on a column's index and a cell's stored number.
#[derive(Debug, Clone, Copy)]
pub struct Predicate {
    /// The column's index.
    pub column: usize,
    /// The comparison. Binding turns [`Op::AtLeast`] and [`Op::Below`] into the two other bounds.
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
        let own = &schema.columns()[column];
        let number = match (&condition.value, own.time_kind()) {
            (Value::Text(text), Some(kind)) => kind.read(text).map(|micros| micros as f64),
            (Value::Text(_), None) => condition.value.as_cell(),
            (value, _) => value.as_cell().filter(|number| number.is_finite()),
        };
        let operand = match (condition.op, &condition.value, own.levels(), number) {
            (Op::Missing, ..) => 0.0,
            (.., None, Some(number)) => number + 0.0,
            (Op::Equals, Value::Text(name), Some(levels), _) => {
                levels.iter().position(|level| level == name).map_or(f64::NAN, |code| code as f64)
            }
            (.., levels, _) => {
                let needs = match own.time_kind() {
                    Some(_) => "a time, written as the column's own are",
                    None if levels.is_some() => "== and a level's name",
                    None => "a finite number",
                };
                return Err(Error::Schema(format!(
                    "the condition `{condition}` does not fit its column, which needs {needs}"
                )));
            }
        };
        Ok(match condition.op {
            Op::AtLeast => Self::above(column, operand.next_down()),
            Op::Below => Self::at_most(column, operand.next_down()),
            op => Self { column, op, operand },
        })
    }

    /// Resolves each of a rule's conditions.
    pub fn bind_all(rule: &Rule, schema: &Schema) -> Result<Vec<Self>> {
        rule.conditions().iter().map(|condition| Self::bind(condition, schema)).collect()
    }

    /// The same test by name.
    pub fn to_condition(self, schema: &Schema) -> Condition {
        let column = &schema.columns()[self.column];
        // A threshold between two whole microseconds is just short of the time that it stands for.
        let is_short_of_a_time = column.time_kind().is_some() && self.operand.fract() != 0.0;
        let (op, operand) = match self.op {
            Op::Above if is_short_of_a_time => (Op::AtLeast, self.operand.ceil()),
            Op::AtMost if is_short_of_a_time => (Op::Below, self.operand.ceil()),
            op => (op, self.operand),
        };
        let value = if op == Op::Missing { Value::Missing } else { column.value(operand) };
        Condition { feature: column.name().into(), op, value }
    }

    /// Whether a cell of its column passes.
    #[inline]
    pub fn accepts(self, cell: f64) -> bool {
        match self.op {
            Op::AtMost => cell <= self.operand,
            Op::Above => cell > self.operand,
            Op::Equals => cell == self.operand,
            Op::Missing => cell.is_nan(),
            Op::AtLeast => cell >= self.operand,
            Op::Below => cell < self.operand,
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
            Op::AtLeast => 4,
            Op::Below => 5,
        };
        [self.column as u64, op, self.operand.to_bits()]
    }
}

impl PartialEq for Predicate {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}
