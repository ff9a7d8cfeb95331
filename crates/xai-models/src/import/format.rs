//! Telling what kind of file some bytes are.

use std::fmt;

use xai_core::{Error, Result};

/// A kind of model file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// What XGBoost's `save_model("model.json")` writes.
    XgboostJson,
    /// What XGBoost's `save_model("model.ubj")` writes.
    XgboostUbjson,
    /// What LightGBM's `save_model` writes.
    Lightgbm,
    /// An ONNX graph, which needs the feature `onnx`.
    Onnx,
    /// What CatBoost's `save_model("model.json", format="json")` writes.
    CatboostJson,
}

/// The keys of CatBoost's outermost object. XGBoost's has none of them.
const CATBOOST_KEYS: [&str; 6] =
    ["ctr_data", "features_info", "model_info", "oblivious_trees", "scale_and_bias", "trees"];

impl Format {
    /// Goes by the first bytes, because XGBoost writes UBJSON under any extension but `.json`.
    pub(super) fn of(bytes: &[u8]) -> Result<Self> {
        let found = match bytes.trim_ascii_start() {
            [b'{', b'L' | b'l' | b'I' | b'i' | b'U' | b'#', ..] => return Ok(Self::XgboostUbjson),
            [b'{', rest @ ..] if starts_with_catboost_key(rest) => return Ok(Self::CatboostJson),
            [b'{', ..] => return Ok(Self::XgboostJson),
            [b't', b'r', b'e', b'e', b'\n' | b'\r' | b' ' | b'\t', ..] => {
                return Ok(Self::Lightgbm);
            }
            [0x08, ..] => return Ok(Self::Onnx),
            [b'C', b'B', b'M', b'1', ..] => {
                return Err(Error::Unsupported(
                    "the file is in CatBoost's binary format; save it as JSON, with \
                     catboost.CatBoost().load_model(\"model.cbm\").save_model(\"model.json\", \
                     format=\"json\")"
                        .into(),
                ));
            }
            [] => "empty",
            [0x80, 2..=5, ..] => "a Python pickle",
            [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => "a compressed archive",
            [b'b', b'i', b'n', b'f', ..] => "in XGBoost's retired binary format",
            [b'[', ..] | [b'b', b'o', b'o', b's', b't', b'e', b'r', b'[', ..] => {
                "a list or a dump of trees, and not a whole model"
            }
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "UTF-16 text, and not UTF-8",
            _ => "not a model of a known kind",
        };
        Err(Error::Format(format!(
            "the file is {found}; give one that XGBoost's or LightGBM's save_model wrote, \
             CatBoost's JSON, or an ONNX file"
        )))
    }

    /// What a column's name becomes on its way into such a file, less any padding. pandas keeps a
    /// header's padding, which then turns into underscores too.
    pub(super) fn spelling(self, name: &str) -> String {
        let name = name.trim();
        let underscored = |lost: fn(char) -> bool| name.replace(lost, "_").trim_matches('_').into();
        match self {
            Self::XgboostJson | Self::XgboostUbjson | Self::CatboostJson => name.into(),
            Self::Lightgbm => underscored(|c| c == ' '),
            Self::Onnx => underscored(|c| !c.is_alphanumeric()),
        }
    }
}

fn starts_with_catboost_key(object: &[u8]) -> bool {
    let starts_with = |key| object.trim_ascii_start().starts_with(format!("\"{key}\"").as_bytes());
    CATBOOST_KEYS.into_iter().any(starts_with)
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::XgboostJson => "XGBoost JSON",
            Self::XgboostUbjson => "XGBoost UBJSON",
            Self::Lightgbm => "LightGBM text",
            Self::Onnx => "ONNX",
            Self::CatboostJson => "CatBoost JSON",
        })
    }
}
