//! Which made-up rows do not occur in the data.
//!
//! Each column is cut into a few bins. Two bins of different columns are *apart* if far fewer rows lie
//! in both than would if the columns were independent. A row is unrealistic if it has two values that
//! are apart. So this sees what any two columns rule out, and not what only three or more do.

use std::collections::HashMap;

use xai_core::{
    Warning, WarningKind,
    internal::{simd::Instructions, weights},
};

use crate::{
    bits::{self, Bits},
    circles::Swap,
    distinct::{Distinct, evened_ranks},
    estimate,
    sample::Sample,
    study::Shared,
};

/// Bins are apart if they share less than this part of the rows that independence would give them.
const APART: f64 = 0.1;
/// About the chance that a bin is called apart from any other although the columns are independent.
const FALSE_ALARM: f64 = 0.01;
/// Numbers get so many bins that two independent ones share at least about this many rows.
const ROWS_PER_CELL: f64 = 15.0;
const MOST_BINS_OF_NUMBERS: f64 = 16.0;
/// The rarest levels beyond these share one bin.
const MOST_BINS_OF_LEVELS: usize = 31;
/// So many swaps show whether most are unrealistic.
const SWAPS_JUDGED: usize = 5000;

/// One column's bins.
pub struct Bins {
    /// The bin of each [distinct](Distinct) value.
    pub of_code: Vec<usize>,
    /// The rows in each bin.
    rows: Vec<Bits>,
    counts: Vec<f64>,
    pub has_levels: bool,
}

impl Bins {
    pub fn new(distinct: &Distinct, has_levels: bool) -> Self {
        let mut of_code = vec![0; distinct.weights.len()];
        if has_levels {
            let common = distinct.heaviest(MOST_BINS_OF_LEVELS);
            of_code.fill(common.len());
            common.iter().enumerate().for_each(|(bin, &code)| of_code[code] = bin);
        } else {
            let most = (distinct.codes.len() as f64 / ROWS_PER_CELL).sqrt();
            let most = most.clamp(2.0, MOST_BINS_OF_NUMBERS) as usize;
            let present = &distinct.weights[..distinct.missing().unwrap_or(of_code.len())];
            of_code.fill(most.min(present.len()));
            if present.len() <= most {
                (0..present.len()).for_each(|code| of_code[code] = code);
            } else {
                let mut start = 0.0;
                for (bin, end) in of_code.iter_mut().zip(evened_ranks(present, most)) {
                    *bin = (((start + end) / 2.0 * most as f64) as usize).min(most - 1);
                    start = end;
                }
            }
        }
        let count = of_code.iter().max().map_or(0, |last| last + 1);
        let rows = Bits::of_classes(count, distinct.codes.iter().map(|&c| of_code[c as usize]));
        let counts = rows.iter().map(|rows| bits::count(rows.0.as_flattened()) as f64).collect();
        Self { of_code, rows, counts, has_levels }
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The bin of a `cell`. There is none if no row has such a level or gap, or if it is a number
    /// beyond all those of the data.
    fn of_cell(&self, distinct: &Distinct, cell: f64) -> Option<usize> {
        let code = match distinct.values.binary_search_by(|value| value.total_cmp(&cell)) {
            Ok(code) => code,
            Err(above) => {
                let is_between = above > 0 && distinct.values.get(above).is_some_and(|x| *x > cell);
                (is_between && !self.has_levels).then_some(above)?
            }
        };
        Some(self.of_code[code])
    }
}

/// How unrealistic the rows are that some points ask about.
pub struct Realism {
    /// For each point, the share of the rows that it makes unrealistic.
    pub shares: Vec<f64>,
    /// The points that have a value unlike any in the data.
    pub unseen: Vec<usize>,
    /// The other column that most often has the value which does not go with a point's.
    pub culprit: Option<usize>,
}

/// Judges the rows of the data with these `columns` set to each of the `points`.
pub fn judge(shared: &Shared, columns: &[usize], points: &[Vec<f64>]) -> Realism {
    let (mut judge, total) = (Judge::new(shared, columns), weights::total(&shared.data));
    let (mut shares, mut unseen, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    for (point, cells) in points.iter().enumerate() {
        let Some(bins) = judge.bins_of(cells) else {
            unseen.push(point);
            shares.push(1.0);
            continue;
        };
        shares.push(*known.entry(bins).or_insert_with_key(|bins| {
            let weigh = |rows: Bits| bits::weigh(rows.0.as_flattened(), shared.data.weights());
            judge.unrealistic_rows(bins).map_or(1.0, |rows| (weigh(rows) / total).min(1.0))
        }));
    }
    Realism { shares, unseen, culprit: judge.culprit() }
}

/// Judges moves between neighbouring `points`. `steps` has the rows that move from each to the next.
///
/// It gives the share of the moves that have an unrealistic row at either end, and the culprit.
pub fn judge_moves(
    shared: &Shared,
    columns: &[usize],
    points: &[Vec<f64>],
    steps: &[Sample],
) -> (f64, Option<usize>) {
    let mut judge = Judge::new(shared, columns);
    let mut at = |cells: &Vec<f64>| judge.unrealistic_rows(&judge.bins_of(cells)?);
    let ends = Vec::from_iter(points.iter().map(&mut at));
    // Each step counts equally, since the curve is their sum.
    let of_step = |(step, ends): (&Sample, &[Option<Bits>])| {
        let is_unrealistic = |&row: &usize| ends.iter().flatten().any(|rows| rows.contains(row));
        estimate::mean(step.rows.iter().map(is_unrealistic).map(f64::from), &step.weights)
    };
    let sum: f64 = steps.iter().zip(ends.windows(2)).map(of_step).sum();
    (sum / steps.len() as f64, judge.culprit())
}

/// Judges the rows in which one row takes these `columns` from another.
///
/// It gives the share of them that are unrealistic, and the culprit.
pub fn judge_swaps(shared: &Shared, columns: &[usize], swaps: &[Swap]) -> (f64, Option<usize>) {
    let (mut judge, mut known) = (Judge::new(shared, columns), HashMap::new());
    // The swaps are in a random order, so the first are a fair sample.
    let swaps = &swaps[..swaps.len().min(SWAPS_JUDGED)];
    let is_unrealistic = |swap: &Swap| {
        let bin_of = |&column: &usize| {
            let code = shared.distinct(column).codes[swap.giver];
            (column, shared.bins(column).of_code[code as usize])
        };
        let bins = Vec::from_iter(columns.iter().map(bin_of));
        let rows = known.entry(bins).or_insert_with_key(|bins| judge.unrealistic_rows(bins));
        f64::from(rows.as_ref().is_none_or(|rows| rows.contains(swap.taker)))
    };
    let marks = Vec::from_iter(swaps.iter().map(is_unrealistic));
    let weights = Vec::from_iter(swaps.iter().map(|swap| swap.weight));
    (estimate::mean(marks.into_iter(), &weights), judge.culprit())
}

/// The warning that `what` mostly asks about rows that do not occur, if this `share` of them does not.
pub fn warning(shared: &Shared, what: &str, share: f64, culprit: Option<usize>) -> Option<Warning> {
    let columns = shared.data.schema().columns();
    let cause = culprit.map(|column| {
        format!(
            ", chiefly because of {}; columns that go together can be reviewed as one group",
            columns[column].name()
        )
    });
    let message = format!(
        "{what} mostly asks about rows that do not occur: {:.0}% of them combine values that the data \
         hardly ever has together{}",
        share * 100.0,
        cause.unwrap_or_default()
    );
    (share > 0.5).then(|| Warning::new(WarningKind::UnrealisticRows, message))
}

/// A column, and one of its bins.
type Bin = (usize, usize);

struct Judge<'a> {
    shared: &'a Shared,
    /// The columns that are set.
    columns: &'a [usize],
    /// By bin, the rows that have a value in another column which is apart from it.
    misfits: HashMap<Bin, Bits>,
    /// By column, the pairs of rows that its values keep apart.
    blame: Vec<f64>,
}

impl<'a> Judge<'a> {
    fn new(shared: &'a Shared, columns: &'a [usize]) -> Self {
        let blame = vec![0.0; shared.data.schema().columns().len()];
        Self { shared, columns, misfits: HashMap::new(), blame }
    }

