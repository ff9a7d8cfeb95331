//! What a model's answers mean.

use std::{fmt, sync::Arc};

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result, Schema, internal::settings::out_of_range, internal::text::named_cells,
    schema::first_repeat,
};

/// How far a probability may lie outside 0 to 1, and a row of them from a sum of 1. It allows for
/// 32-bit arithmetic and for services that round.
const PROBABILITY_SLACK: f64 = 1e-2;

/// How an error says that an answer is NaN or infinite.
pub(crate) const NOT_FINITE: &str = "which is not a finite number";

/// Error bars take fourth powers of outputs, which must not overflow.
const LARGEST_SCORE: f64 = 1e60;

/// The unit of a model's output, and so of the numbers in an explanation of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scale {
    /// 1 where the class is predicted, and 0 elsewhere.
    Label,
    /// A class's probability.
    Probability,
    /// A raw score, before the model's own link function.
    Margin,
    /// The logit of a class's probability.
    LogOdds,
    /// A regression's own unit.
    Value,
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Label => "label",
            Self::Probability => "probability",
            Self::Margin => "margin",
            Self::LogOdds => "log-odds",
            Self::Value => "value",
        })
    }
}

/// The scale on which a probability is explained.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Link {
    /// The model's own output.
    #[default]
    Identity,
    /// Log-odds. Each probability is turned into its logit before any averaging, so a logistic
    /// model gets the values of its margin. (The `shap` package averages first.)
    ///
    /// Probabilities are clipped to between 1e-7 and 1 − 1e-7, and an explanation that rests on a
    /// clipped one has a [`Clipped`](crate::WarningKind::Clipped) warning.
    Logit,
}

/// The names and the scale of what a model returns.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outputs {
    scale: Scale,
    names: Vec<Arc<str>>,
}

impl Outputs {
    /// A classifier that returns one column: the index of the predicted class.
    pub fn labels(classes: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self::new(Scale::Label, classes)
    }

    /// A classifier that returns a probability for each class. With two classes it may return the
    /// second's alone.
    pub fn probabilities(classes: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self::new(Scale::Probability, classes)
    }

    /// A classifier that returns a score for each class, the highest winning. With two classes it
    /// may return the second's alone, which wins above 0.
    pub fn margins(classes: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self::new(Scale::Margin, classes)
    }

    /// A model that returns one number.
    pub fn regression(name: impl AsRef<str>) -> Self {
        Self::values([name])
    }

    /// A model that returns several unrelated numbers.
    pub fn values(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self::new(Scale::Value, names)
    }

    fn new(scale: Scale, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { scale, names: names.into_iter().map(|name| name.as_ref().into()).collect() }
    }

    /// The unit of every output.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// The classes, or the regression's outputs.
    pub fn names(&self) -> &[Arc<str>] {
        &self.names
    }

    /// Whether the outputs are classes.
    pub fn is_classifier(&self) -> bool {
        self.scale != Scale::Value
    }

    /// The position of the output with this name.
    ///
    /// # Errors
    /// If there is none. The message lists the names.
    pub fn index_of(&self, name: &str) -> Result<usize> {
        self.find("output", name)
    }

    /// The same, with an error about this `setting`.
    pub(crate) fn find(&self, setting: &'static str, name: &str) -> Result<usize> {
        let index = self.names.iter().position(|known| &**known == name);
        let allowed = || format!("one of {:?}", self.names);
        index.ok_or_else(|| out_of_range(setting, format!("{name:?}"), allowed()))
    }

    /// The outputs of the margins that a link turns into these.
    pub(crate) fn before_link(&self) -> Self {
        if self.is_classifier() {
            return Self::margins(&self.names);
        }
        // The margin scale declares classes, so the name has to say that the unit is another.
        Self::values(self.names.iter().map(|name| format!("{name} (margin)")))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let least = if self.is_classifier() { 2 } else { 1 };
        if self.names.len() < least {
            let allowed = format!("at least {least}");
            return Err(out_of_range("the number of outputs", self.names.len(), allowed));
        }
        match first_repeat(self.names.iter().map(|name| &**name)) {
            Some(name) => Err(Error::Schema(format!("two outputs are named {name:?}"))),
            None => Ok(()),
        }
    }

