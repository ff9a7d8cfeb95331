//! The methods, their settings, and one interface to them all.

mod explainer;
#[cfg(feature = "onnx")]
mod masked;
mod settings;
mod subject;

use std::fmt;

use clap::ValueEnum;
use serde::Serialize;

#[cfg(feature = "onnx")]
pub use self::{explainer::with_flag_named, masked::explain_masked};
pub use self::{
    explainer::{Explainer, Wanted},
    settings::Settings,
    subject::{OutputScale, SharedModel, Subject},
};
use crate::flag_values::spelling;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Shapley values: exact where the model and scale allow, else sampled with error bars
    Shap,
    /// The contributions that XGBoost and LightGBM report; uses no reference data
    TreePath,
    /// Shapley values by weighted regression
    KernelShap,
    /// Shapley values by sampling one feature at a time
    SamplingShap,
    /// A line fitted to the model near the row
    Lime,
    /// A small tree fitted to the model near the row
    LimeTree,
    /// An if-then rule under which the predicted class stays
    Anchors,
}

impl Method {
    /// Those that give Shapley values against the reference data.
    pub const SHAPLEY: &[Self] = &[Self::Shap, Self::KernelShap, Self::SamplingShap];
    pub const SURROGATES: &[Self] = &[Self::Lime, Self::LimeTree];
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&spelling(self))
    }
}
