//! The simulated choice between two models (section 1.5.3.3 of Skluzáček, 2020).

use rand::{RngExt, seq::SliceRandom};
use serde::{Deserialize, Serialize};
use xai_core::{
    Column, Explanation, Model, Result, Table,
    internal::{
        random::{Stream, StreamKey},
        settings::{require, require_between},
        weights::{self, counted, counted_positions},
    },
    predict,
};

use crate::{leading::top_features, pairing::require_one_each, widening::append_columns};

/// The spurious features are set in this share of rows, and in twice it of class 1 until the test.
const SPURIOUS_RATE: f64 = 0.1;

/// Whether explanations help to pick the better of two models that validation cannot tell apart.
///
/// After Ribeiro, Singh and Guestrin (2016). The rows are split into equal training, validation
/// and test parts. Spurious bits are added that go with class 1 in the first two parts but not in
/// the last. Models are fitted until two agree on validation and differ on the test. A simulated
/// user, who knows the spurious bits, then sees explanations of random validation rows and picks
/// the model with fewer that use one.
///
/// | setting | default | range |
/// |---|---|---|
/// | [`spurious_features`](Self::spurious_features) | 10 | 1 to 1,000 |
/// | [`validation_gap`](Self::validation_gap) | 0.001 | 0 to 1 |
/// | [`test_gap`](Self::test_gap) | 0.05 | 0.001 to 1 |
/// | [`max_models`](Self::max_models) | 200 | 2 to 10,000 |
/// | [`rows_shown`](Self::rows_shown) | 30 | 1 to a third of the rows |
/// | [`features_shown`](Self::features_shown) | 3 | at least 1 |
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct ModelSelection {
    seed: u64,
    spurious_features: usize,
    validation_gap: f64,
    test_gap: f64,
    max_models: usize,
    rows_shown: usize,
    features_shown: usize,
}

/// One simulated choice. Each pair is for the better model, then the worse.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SelectionTrial {
    /// The models' accuracies on validation.
    pub validation_accuracies: [f64; 2],
    /// Their accuracies on the test.
    pub test_accuracies: [f64; 2],
    /// After 1, 2, 3… explanations of each: 1 if the better model is picked, 0 if the worse, and
    /// ½ on a tie. Average it over seeds.
    pub picked_better: Vec<f64>,
}

impl Default for ModelSelection {
    fn default() -> Self {
        Self {
            seed: 0,
            spurious_features: 10,
            validation_gap: 0.001,
            test_gap: 0.05,
            max_models: 200,
            rows_shown: 30,
            features_shown: 3,
        }
    }
}

struct Part {
    rows: Table,
    labels: Vec<usize>,
}

struct Contender<M> {
    model: M,
    validation: f64,
    test: f64,
}

impl ModelSelection {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The seed of the split, the spurious bits and the rows shown. Default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// How many spurious bits are added.
    pub fn spurious_features(mut self, count: usize) -> Self {
        self.spurious_features = count;
        self
    }

    /// The most by which the two models' validation accuracies may differ.
    pub fn validation_gap(mut self, gap: f64) -> Self {
        self.validation_gap = gap;
        self
    }

    /// The least by which their test accuracies must differ.
    pub fn test_gap(mut self, gap: f64) -> Self {
        self.test_gap = gap;
        self
    }

    /// How many models to fit before giving up.
    pub fn max_models(mut self, models: usize) -> Self {
        self.max_models = models;
        self
    }

    /// How many explanations of each model the user sees.
    pub fn rows_shown(mut self, rows: usize) -> Self {
        self.rows_shown = rows;
        self
    }

    /// How many of an explanation's top features the user reads.
    pub fn features_shown(mut self, features: usize) -> Self {
        self.features_shown = features;
        self
    }

