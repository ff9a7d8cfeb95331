//! The kinds of explanation, in enums that the other xai crates can match without a wildcard.
//!
//! The public enums are `#[non_exhaustive]`, so that a release can add a kind. These are not, so
//! the compiler names each place that has yet to handle the new one.

use crate::{
    AdditiveSurrogate, Anchor, Attribution, Counterfactual, Explanation, LinearSurrogate,
    Surrogate, SurrogateModel, TreeSurrogate,
};

/// An [`Explanation`].
#[derive(Debug, Clone, Copy)]
pub enum Kind<'a> {
    /// From SHAP.
    Attribution(&'a Attribution),
    /// From LIME.
    Surrogate(&'a Surrogate),
    /// From Anchors.
    Anchor(&'a Anchor),
    /// From the search for a change that gets another answer.
    Counterfactual(&'a Counterfactual),
}

impl<'a> Kind<'a> {
    /// The kind of `explanation`.
    pub fn of(explanation: &'a Explanation) -> Self {
        match explanation {
            Explanation::Attribution(shares) => Self::Attribution(shares),
            Explanation::Surrogate(surrogate) => Self::Surrogate(surrogate),
            Explanation::Anchor(anchor) => Self::Anchor(anchor),
            Explanation::Counterfactual(found) => Self::Counterfactual(found),
        }
    }

    /// The name of the class or output that is explained.
    pub fn output(self) -> &'a str {
        match self {
            Self::Attribution(shares) => &shares.output,
            Self::Surrogate(surrogate) => &surrogate.attribution.output,
            Self::Anchor(anchor) => &anchor.label,
            Self::Counterfactual(found) => &found.output,
        }
    }
}

/// A [`SurrogateModel`].
#[derive(Debug, Clone, Copy)]
pub enum Family<'a> {
    /// An intercept and a weight per feature.
    Linear(&'a LinearSurrogate),
    /// A regression tree.
    Tree(&'a TreeSurrogate),
    /// An intercept and a curve per feature.
    Additive(&'a AdditiveSurrogate),
}

impl<'a> Family<'a> {
    /// The family of `surrogate`.
    pub fn of(surrogate: &'a Surrogate) -> Self {
        match &surrogate.model {
            SurrogateModel::Linear(line) => Self::Linear(line),
            SurrogateModel::Tree(tree) => Self::Tree(tree),
            SurrogateModel::Additive(additive) => Self::Additive(additive),
        }
    }
}
