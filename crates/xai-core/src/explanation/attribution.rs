//! A prediction shared out among features.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    AsRow, Error, Result, Run, Scale, Schema, Table, Value, Warning, internal::settings::require,
};

/// How much each feature moved one output of one row away from a base value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attribution {
    /// The class or regression output that is explained.
    pub output: Arc<str>,
    /// The unit of `prediction`, `base` and every attribution.
    pub scale: Scale,
    /// The model's output for the row.
    pub prediction: f64,
    /// What the attributions are added to: for SHAP, the mean output over the reference data.
    pub base: f64,
    /// Every feature, in the schema's order.
    pub features: Vec<FeatureAttribution>,
    /// Method, settings, cost and warnings.
    #[serde(flatten)]
    pub run: Run,
}

/// One feature's share of a prediction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FeatureAttribution {
    /// The column's or group's name.
    pub name: Arc<str>,
    /// Its value in the row.
    pub value: Value,
    /// Its share. Positive raises the output.
    pub attribution: f64,
    /// The share's standard error, or `None` if that is not known. It is also 0 where sampling saw
    /// no variation at all: only [`Stop::Exact`](crate::Stop::Exact) proves a value exact.
    pub std_error: Option<f64>,
    /// Half the width of its 95% interval.
    pub margin_of_error: Option<f64>,
    /// Where it stands in an explained text or image, as ranges of bytes or of pixels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Range<usize>>,
    /// The weighted median of the feature among the reference rows, by which a reason calls its value
    /// high or low. The command line and Python store it with the Shapley values of a column of numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_median: Option<f64>,
}

impl FeatureAttribution {
    /// The 95% interval of the share, if the method gives one.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.margin_of_error.map(|margin| (self.attribution - margin, self.attribution + margin))
    }
}

impl Attribution {
    /// Wraps one number per feature of `schema`, such as another tool's result, to be scored or
    /// drawn. The prediction is taken to be `base` plus their sum.
    ///
    /// # Errors
    /// If `row` does not fit the schema, or there is not one finite number per feature.
    pub fn new(
        schema: &Schema,
        row: impl AsRow,
        output: &str,
        scale: Scale,
        base: f64,
        attributions: &[f64],
    ) -> Result<Self> {
        let table = Table::from_rows(schema.clone(), [row])?;
        let (found, features) = (attributions.len(), schema.features().len());
        require(found == features, "the number of attributions", found, features)?;
        let mut new =
            Self::zeroed(schema, &table.row(0), output.into(), scale, Run::new("external"));
        new.features.iter_mut().zip(attributions).for_each(|(f, &share)| f.attribution = share);
        new.base = base;
        new.prediction = base + attributions.iter().sum::<f64>();
        new.check_finite().map(|()| new)
    }

    pub(crate) fn zeroed(
        schema: &Schema,
        row: &[f64],
        output: Arc<str>,
        scale: Scale,
        run: Run,
    ) -> Self {
        let features = schema.features().iter().map(|feature| FeatureAttribution {
            name: feature.name.clone(),
            value: schema.feature_value(feature, row),
            attribution: 0.0,
            std_error: None,
            margin_of_error: None,
            spans: Vec::new(),
            reference_median: None,
        });
        Self { output, scale, prediction: 0.0, base: 0.0, features: features.collect(), run }
    }

    pub(crate) fn check_finite(&self) -> Result<()> {
        let mut numbers = (self.features.iter())
            .flat_map(|f| [Some(f.attribution), f.std_error, f.margin_of_error])
            .flatten()
            .chain([self.base, self.prediction]);
        if numbers.all(f64::is_finite) {
            return Ok(());
        }
        Err(Error::Numeric(format!(
            "the attribution of {:?} is not finite; are the inputs or outputs too large?",
            self.output
        )))
    }

    /// What to know before relying on it.
    pub fn warnings(&self) -> &[Warning] {
        &self.run.warnings
    }

    /// The attributions alone, in the schema's order.
    pub fn values(&self) -> Vec<f64> {
        self.features.iter().map(|feature| feature.attribution).collect()
    }

    /// The features from the largest absolute attribution down; ties keep the schema's order.
    pub fn ranked(&self) -> Vec<&FeatureAttribution> {
        let mut ranked: Vec<_> = self.features.iter().collect();
        ranked.sort_by(|a, b| b.attribution.abs().total_cmp(&a.attribution.abs()));
        ranked
    }
}
