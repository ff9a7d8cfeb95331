//! A model's scores written as rising curves of sums, which is what a proof about them needs.
//!
//! A booster's probability is a sigmoid of a sum of trees. A calibrated one's may be the mean of five
//! such curves. A bound on each sum then bounds the score, because each curve only ever rises.

use std::sync::Arc;

use crate::{Model, Outputs, Result, Scale, TreeEnsemble, TreeLink};

/// A function that never falls.
pub type Rising = Arc<dyn Fn(f64) -> f64 + Send + Sync>;

/// Sums that have one term for each column, as those of a linear model do.
pub trait Terms: Send + Sync {
    /// What each sum starts from.
    fn intercepts(&self) -> Vec<f64>;

    /// For each of these `cells` of a column in turn, what it adds to each sum.
    fn terms(&self, column: usize, cells: &[f64]) -> Result<Vec<f64>>;
}

/// What a model's raw sums are made of.
#[derive(Clone)]
pub enum Source {
    /// The sums of these trees, before their link.
    Trees(Arc<TreeEnsemble>),
    /// One term for each column.
    Line(Arc<dyn Terms>),
}

/// A rising curve of one weighted sum.
#[derive(Clone)]
pub struct Summand {
    /// Where the raw sums come from.
    pub source: Source,
    /// The weight of each raw sum.
    pub mix: Vec<f64>,
    /// The curve, unless the summand is the weighted sum itself.
    pub curve: Option<Rising>,
}

/// A constant plus some summands.
#[derive(Clone, Default)]
pub struct Score {
    /// The constant.
    pub constant: f64,
    /// The summands.
    pub summands: Vec<Summand>,
}

/// The form of each of a model's scores.
#[derive(Clone)]
pub struct Form {
    /// One for each output.
    pub scores: Vec<Score>,
    /// Whether these are only in the same order as the model's scores, as the sums before a softmax are.
    pub only_ranks: bool,
}

impl Source {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Trees(own), Self::Trees(other)) => Arc::ptr_eq(own, other),
            (Self::Line(own), Self::Line(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }
}

impl Score {
    /// Adds `weight` times another score.
    #[must_use]
    pub fn plus(mut self, weight: f64, other: &Self) -> Self {
        self.constant += weight * other.constant;
        for Summand { source, mix, curve } in other.summands.iter().filter(|_| weight != 0.0) {
            let times = |factor: f64| Vec::from_iter(mix.iter().map(|own| factor * own));
            let is_alike = |own: &&mut Summand| own.curve.is_none() && own.source.is(source);
            match (curve.clone(), self.summands.iter_mut().find(is_alike)) {
                (None, Some(own)) => {
                    own.mix.iter_mut().zip(mix).for_each(|(own, more)| *own += weight * more);
                }
                (None, None) => self.summands.push(Summand {
                    source: source.clone(),
                    mix: times(weight),
                    curve: None,
                }),
                // A negative weight would make the curve fall, so its sum is turned round too.
                (Some(curve), _) => self.summands.push(Summand {
                    source: source.clone(),
                    mix: times(weight.signum()),
                    curve: Some(Arc::new(move |sum| weight * curve(weight.signum() * sum))),
                }),
            }
        }
        self
    }

    /// `scale` times this score, plus `shift`.
    #[must_use]
    pub fn affine(&self, scale: f64, shift: f64) -> Self {
        Self { constant: shift, summands: Vec::new() }.plus(scale, self)
    }

    /// This score passed through a function that never falls. A curve of several summands has no form.
    pub fn through(&self, outer: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Option<Self> {
        let [only] = &self.summands[..] else { return None };
        let (inner, constant) = (only.curve.clone(), self.constant);
        let curve = move |sum| outer(inner.as_ref().map_or(sum, |inner| inner(sum)) + constant);
        let summands = vec![Summand { curve: Some(Arc::new(curve)), ..only.clone() }];
        Some(Self { constant: 0.0, summands })
    }
}

impl Form {
    /// The `count` raw sums of a source, one score for each.
    pub fn of_sums(source: Source, count: usize) -> Self {
        let score = |sum: usize| {
            let mix = (0..count).map(|own| f64::from(own == sum)).collect();
            let summands = vec![Summand { source: source.clone(), mix, curve: None }];
            Score { constant: 0.0, summands }
        };
        Self { scores: (0..count).map(score).collect(), only_ranks: false }
    }

    pub(crate) fn of_trees(trees: &TreeEnsemble) -> Option<Self> {
        let sums = Self::of_sums(Source::Trees(Arc::new(trees.clone())), trees.base().len());
        sums.linked(trees.link())?.giving(trees.outputs())
    }

    /// Each score changed by `change`, which also gets its position.
    pub fn map(self, change: impl Fn(usize, &Score) -> Option<Score>) -> Option<Self> {
        let scores = self.scores.iter().enumerate().map(|(index, score)| change(index, score));
        let scores = scores.collect::<Option<_>>().filter(|_| !self.only_ranks)?;
        Some(Self { scores, only_ranks: false })
    }

    /// The scores after a link.
    pub fn linked(self, link: TreeLink) -> Option<Self> {
        match (link, &self.scores[..]) {
            (TreeLink::Identity, _) => Some(self),
            (TreeLink::Softmax, [first, second]) => {
                let sigmoid = |lead: f64| 1.0 / (1.0 + (-lead).exp());
                let second = second.clone().plus(-1.0, first).through(sigmoid)?;
                Some(Self { scores: vec![second.affine(-1.0, 1.0), second], ..self })
            }
            (TreeLink::Softmax, _) => Some(Self { only_ranks: true, ..self }),
            _ => self.map(|_, score| {
                score.through(move |sum| {
                    let mut sums = [sum];
                    link.apply(&mut sums);
                    sums[0]
                })
            }),
        }
    }

    /// The form of a model that returns these scores as its `outputs`. Of two classes, the scores may
    /// be the second's alone.
    pub fn giving(mut self, outputs: &Outputs) -> Option<Self> {
        if let ([second], 2) = (&self.scores[..], outputs.names().len()) {
            let total = f64::from(outputs.scale() == Scale::Probability);
            self.scores.insert(0, second.affine(-1.0, total));
        }
        let fits = self.scores.len() == outputs.names().len() && outputs.scale() != Scale::Label;
        fits.then_some(self)
    }
}
