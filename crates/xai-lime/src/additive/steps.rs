//! The steps that a feature's curve has for every row, and the reference rows' share of each.

use xai_core::{
    Feature, Result, Rule, Schema,
    internal::{bins::bin_of, predicate::Predicate, random::StreamKey, settings::require, weights},
};

use crate::{fidelity::FEWEST_SAMPLES_PER_PARAMETER, neighbourhood::Neighbourhood};

/// A step's number. The explained row's own value is [`OWN`], and the other steps follow it.
pub(super) type Code = u8;
pub(super) const OWN: Code = 0;
/// Leaves codes for the row's own value, the last bin and missing values.
const MOST_EDGES: usize = 250;
/// A category may have this many levels with steps of their own for each bin that a number has.
const LEVELS_PER_BIN: usize = 2;
/// A level with a larger share of the reference rows never gives up its step to rarer ones.
const MOST_JOINING_SHARE: f64 = 0.02;

/// Stands for a feature's value in a row. Equal values, and all missing ones, have one key.
pub(super) fn key(columns: &[usize], row: &[f64]) -> u64 {
    let bits = |&column: &usize| match row[column] {
        cell if cell.is_nan() => f64::NAN.to_bits(),
        cell => (cell + 0.0).to_bits(),
    };
    match columns {
        [only] => bits(only),
        _ => StreamKey::new(0, "").with_all(columns.iter().map(bits)).word(),
    }
}

/// The rule that a feature has exactly its value in `row`.
pub(super) fn same_as(schema: &Schema, columns: &[usize], row: &[f64]) -> Rule {
    Rule::new(columns.iter().map(|&at| Predicate::same_as(at, row[at]).to_condition(schema)))
}

#[derive(Debug, Clone)]
enum Partition {
    /// A step for each bin, and then one for missing values if there are any.
    Bins { column: usize, edges: Vec<f64> },
    /// A step for each of these keys, and then one for all other values if there are any.
    Levels(Vec<u64>),
}

#[derive(Debug, Clone)]
pub(super) struct Steps {
    pub columns: Vec<usize>,
    partition: Partition,
    pub rules: Vec<Rule>,
    /// The reference rows' share of each step.
    shares: Vec<f64>,
    /// Their share of each distinct value, in the order of the keys.
    values: Vec<(u64, f64)>,
}

impl Steps {
    /// `bins` is how many a number usually has, and `redrawn` about how many fitted samples take
    /// the feature from a reference row.
    pub fn new(
        neighbourhood: &Neighbourhood,
        feature: &Feature,
        bins: usize,
        redrawn: usize,
    ) -> Result<Self> {
        let (data, columns) = (neighbourhood.data(), feature.columns());
        let (schema, total) = (data.schema(), weights::total(data));
        let keys = data.rows().map(|row| key(columns, row.cells()));
        let mut rows = Vec::from_iter(keys.zip(0_usize..));
        rows.sort_unstable();
        let weight = |&(_, row): &(u64, usize)| data.weights().map_or(1.0, |weights| weights[row]);
        // Each distinct value's key, its share, and a row that has it.
        let distinct = Vec::from_iter(rows.chunk_by(|a, b| a.0 == b.0).map(|alike| {
            (
                alike[0].0,
                alike.iter().map(weight).sum::<f64>() / total,
                data.row(alike[0].1).cells(),
            )
        }));

        // A step that hardly any sample lands on would be mostly noise, of an unknown size.
        // The slack keeps the rounding of the shares from deciding a tie.
        let least = (FEWEST_SAMPLES_PER_PARAMETER as f64 - 1e-9) / redrawn as f64;
        let edges = match *columns {
            [column] => {
                let cells = distinct.iter().map(|&(_, share, row)| (row[column], share));
                edges_of_common_bins(neighbourhood.edges(column), cells, least)
            }
            _ => Vec::new(),
        };
        let allowed = format!("at most {MOST_EDGES} for an additive surrogate");
        require(edges.len() <= MOST_EDGES, "the number of bin edges", edges.len(), allowed)?;
        let (partition, rules) = match *columns {
            [column] if !edges.is_empty() => {
                let bin = |&cell: &f64| {
                    Rule::new(bin_of(column, &edges, cell).map(|test| test.to_condition(schema)))
                };
                let mut rules = Vec::from_iter(edges.iter().chain([&f64::INFINITY]).map(bin));
                let gap = distinct.iter().find(|(.., row)| row[column].is_nan());
                rules.extend(gap.map(|(.., row)| same_as(schema, columns, row)));
                (Partition::Bins { column, edges }, rules)
            }
            _ => {
                let mut common = Vec::from_iter(distinct.iter().filter(|value| value.1 >= least));
                common.sort_by(|a, b| b.1.total_cmp(&a.1));
                common.truncate(LEVELS_PER_BIN * bins);
                // The other levels' step may itself be too rare. An uncommon level then joins it.
                let others = 1.0 - common.iter().map(|value| value.1).sum::<f64>();
                if common.len() < distinct.len() && others < least {
                    common.pop_if(|value| value.1 < MOST_JOINING_SHARE);
                }
                let mut rules =
                    Vec::from_iter(common.iter().map(|(.., row)| same_as(schema, columns, row)));
                rules.extend((common.len() < distinct.len()).then(Rule::default));
                (Partition::Levels(common.iter().map(|value| value.0).collect()), rules)
            }
        };
        let values = distinct.iter().map(|&(key, share, _)| (key, share)).collect();
        let shares = vec![0.0; rules.len()];
        let mut steps = Self { columns: columns.to_vec(), partition, rules, shares, values };
        for (_, share, row) in distinct {
            let step = steps.step_of(row).expect("every reference row has a step");
            steps.shares[step] += share;
        }
        Ok(steps)
    }

    /// The position of the step that a row's value lies in.
    pub fn step_of(&self, row: &[f64]) -> Option<usize> {
        let step = match &self.partition {
            Partition::Bins { column, edges } if row[*column].is_nan() => edges.len() + 1,
            Partition::Bins { column, edges } => edges.partition_point(|&edge| edge < row[*column]),
            Partition::Levels(keys) => {
                let own = key(&self.columns, row);
                keys.iter().position(|&key| key == own).unwrap_or(keys.len())
            }
        };
        (step < self.rules.len()).then_some(step)
    }

    /// The reference rows' share of each [`Code`], when those with this row's value are [`OWN`].
    pub fn shares_beside(&self, row: &[f64]) -> Vec<f64> {
        let found = self.values.binary_search_by_key(&key(&self.columns, row), |value| value.0);
        let own = found.map_or(0.0, |at| self.values[at].1);
        let mut shares = [&[own], &self.shares[..]].concat();
        if let Some(step) = self.step_of(row) {
            shares[1 + step] -= own;
        }
        shares
    }
}

/// The `edges` that are left when each bin with less than the `least` share joins a neighbour.
/// `cells` are the column's values with their shares.
fn edges_of_common_bins(
    edges: &[f64],
    cells: impl Iterator<Item = (f64, f64)>,
    least: f64,
) -> Vec<f64> {
    let mut shares = vec![0.0; edges.len() + 1];
    for (cell, share) in cells.filter(|(cell, _)| !cell.is_nan()) {
        shares[edges.partition_point(|&edge| edge < cell)] += share;
    }
    let (mut kept, mut below, mut above) = (Vec::new(), 0.0, shares.iter().sum::<f64>());
    for (&edge, share) in edges.iter().zip(shares) {
        (below, above) = (below + share, above - share);
        if below.min(above) >= least {
            kept.push(edge);
            below = 0.0;
        }
    }
    kept
}
