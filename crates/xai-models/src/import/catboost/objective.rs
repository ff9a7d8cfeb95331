//! What a CatBoost model's loss function and classes say about its outputs.

use serde_json::Value;
use xai_core::{Outputs, Result, TreeLink};

use super::document::{ClassParams, Loss, ModelInfo, items};
use crate::import::{damaged, listed, numbered, unnamed_values, unsupported};

/// The loss functions under which `predict` gives the raw sums.
const PLAIN: [&str; 26] = [
    "RMSE",
    "MAE",
    "MAPE",
    "RMSPE",
    "Quantile",
    "MultiQuantile",
    "LogLinQuantile",
    "Expectile",
    "Lq",
    "Huber",
    "LogCosh",
    "MultiRMSE",
    "MultiRMSEWithMissingValues",
    "Cox",
    "SurvivalAft",
    "PairLogit",
    "PairLogitPairwise",
    "YetiRank",
    "YetiRankPairwise",
    "LambdaMart",
    "StochasticFilter",
    "StochasticRank",
    "QueryRMSE",
    "QuerySoftMax",
    "QueryCrossEntropy",
    "GroupQuantile",
];

pub(super) struct Objective {
    pub link: TreeLink,
    pub outputs: Outputs,
    /// The margin above which the second of two classes is predicted, if that is not 0.
    pub cut: Option<f64>,
    pub note: Option<String>,
}

impl Objective {
    pub fn of(info: &ModelInfo, sums: usize) -> Result<Self> {
        let (sigmoid, known_classes) = (TreeLink::Sigmoid { scale: 1.0 }, known_classes(info));
        let mut note = None;
        let mut classes = || class_names(known_classes.as_ref(), sums.max(2), &mut note);
        let (link, outputs) = match loss_name(info)?.as_deref() {
            Some("Logloss" | "CrossEntropy" | "Focal") => {
                (sigmoid, Outputs::probabilities(classes()?))
            }
            Some("MultiClass") => (TreeLink::Softmax, Outputs::probabilities(classes()?)),
            // Each class has a sigmoid of its own, so the probabilities do not add up to 1.
            Some("MultiClassOneVsAll") => (TreeLink::Identity, Outputs::margins(classes()?)),
            Some("MultiLogloss" | "MultiCrossEntropy") => (sigmoid, unnamed_values(sums)),
            Some("Poisson" | "Tweedie") => (TreeLink::Exp, unnamed_values(sums)),
            Some(name) if PLAIN.contains(&name) => (TreeLink::Identity, unnamed_values(sums)),
            Some(name) if !name.starts_with("PythonUserDefined") => {
                return Err(unsupported(format_args!("the CatBoost loss function {name:?}")));
            }
            // Under a loss of the user's own, `predict_proba` applies these links all the same.
            _ if known_classes.is_some() => (
                if sums == 1 { sigmoid } else { TreeLink::Softmax },
                Outputs::probabilities(classes()?),
            ),
            _ => {
                note = Some("the file names none of CatBoost's loss functions, so the model gives its raw scores".into());
                (TreeLink::Identity, unnamed_values(sums))
            }
        };
        let threshold = info.binclass_probability_threshold.as_deref();
        let threshold = threshold.filter(|_| sums == 1 && outputs.is_classifier());
        let cut = threshold.map(margin_of).transpose()?.filter(|&cut| cut != 0.0);
        Ok(Self { link, outputs, cut, note })
    }
}

pub(super) fn loss_name(info: &ModelInfo) -> Result<Option<String>> {
    if let Some(text) = &info.loss_function {
        let loss: Loss =
            serde_json::from_str(text).map_err(|_| damaged("its loss_function has no type"))?;
        return Ok(Some(loss.name));
    }
    Ok(info.params.as_ref().and_then(|params| Some(params.loss_function.as_ref()?.name.clone())))
}

/// A classifier with a loss of the user's own has its classes only among its settings.
fn known_classes(info: &ModelInfo) -> Option<ClassParams> {
    info.class_params.clone().or_else(|| {
        let names = items(&info.params.as_ref()?.data_processing_options.as_ref()?.class_names);
        (!names.is_empty()).then(|| ClassParams {
            class_names: Some(names.to_vec()),
            class_to_label: Some((0..names.len()).map(|label| label as f64).collect()),
            classes_count: 0,
        })
    })
}

/// The margin at which the probability is `threshold`.
fn margin_of(threshold: &str) -> Result<f64> {
    let probability = threshold.parse().ok().filter(|p: &f64| (0.0..=1.0).contains(p));
    let probability =
        probability.ok_or_else(|| damaged("its probability threshold is not from 0 to 1"))?;
    Ok(-(1.0 / probability - 1.0).ln())
}

/// The names of the `count` classes that were trained, as Python writes them.
fn class_names(
    params: Option<&ClassParams>,
    count: usize,
    note: &mut Option<String>,
) -> Result<Vec<String>> {
    let Some(params) = params else { return Ok(numbered(count).collect()) };
    let (names, labels) = (items(&params.class_names), items(&params.class_to_label));
    let name = |&label: &f64| match names.get(label as usize) {
        _ if f64::from(label as u32) != label => None,
        None => names.is_empty().then(|| label.to_string()),
        Some(Value::String(name)) => Some(name.clone()),
        Some(Value::Number(number)) => Some(number.to_string()),
        Some(Value::Bool(truth)) => Some(if *truth { "True" } else { "False" }.into()),
        Some(_) => None,
    };
    let trained = (labels.iter().map(name).collect::<Option<Vec<_>>>())
        .filter(|trained| trained.len() == count)
        .ok_or_else(|| damaged(format!("its class_params do not name its {count} classes")))?;
    if names.len().max(params.classes_count) > count {
        *note = Some(format!(
            "some declared classes had no training rows and are never predicted, so the outputs are \
             only {}",
            listed(&trained)
        ));
    }
    Ok(trained)
}
