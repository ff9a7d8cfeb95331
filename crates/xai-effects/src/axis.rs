//! The values that a feature is set to, and which rows lie at each.

use std::{borrow::Cow, sync::Arc};

use xai_core::{
    Column, Error, Result, Table, Value,
    internal::{construct::feature_value, settings::require_between},
    review::Grid,
};

use crate::{
    distinct::{Distinct, evened_ranks},
    study::Shared,
};

/// The most points in one result.
pub const MOST_POINTS: usize = 10_000;
/// A grid leaves out about this share of the values at each end, so that outliers do not stretch it.
const TAIL: f64 = 0.01;

/// A feature, and the values to set it to. A bare name converts to one.
///
/// By default the values are ones that the data has: evenly spaced quantiles of a column of numbers
/// or times, or the commonest levels of a category or of a group of columns.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct Sweep {
    feature: String,
    pub(crate) values: Option<Vec<Value>>,
}

impl Sweep {
    /// A feature, or one column of a group, at its default values.
    pub fn new(feature: impl Into<String>) -> Self {
        Self { feature: feature.into(), values: None }
    }

    /// The same at these `values`: numbers, the names of levels, or NaN for a missing value. A group's
    /// values are written as results show them, and must occur in the data.
    pub fn at(self, values: impl IntoIterator<Item: Into<Value>>) -> Self {
        Self { values: Some(values.into_iter().map(Into::into).collect()), ..self }
    }
}

impl From<&str> for Sweep {
    fn from(feature: &str) -> Self {
        Self::new(feature)
    }
}

/// A [`Sweep`] in the cells of a table.
pub struct Axis<'a> {
    pub name: Arc<str>,
    pub columns: Vec<usize>,
    /// For each value, its cell in each of the columns.
    pub points: Vec<Vec<f64>>,
    /// Whether it is one column of numbers or times.
    pub is_ordered: bool,
    pub distinct: Cow<'a, Distinct>,
    data: &'a Table,
}

impl<'a> Axis<'a> {
    /// An axis of at most `most` values, unless the sweep has its own.
    pub fn new(shared: &'a Shared, sweep: &Sweep, most: usize) -> Result<Self> {
        let (data, name) = (&shared.data, sweep.feature.as_str());
        let schema = data.schema();
        let columns = match schema.features().iter().find(|feature| feature.name() == name) {
            Some(feature) => feature.columns().to_vec(),
            None => vec![schema.index_of(name)?],
        };
        let distinct = match columns[..] {
            [column] => Cow::Borrowed(shared.distinct(column)),
            _ => {
                let each = columns.iter().map(|&column| shared.distinct(column));
                Cow::Owned(Distinct::of_group(each, &shared.weights))
            }
        };
        let is_ordered = columns.len() == 1 && schema.columns()[columns[0]].levels().is_none();
        let mut axis =
            Self { name: name.into(), columns, points: Vec::new(), is_ordered, distinct, data };
        axis.points = match &sweep.values {
            Some(values) => {
                require_between("the number of grid values", values.len(), 1, MOST_POINTS)?;
                values.iter().map(|value| axis.cells_of(value)).collect::<Result<_>>()?
            }
            None => axis.usual_codes(most).into_iter().map(|code| axis.cells_at(code)).collect(),
        };
        Ok(axis)
    }

