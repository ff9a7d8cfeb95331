//! A number with its interval, and what that interval is over.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Run, Scale};

plain_data! {
    /// A number with its 95% interval.
    #[derive(Copy)]
    pub struct Measure {
        /// The number.
        pub value: f64,
        /// The ends of its interval, which both equal the value if that is exact. It is `None` if
        /// the error is unknown, as it is for a mean of one row.
        pub interval: Option<(f64, f64)>,
    }

    /// A number that belongs to one feature.
    pub struct FeatureMeasure {
        /// The feature's name.
        pub feature: Arc<str>,
        /// The number.
        pub measure: Measure,
    }

    /// What a finding is about, and what it rests on.
    pub struct Scope {
        /// The classes or outputs that it has figures for.
        pub outputs: Vec<Arc<str>>,
        /// The unit of the model's outputs.
        pub scale: Scale,
        /// The rows of the data, without those of weight 0.
        pub rows: u64,
        /// The rows that its figures were measured on. They are a random sample if they are fewer.
        pub rows_used: u64,
        /// The source of error that its intervals allow for.
        pub interval_over: IntervalOver,
        /// Method, settings, cost and warnings.
        pub run: Run,
    }
}

impl Measure {
    /// A number that has no error.
    pub fn exact(value: f64) -> Self {
        Self { value, interval: Some((value, value)) }
    }
}

/// The source of error that a finding's 95% intervals allow for. The model is always held fixed, so
/// none of them says how a refitted model would differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IntervalOver {
    /// None: the figures are exact for the rows of the data.
    Nothing,
    /// Which rows of the data were sampled. An interval is for the figure on all of them.
    ChoiceOfRows,
    /// Which rows happen to be in the data, and any sampling from them. An interval is for the figure
    /// on the population that the rows were drawn from.
    Population,
    /// The same, and also which rows lent their values to which.
    PopulationAndShuffles,
    /// The model is random, so the intervals are withheld.
    Withheld,
}

impl IntervalOver {
    /// What the intervals mean, as a sentence.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Nothing => "The figures are exact for these rows.",
            Self::ChoiceOfRows => {
                "Each 95% interval allows for which rows were sampled, and is for the figure on all \
                 the rows."
            }
            Self::Population => {
                "Each 95% interval allows for which rows happen to be in the data, and is for the \
                 population that they come from."
            }
            Self::PopulationAndShuffles => {
                "Each 95% interval allows for which rows happen to be in the data and for the \
                 shuffling, and is for the population that the rows come from."
            }
            Self::Withheld => "The model is random, so the figures have no intervals.",
        }
    }
}
