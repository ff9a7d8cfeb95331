//! The conditions that a table allows, and the reference rows that a rule covers.

use xai_core::{
    Op, Result, Rule, Schema, Table,
    internal::{
        bins::{bin_of, readable_edges, sorted_values, summarise_columns},
        construct,
        lottery::{Lottery, tickets},
        predicate::Predicate,
        weights,
    },
};

use crate::{
    AnchorsBuilder,
    bits::Bits,
    conjunction::Conjunction,
    cover::{Classes, Cover},
    limits::Limits,
    realistic::Split,
};

/// Refined thresholds lie on this many quantiles. The grid is the same for every row, so that
/// rows arrive at the same rules and share their samples.
const FINE_BINS: usize = 256;

#[derive(Debug)]
struct ColumnIndex {
    sorted: Vec<f64>,
    /// Draws a position in `sorted`.
    lottery: Lottery,
    coarse_edges: Vec<f64>,
    fine_edges: Vec<f64>,
}

/// What a space's rows are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Population {
    /// The reference data, which samples are made from.
    Reference,
    /// A sample of the on/off masks of a text or an image, good only for estimating the base rate.
    Masks,
}

#[derive(Debug)]
pub(crate) struct Space {
    pub population: Population,
    pub limits: Limits,
    data: Table,
    classes: Classes,
    /// Each row's position in the table that was given, which may also have rows of weight 0.
    positions: Vec<usize>,
    lottery: Lottery,
    /// Each row's weight as a whole number, if the rows have weights. Sums of these are exact, so
    /// that a further condition can never raise a rule's coverage.
    tickets: Option<Vec<u64>>,
    label_tickets: Vec<u64>,
    size: f64,
    columns: Vec<ColumnIndex>,
    owners: Vec<usize>,
    cover: Cover,
}

impl Space {
    /// `data` holds the rows of `given` that count, and `labels` the model's class for each of them.
    /// A `split` has the thresholds of realistic sampling.
    pub fn new(
        population: Population,
        given: &Table,
        data: &Table,
        labels: Vec<usize>,
        classes: usize,
        settings: &AnchorsBuilder,
        split: Option<&Split>,
    ) -> Result<Self> {
        let columns = summarise_columns(data, |index, sorted| {
            let column = &data.schema().columns()[index];
            let edges = |bins| readable_edges(column, &sorted.values, sorted.quantile_edges(bins));
            let coarse_edges = edges(settings.bins);
            let mut fine_edges =
                sorted_values(edges(FINE_BINS).into_iter().chain(coarse_edges.clone()));
            fine_edges.dedup();
            ColumnIndex {
                lottery: sorted.lottery(),
                sorted: sorted.values,
                coarse_edges,
                fine_edges,
            }
        });
        let grids = columns.iter().enumerate().map(|(column, index)| {
            split.map_or(&index.fine_edges[..], |split| split.edges(column))
        });
        let parts = if split.is_some() { 8 } else { 2 };
        let cover = Cover::new(data, grids, settings.resources.cache_memory / parts);
        let (tickets, mut label_tickets) = (data.weights().map(tickets), vec![0; classes]);
        for (row, &label) in labels.iter().enumerate() {
            label_tickets[label] += tickets.as_ref().map_or(1, |tickets| tickets[row]);
        }
        Ok(Self {
            population,
            limits: Limits::new(settings, data.schema())?,
            data: data.clone(),
            classes: Classes::new(labels, classes),
            positions: weights::counted_positions(given).collect(),
            lottery: Lottery::new(data.len(), data.weights()),
            tickets,
            label_tickets,
            size: weights::total(data),
            columns,
            owners: construct::feature_of_columns(data.schema()),
            cover,
        })
    }

    /// Draws a row.
    pub fn lottery(&self) -> &Lottery {
        &self.lottery
    }

    /// The number of rows, if each were repeated by its weight.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// Where a row stands in the table that the user gave.
    pub fn position(&self, row: usize) -> usize {
        self.positions[row]
    }

    /// The weights of these rows, if the rows have weights.
    pub fn weights_of(&self, rows: &[usize]) -> Option<Vec<f64>> {
        self.data.weights().map(|weights| rows.iter().map(|&row| weights[row]).collect())
    }

    pub fn data(&self) -> &Table {
        &self.data
    }

    pub fn schema(&self) -> &Schema {
        self.data.schema()
    }

    /// The model's class for each reference row.
    pub fn labels(&self) -> &[usize] {
        &self.classes.labels
    }

    pub fn rows_of_class(&self, label: usize) -> &Bits {
        self.classes.rows_of(label)
    }

    /// Whether a rule is as short and as wide as the user asked.
    pub fn allows(&self, rule: &Conjunction) -> bool {
        self.limits.allow(rule, || self.coverage(rule))
    }

    /// The rule by name, with its conditions in the order of these `features`.
    pub fn named(&self, rule: &Conjunction, features: impl Iterator<Item = usize>) -> Rule {
        Rule::new(features.flat_map(|feature| {
            let own = rule.without(|predicate| self.feature_of(predicate) != feature);
            Vec::from_iter(own.named(self.schema()))
        }))
    }

