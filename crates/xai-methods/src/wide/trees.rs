//! Tree SHAP on sparse rows, with only the columns that the trees split on written out.
//!
//! Shapley values add up over trees, and average over reference rows. So where those columns are
//! still too many, the work is cut into *pieces*, each of some trees and some reference rows.

use std::{collections::BTreeSet, ops::Range};

use xai_core::{
    Column, Error, Monitor, Node, Outputs, Result, Schema, Split, SplitTest, Table, Tree,
    TreeEnsemble, TreeLink, ndarray::Array2, ndarray::ArrayView1,
};
use xai_shap::TreeShap;

use super::{
    SparseRows,
    listing::{Listing, Share},
};

/// The most cells in one table of written-out rows or of their values: 32 MiB.
const MOST_CELLS: usize = 4 << 20;
/// Against very many reference rows it is those that are cut, once a piece is this narrow.
const FEWEST_PIECE_COLUMNS: usize = 256;

/// The values of one of an ensemble's raw sums.
pub(super) struct SumOfTrees {
    base: f64,
    absent: f64,
    /// The columns that any of its trees splits on, in ascending order.
    columns: Vec<u32>,
    pieces: Vec<Piece>,
}

struct Piece {
    /// Some trees, as a model of just these ascending columns.
    trees: TreeEnsemble,
    columns: Vec<u32>,
    /// The reference rows. Path-dependent values have none.
    reference: Option<Range<usize>>,
    /// Its explainer, if there was room to keep it.
    kept: Option<TreeShap>,
}

impl SumOfTrees {
    /// Without `reference` rows the values are path-dependent.
    pub fn new(
        ensemble: &TreeEnsemble,
        sum: usize,
        absent: f64,
        reference: Option<&SparseRows>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let reference_rows = reference.map_or(1, SparseRows::len);
        let trees = ensemble.trees().iter().filter(|tree| tree.outputs().contains(&sum));
        let mut pieces = Vec::new();
        let mut room = MOST_CELLS / ensemble.base().len();
        for (group, columns) in groups(trees, FEWEST_PIECE_COLUMNS.max(MOST_CELLS / reference_rows))
        {
            let trees = narrowed(&group, sum, &columns)?;
            for rows in chunks(reference_rows, columns.len()) {
                let left = room.checked_sub(rows.len() * columns.len());
                let (trees, columns) = (trees.clone(), columns.clone());
                let mut piece =
                    Piece { trees, columns, reference: reference.map(|_| rows), kept: None };
                if let Some(left) = left {
                    (room, piece.kept) = (left, Some(piece.build(reference, absent, monitor)?));
                }
                pieces.push(piece);
            }
        }
        let columns = BTreeSet::from_iter(pieces.iter().flat_map(|piece| &piece.columns).copied());
        Ok(Self { base: ensemble.base()[sum], absent, columns: Vec::from_iter(columns), pieces })
    }

    /// How many times [`SumOfTrees::list`] reports each row to its monitor.
    pub fn passes(&self) -> usize {
        self.pieces.len()
    }

    /// Adds the rows, which get these `predictions`, to the listing.
    pub fn list(
        &self,
        rows: &SparseRows,
        predictions: ArrayView1<'_, f64>,
        reference: &SparseRows,
        monitor: &Monitor,
        listing: &mut Listing,
    ) -> Result<()> {
        for chunk in chunks(rows.len(), self.columns.len()) {
            let (mut values, mut base) =
                (Array2::zeros((chunk.len(), self.columns.len())), self.base);
            for piece in &self.pieces {
                let shap = match &piece.kept {
                    Some(kept) => kept.clone().with_monitor(monitor.clone()),
                    None => piece.build(Some(reference), self.absent, monitor)?,
                };
                let found =
                    shap.explain_dense(&piece.table(rows, chunk.clone(), self.absent)?)?;
                let weight = piece.reference.clone().map_or(1.0, |own| reference.share(own));
                base += weight * found.base_values[0];
                let place = |column: &u32| self.columns.partition_point(|other| other < column);
                let places = Vec::from_iter(piece.columns.iter().map(place));
                for (mut sums, terms) in
                    values.rows_mut().into_iter().zip(found.values.outer_iter())
                {
                    places
                        .iter()
                        .zip(terms)
                        .for_each(|(&place, term)| sums[place] += weight * term);
                }
            }
            for (row, values) in chunk.zip(values.rows()) {
                let shares = self.columns.iter().zip(values).map(|(&c, &v)| Share::exact(c, v));
                let mut shares = Vec::from_iter(shares.filter(|share| share.value != 0.0));
                let rest = |_: &[Share], others: &[Share]| Share::exact(0, Share::sum(others));
                listing.push([base, predictions[row]], &mut shares, rest);
            }
        }
        Ok(())
    }
}

