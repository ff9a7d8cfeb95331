//! Opening a model file, and adding what it does not say.

use std::path::Path;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use xai_core::Outputs;
use xai_methods::Subject;
use xai_models::{BoundModel, Format, ModelFile};

use crate::{
    failure::{in_flag, require_usage},
    flag_values::List,
    method,
};

#[derive(Args)]
#[command(next_help_heading = "What the model file does not say")]
pub struct ModelFlags {
    /// Names for classes 0, 1 and so on, or for a regression's outputs
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    pub(super) class_names: Option<List>,
    /// The model's columns in their order in training, if it has no names or other ones
    #[arg(long, value_name = "A,B")]
    model_columns: Option<List>,
    /// Treat the plain numbers of an ONNX graph or a custom objective as a classifier's scores
    #[arg(long, value_name = "SCORES")]
    pub(super) model_returns: Option<Scores>,
    /// Use the XGBoost rounds after the best one too, as Booster.predict does
    #[arg(long)]
    all_rounds: bool,
    /// The number that an XGBoost model takes for a missing value, as under missing=-999
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true)]
    model_missing: Option<f64>,
    /// The probability of the second of two classes at or above which that class is decided on
    #[arg(long, value_name = "PROBABILITY", allow_negative_numbers = true)]
    pub(super) cutoff: Option<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Scores {
    /// From 0 to 1
    Probability,
    /// Before a sigmoid or softmax; logits is another name for it
    #[value(alias = "logits")]
    Margin,
}

impl ModelFlags {
    pub fn open(&self, path: &Path) -> Result<ModelFile> {
        let mut file = ModelFile::open(path).with_context(|| path.display().to_string())?;
        if let Some(names) = &self.model_columns {
            file = file.with_column_names(names.trimmed()).map_err(in_flag("--model-columns"))?;
        }
        if let Some(scores) = self.model_returns {
            let outputs = as_classes(file.outputs(), scores);
            file = file.with_outputs(outputs).map_err(in_flag("--model-returns"))?;
        }
        if let Some(names) = &self.class_names {
            let named = if file.outputs().is_classifier() {
                file.with_classes(names.trimmed())
            } else {
                file.with_outputs(Outputs::values(names.trimmed()))
            };
            file = named.map_err(in_flag("--class-names"))?;
        }
        if self.all_rounds {
            let is_xgboost = matches!(file.format(), Format::XgboostJson | Format::XgboostUbjson);
            require_usage(is_xgboost, "--all-rounds applies only to XGBoost models")?;
            file = file.with_all_rounds();
        }
        if let Some(marker) = self.model_missing {
            file = file.with_missing(marker).map_err(in_flag("--model-missing"))?;
        }
        Ok(file)
    }

    /// The model with the way that it decides. `earlier` is the cut-off that `--earlier-cutoff` gives
    /// it, and `stored` its file's own.
    pub fn shipped(
        &self,
        model: &BoundModel,
        earlier: Option<f64>,
        stored: Option<f64>,
    ) -> Result<Subject> {
        let scores = method::scores(model);
        let flag = if earlier.is_some() { "--earlier-cutoff" } else { "--cutoff" };
        match earlier.or(self.cutoff).or(stored) {
            Some(cutoff) => scores.clone().with_cutoff(cutoff, &scores).map_err(in_flag(flag)),
            None => Ok(scores.with_decision(model.labels())),
        }
    }
}

fn as_classes(outputs: &Outputs, scores: Scores) -> Outputs {
    let names: Vec<String> = if outputs.is_classifier() {
        outputs.names().iter().map(ToString::to_string).collect()
    } else {
        (0..outputs.names().len().max(2)).map(|class| class.to_string()).collect()
    };
    match scores {
        Scores::Probability => Outputs::probabilities(names),
        Scores::Margin => Outputs::margins(names),
    }
}
