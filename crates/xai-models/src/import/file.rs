//! A model file that has been read, and not yet matched to a table.

use std::{fmt, path::Path};

use xai_core::{Error, Outputs, Result};

use super::{
    Format, InputColumn,
    bytes::{read_bytes, require_size},
    contents::Contents,
    damaged,
};

/// An XGBoost, LightGBM, CatBoost or ONNX model as its file describes it.
///
/// [`open`](Self::open) it, look at its [`columns`](Self::columns) to learn how to read the data,
/// add what the file does not say with the `with_` methods, and [`bind`](Self::bind) it to the
/// data's schema to get a [`Model`](crate::Model).
#[derive(Clone)]
pub struct ModelFile {
    format: Format,
    pub(super) contents: Contents,
}

impl ModelFile {
    /// Reads a file of any [`Format`], which is told by its content and not by its name.
    ///
    /// # Errors
    /// If it cannot be read, and as [`ModelFile::from_bytes`]. Messages leave out the path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&read_bytes(path.as_ref())?)
    }

    /// Reads a file's content.
    ///
    /// # Errors
    /// [`Error::Format`] if it is damaged or of another kind. [`Error::Unsupported`] if it is
    /// larger than 1 GiB or uses something that cannot be read exactly, which the message names.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        require_size(bytes.len() as u64)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let format = Format::of(bytes)?;
        let file = read(format, bytes).and_then(|contents| Self { format, contents }.checked());
        file.map_err(|error| match error {
            Error::Unsupported(_) => error,
            _ => damaged(format!("the file is not a sound {format} model: {error}")),
        })
    }

    /// The kind of file that it was.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The columns that it takes, in their order in training.
    pub fn columns(&self) -> &[InputColumn] {
        &self.contents.columns
    }

    /// What it predicts. Classes that the file does not name are `"0"`, `"1"` and so on.
    pub fn outputs(&self) -> &Outputs {
        &self.contents.outputs
    }

    /// The probability of the second class at which it decides, if the file stores one other than
    /// 0.5. CatBoost does after `set_probability_threshold`.
    pub fn cutoff(&self) -> Option<f64> {
        #[cfg(feature = "catboost")]
        if let super::contents::Body::Catboost(model) = &self.contents.body {
            return model.cutoff();
        }
        None
    }

    pub(super) fn checked(self) -> Result<Self> {
        self.contents.check().map(|()| self)
    }
}

fn read(format: Format, bytes: &[u8]) -> Result<Contents> {
    match format {
        #[cfg(feature = "xgboost")]
        Format::XgboostJson => super::xgboost::read_json(bytes),
        #[cfg(feature = "xgboost")]
        Format::XgboostUbjson => super::xgboost::read_ubjson(bytes),
        #[cfg(feature = "lightgbm")]
        Format::Lightgbm => super::lightgbm::read(bytes),
        #[cfg(feature = "catboost")]
        Format::CatboostJson => super::catboost::read(bytes),
        #[cfg(feature = "onnx")]
        Format::Onnx => super::onnx::read(bytes),
        #[cfg(not(all(
            feature = "xgboost",
            feature = "lightgbm",
            feature = "catboost",
            feature = "onnx"
        )))]
        _ => {
            let feature = match format {
                Format::XgboostJson | Format::XgboostUbjson => "xgboost",
                Format::Lightgbm => "lightgbm",
                Format::CatboostJson => "catboost",
                Format::Onnx => "onnx",
            };
            Err(Error::Unsupported(format!(
                "the file looks like {format}, which needs a build with the cargo feature `{feature}`"
            )))
        }
    }
}

impl fmt::Debug for ModelFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelFile")
            .field("format", &self.format)
            .field("columns", &self.columns().len())
            .field("outputs", self.outputs())
            .finish_non_exhaustive()
    }
}
