//! The Shapley values of some rows, as an explainer gives them.

use std::{collections::HashMap, sync::Arc};

use ndarray::Array3;
use xai_core::{Attribution, Error, ExplainOptions, Explainer, Result, Warning, WarningKind};

use crate::study::Study;

/// About how many values are asked for at a time. Each is far larger in an explanation than here.
const VALUES_AT_ONCE: usize = 1 << 18;
/// The most values that are kept for one model.
const MOST_VALUES: usize = 1 << 24;
/// An explainer's prediction may differ from the model's by this part of the largest score.
const SLACK: f64 = 1e-3;

/// The most rows whose values there is room for.
pub fn room_for_rows(study: &Study<'_>) -> usize {
    MOST_VALUES / (study.shared.data.schema().features().len() * study.shared.outputs.len())
}

/// The values of some rows. Equal rows are explained once, and share an *entry*.
pub struct Shares {
    pub features: Vec<Arc<str>>,
    /// By row of the data. It means nothing for a row that was not explained.
    pub entry_of_row: Vec<usize>,
    /// Entries × features × the study's outputs.
    pub values: Array3<f64>,
    /// The standard errors of those values.
    pub errors: Array3<f64>,
    /// What each output's values are added to.
    pub bases: Vec<f64>,
    pub method: Arc<str>,
    pub model_rows: u64,
    /// Those of the explainer's warnings that are about its method, and not about one row.
    pub warnings: Vec<Warning>,
}

impl Shares {
    pub fn of(study: &Study<'_>, explainer: &dyn Explainer, rows: &[usize]) -> Result<Self> {
        let (data, outputs) = (&study.shared.data, &study.shared.outputs);
        let (mut entries, mut firsts) = (HashMap::new(), Vec::new());
        let mut entry_of_row = vec![0; data.len()];
        for &row in rows {
            let bits = Vec::from_iter(data.row(row).iter().map(|cell| cell.to_bits()));
            entry_of_row[row] = *entries.entry(bits).or_insert_with(|| {
                firsts.push(row);
                firsts.len() - 1
            });
        }
        let features = Vec::from_iter(data.schema().features().iter().map(|own| own.name().into()));
        let values = Array3::zeros((firsts.len(), features.len(), outputs.len()));
        let mut shares = Self {
            entry_of_row,
            errors: values.clone(),
            values,
            bases: vec![0.0; outputs.len()],
            method: "".into(),
            model_rows: 0,
            warnings: Vec::new(),
            features,
        };

        let (scores, monitor) = (study.scores()?, study.settings.resources.monitor.clone());
        let slack = SLACK * scores.fold(0.0, |largest: f64, score| largest.max(score.abs()));
        let options = ExplainOptions::default().all_outputs(true).monitor(monitor);
        let at_once = (VALUES_AT_ONCE / (shares.features.len() * scores.ncols())).max(1);
        for (batch, rows) in firsts.chunks(at_once).enumerate() {
            let explained =
                explainer.explain_rows(&data.select(rows.iter().copied())?, &options)?;
            for (place, (explanations, &row)) in explained.iter().zip(rows).enumerate() {
                for (column, &output) in outputs.iter().enumerate() {
                    let own = explanations.get(output).and_then(|own| own.attribution());
                    let own = own.ok_or_else(|| misfit("it gives no value for each feature"))?;
                    let sum = own.base + own.features.iter().map(|f| f.attribution).sum::<f64>();
                    if study.noise.is_none() && (sum - scores[[row, output]]).abs() > slack {
                        return Err(misfit("its values do not add up to the model's output"));
                    }
                    shares.keep(batch * at_once + place, column, own)?;
                }
            }
        }
        Ok(shares)
    }

    fn keep(&mut self, entry: usize, output: usize, own: &Attribution) -> Result<()> {
        if !own.features.iter().map(|feature| &feature.name).eq(&self.features) {
            return Err(misfit("it has other features than the data"));
        }
        for (index, feature) in own.features.iter().enumerate() {
            self.values[[entry, index, output]] = feature.attribution;
            self.errors[[entry, index, output]] = feature.std_error.unwrap_or(0.0);
        }
        self.bases[output] = own.base;
        if output == 0 {
            (self.method, self.model_rows) =
                (own.run.method.clone(), self.model_rows + own.run.model_rows);
        }
        let is_general = |kind| matches!(kind, WarningKind::Approximate | WarningKind::Clipped);
        for warning in own.run.warnings.iter().filter(|warning| is_general(warning.kind)) {
            if self.warnings.iter().all(|known| known.kind != warning.kind) {
                self.warnings.push(warning.clone());
            }
        }
        Ok(())
    }

    /// A value and its standard error.
    pub fn get(&self, row: usize, feature: usize, output: usize) -> (f64, f64) {
        let place = [self.entry_of_row[row], feature, output];
        (self.values[place], self.errors[place])
    }
}

fn misfit(cause: &str) -> Error {
    Error::Unsupported(format!("the explainer must give this model's Shapley values, but {cause}"))
}
