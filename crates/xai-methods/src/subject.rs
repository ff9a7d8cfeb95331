//! The function that is explained: a model on one scale.

use std::sync::Arc;

use xai_core::{
    Error, Link, Model, ModelError, Outputs, Result, Scale, Schema, TreeEnsemble, TreeLink,
    internal::{construct, stats::argmax},
    ndarray::{Array2, ArrayView2, Axis},
};

use crate::{Answer, Request};

/// A model that an explainer can own.
pub type SharedModel = Arc<dyn Model + Send + Sync>;

/// Who asks. Each front end was released with its own default scales, which it must keep.
#[derive(Debug, Clone, Copy)]
pub enum FrontEnd<'a> {
    /// It compares methods with each other, so its default does not depend on the method.
    CommandLine,
    /// The Python package, with the method that it was asked for.
    Python(&'a Request),
}

/// The scale to explain if the user names none, where that is not the model's usual one.
///
/// `offered` are the scales on which the model answers, and `is_boosted` says whether its margins
/// are a sum of trees.
pub fn default_scale(asker: FrontEnd<'_>, offered: &[Scale], is_boosted: bool) -> Option<Scale> {
    let is_classifier = offered.contains(&Scale::Label);
    let scale = match asker {
        FrontEnd::CommandLine => is_boosted.then_some(Scale::Margin),
        FrontEnd::Python(request) => match request.method.answer() {
            Answer::Shapley | Answer::Contributions => {
                let is_plain = request.get::<Link>("link") == Link::Identity;
                (is_boosted && is_classifier && is_plain).then_some(Scale::Margin)
            }
            Answer::Surrogate => None,
            Answer::Rule => Some(Scale::Label),
        },
    };
    scale.filter(|scale| offered.contains(scale))
}

/// The scales on which a stored model answers, its `own` first.
pub fn offered_scales(own: Scale, has_trees: bool) -> Vec<Scale> {
    let margin = (has_trees && own != Scale::Margin).then_some(Scale::Margin);
    let label = (own != Scale::Value && own != Scale::Label).then_some(Scale::Label);
    [own].into_iter().chain(margin).chain(label).collect()
}

/// A model, with its trees if it is made of them.
#[derive(Clone)]
pub struct Subject {
    model: SharedModel,
    trees: Option<TreeEnsemble>,
    /// Whether the model's outputs are meant, or the log-odds of its probabilities.
    link: Link,
    /// The class that the model decides on, where that need not be the one with the highest score.
    decision: Option<SharedModel>,
}

impl Subject {
    /// A model on its own scale. `trees` are the same function, if it is made of trees.
    pub fn new(model: impl Model + Send + Sync + 'static, trees: Option<TreeEnsemble>) -> Self {
        Self { model: Arc::new(model), trees, link: Link::Identity, decision: None }
    }

    /// The same, with the model's own labels if it has them apart from its scores.
    #[must_use]
    pub fn with_decision(self, labels: Option<impl Model + Send + Sync + 'static>) -> Self {
        Self { decision: labels.map(|labels| Arc::new(labels) as SharedModel), ..self }
    }

    /// A model that is these trees.
    pub fn of_trees(trees: TreeEnsemble) -> Self {
        Self::new(trees.clone(), Some(trees))
    }

    /// The same model on another scale. Without trees, a probability's margin is its log-odds.
    ///
    /// # Errors
    /// If the model has no such scale.
    pub fn on(&self, scale: Scale) -> Result<Self> {
        let own = self.outputs().scale();
        match &self.trees {
            Some(trees) if scale == Scale::Margin => {
                Ok(Self { decision: self.decision.clone(), ..Self::of_trees(trees.margins()) })
            }
            _ if scale == own => Ok(self.clone()),
            _ if (scale, own) == (Scale::Margin, Scale::Probability) => {
                Ok(Self { link: Link::Logit, ..self.clone() })
            }
            _ if scale == Scale::Label && self.outputs().is_classifier() => {
                let outputs = Outputs::labels(self.outputs().names());
                let winner = || Arc::new(Winner { scores: self.model(), outputs }) as SharedModel;
                Ok(Self::new(self.decision().unwrap_or_else(winner), None))
            }
            _ => Err(Error::Unsupported(format!("the model's output is a {own}"))),
        }
    }

    /// The model that is called.
    pub fn model(&self) -> SharedModel {
        self.model.clone()
    }

    pub(crate) fn decision(&self) -> Option<SharedModel> {
        self.decision.clone()
    }

    /// What that model returns.
    pub fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    /// What is applied to those outputs before they are explained.
    pub fn link(&self) -> Link {
        self.link
    }

    /// The unit of the explanations.
    pub fn scale(&self) -> Scale {
        if self.link == Link::Logit { Scale::LogOdds } else { self.outputs().scale() }
    }

    /// The trees that the model is made of.
    pub fn trees(&self) -> Option<&TreeEnsemble> {
        self.trees.as_ref()
    }

    /// Those trees, if what is explained is their sum, with no link.
    pub fn sum_of_trees(&self) -> Option<&TreeEnsemble> {
        self.trees().filter(|trees| trees.link() == TreeLink::Identity)
    }
}

/// The class to which a model gives the highest score.
struct Winner {
    scores: SharedModel,
    outputs: Outputs,
}

impl Model for Winner {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let scores = construct::scores(self.scores.outputs(), self.scores.predict(rows)?, rows)?;
        let labels = scores.map_axis(Axis(1), |row| argmax(row.iter().copied()) as f64);
        Ok(labels.insert_axis(Axis(1)))
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        self.scores.as_sync().map(|_| self as _)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.scores.check_schema(schema)
    }
}