impl Piece {
    fn build(&self, all: Option<&SparseRows>, absent: f64, monitor: &Monitor) -> Result<TreeShap> {
        let settings = TreeShap::builder().monitor(monitor.clone());
        match all.zip(self.reference.clone()) {
            Some((all, own)) => {
                let table = self.table(all, own.clone(), absent)?;
                settings.build(&self.trees, &all.weigh(own, table)?)
            }
            None => settings.build_path_dependent(&self.trees, self.trees.schema()),
        }
    }

    fn table(&self, all: &SparseRows, rows: Range<usize>, absent: f64) -> Result<Table> {
        Table::new(self.trees.schema().clone(), all.written_out(rows, &self.columns, absent))
    }
}

/// Cuts `count` rows into equal runs, whose tables of this `width` have at most [`MOST_CELLS`].
fn chunks(count: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let most = (MOST_CELLS / width).max(1);
    let size = count.div_ceil(count.div_ceil(most));
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}

/// Runs of trees with the columns that they split on. Only a lone tree has more than `most_columns`.
fn groups<'a>(
    trees: impl Iterator<Item = &'a Tree>,
    most_columns: usize,
) -> Vec<(Vec<&'a Tree>, Vec<u32>)> {
    // A table needs a column, even if no tree has a split.
    let start = || (Vec::new(), BTreeSet::from([0]));
    let (mut groups, mut last) = (Vec::new(), start());
    for tree in trees {
        let own = BTreeSet::from_iter(tree.splits().map(|split| split.column() as u32));
        if !last.0.is_empty() && last.1.len() + own.difference(&last.1).count() > most_columns {
            groups.push(std::mem::replace(&mut last, start()));
        }
        last.0.push(tree);
        last.1.extend(own);
    }
    groups.push(last);
    groups.into_iter().map(|(trees, columns)| (trees, Vec::from_iter(columns))).collect()
}

/// What the trees add to one raw sum, as a model of just these ascending `columns`.
fn narrowed(trees: &[&Tree], sum: usize, columns: &[u32]) -> Result<TreeEnsemble> {
    let narrow = |tree: &&Tree| {
        let node = |node: &Node| {
            Ok(match *node {
                Node::Leaf { ref values, cover } => {
                    Node::Leaf { values: vec![values[sum - tree.outputs().start]], cover }
                }
                Node::Branch { ref split, left, right, cover } => {
                    let place = columns.partition_point(|&c| (c as usize) < split.column());
                    Node::Branch { split: moved(split, place)?, left, right, cover }
                }
            })
        };
        Tree::new(0, tree.nodes().iter().map(node).collect::<Result<_>>()?)
    };
    TreeEnsemble::new(
        Schema::new(columns.iter().map(|c| Column::continuous(format!("x{c}")).with_infinities()))?,
        Outputs::regression("sum"),
        TreeLink::Identity,
        vec![0.0],
        trees.iter().map(narrow).collect::<Result<_>>()?,
    )
}

/// The same question, asked of another column.
fn moved(split: &Split, column: usize) -> Result<Split> {
    let moved = match split.test() {
        SplitTest::AtMost(threshold) => Split::at_most(column, *threshold),
        SplitTest::Levels(levels) => Split::levels(column, levels.iter().copied()),
        SplitTest::Alternating(edges) => Split::alternating(column, edges.clone()),
        other => return Err(Error::Unsupported(format!("a split by {other:?} cannot be moved"))),
    };
    Ok(moved.with_missing_left(split.missing_left()).with_zero_as_missing(split.zero_is_missing()))
}
