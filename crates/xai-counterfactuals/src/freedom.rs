//! What each feature may be changed to, and at what cost, whatever the row.

use xai_core::{Result, Table, ndarray::Array2};

use crate::lattice::{Lattice, Step};

/// The values that one feature may take.
#[derive(Debug, Clone)]
pub(crate) enum Freedom {
    /// One column of numbers or times. A fixed one has an empty lattice.
    Numbers { column: usize, rule: ColumnRule, lattice: Lattice },
    /// The levels of a column, or the combinations that a group's columns have in the reference data.
    Listed(Listed),
}

#[derive(Debug, Clone)]
pub(crate) struct Listed {
    pub columns: Vec<usize>,
    pub rules: Vec<ColumnRule>,
    /// The cells of each entry in turn, the commonest entry first.
    pub cells: Vec<f64>,
    /// The cost of any change, if the columns stand for levels: as one-hot columns, or as numbered codes.
    pub level_cost: Option<f64>,
}

/// The constraints on one column, and its scale.
#[derive(Debug, Clone)]
pub(crate) struct ColumnRule {
    pub may_rise: bool,
    pub may_fall: bool,
    pub scale: f64,
    pub allowed: Allowed,
}

#[derive(Debug, Clone)]
pub(crate) enum Allowed {
    Numbers {
        ends: [f64; 2],
        step: Option<Step>,
    },
    Levels {
        /// For each level, whether a row may be changed to it.
        allowed: Vec<bool>,
        /// For each level, its place in their order, if it has one.
        places: Vec<Option<usize>>,
    },
}

impl ColumnRule {
    /// The cost of a change, or `None` if it is not allowed. No cell becomes missing, and a number
    /// that is missing or infinite stays so, since no change from it has a size.
    pub fn cost(&self, from: f64, to: f64) -> Option<f64> {
        if from.to_bits() == to.to_bits() {
            return Some(0.0);
        }
        let goes = |is_up: bool| if is_up { self.may_rise } else { self.may_fall };
        let (is_allowed, size) = match &self.allowed {
            _ if to.is_nan() => return None,
            Allowed::Numbers { ends: [low, high], step } => {
                let fits = (*low..=*high).contains(&to) && step.is_none_or(|step| step.divides(to));
                (fits && goes(to > from), (to - from).abs())
            }
            Allowed::Levels { allowed, places } => {
                let place = |cell: f64| places[cell as usize].filter(|_| !cell.is_nan());
                let is_free = self.may_rise && self.may_fall;
                let goes = place(from).zip(place(to)).map_or(is_free, |(own, new)| goes(new > own));
                (allowed[to as usize] && goes, 1.0)
            }
        };
        (is_allowed && size.is_finite()).then_some(size / self.scale)
    }
}

impl Listed {
    pub fn entries(&self) -> std::slice::ChunksExact<'_, f64> {
        self.cells.chunks_exact(self.columns.len())
    }

    pub fn entry(&self, index: usize) -> &[f64] {
        &self.cells[index * self.columns.len()..][..self.columns.len()]
    }

    /// The cost of changing a row to an entry. It is `None` if that is not allowed, or is no change.
    pub fn cost(&self, row: &[f64], entry: &[f64]) -> Option<f64> {
        let columns = self.columns.iter().zip(&self.rules).zip(entry);
        let costs = columns.map(|((&column, rule), &cell)| rule.cost(row[column], cell));
        let sum = costs.sum::<Option<f64>>().filter(|&sum| sum > 0.0)?;
        Some(self.level_cost.unwrap_or(sum))
    }
}

/// Rows that between them hold every value of every freedom. Their other cells are those of `data`.
pub(crate) fn every_value(freedoms: &[Freedom], data: &Table) -> Result<Table> {
    let count = |freedom: &Freedom| match freedom {
        Freedom::Numbers { lattice, .. } => lattice.len(),
        Freedom::Listed(listed) => listed.entries().len(),
    };
    let shape = (freedoms.iter().map(count).max().unwrap_or(0), data.schema().columns().len());
    let mut cells =
        Array2::from_shape_fn(shape, |(row, column)| data.row(row % data.len())[column]);
    for freedom in freedoms {
        for index in 0..count(freedom) {
            match freedom {
                Freedom::Numbers { column, lattice, .. } => {
                    cells[[index, *column]] = lattice.value(index);
                }
                Freedom::Listed(listed) => {
                    let entry = listed.columns.iter().zip(listed.entry(index));
                    entry.for_each(|(&column, &cell)| cells[[index, column]] = cell);
                }
            }
        }
    }
    Table::new(data.schema().clone(), cells)
}
