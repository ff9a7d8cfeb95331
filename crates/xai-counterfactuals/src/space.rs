//! The rows that one row may be changed to.
//!
//! Each feature has numbered *places*. Place 0 is the row's own value. A number's places 1, 2, … are the
//! allowed values above it, and −1, −2, … those below. Levels have places from 1 on, the cheapest first.
//! So the cost never falls as a place gets further from 0. A *point* has one place for each feature.

use xai_core::{Change, Schema, internal::construct};

use crate::{
    freedom::{Freedom, Listed},
    lattice::{Lattice, stands_for},
};

pub(crate) type Point = Vec<i32>;

pub(crate) struct Space<'a> {
    pub row: &'a [f64],
    pub features: Vec<Places<'a>>,
    pub max_changes: usize,
}

/// The places of one feature, which run from `lowest` to `highest`.
pub(crate) struct Places<'a> {
    pub lowest: i32,
    pub highest: i32,
    pub values: Values<'a>,
}

pub(crate) enum Values<'a> {
    Numbers {
        column: usize,
        lattice: &'a Lattice,
        own: f64,
        scale: f64,
        /// How many of the lattice's values are below the row's own.
        below: usize,
        /// The position in the lattice of the first value above it.
        above: usize,
    },
    Listed {
        listed: &'a Listed,
        /// The cost and the entry of each place from 1 on.
        entries: Vec<(f64, usize)>,
    },
}

impl<'a> Places<'a> {
    fn new(freedom: &'a Freedom, row: &[f64]) -> Self {
        match freedom {
            &Freedom::Numbers { column, ref rule, ref lattice } => {
                let own = row[column];
                let is_own = |value: f64| stands_for(own, value);
                let below = lattice.count_while(|value| value < own && !is_own(value));
                let above = lattice.count_while(|value| value < own || is_own(value));
                let count =
                    |may: bool, count: usize| if may && own.is_finite() { count as i32 } else { 0 };
                Self {
                    lowest: -count(rule.may_fall, below),
                    highest: count(rule.may_rise, lattice.len() - above),
                    values: Values::Numbers {
                        column,
                        lattice,
                        own,
                        scale: rule.scale,
                        below,
                        above,
                    },
                }
            }
            Freedom::Listed(listed) => {
                let priced = |(index, entry)| Some((listed.cost(row, entry)?, index));
                let mut entries = Vec::from_iter(listed.entries().enumerate().filter_map(priced));
                entries.sort_by(|a, b| a.0.total_cmp(&b.0));
                Self {
                    lowest: 0,
                    highest: entries.len() as i32,
                    values: Values::Listed { listed, entries },
                }
            }
        }
    }

    pub fn is_ordered(&self) -> bool {
        matches!(self.values, Values::Numbers { .. })
    }

    /// The value of a column of numbers at a place.
    #[inline]
    pub fn number(&self, place: i32) -> f64 {
        let Values::Numbers { lattice, own, below, above, .. } = self.values else {
            unreachable!("only a number is asked");
        };
        match place {
            0 => own,
            1.. => lattice.value(above + place as usize - 1),
            _ => lattice.value(below - place.unsigned_abs() as usize),
        }
    }

    #[inline]
    pub fn cost(&self, place: i32) -> f64 {
        match &self.values {
            _ if place == 0 => 0.0,
            Values::Numbers { own, scale, .. } => {
                ((self.number(place) - own).abs() / scale).min(1e200)
            }
            Values::Listed { entries, .. } => entries[place as usize - 1].0,
        }
    }

    /// The last place in each direction that has any.
    pub fn ends(&self) -> impl Iterator<Item = i32> + use<> {
        [self.lowest, self.highest].into_iter().filter(|&end| end != 0)
    }

    /// The furthest place on the way to `end` that costs at most `limit`.
    pub fn furthest_within(&self, end: i32, limit: f64) -> i32 {
        let (mut near, mut far) = (0, end.abs());
        while near < far {
            let middle = far - (far - near) / 2;
            let fits = self.cost(middle * end.signum()) <= limit;
            (near, far) = if fits { (middle, far) } else { (near, middle - 1) };
        }
        near * end.signum()
    }