    /// Runs one trial; `None` if no such pair of models turned up.
    ///
    /// `fit` gets the training rows, their labels and a seed, and should give different models for
    /// different seeds. `explain` gets a model, the training rows and the rows to explain. Rows keep
    /// any [weights](Table::with_weights), and count by them in each accuracy.
    ///
    /// # Errors
    /// If a setting is out of range, there is not one label per row, or a closure or model fails.
    pub fn run<M: Model>(
        &self,
        data: &Table,
        labels: &[usize],
        fit: impl Fn(&Table, &[usize], u64) -> Result<M>,
        explain: impl Fn(&M, &Table, &Table) -> Result<Vec<Explanation>>,
    ) -> Result<Option<SelectionTrial>> {
        require(labels.len() == data.len(), "the number of labels", labels.len(), data.len())?;
        let labels = &Vec::from_iter(counted_positions(data).map(|row| labels[row]));
        let data = &if data.weights().is_some() { counted(data)? } else { data.clone() };
        self.check(data)?;
        let [train, validation, test] = self.split(data, labels)?;
        let Some(pair) = self.find_pair(&train, &validation, &test, fit)? else { return Ok(None) };

        let (shown, schema) = (validation.rows.select(0..self.rows_shown)?, train.rows.schema());
        let is_spurious = |&feature: &usize| feature >= data.schema().features().len();
        let mut lead_of_better = vec![0; self.rows_shown];
        for (contender, cost) in pair.iter().zip([-1, 1]) {
            let explanations = explain(&contender.model, &train.rows, &shown)?;
            require_one_each(explanations.len(), shown.len())?;
            for (seen, explanation) in explanations.iter().enumerate() {
                if top_features(explanation, schema, self.features_shown)?.iter().any(is_spurious) {
                    lead_of_better[seen..].iter_mut().for_each(|lead| *lead += cost);
                }
            }
        }
        Ok(Some(SelectionTrial {
            validation_accuracies: [pair[0].validation, pair[1].validation],
            test_accuracies: [pair[0].test, pair[1].test],
            picked_better: lead_of_better
                .iter()
                .map(|lead: &i32| f64::from(lead.signum() + 1) / 2.0)
                .collect(),
        }))
    }

    fn check(&self, data: &Table) -> Result<()> {
        require_between("spurious_features", self.spurious_features, 1, 1000)?;
        require_between("validation_gap", self.validation_gap, 0.0, 1.0)?;
        require_between("test_gap", self.test_gap, 0.001, 1.0)?;
        require_between("max_models", self.max_models, 2, 10_000)?;
        require_between("rows_shown", self.rows_shown, 1, data.len() / 3)?;
        require(self.features_shown > 0, "features_shown", self.features_shown, "at least 1")
    }

    fn split(&self, data: &Table, labels: &[usize]) -> Result<[Part; 3]> {
        let mut stream = StreamKey::new(self.seed, "model selection").stream();
        let mut order: Vec<usize> = (0..data.len()).collect();
        order.shuffle(&mut stream);
        let added: Vec<_> = (1..=self.spurious_features)
            .map(|i| Column::integer(format!("spurious {i}")))
            .collect();
        let part = |index: usize, stream: &mut Stream| -> Result<Part> {
            let rows = &order[index * data.len() / 3..(index + 1) * data.len() / 3];
            let labels: Vec<usize> = rows.iter().map(|&row| labels[row]).collect();
            let rate =
                |row: usize| SPURIOUS_RATE * if index < 2 && labels[row] == 1 { 2.0 } else { 1.0 };
            let bit = |row| f64::from(stream.random_bool(rate(row)));
            Ok(Part {
                rows: append_columns(&data.select(rows.iter().copied())?, &added, bit)?,
                labels,
            })
        };
        Ok([part(0, &mut stream)?, part(1, &mut stream)?, part(2, &mut stream)?])
    }

    fn find_pair<M: Model>(
        &self,
        train: &Part,
        validation: &Part,
        test: &Part,
        fit: impl Fn(&Table, &[usize], u64) -> Result<M>,
    ) -> Result<Option<[Contender<M>; 2]>> {
        let (mut stream, mut earlier) =
            (StreamKey::new(self.seed, "contenders").stream(), Vec::new());
        for _ in 0..self.max_models {
            let model = fit(&train.rows, &train.labels, stream.random())?;
            let new = Contender {
                validation: validation.accuracy(&model)?,
                test: test.accuracy(&model)?,
                model,
            };
            let is_rival = |old: &Contender<M>| {
                (old.validation - new.validation).abs() <= self.validation_gap
                    && (old.test - new.test).abs() >= self.test_gap
            };
            if let Some(rival) = earlier.iter().position(is_rival) {
                let old = earlier.swap_remove(rival);
                return Ok(Some(if old.test > new.test { [old, new] } else { [new, old] }));
            }
            earlier.push(new);
        }
        Ok(None)
    }
}

impl Part {
    fn accuracy(&self, model: &impl Model) -> Result<f64> {
        let predicted = predict(model, &self.rows)?.labels();
        let hits = predicted.iter().zip(&self.labels).map(|(a, b)| f64::from(a == b));
        Ok(weights::mean(&self.rows, hits))
    }
}
