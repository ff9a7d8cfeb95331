//! What a value in a graph is, in terms of the steps that lead to it.
//!
//! A *stage* is a matrix product, an activation or a link, and has *units* as its results. A *flow*
//! is a table whose columns each scale and shift one unit of a single stage. Scalers, biases, batch
//! normalisation and the choice of columns all just change a flow's terms.

use ndarray::Array2;
use xai_core::{Activation, Result, TreeLink};

use super::no_network;

/// How many numbers reading may set aside for any file, and how many more for each of its bytes.
/// Without a limit, a small file could ask for any amount by using one tensor again and again.
const NUMBERS_FOR_ANY_FILE: usize = 1 << 22;
const NUMBERS_PER_BYTE: usize = 4;

/// One column of a flow: scale · unit + shift.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Term {
    pub unit: usize,
    pub scale: f64,
    pub shift: f64,
}

impl Term {
    pub fn plain(unit: usize) -> Self {
        Self { unit, scale: 1.0, shift: 0.0 }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Flow {
    /// The position of the stage, or `None` if the units are the table's columns.
    pub stage: Option<usize>,
    pub terms: Vec<Term>,
}

impl Flow {
    pub fn width(&self) -> usize {
        self.terms.len()
    }

    /// Each column times the first of a pair of numbers, plus the second.
    pub fn mapped(mut self, pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        for (term, (scale, shift)) in self.terms.iter_mut().zip(pairs) {
            (term.scale, term.shift) = (scale * term.scale, scale * term.shift + shift);
        }
        self
    }

    pub fn affine(self, scale: f64, shift: f64) -> Self {
        self.mapped(std::iter::repeat((scale, shift)))
    }

    /// Whether the two flows have the same units in the same columns.
    pub fn has_units_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|flow| flow.terms.iter().map(|term| term.unit));
        self.stage == other.stage && own.eq(others)
    }
}

#[derive(Debug)]
pub(super) enum Step {
    /// The flow's columns × units.
    Product(Array2<f64>),
    Activation(Activation),
    /// A function that only the last stage may have, with the name of its operator.
    Link(TreeLink, &'static str),
}

#[derive(Debug)]
pub(super) struct Stage {
    pub input: Flow,
    pub step: Step,
}

impl Stage {
    pub fn units(&self) -> usize {
        match &self.step {
            Step::Product(weights) => weights.ncols(),
            Step::Activation(_) | Step::Link(..) => self.input.width(),
        }
    }
}

/// Every stage that was met, each after the one that feeds it.
#[derive(Debug)]
pub(super) struct Stages {
    pub all: Vec<Stage>,
    numbers_left: usize,
}

impl Stages {
    pub fn for_file_of(bytes: usize) -> Self {
        let numbers_left =
            bytes.saturating_mul(NUMBERS_PER_BYTE).saturating_add(NUMBERS_FOR_ANY_FILE);
        Self { all: Vec::new(), numbers_left }
    }

    /// Counts a table of numbers that is about to be set aside.
    pub fn reserve(&mut self, rows: usize, columns: usize) -> Result<()> {
        let left = self.numbers_left.checked_sub(rows.saturating_mul(columns));
        let too_large = || no_network("its layers would be far larger than its file");
        left.map(|left| self.numbers_left = left).ok_or_else(too_large)
    }

    /// The flow of the units that `step` makes of `input`.
    pub fn push(&mut self, input: Flow, step: Step) -> Flow {
        let stage = Stage { input, step };
        let terms = (0..stage.units()).map(Term::plain).collect();
        self.all.push(stage);
        Flow { stage: Some(self.all.len() - 1), terms }
    }

    pub fn activate(&mut self, input: Flow, activation: Activation) -> Flow {
        self.push(input, Step::Activation(activation))
    }
}
