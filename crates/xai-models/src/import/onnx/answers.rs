//! Reading the scores and labels that a graph gives, and holding them against each other.

use std::{collections::HashMap, sync::Arc};

use ort::value::{DynValue, DynValueTypeMarker, TensorElementType, ValueType};
use xai_core::{ModelError, Outputs, Scale};

use super::graph::{Label, Scores};
use crate::import::{listed, numbered};

/// How far rounding in 32 bits may put the predicted class below the best, as a share of the best.
const ROUNDING: f64 = 1e-5;

/// How far apart two classes with equal votes may be. The label breaks such a tie in another way.
const TIED_VOTES: f64 = 2.0 / 3.0;

/// The scores of every row in turn.
pub(super) fn scores(answer: &DynValue, wanted: &Scores) -> Result<Vec<f64>, ModelError> {
    let Some(places) = &wanted.places else {
        return Ok(match answer.dtype().tensor_type() {
            Some(TensorElementType::Float64) => answer.try_extract_tensor::<f64>()?.1.into(),
            _ => answer.try_extract_tensor::<f32>()?.1.iter().map(|&x| f64::from(x)).collect(),
        });
    };
    let mut scores = Vec::new();
    for map in answer.try_extract_sequence::<DynValueTypeMarker>()? {
        let pairs = match map.dtype() {
            ValueType::Map { key: TensorElementType::String, .. } => {
                map.try_extract_key_values::<String, f32>()?
            }
            _ => {
                let pairs = map.try_extract_key_values::<i64, f32>()?;
                pairs.into_iter().map(|(class, score)| (class.to_string(), score)).collect()
            }
        };
        // A map is sorted by its keys, which the classes need not be.
        let start = scores.len();
        scores.resize(start + wanted.width, f64::NAN);
        for (class, score) in pairs {
            let place = places.get(&class).and_then(|place| scores.get_mut(start + place));
            *place.ok_or("it gave an unknown class")? = score.into();
        }
    }
    Ok(scores)
}

/// The classes that a label output chooses among.
#[derive(Clone)]
pub(super) struct Classes {
    output: String,
    names: Vec<Arc<str>>,
    /// Each class's position, by what the output holds for it.
    positions: HashMap<String, usize>,
    /// Whether the file does not show the classes, so that only its answers can bear them out.
    are_assumed: bool,
}

impl Classes {
    /// `None` if neither the file nor `outputs` names the classes.
    pub fn new(label: &Label, outputs: &Outputs) -> Option<Self> {
        let names: Vec<Arc<str>> = match &label.classes {
            _ if outputs.is_classifier() => outputs.names().into(),
            own => own.as_ref()?.iter().map(|name| name.as_str().into()).collect(),
        };
        let by_position = || numbered(names.len()).zip(0..);
        let by_name = || names.iter().map(ToString::to_string).zip(0..);
        let positions = match &label.classes {
            _ if label.is_position => by_position().collect(),
            Some(own) => own.iter().cloned().zip(0..).collect(),
            None if names.iter().any(|name| name.parse::<i64>().is_ok()) => by_name().collect(),
            // Words may be the graph's own labels, or the user's names for its 0, 1 and so on.
            None => by_position().chain(by_name()).collect(),
        };
        let are_assumed = label.classes.is_none();
        Some(Self { output: label.name.clone(), names, positions, are_assumed })
    }

    pub fn output(&self) -> &str {
        &self.output
    }

    pub fn names(&self) -> &[Arc<str>] {
        &self.names
    }

    /// Whether answers on this scale are labels, or have to be held against them.
    pub fn are_needed_on(&self, scale: Scale) -> bool {
        matches!(scale, Scale::Label | Scale::Margin)
            || (scale == Scale::Probability && self.are_assumed)
    }

    /// The position of each row's class.
    pub fn read(&self, answer: &DynValue, rows: usize) -> Result<Vec<usize>, ModelError> {
        let labels: Vec<String> = match answer.dtype().tensor_type() {
            Some(TensorElementType::String) => answer.try_extract_strings()?.1,
            Some(TensorElementType::Int32) => {
                answer.try_extract_tensor::<i32>()?.1.iter().map(i32::to_string).collect()
            }
            _ => answer.try_extract_tensor::<i64>()?.1.iter().map(i64::to_string).collect(),
        };
        if labels.len() != rows {
            return Err(format!("it gave {} labels for {rows} rows", labels.len()).into());
        }
        let position = |label: &String| {
            self.positions.get(label).copied().ok_or_else(|| {
                let names = listed(&self.names);
                format!(
                    "the ONNX graph gave the label {label:?}, which is not among the classes \
                     {names}; name its classes in the order of its scores"
                )
            })
        };
        Ok(labels.iter().map(position).collect::<Result<_, _>>()?)
    }

    /// Fails unless each row's label is the class with the highest of its `numbers`.
    pub fn require_agreement(
        &self,
        labels: &[usize],
        numbers: &[f64],
        scores: &Scores,
        scale: Scale,
    ) -> Result<(), ModelError> {
        let width = numbers.len().checked_div(labels.len()).unwrap_or(0);
        // The probability of one of two classes may rightly be cut anywhere.
        if width == 0 || (scale == Scale::Probability && self.names.len() == 2) {
            return Ok(());
        }
        let slack = if scores.are_votes { TIED_VOTES } else { 0.0 };
        for (&label, row) in labels.iter().zip(numbers.chunks(width)) {
            let both = [-row[0], row[0]];
            let row = if width == 1 { &both[..] } else { row };
            let best = row.iter().copied().fold(f64::MIN, f64::max);
            let least = best - slack - ROUNDING * best.abs().max(1.0);
            if row.get(label).is_some_and(|&score| score < least) {
                return Err(format!(
                    "the ONNX graph gave the label {:?} to a row where another class has the \
                     highest score, so the output {:?} does not hold the classes' scores; its \
                     labels can still be explained",
                    self.names[label], scores.name
                )
                .into());
            }
        }
        Ok(())
    }
}
