//! A fitted regression's weights as plain data: `xai-models` produces them, and `xai-report` draws
//! them.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Error, Result, Scale, Warning, internal::text::printable};

/// The weights of a linear or logistic regression, each with its uncertainty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coefficients {
    /// The regression's output, or the class whose odds are modelled.
    pub output: Arc<str>,
    /// [`Scale::Value`] for a linear regression, and [`Scale::LogOdds`] for a logistic one.
    pub scale: Scale,
    /// The confidence of each interval on its own, such as 0.95.
    pub confidence: f64,
    /// The number of training rows.
    pub rows: usize,
    /// The output where every number is 0 and every category is at its reference level.
    pub intercept: Estimate,
    /// One for each numeric column and each level but the reference, in the table's order.
    pub terms: Vec<Coefficient>,
    /// What to know before relying on them.
    pub warnings: Vec<Warning>,
}

/// The weight of one unit of a column, or of one level against the reference level. `Display`
/// gives its name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coefficient {
    /// The column's name.
    pub column: Arc<str>,
    /// For a category: the level, and the reference level that it is compared with.
    pub levels: Option<(Arc<str>, Arc<str>)>,
    /// The change in the output, with the other columns held.
    pub weight: Estimate,
}

/// A number that was estimated from a sample.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate.
    pub value: f64,
    /// Its standard error.
    pub std_error: f64,
    /// The ends of its confidence interval.
    pub interval: (f64, f64),
    /// The two-sided p-value of the hypothesis that it is 0.
    pub p_value: f64,
}

/// The factor by which one unit, or one level, multiplies the odds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OddsRatio {
    /// The factor.
    pub ratio: f64,
    /// The ends of its confidence interval.
    pub interval: (f64, f64),
}

impl Estimate {
    /// An estimate whose interval reaches `reach` standard errors to each side.
    pub fn new(value: f64, std_error: f64, reach: f64, p_value: f64) -> Self {
        let interval = (value - reach * std_error, value + reach * std_error);
        Self { value, std_error, interval, p_value }
    }

    /// The value over its standard error: t in a linear regression, and z in a logistic one.
    pub fn statistic(&self) -> f64 {
        self.value / self.std_error
    }
}

impl Coefficient {
    /// The weight of `column` or, with `levels`, of one of its levels against another.
    pub fn new(column: &str, levels: Option<(&str, &str)>, weight: Estimate) -> Self {
        let levels = levels.map(|(level, reference)| (level.into(), reference.into()));
        Self { column: column.into(), levels, weight }
    }

    /// The absolute t or z statistic. It does not depend on the column's unit.
    pub fn importance(&self) -> f64 {
        self.weight.statistic().abs()
    }
}

impl fmt::Display for Coefficient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = &self.column;
        f.pad(&printable(&match &self.levels {
            Some((level, reference)) => format!("{column} = {level} (against {reference})"),
            None => column.to_string(),
        }))
    }
}

impl Coefficients {
    /// Coefficients without warnings, such as another tool's, to be drawn.
    pub fn new(
        output: &str,
        scale: Scale,
        confidence: f64,
        rows: usize,
        intercept: Estimate,
        terms: Vec<Coefficient>,
    ) -> Self {
        Self {
            output: output.into(),
            scale,
            confidence,
            rows,
            intercept,
            terms,
            warnings: Vec::new(),
        }
    }

    /// The terms from the most important down; ties keep the table's order.
    pub fn ranked(&self) -> Vec<&Coefficient> {
        let mut ranked: Vec<_> = self.terms.iter().collect();
        ranked.sort_by(|a, b| b.importance().total_cmp(&a.importance()));
        ranked
    }

    /// The odds ratio of each of [`Coefficients::terms`].
    ///
    /// # Errors
    /// If the regression is not logistic, or a ratio is beyond the range of `f64`.
    pub fn odds_ratios(&self) -> Result<Vec<OddsRatio>> {
        if self.scale != Scale::LogOdds {
            return Err(Error::Unsupported("only a logistic regression has odds ratios".into()));
        }
        let ratio_of = |term: &Coefficient| {
            let Estimate { value, interval, .. } = term.weight;
            let [ratio, low, high] = [value, interval.0, interval.1].map(f64::exp);
            if [ratio, low, high].iter().all(|x| x.is_normal()) {
                return Ok(OddsRatio { ratio, interval: (low, high) });
            }
            Err(Error::Numeric(format!(
                "the odds ratio for one unit of {:?} is out of range; give it in a smaller unit",
                term.column
            )))
        };
        self.terms.iter().map(ratio_of).collect()
    }
}
