//! Samples that satisfy a rule: a reference row whose violating values are redrawn from the
//! reference values that satisfy it, or a random mask with the rule's parts switched on.

use std::ops::Range;

use rand::RngExt;
use xai_core::{
    Error, Op, Result,
    internal::{lottery::Lottery, predicate::Predicate, random::Stream},
};

use crate::{
    conjunction::Conjunction,
    space::{Population, Space},
};

/// Where the replacement for a violating feature comes from.
enum Donors {
    Value(usize, f64),
    /// A column, and a range among its sorted values.
    Values(usize, Range<usize>),
    /// A group's columns are copied together, so that they stay consistent. A set of levels, or
    /// "not missing", is also drawn from the rows that meet it.
    Rows(Vec<usize>, Vec<usize>, Lottery),
}

pub(crate) struct Perturbation<'a> {
    space: &'a Space,
    repairs: Vec<(Vec<Predicate>, Donors)>,
}

impl<'a> Perturbation<'a> {
    /// Fails if no reference value meets the conditions on some column.
    pub fn new(space: &'a Space, rule: &Conjunction) -> Result<Self> {
        let mut repairs = Vec::new();
        let mut predicates = rule.predicates().to_vec();
        predicates.sort_by_key(|&predicate| space.feature_of(predicate));
        for own in predicates.chunk_by(|&a, &b| space.feature_of(a) == space.feature_of(b)) {
            let columns = space.schema().features()[space.feature_of(own[0])].columns();
            if columns.len() > 1
                && let Some(donors) = row_donors(space, &own.iter().copied().collect(), columns)
            {
                repairs.push((own.to_vec(), donors));
                continue;
            }
            for predicates in own.chunk_by(|a, b| a.column == b.column) {
                repairs.push((predicates.to_vec(), column_donors(space, predicates)?));
            }
        }
        Ok(Self { space, repairs })
    }

    /// Appends one sample to `cells`.
    pub fn draw(&self, stream: &mut Stream, cells: &mut Vec<f64>) {
        let (data, start) = (self.space.data(), cells.len());
        match self.space.population {
            Population::Reference => {
                cells.extend_from_slice(data.row(self.space.lottery().draw(stream)).cells())
            }
            Population::Masks => cells.extend(draw_mask(data.schema().columns().len(), stream)),
        }
        let sample = &mut cells[start..];
        for (predicates, donors) in &self.repairs {
            if predicates.iter().all(|predicate| predicate.holds(sample)) {
                continue;
            }
            match donors {
                Donors::Value(column, value) => sample[*column] = *value,
                Donors::Values(column, range) => {
                    let (values, lottery) = self.space.sorted_column(*column);
                    sample[*column] = values[lottery.draw_among(range.clone(), stream)];
                }
                Donors::Rows(columns, rows, lottery) => {
                    let donor = data.row(rows[lottery.draw(stream)]);
                    columns.iter().for_each(|&column| sample[column] = donor[column]);
                }
            }
        }
    }
}

/// Each part is present with a chance of ½.
pub(crate) fn draw_mask(parts: usize, stream: &mut Stream) -> impl Iterator<Item = f64> {
    (0..parts).map(|_| f64::from(stream.random::<bool>()))
}

fn row_donors(space: &Space, rule: &Conjunction, columns: &[usize]) -> Option<Donors> {
    let rows = Some(space.covered(rule)).filter(|rows| !rows.is_empty())?;
    let lottery = Lottery::new(rows.len(), space.weights_of(&rows).as_deref());
    Some(Donors::Rows(columns.into(), rows, lottery))
}

fn column_donors(space: &Space, predicates: &[Predicate]) -> Result<Donors> {
    let column = predicates[0].column;
    let unmet = || {
        Error::Unsupported(format!(
            "no value of column {:?} in the reference data meets the rule, so it cannot be sampled",
            space.schema().columns()[column].name()
        ))
    };
    if predicates.iter().any(|predicate| matches!(predicate.op, Op::NoneOf | Op::NotMissing)) {
        return row_donors(space, &predicates.iter().copied().collect(), &[column])
            .ok_or_else(unmet);
    }
    let (values, _) = space.sorted_column(column);
    let (mut range, mut fixed) = (0..values.len(), None);
    for predicate in predicates {
        let cut = values.partition_point(|&value| value <= predicate.operand);
        match predicate.op {
            Op::AtMost => range.end = range.end.min(cut),
            Op::Above => range.start = range.start.max(cut),
            Op::Equals => fixed = Some(predicate.operand),
            _ => fixed = Some(f64::NAN),
        }
    }
    match fixed {
        Some(value) if predicates.iter().all(|p| p.accepts(value)) => {
            Ok(Donors::Value(column, value))
        }
        None if !range.is_empty() => Ok(Donors::Values(column, range)),
        _ => Err(unmet()),
    }
}
