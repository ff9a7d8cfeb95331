//! The least change to a row that gets another answer from the model.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Decision, Error, Result, Row, Run, Scale, Table, Value, Warning,
    internal::text::{printable, short_value},
};

/// What would have to change for a row to get the wanted class, or a value in the wanted range.
///
/// Read [`Counterfactual::status`] first. An answer describes the model, and is no promise about
/// what happens to a person who makes the change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counterfactual {
    /// The wanted class, or the regression's output.
    pub output: Arc<str>,
    /// The unit of `prediction`, here and in the answers.
    pub scale: Scale,
    /// For a regression, the lowest and the highest wanted value. An end that is `None` is open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_range: Option<[Option<f64>; 2]>,
    /// The class that a classifier gives to the row as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<Arc<str>>,
    /// The model's score of `output` for the row as it is.
    pub prediction: f64,
    /// The name and the value of each of the row's features.
    pub features: Vec<(Arc<str>, Value)>,
    /// Whether there is an answer, and whether it is proved to be the cheapest.
    pub status: ChangeStatus,
    /// No allowed change that costs less than this works. It is `None` where nothing was proved,
    /// and where no change works at all.
    pub lower_bound: Option<f64>,
    /// The changes that work, the cheapest first. The model has confirmed each of them.
    pub answers: Vec<ChangeSet>,
    /// Method, settings, cost and warnings.
    #[serde(flatten)]
    pub run: Run,
}

impl Counterfactual {
    /// The cheapest answer, if there is one.
    pub fn best(&self) -> Option<&ChangeSet> {
        self.answers.first()
    }

    /// What to know before relying on it.
    pub fn warnings(&self) -> &[Warning] {
        &self.run.warnings
    }

    /// What is wanted, in words: `approved`, or `price from 10 to 20`.
    #[doc(hidden)]
    pub fn wanted(&self) -> String {
        let output = printable(&self.output);
        match self.target_range.map(|ends| ends.map(|end| end.map(Value::from))) {
            Some([Some(low), Some(high)]) => format!("{output} from {low} to {high}"),
            Some([Some(low), None]) => format!("{output} of at least {low}"),
            Some([None, Some(high)]) => format!("{output} of at most {high}"),
            Some([None, None]) | None => output.into(),
        }
    }
}

/// What is known about the least change to a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeStatus {
    /// The first answer is proved to be the cheapest that the constraints allow.
    Optimal,
    /// The first answer works, but a cheaper one may exist.
    Found,
    /// It is proved that no change within the constraints works.
    Impossible,
    /// The budget ran out with no answer. One may still exist.
    NotFound,
    /// The row gets what is wanted as it is.
    NoChangeNeeded,
}

impl fmt::Display for ChangeStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Optimal => "optimal",
            Self::Found => "found",
            Self::Impossible => "impossible",
            Self::NotFound => "not found",
            Self::NoChangeNeeded => "no change needed",
        })
    }
}

/// Changes that together get the wanted answer. Without any one of them, they would not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangeSet {
    /// The changes, the costliest first.
    pub changes: Vec<Change>,
    /// The sum of their costs.
    pub cost: f64,
    /// The model's score of the wanted output for the changed row.
    pub prediction: f64,
    /// The changed row's decision, if the model has a cut-off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// How the changed row is unlike every reference row, if it is. The model has then been asked
    /// about a kind of row that it may never have seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unusual: Option<String>,
    /// The name and the new value of each column that changes.
    pub values: Vec<(Arc<str>, Value)>,
}

impl ChangeSet {
    /// The `row` with these changes made, as a table of one row.
    ///
    /// # Errors
    /// If the row lacks a column that changes, or that column cannot hold its new value.
    pub fn applied_to(&self, row: Row<'_>) -> Result<Table> {
        let mut cells = row.to_vec();
        for (name, value) in &self.values {
            let index = row.schema().index_of(name)?;
            let column = &row.schema().columns()[index];
            let cell = match (value, column.levels(), column.time_kind()) {
                (Value::Text(text), Some(levels), _) => {
                    levels.iter().position(|level| level == text).map(|level| level as f64)
                }
                (Value::Text(text), _, Some(kind)) => kind.read(text).map(|time| time as f64),
                (_, None, None) => value.as_cell(),
                _ => None,
            };
            let unfit = || Error::Schema(format!("column {name:?} cannot hold {value}"));
            cells[index] = cell.ok_or_else(unfit)?;
        }
        Table::from_rows(row.schema().clone(), [cells])
    }
}

impl fmt::Display for ChangeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Vec::from_iter(self.changes.iter().map(Change::to_string)).join("; "))
    }
}

/// One value that is replaced.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The name of the column, or of a group of one-hot columns.
    pub feature: Arc<str>,
    /// The name of the group that the column moves with, if it is in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Arc<str>>,
    /// The row's own value.
    pub from: Value,
    /// The new value. The model was asked about exactly this.
    pub to: Value,
    /// The size of the change over the feature's scale. Another level has the size 1.
    pub cost: f64,
}

impl Change {
    /// The row's own value for people. It is cut short only where the change is still plain to see.
    pub(crate) fn shown_start(&self) -> String {
        let short = short_value(&self.from);
        match (&self.from, &self.to, short.parse::<f64>()) {
            (Value::Number(from), Value::Number(to), Ok(cut))
                if (cut - from).abs() > 0.01 * (to - from).abs() =>
            {
                self.from.to_string()
            }
            _ => short,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}: {} → {}", printable(&self.feature), self.shown_start(), self.to))
    }
}