    /// The bins of one point's `cells`, unless one of those is unlike any in the data.
    fn bins_of(&self, cells: &[f64]) -> Option<Vec<Bin>> {
        let shared = self.shared;
        let bin_of = |(&column, &cell)| {
            Some((column, shared.bins(column).of_cell(shared.distinct(column), cell)?))
        };
        self.columns.iter().zip(cells).map(bin_of).collect()
    }

    fn culprit(&self) -> Option<usize> {
        let blamed = (0..self.blame.len()).rev().filter(|&column| self.blame[column] > 0.0);
        blamed.max_by(|&a, &b| self.blame[a].total_cmp(&self.blame[b]))
    }

    /// The rows that a point in these `bins` makes unrealistic. It is `None` if that is all of them,
    /// because its own values are apart.
    fn unrealistic_rows(&mut self, bins: &[Bin]) -> Option<Bits> {
        let mut pairs = (0..bins.len()).flat_map(|a| (0..a).map(move |b| (bins[a], bins[b])));
        if pairs.any(|(first, second)| self.are_apart(first, second)) {
            return None;
        }
        let mut rows = Bits::none(self.shared.data.len());
        for &bin in bins {
            if !self.misfits.contains_key(&bin) {
                let misfits = self.find_misfits(bin);
                self.misfits.insert(bin, misfits);
            }
            rows.add(&self.misfits[&bin]);
        }
        Some(rows)
    }

    fn find_misfits(&mut self, own: Bin) -> Bits {
        let (shared, mut rows) = (self.shared, Bits::none(self.shared.data.len()));
        for column in (0..self.blame.len()).filter(|column| !self.columns.contains(column)) {
            let bins = shared.bins(column);
            for bin in 0..bins.count() {
                if self.are_apart(own, (column, bin)) {
                    rows.add(&bins.rows[bin]);
                    self.blame[column] += bins.counts[bin] * shared.bins(own.0).counts[own.1];
                }
            }
        }
        rows
    }

    fn are_apart(&self, first: Bin, second: Bin) -> bool {
        let (a, b) = (self.shared.bins(first.0), self.shared.bins(second.0));
        let expected = a.counts[first.1] * b.counts[second.1] / self.shared.data.len() as f64;
        let needed = (self.blame.len() as f64 / FALSE_ALARM).ln();
        if expected < needed {
            return false;
        }
        let found = Instructions::Widest.run(
            #[inline(always)]
            || a.rows[first.1].count_common(&b.rows[second.1]) as f64,
        );
        // Chernoff's bound on the chance of so few rows is e to the minus this.
        let surprise = expected - found * (1.0 + (expected / found.max(1.0)).ln());
        found < APART * expected && surprise >= needed
    }
}
