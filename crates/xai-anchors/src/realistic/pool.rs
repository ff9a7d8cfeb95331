//! Rows that the model has classified once, on which any rule is measured without calling it again.

use rand::seq::SliceRandom;
use xai_core::{
    Result, Table,
    internal::{batch::ScoredRows, evaluator::Evaluator, random::StreamKey},
    ndarray::Array2,
};

use super::grid::Grid;
use crate::{
    bits::Bits,
    bounds::Tally,
    conjunction::Conjunction,
    cover::{Classes, Cover},
};

#[derive(Debug)]
pub(super) struct Pool {
    rows: Table,
    cover: Cover,
    classes: Classes,
}

impl Pool {
    /// Classifies the `generated` rows, and shuffles them with `real` ones whose classes are known. The
    /// first rows that meet a rule are then a fair sample of all that do.
    pub fn new<'a>(
        generated: &'a Table,
        real: impl IntoIterator<Item = (&'a [f64], usize)>,
        evaluator: &Evaluator<'_>,
        grid: &Grid,
        bytes: usize,
        order: StreamKey,
    ) -> Result<Self> {
        let scored = ScoredRows::new(evaluator, generated.schema(), generated)?;
        let labelled =
            generated.rows().enumerate().map(|(at, row)| (row.cells(), scored.label(at)));
        let mut labelled = Vec::from_iter(labelled.chain(real));
        labelled.shuffle(&mut order.stream());
        let (cells, labels): (Vec<_>, Vec<_>) = labelled.into_iter().unzip();
        let cells = Array2::from_shape_vec((labels.len(), grid.width()), cells.concat());
        let rows = Table::new(generated.schema().clone(), cells.expect("whole rows"))?;
        let cover = Cover::new(&rows, (0..grid.width()).map(|column| grid.edges(column)), bytes);
        Ok(Self { rows, cover, classes: Classes::new(labels, evaluator.outputs().names().len()) })
    }

    pub fn rows(&self) -> &Table {
        &self.rows
    }

    pub fn meeting(&self, rule: &Conjunction) -> Bits {
        self.cover.bits(rule)
    }

    pub fn of_class(&self, label: usize) -> &Bits {
        self.classes.rows_of(label)
    }

    /// How many these rows are, and how many of them get the class.
    pub fn tally(&self, rows: &Bits, label: usize) -> Tally {
        Tally { hits: rows.count_shared(self.of_class(label)), samples: rows.count() }
    }
}