    /// The place that comes nearest to another row's value without passing it.
    pub fn towards(&self, other: &[f64]) -> i32 {
        match &self.values {
            Values::Numbers { column, own, scale, .. } => {
                let gap = other[*column] - own;
                let end = if gap > 0.0 { self.highest } else { self.lowest };
                self.furthest_within(end, gap.abs() / scale)
            }
            Values::Listed { listed, entries } => {
                let is_it = |&(_, entry): &(f64, usize)| {
                    listed
                        .columns
                        .iter()
                        .zip(listed.entry(entry))
                        .all(|(&c, &cell)| other[c] == cell)
                };
                entries.iter().position(is_it).map_or(0, |index| index as i32 + 1)
            }
        }
    }

    #[inline]
    pub fn write(&self, place: i32, cells: &mut [f64]) {
        match &self.values {
            _ if place == 0 => {}
            Values::Numbers { column, .. } => cells[*column] = self.number(place),
            Values::Listed { listed, entries } => {
                let entry = listed.columns.iter().zip(listed.entry(entries[place as usize - 1].1));
                entry.for_each(|(&column, &cell)| cells[column] = cell);
            }
        }
    }
}

impl<'a> Space<'a> {
    pub fn new(freedoms: &'a [Freedom], row: &'a [f64], max_changes: usize) -> Self {
        let features = freedoms.iter().map(|freedom| Places::new(freedom, row)).collect();
        Self { row, features, max_changes }
    }

    /// Keeps a feature as it is from now on. Points that leave it alone mean what they did before.
    pub fn fix(&mut self, feature: usize) {
        (self.features[feature].lowest, self.features[feature].highest) = (0, 0);
    }

    /// The row as it is.
    pub fn origin(&self) -> Point {
        vec![0; self.features.len()]
    }

    pub fn cost(&self, point: &[i32]) -> f64 {
        changed(point).map(|feature| self.features[feature].cost(point[feature])).sum()
    }

    /// Appends the cells of the row at a point.
    pub fn write(&self, point: &[i32], cells: &mut Vec<f64>) {
        let start = cells.len();
        cells.extend_from_slice(self.row);
        changed(point).for_each(|own| self.features[own].write(point[own], &mut cells[start..]));
    }

    /// The changes at a point, whose row has these `cells`. A group has one for each column that
    /// changes, unless it is one-hot.
    pub fn changes(&self, schema: &Schema, point: &[i32], cells: &[f64]) -> Vec<Change> {
        let mut changes = Vec::new();
        for index in changed(point) {
            let (places, name) = (&self.features[index], schema.features()[index].name());
            match &places.values {
                Values::Listed { listed, .. }
                    if listed.columns.len() > 1 && listed.level_cost.is_none() =>
                {
                    for (&column, rule) in listed.columns.iter().zip(&listed.rules) {
                        let (described, ends) =
                            (&schema.columns()[column], [self.row[column], cells[column]]);
                        let values = ends.map(|cell| described.value(cell));
                        let cost = rule.cost(ends[0], ends[1]).filter(|&cost| cost > 0.0);
                        changes.extend(cost.map(|cost| {
                            construct::change(described.name(), Some(name), values, cost)
                        }));
                    }
                }
                _ => {
                    let values = [self.row, cells].map(|row| {
                        construct::feature_value(schema, &schema.features()[index], row)
                    });
                    changes.push(construct::change(name, None, values, places.cost(point[index])));
                }
            }
        }
        changes
    }
}

/// The features that a point changes.
pub(crate) fn changed(point: &[i32]) -> impl Iterator<Item = usize> + Clone {
    (0..point.len()).filter(|&feature| point[feature] != 0)
}

/// The point with one feature at another place.
pub(crate) fn moved(point: &[i32], feature: usize, place: i32) -> Point {
    let mut point = point.to_vec();
    point[feature] = place;
    point
}
