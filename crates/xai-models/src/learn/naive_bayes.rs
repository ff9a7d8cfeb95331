//! Naive Bayes: smartcore estimates the parameters, and Bayes' rule gives the probabilities.

use ndarray::{Array2, ArrayView2};
use smartcore::naive_bayes::{
    bernoulli::{BernoulliNB, BernoulliNBParameters},
    gaussian::GaussianNB,
};
use xai_core::{
    Model, ModelError, Result, Table, TreeLink,
    internal::settings::{require, require_between},
};

use super::{
    adapter::{failed, matrix},
    signature::{Signature, declared_by_signature},
    standardise::Standardised,
    training::Training,
};

/// A classifier that takes the columns to be independent within each class. A class's prior is its
/// share of the training rows.
#[derive(Debug, Clone)]
pub struct NaiveBayes {
    signature: Signature,
    /// For each class, the log prior plus whatever of the log likelihood is the same for all rows.
    offsets: Vec<f64>,
    likelihood: Likelihood,
}

/// Parameters by class, then by column.
#[derive(Debug, Clone)]
enum Likelihood {
    /// The log probabilities of a 0 and of a 1.
    Bernoulli { threshold: f64, logs: Vec<[f64; 2]> },
    /// A mean, and half the reciprocal of a variance.
    Gaussian(Vec<(f64, f64)>),
}

impl NaiveBayes {
    /// The settings of a model of bits: a cell above a threshold is a 1, and any other a 0.
    pub fn bernoulli() -> BernoulliBuilder {
        BernoulliBuilder::default()
    }

    /// The settings of a model of normally distributed columns.
    pub fn gaussian() -> GaussianBuilder {
        GaussianBuilder::default()
    }

    fn log_likelihood(&self, class: usize, row: &[f64]) -> f64 {
        let start = class * row.len();
        match &self.likelihood {
            Likelihood::Bernoulli { threshold, logs } => (row.iter().zip(&logs[start..]))
                .map(|(cell, logs)| logs[usize::from(cell > threshold)])
                .sum(),
            Likelihood::Gaussian(bells) => (row.iter().zip(&bells[start..]))
                .map(|(cell, (mean, sharpness))| -(cell - mean) * (cell - mean) * sharpness)
                .sum(),
        }
    }
}

impl Model for NaiveBayes {
    declared_by_signature!();

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        self.signature.predict_each(rows, |row, scores| {
            for (class, score) in scores.iter_mut().enumerate() {
                *score = self.offsets[class] + self.log_likelihood(class, row);
            }
            TreeLink::Softmax.apply(scores);
        })
    }
}

/// The settings of a Bernoulli [`NaiveBayes`].
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct BernoulliBuilder {
    threshold: f64,
    smoothing: f64,
}

impl Default for BernoulliBuilder {
    fn default() -> Self {
        Self { threshold: 0.5, smoothing: 1.0 }
    }
}

impl BernoulliBuilder {
    /// Cells above this are ones, in training and in prediction. Default 0.5.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.threshold = threshold;
        self
    }

    /// What is added to each count of ones and of zeros. From 1e-10 to 1e10; default 1.
    pub fn smoothing(mut self, count: f64) -> Self {
        self.smoothing = count;
        self
    }

    /// Fits to `table`, each of whose rows has a label that is an index into `classes`.
    ///
    /// # Errors
    /// As [`NearestNeighboursBuilder::fit`](crate::NearestNeighboursBuilder::fit).
    pub fn fit(
        &self,
        table: &Table,
        labels: &[usize],
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<NaiveBayes> {
        let Self { threshold, smoothing } = *self;
        require(threshold.is_finite(), "threshold", threshold, "a finite number")?;
        require_between("smoothing", smoothing, 1e-10, 1e10)?;
        let signature = Training::new(table, labels, classes)?.numeric_signature("naive Bayes")?;
        let settings = BernoulliNBParameters::default().with_binarize(threshold);
        let fitted = BernoulliNB::fit(&matrix(table.values())?, &labels.to_vec(), settings);
        let fitted = fitted.map_err(failed)?;

        let (mut offsets, mut logs) = (Vec::new(), Vec::new());
        for (&rows, ones) in fitted.class_count().iter().zip(fitted.feature_count()) {
            // From counts, because 1 − p loses a rare zero's probability to rounding.
            let log = |count| ((count as f64 + smoothing) / (rows as f64 + 2.0 * smoothing)).ln();
            logs.extend(ones.iter().map(|&ones| [log(rows - ones), log(ones)]));
            offsets.push((rows as f64).ln());
        }
        Ok(NaiveBayes { signature, offsets, likelihood: Likelihood::Bernoulli { threshold, logs } })
    }
}

/// The settings of a Gaussian [`NaiveBayes`].
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct GaussianBuilder {
    smoothing: f64,
}

impl Default for GaussianBuilder {
    fn default() -> Self {
        Self { smoothing: 1e-9 }
    }
}

impl GaussianBuilder {
    /// The share of a column's variance that is added to its variance within each class, so that
    /// none is 0. From 1e-12 to 1; default 1e-9.
    ///
    /// scikit-learn adds a share of the *largest* column's variance, which makes its answers
    /// depend on the columns' units.
    pub fn smoothing(mut self, share: f64) -> Self {
        self.smoothing = share;
        self
    }

    /// Fits to `table`, each of whose rows has a label that is an index into `classes`. A column
    /// that is constant has no effect.
    ///
    /// # Errors
    /// As [`NearestNeighboursBuilder::fit`](crate::NearestNeighboursBuilder::fit).
    pub fn fit(
        &self,
        table: &Table,
        labels: &[usize],
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<NaiveBayes> {
        require_between("smoothing", self.smoothing, 1e-12, 1.0)?;
        let signature = Training::new(table, labels, classes)?.numeric_signature("naive Bayes")?;
        let Standardised { values, means, spreads } = Standardised::new(table);
        let fitted = GaussianNB::fit(&matrix(values.view())?, &labels.to_vec(), Default::default());
        let fitted = fitted.map_err(failed)?;

        let (mut offsets, mut bells) = (Vec::new(), Vec::new());
        for (class, &rows) in fitted.class_count().iter().enumerate() {
            let mut offset = (rows as f64).ln();
            for (column, (mean, &spread)) in means.iter().zip(&spreads).enumerate() {
                let variance = fitted.var()[class][column].max(0.0) + self.smoothing;
                let sharpness = if spread > 0.0 { 0.5 / variance / spread / spread } else { 0.0 };
                bells.push((mean + spread * fitted.theta()[class][column], sharpness));
                offset -= 0.5 * variance.ln();
            }
            offsets.push(offset);
        }
        Ok(NaiveBayes { signature, offsets, likelihood: Likelihood::Gaussian(bells) })
    }
}
