//! How much a model relies on each feature, alone and together with others.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{FeatureMeasure, Measure, Scope};

/// How far a model's answer for a row is from the row's true label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Loss {
    /// Minus the natural logarithm of the true class's probability.
    LogLoss,
    /// 1 for a wrong decision, and 0 for a right one.
    ErrorRate,
    /// The square of the error. For probabilities it is the Brier score.
    SquaredError,
    /// The size of the error.
    AbsoluteError,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::LogLoss => "log loss",
            Self::ErrorRate => "error rate",
            Self::SquaredError => "mean squared error",
            Self::AbsoluteError => "mean absolute error",
        })
    }
}

plain_data! {
    /// Permutation importance: how much the loss rises when rows get one feature from other rows.
    pub struct Importance {
        /// The loss.
        pub loss: Loss,
        /// The model's mean loss on the rows as they are.
        pub model_loss: Measure,
        /// The mean loss of the best answer that is the same for every row.
        pub constant_loss: Measure,
        /// Each feature's rise in mean loss, the largest first.
        pub features: Vec<FeatureMeasure>,
        /// What it rests on.
        pub scope: Scope,
    }

    /// How much features move the output, and how much of that depends on other features.
    ///
    /// Every figure is a root mean square in the unit of the output. With several outputs the mean is
    /// over them too.
    pub struct InteractionStrength {
        /// Every feature, the one with the largest total first.
        pub features: Vec<FeatureStrength>,
        /// The pairs among the features that interact most, the strongest first.
        pub pairs: Vec<PairStrength>,
        /// What it rests on.
        pub scope: Scope,
    }

    /// One feature of an [`InteractionStrength`].
    pub struct FeatureStrength {
        /// The feature's name.
        pub feature: Arc<str>,
        /// How much the output varies with it. For independent features, its square is the variance
        /// of every term of the model that has the feature.
        pub total: Measure,
        /// The same for the terms that have another feature too. It is 0 if the feature's effect is
        /// the same for every row.
        pub interacting: Measure,
    }

    /// Two features of an [`InteractionStrength`].
    pub struct PairStrength {
        /// Their names.
        pub features: [Arc<str>; 2],
        /// How much the effect of one depends on the other. For independent features, its square is
        /// the variance of every term of the model that has both.
        pub strength: Measure,
    }
}
