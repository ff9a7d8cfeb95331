//! Conditions resolved against a schema.

use crate::{Condition, Error, Op, Result, Rule, Schema, Table, Value};

/// `in` on a column of numbers takes a predicate for each other value between the listed ones.
const MOST_LEFT_OUT: usize = 5000;

/// A [`Condition`] on a column's index and a cell's stored number.
#[derive(Debug, Clone, Copy)]
pub struct Predicate {
    /// The column's index.
    pub column: usize,
    /// The comparison. Binding turns [`Op::AtLeast`] and [`Op::Below`] into the two other bounds.
    /// A set of levels becomes an [`Op::NoneOf`] for each level that it leaves out.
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

    /// The column is not missing.
    pub fn not_missing(column: usize) -> Self {
        Self { column, op: Op::NotMissing, operand: 0.0 }
    }

    /// The column holds a level other than this one.
    pub fn other_than(column: usize, level: usize) -> Self {
        Self { column, op: Op::NoneOf, operand: level as f64 }
    }

    /// Resolves a condition that lists no levels. A level that the column lacks gives a predicate that never holds.
    pub fn bind(condition: &Condition, schema: &Schema) -> Result<Self> {
        let column = schema.index_of(&condition.feature)?;
        let own = &schema.columns()[column];
        let number = match (&condition.value, own.time_kind()) {
            (Value::Text(text), Some(kind)) => kind.read(text).map(|micros| micros as f64),
            (Value::Text(_), None) => condition.value.as_cell(),
            (value, _) => value.as_cell().filter(|number| number.is_finite()),
        };
        let operand = match (condition.op, &condition.value, own.levels(), number) {
            (Op::Missing | Op::NotMissing, ..) => 0.0,
            (Op::OneOf | Op::NoneOf, ..) => {
                return Err(Error::Schema(format!(
                    "the condition `{condition}` needs a list of its column's values"
                )));
            }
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

    /// Resolves each of a rule's conditions, for these `rows` and for any that mix their values.
    pub fn bind_all(rule: &Rule, rows: &Table) -> Result<Vec<Self>> {
        let (mut predicates, schema) = (Vec::new(), rows.schema());
        for condition in rule.conditions() {
            let column = schema.index_of(&condition.feature)?;
            match (condition.op, &condition.value, schema.columns()[column].levels()) {
                (Op::OneOf | Op::NoneOf, Value::Levels(listed), Some(levels)) => {
                    let is_out = |&level: &usize| {
                        listed.contains(&levels[level]) == (condition.op == Op::NoneOf)
                    };
                    let left_out = (0..levels.len()).filter(is_out);
                    predicates.push(Self::not_missing(column));
                    predicates.extend(left_out.map(|level| Self::other_than(column, level)));
                }
                _ => match Self::listed_numbers(condition, schema)? {
                    Some(listed) => {
                        predicates.extend(Self::of_list(condition, column, &listed, rows)?)
                    }
                    None => predicates.push(Self::bind(condition, schema)?),
                },
            }
        }
        Ok(predicates)
    }

    /// The ascending cells that a condition lists, if it is `in` or `not in` on numbers or times.
    pub(crate) fn listed_numbers(
        condition: &Condition,
        schema: &Schema,
    ) -> Result<Option<Vec<f64>>> {
        let column = &schema.columns()[schema.index_of(&condition.feature)?];
        let (Op::OneOf | Op::NoneOf, Value::Levels(listed), None) =
            (condition.op, &condition.value, column.levels())
        else {
            return Ok(None);
        };
        let read = |text: &str| match column.time_kind() {
            Some(kind) => kind.read(text).map(|micros| micros as f64),
            None => text.parse().ok().filter(|number: &f64| !number.is_nan()),
        };
        let cells = listed.iter().map(|text| {
            read(text).map(|cell| cell + 0.0).ok_or_else(|| {
                Error::Schema(format!(
                    "the condition `{condition}` lists {text:?}, which its column cannot hold"
                ))
            })
        });
        let mut cells = cells.collect::<Result<Vec<_>>>()?;
        cells.sort_by(f64::total_cmp);
        Ok(Some(cells))
    }

    fn of_list(
        condition: &Condition,
        column: usize,
        listed: &[f64],
        rows: &Table,
    ) -> Result<Vec<Self>> {
        let other_than = |&operand: &f64| Self { column, op: Op::NoneOf, operand };
        let (Op::OneOf, Some(&lowest), Some(&highest)) =
            (condition.op, listed.first(), listed.last())
        else {
            // No value is in an empty list, and none is both missing and not.
            let never = (condition.op == Op::OneOf).then(|| Self::same_as(column, f64::NAN));
            return Ok(listed
                .iter()
                .map(other_than)
                .chain([Self::not_missing(column)])
                .chain(never)
                .collect());
        };
        let cells = rows.rows().map(|row| row[column] + 0.0);
        let is_left_out = |cell: &f64| {
            *cell <= highest && listed.binary_search_by(|own| own.total_cmp(cell)).is_err()
        };
        let mut left_out = Vec::from_iter(cells.filter(|cell| *cell > lowest).filter(is_left_out));
        left_out.sort_by(f64::total_cmp);
        left_out.dedup();
        if left_out.len() > MOST_LEFT_OUT {
            return Err(Error::Unsupported(format!(
                "the reference data has {} other values between those of `{condition}`, and at most \
                 {MOST_LEFT_OUT} can be left out; declare the column categorical",
                left_out.len()
            )));
        }
        let from_below =
            (lowest > f64::NEG_INFINITY).then(|| Self::above(column, lowest.next_down()));
        let bounds = from_below.into_iter().chain([Self::at_most(column, highest)]);
        Ok(bounds.chain(left_out.iter().map(other_than)).collect())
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
        let value = match (op, column.value(operand)) {
            (Op::Missing | Op::NotMissing, _) => Value::Missing,
            (Op::OneOf | Op::NoneOf, Value::Text(level)) => Value::Levels([level].into()),
            (_, value) => value,
        };
        Condition { feature: column.name().into(), op, value }
    }

    /// Whether a cell of its column passes.
    #[inline]
    pub fn accepts(self, cell: f64) -> bool {
        match self.op {
            Op::AtMost => cell <= self.operand,
            Op::Above => cell > self.operand,
            Op::Equals | Op::OneOf => cell == self.operand,
            Op::NoneOf => cell != self.operand && !cell.is_nan(),
            Op::NotMissing => !cell.is_nan(),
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
            Op::OneOf => 6,
            Op::NoneOf => 7,
            Op::NotMissing => 8,
        };
        [self.column as u64, op, self.operand.to_bits()]
    }
}

impl PartialEq for Predicate {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}
