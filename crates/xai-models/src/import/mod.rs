//! Models that other libraries trained and saved.

// Each reader uses its own part of what they share.
#![cfg_attr(
    not(all(feature = "xgboost", feature = "lightgbm", feature = "catboost", feature = "onnx")),
    allow(dead_code)
)]

mod binding;
mod booster;
mod bound;
mod bytes;
#[cfg(feature = "catboost")]
mod catboost;
mod contents;
mod cut;
mod file;
mod format;
mod input;
mod levels;
#[cfg(feature = "lightgbm")]
mod lightgbm;
mod marker;
mod matching;
mod naming;
mod narrow;
#[cfg(feature = "onnx")]
mod onnx;
mod placement;
mod settling;
mod vocabulary;
#[cfg(feature = "xgboost")]
mod xgboost;

pub use bound::BoundModel;
pub use file::ModelFile;
pub use format::Format;
pub use input::{InputColumn, InputKind};
#[cfg(feature = "onnx")]
pub use onnx::find_onnx_runtime_in;
#[cfg(all(feature = "onnx", feature = "image"))]
pub use onnx::image::{
    ImageClassifier, ImageClassifierBuilder, ImageLayout, ImageScores, Normalisation,
};
use xai_core::{Error, Outputs, Result};

/// The most columns that a model may take.
const MAX_COLUMNS: usize = 1_000_000;

/// The most classes or outputs that a model may have.
const MAX_OUTPUTS: usize = 10_000;

/// The error for a file that contradicts its format.
fn damaged(cause: impl Into<String>) -> Error {
    Error::Format(cause.into())
}

/// The error for a sound file that cannot be read exactly.
fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("{what} is not supported"))
}

/// Checks a count that a file claims, before memory is set aside for it.
fn within_limit(count: usize, limit: usize, what: &str) -> Result<usize> {
    if (1..=limit).contains(&count) {
        return Ok(count);
    }
    Err(Error::Unsupported(format!(
        "the model has {count} {what}, but must have from 1 to {limit}"
    )))
}

/// Names for classes that a file knows only by number.
fn numbered(classes: usize) -> impl Iterator<Item = String> {
    (0..classes).map(|class| class.to_string())
}

/// Outputs for a regression, whose target's name no format stores.
fn unnamed_values(count: usize) -> Outputs {
    match count {
        1 => Outputs::regression("prediction"),
        _ => Outputs::values((0..count).map(|index| format!("prediction {index}"))),
    }
}

/// The first few of `names`, quoted, for a message.
fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 5;
    let shown = Vec::from_iter(names.iter().take(SHOWN).map(|name| format!("{:?}", name.as_ref())));
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