    /// Checks a model's answer for these `inputs` and gives it one column per output. With their
    /// `schema`, the error for an answer that is not finite spells out the input that got it.
    pub(crate) fn to_scores(
        &self,
        answer: Array2<f64>,
        inputs: ArrayView2<'_, f64>,
        schema: Option<&Schema>,
    ) -> Result<Array2<f64>> {
        let fault = |cause: String| Err(Error::ModelOutput(cause));
        let (rows, outputs, columns) = (inputs.nrows(), self.names.len(), answer.ncols());
        if answer.nrows() != rows {
            return fault(format!("{} rows for {rows} inputs", answer.nrows()));
        }
        if let Some(score) = answer.iter().find(|score| !score.is_finite()) {
            let row = answer.rows().into_iter().position(|row| row.iter().any(|s| !s.is_finite()));
            let hint = if row.is_some_and(|row| inputs.row(row).iter().any(|cell| cell.is_nan())) {
                ", for an input with a missing value"
            } else {
                ""
            };
            let input = row.zip(schema).map(|(row, schema)| {
                format!("; the input was {}", named_cells(schema, inputs.row(row)))
            });
            let input = input.unwrap_or_default();
            return fault(format!("{score}, {NOT_FINITE}{hint}{input}"));
        }
        if let Some(score) = answer.iter().find(|score| score.abs() > LARGEST_SCORE) {
            return fault(format!("{score:e}, which is past the limit of {LARGEST_SCORE:e}"));
        }
        if self.scale == Scale::Probability {
            let range = -PROBABILITY_SLACK..=1.0 + PROBABILITY_SLACK;
            if let Some(score) = answer.iter().find(|score| !range.contains(score)) {
                return fault(format!("{score}, but is declared to return probabilities"));
            }
        }
        let expand = |score: &dyn Fn(f64, usize) -> f64| {
            Ok(Array2::from_shape_fn((rows, outputs), |(row, class)| {
                score(answer[[row, 0]], class)
            }))
        };
        match self.scale {
            Scale::Label if columns != 1 => {
                fault(format!("{columns} columns, but is declared to return one of labels"))
            }
            Scale::Label => {
                let is_class = |x: f64| x.fract() == 0.0 && (0.0..outputs as f64).contains(&x);
                match answer.iter().find(|&&label| !is_class(label)) {
                    Some(label) => fault(format!(
                        "{label}, but is declared to return labels, which are class indices from \
                         0 to {}",
                        outputs - 1
                    )),
                    None => expand(&|label, class| f64::from(label == class as f64)),
                }
            }
            Scale::Probability if (columns, outputs) == (1, 2) => expand(&|p, c| [1.0 - p, p][c]),
            Scale::Margin if (columns, outputs) == (1, 2) => expand(&|m, class| [-m, m][class]),
            _ if columns != outputs => fault(format!("{columns} columns for {outputs} outputs")),
            Scale::Probability => {
                let sums = answer.sum_axis(Axis(1));
                match sums.iter().find(|&&sum| (sum - 1.0).abs() > PROBABILITY_SLACK) {
                    Some(sum) => fault(format!("class probabilities that sum to {sum}, not 1")),
                    None => Ok(answer),
                }
            }
            _ => Ok(answer),
        }
    }
}

/// The output that an explanation is about.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// The second of two classes, each row's predicted class of more, or a regression's first
    /// output.
    #[default]
    Auto,
    /// Each row's predicted class.
    Predicted,
    /// The class or output with this name.
    Named(String),
}

macro_rules! strings_are_targets {
    ($($string:ty),*) => {$(
        impl From<$string> for Target {
            fn from(name: $string) -> Self {
                Self::Named(name.to_string())
            }
        }
    )*};
}

strings_are_targets!(&str, String, &String, Arc<str>, &Arc<str>);

impl Target {
    /// The output's index, or `None` where it is each row's predicted class.
    pub(crate) fn resolve(&self, outputs: &Outputs) -> Result<Option<usize>> {
        match self {
            Self::Named(name) => outputs.find("target", name).map(Some),
            Self::Auto if !outputs.is_classifier() => Ok(Some(0)),
            Self::Auto if outputs.names.len() == 2 => Ok(Some(1)),
            Self::Predicted if !outputs.is_classifier() => {
                Err(Error::Unsupported("a regression has no predicted class to explain".into()))
            }
            Self::Auto | Self::Predicted => Ok(None),
        }
    }
}