    fn column(&self) -> Option<&'a Column> {
        (self.columns.len() == 1).then(|| &self.data.schema().columns()[self.columns[0]])
    }

    fn cells_at(&self, code: usize) -> Vec<f64> {
        let row = self.data.row(self.distinct.first_rows[code]);
        self.columns.iter().map(|&column| row[column]).collect()
    }

    fn usual_codes(&self, most: usize) -> Vec<usize> {
        let Distinct { values, weights, .. } = &*self.distinct;
        let finite = Vec::from_iter((0..values.len()).filter(|&code| values[code].is_finite()));
        if !self.is_ordered || finite.is_empty() {
            return self.distinct.heaviest(most);
        }
        let mut codes = finite.clone();
        if finite.len() > most {
            let ranks = evened_ranks(&weights[finite[0]..][..finite.len()], most);
            let quantile = |place: usize| {
                let rank = TAIL + (1.0 - 2.0 * TAIL) * place as f64 / (most - 1) as f64;
                finite[ranks.partition_point(|&end| end < rank).min(finite.len() - 1)]
            };
            codes = (0..most).map(quantile).collect();
            codes.dedup();
        }
        codes.extend(self.distinct.missing());
        codes
    }

    fn cells_of(&self, value: &Value) -> Result<Vec<f64>> {
        let fault = |cause: &str| {
            Error::Schema(format!("the grid of {:?} has the value {value}, {cause}", self.name))
        };
        let in_data = || {
            let mut known = (0..self.distinct.weights.len()).map(|code| self.cells_at(code));
            known.find(|cells| self.value(cells) == *value)
        };
        let Some(column) = self.column() else {
            return in_data().ok_or_else(|| fault("which the group has in no row"));
        };
        let cell = match (value, column.levels()) {
            (Value::Missing, _) => f64::NAN,
            (_, Some(levels)) => {
                let is_named = |level: &Arc<str>| match value {
                    Value::Number(number) => level.parse() == Ok(*number),
                    _ => *value == Value::Text(level.clone()),
                };
                let level = levels.iter().position(is_named);
                level.ok_or_else(|| fault("which is not one of its levels"))? as f64
            }
            (Value::Number(number), None) => number + 0.0,
            _ => return in_data().ok_or_else(|| fault("which is not a number")),
        };
        let mut row = self.data.row(0).to_vec();
        row[self.columns[0]] = cell;
        match Table::from_rows(self.data.schema().clone(), [row]) {
            Err(Error::Cell { cause, .. }) => Err(fault(&format!("but {cause}"))),
            checked => checked.map(|_| vec![cell]),
        }
    }

    /// One point's `cells` as people read them.
    pub fn value(&self, cells: &[f64]) -> Value {
        if let Some(column) = self.column() {
            return column.value(cells[0]);
        }
        let (schema, mut row) = (self.data.schema(), self.data.row(0).to_vec());
        self.columns.iter().zip(cells).for_each(|(&column, &cell)| row[column] = cell);
        let group = schema.features().iter().find(|feature| feature.columns() == self.columns);
        feature_value(schema, group.expect("several columns are a group"), &row)
    }

    /// Gives `row` the value at `point`.
    #[inline]
    pub fn set(&self, point: usize, row: &mut [f64]) {
        self.columns
            .iter()
            .zip(&self.points[point])
            .for_each(|(&column, &cell)| row[column] = cell);
    }

    pub fn grid(&self) -> Grid {
        let values = self.points.iter().map(|cells| self.value(cells)).collect();
        let ordered = self.points.iter().filter(|_| self.is_ordered);
        let positions = ordered.map(|cells| Some(cells[0]).filter(|cell| cell.is_finite()));
        Grid::from_parts(self.name.clone(), values, positions.collect())
    }

    /// By code, the point that is nearest to the value. A level or a missing value is near only itself.
    pub fn nearest_points(&self) -> Vec<Option<usize>> {
        let is_on_line = |cell: f64| self.is_ordered && cell.is_finite();
        let line = self.points.iter().map(|cells| cells[0]).zip(0..);
        let mut line = Vec::from_iter(line.filter(|&(cell, _)| is_on_line(cell)));
        line.sort_by(|a, b| a.0.total_cmp(&b.0));
        let nearest = |code: usize| match self.distinct.values.get(code) {
            Some(&cell) if is_on_line(cell) => {
                let above = line.partition_point(|&(at, _)| at < cell);
                let around = line[above.saturating_sub(1)..].iter().take(2);
                let closest =
                    around.min_by(|a, b| (a.0 - cell).abs().total_cmp(&(b.0 - cell).abs()));
                closest.map(|&(_, point)| point)
            }
            _ => {
                let row = self.data.row(self.distinct.first_rows[code]);
                let is_equal = |cells: &Vec<f64>| {
                    let mut pairs = self.columns.iter().zip(cells);
                    pairs.all(|(&column, cell)| row[column].to_bits() == cell.to_bits())
                };
                self.points.iter().position(is_equal)
            }
        };
        (0..self.distinct.weights.len()).map(nearest).collect()
    }

    /// For each point, the share of the rows that are nearest to it.
    pub fn row_shares(&self, shared: &Shared) -> Vec<f64> {
        let mut sums = vec![0.0; self.points.len()];
        for (point, weight) in self.nearest_points().into_iter().zip(&self.distinct.weights) {
            point.into_iter().for_each(|point| sums[point] += weight);
        }
        let total: f64 = shared.weights.iter().sum();
        sums.iter().map(|sum| (sum / total).min(1.0)).collect()
    }
}
