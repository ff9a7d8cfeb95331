//! The model as it is shipped, put together from its parts.
//!
//! A part is a [`Subject`]: trees, a line, a network, or any model that is called. These methods put steps
//! before it and after it, and blend it with others. Where the result is still a sum of trees or a
//! line it stays one, and so keeps its exact Shapley values.

mod composite;
mod line;
mod merge;
mod steps;

use std::sync::Arc;

use xai_core::{Error, Outputs, Result};

pub(crate) use self::composite::Behind;
use self::{
    composite::{Blend, Chain, Described},
    steps::Steps,
};
pub use self::{line::Line, steps::Step};
use crate::{Preparation, SharedModel, Subject, combinations::Combinations};

impl Subject {
    /// This model of prepared columns, as a model of the input columns.
    ///
    /// # Errors
    /// If it does not fit the prepared columns.
    pub fn behind(&self, preparation: &Arc<Preparation>) -> Result<Self> {
        let behind = |model| Behind { preparation: preparation.clone(), model };
        let combinations = self.combinations().filter(|own| own.preparation.is_none());
        let whole = match (self.trees(), self.line()) {
            (Some(trees), _) => {
                let has_covers = preparation.owns_splits(trees);
                Self::of_trees(preparation.fold(trees)?).with_covers(has_covers)
            }
            (_, Some(line)) => Self::of_line(line.behind(preparation)?),
            _ => {
                match (self.layers().and_then(|layers| layers.behind(preparation)), combinations) {
                    (Some(layers), _) => Self::of_layers(layers),
                    (_, Some(own)) => Self::of_combinations(Combinations {
                        preparation: Some(preparation.clone()),
                        ..own.clone()
                    }),
                    _ => Self::new(behind(self.model()), None),
                }
            }
        };
        Ok(whole.with_decision(self.decision().map(behind)))
    }

    /// This model's scores, passed through `steps` to give `outputs`.
    ///
    /// # Errors
    /// If a step does not fit the number of scores.
    pub fn through(&self, steps: Vec<Step>, outputs: Outputs) -> Result<Self> {
        let steps = Steps::new(steps, self.outputs().names().len(), outputs.clone())?;
        if let Some(maps) = steps.as_affine().filter(|_| !self.outputs().is_classifier()) {
            if let Some(line) = self.line() {
                return Ok(Self::of_line(line.scaled(&maps, outputs)));
            }
            if let Some(layers) = self.layers().filter(|layers| layers.has_no_link()) {
                return Ok(Self::of_layers(layers.scaled(&maps, outputs)?));
            }
            if let Some(trees) = self.sum_of_trees() {
                let scaled = merge::scaled(trees, &maps, outputs)?;
                return Ok(Self::of_trees(scaled).with_covers(self.has_covers()));
            }
        }
        let steps = Arc::new(steps);
        Ok(Self::new(Chain { first: self.model(), next: steps.clone(), steps: Some(steps) }, None))
    }

    /// The model that gives this one's scores to `next`.
    pub fn then(&self, next: SharedModel) -> Self {
        Self::new(Chain { first: self.model(), next, steps: None }, None)
    }

    /// This model, which is called, with the trees or the line of the same model as it was `read`.
    #[must_use]
    pub fn with_form_of(&self, read: &Self) -> Self {
        Self::new(Described { called: self.model(), read: read.model() }, None)
    }

    /// The weighted mean of models that have the same outputs.
    ///
    /// # Errors
    /// If there are none, or their outputs differ.
    pub fn mean(parts: &[(f64, Self)]) -> Result<Self> {
        let outputs = parts.first().map(|(_, part)| part.outputs());
        let is_alike = |outputs: &&Outputs| parts.iter().all(|(_, p)| p.outputs() == *outputs);
        let unlike = || Error::Unsupported("the model's parts do not have the same outputs".into());
        let outputs = outputs.filter(is_alike).ok_or_else(unlike)?;
        if let [(_, only)] = parts {
            return Ok(only.clone());
        }
        let total: f64 = parts.iter().map(|(weight, _)| weight).sum();
        let parts = parts.iter().map(|(weight, part)| (part, weight / total, 0, 0));
        Self::blend(parts.collect(), outputs.clone())
    }

    /// The last score of each model, side by side: of a classifier, that of its second class.
    ///
    /// # Errors
    /// Unless there is one output for each model.
    pub fn side_by_side(parts: &[Self], outputs: Outputs) -> Result<Self> {
        if parts.len() != outputs.names().len() {
            return Err(Error::Unsupported("the model has no part for each output".into()));
        }
        let last = |part: &Self| part.outputs().names().len() - 1;
        let parts = parts.iter().enumerate().map(|(output, part)| (part, 1.0, last(part), output));
        Self::blend(parts.collect(), outputs)
    }

    /// Each part has a weight, the first of its scores that counts, and the output that this adds to.
    fn blend(parts: Vec<(&Self, f64, usize, usize)>, outputs: Outputs) -> Result<Self> {
        let terms = parts.iter().map(|&(part, weight, skipped, first_output)| {
            Some(Term { part: part.sum_of_trees()?, weight, skipped, first_output })
        });
        if let Some(trees) = terms.collect::<Option<Vec<_>>>() {
            let has_covers = parts.iter().all(|(part, ..)| part.has_covers());
            return Ok(Self::of_trees(merge::sum(&trees, outputs)?).with_covers(has_covers));
        }
        let terms = parts.into_iter().map(|(part, weight, skipped, first_output)| Term {
            part: part.model(),
            weight,
            skipped,
            first_output,
        });
        Ok(Self::new(Blend { terms: terms.collect(), outputs }, None))
    }
}

/// One part of a blend. After the `skipped` ones, its scores add to the outputs from `first_output` on.
struct Term<Part> {
    part: Part,
    weight: f64,
    skipped: usize,
    first_output: usize,
}