    /// The precision of the empty rule: exact for reference rows, which are its samples.
    pub fn base_rate(&self, label: usize) -> f64 {
        self.share(self.label_tickets[label])
    }

    fn share(&self, tickets: u64) -> f64 {
        tickets as f64 / self.lottery.before(self.data.len()) as f64
    }

    /// A column's values in ascending order, and the lottery that draws among them.
    pub fn sorted_column(&self, column: usize) -> (&[f64], &Lottery) {
        (&self.columns[column].sorted, &self.columns[column].lottery)
    }

    pub fn feature_of(&self, predicate: Predicate) -> usize {
        self.owners[predicate.column]
    }

    pub fn feature_of_column(&self, column: usize) -> usize {
        self.owners[column]
    }

    /// The features that a rule has conditions on, in ascending order.
    pub fn features_of(&self, rule: &Conjunction) -> Vec<usize> {
        let mut features: Vec<usize> =
            rule.predicates().iter().map(|&p| self.feature_of(p)).collect();
        features.sort_unstable();
        features.dedup();
        features
    }

    pub fn without_feature(&self, rule: &Conjunction, feature: usize) -> Conjunction {
        rule.without(|predicate| self.feature_of(predicate) == feature)
    }

    /// The conditions that the search starts from. All are true of `row`.
    pub fn coarse_predicates(&self, row: &[f64]) -> Vec<Predicate> {
        let mut predicates = Vec::new();
        for (column, (index, &cell)) in self.columns.iter().zip(row).enumerate() {
            if self.limits.excludes(column) {
                continue;
            }
            if !cell.is_nan() {
                let side = |&edge: &f64| {
                    if cell <= edge {
                        Predicate::at_most(column, edge)
                    } else {
                        Predicate::above(column, edge)
                    }
                };
                predicates.extend(index.coarse_edges.iter().map(side));
            }
            predicates.extend(self.exact_predicate(column, cell));
        }
        predicates
    }

    /// The narrowest conditions on a column that are true of `cell`.
    pub fn tight_predicates(&self, column: usize, cell: f64) -> Vec<Predicate> {
        match self.exact_predicate(column, cell) {
            _ if self.limits.excludes(column) => Vec::new(),
            Some(exact) => vec![exact],
            None => bin_of(column, &self.columns[column].fine_edges, cell).collect(),
        }
    }

    /// The narrowest rule that is true of `row`.
    pub fn smallest_box(&self, row: &[f64]) -> Conjunction {
        let cells = row.iter().enumerate();
        cells.flat_map(|(column, &cell)| self.tight_predicates(column, cell)).collect()
    }

    /// The narrowest rule on these `features` that is true of `row`.
    pub fn box_on(&self, features: &[usize], row: &[f64]) -> Conjunction {
        let columns = features.iter().flat_map(|&at| self.schema().features()[at].columns());
        columns.flat_map(|&column| self.tight_predicates(column, row[column])).collect()
    }

    /// The same bound at each wider threshold, nearest first.
    pub fn wider(&self, predicate: Predicate) -> Vec<Predicate> {
        let edges = self.columns[predicate.column].fine_edges.iter();
        let moved = edges.map(|&operand| Predicate { operand, ..predicate });
        match predicate.op {
            Op::AtMost => moved.filter(|wider| wider.operand > predicate.operand).collect(),
            Op::Above => moved.rev().filter(|wider| wider.operand < predicate.operand).collect(),
            _ => Vec::new(),
        }
    }

    /// The share of the population that meets the rule.
    pub fn coverage(&self, rule: &Conjunction) -> f64 {
        match self.population {
            Population::Masks => 0.5_f64.powi(rule.predicates().len() as i32),
            Population::Reference => self.share(match &self.tickets {
                Some(tickets) => self.cover.weight(rule, tickets),
                None => self.cover.count(rule) as u64,
            }),
        }
    }

    /// The reference rows that meet the rule, in ascending order.
    pub fn covered(&self, rule: &Conjunction) -> Vec<usize> {
        self.cover.rows(rule)
    }

    /// The same rows as a set.
    pub fn meeting(&self, rule: &Conjunction) -> Bits {
        self.cover.bits(rule)
    }

    /// Equality, where thresholds cannot single the cell out and it is not true of every row.
    fn exact_predicate(&self, column: usize, cell: f64) -> Option<Predicate> {
        let ColumnIndex { sorted, fine_edges, .. } = &self.columns[column];
        let in_range = sorted
            .first()
            .zip(sorted.last())
            .is_some_and(|(&low, &high)| low <= cell && cell <= high);
        let exact = Predicate::same_as(column, cell);
        let needed = !in_range || fine_edges.is_empty();
        let says_nothing = || {
            self.population == Population::Reference
                && self.cover.count(&Conjunction::from_iter([exact])) == self.data.len()
        };
        (needed && !says_nothing()).then_some(exact)
    }
}
