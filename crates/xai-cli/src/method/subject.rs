//! The function that is explained: a model on one scale.

use std::sync::Arc;

use anyhow::Result;
use clap::ValueEnum;
use xai_core::{Link, Model, Outputs, Scale, TreeEnsemble, TreeLink};

use super::Method;
use crate::{
    failure::{in_flag, usage},
    flag_values::spelling,
};

pub type SharedModel = Arc<dyn Model + Send + Sync>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputScale {
    /// The sum of the trees, which for two classes is the log-odds
    Margin,
    /// A classifier's probability
    Probability,
    /// A regression's prediction in its own unit
    Value,
}

pub struct Subject {
    pub model: SharedModel,
    /// The same function as a sum of trees, if it is one.
    pub trees: Option<TreeEnsemble>,
    /// Whether the logits of `model`'s probabilities are meant.
    pub log_odds: bool,
    /// The outputs as the user knows them. A regression's margins have other names.
    own_outputs: Outputs,
}

impl Subject {
    /// By default, the sum of `trees` if there are any, and otherwise what `model` returns.
    pub fn new(
        model: SharedModel,
        trees: Option<&TreeEnsemble>,
        scale: Option<OutputScale>,
    ) -> Result<Self> {
        let own_outputs = model.outputs().clone();
        let own_scale = own_outputs.scale();
        let (model, trees, log_odds): (SharedModel, _, _) = match (scale, own_scale, trees) {
            (None | Some(OutputScale::Margin), _, Some(trees)) => {
                (Arc::new(trees.margins()), Some(trees.margins()), false)
            }
            (Some(OutputScale::Margin), Scale::Probability, None) => (model, None, true),
            (None, ..)
            | (Some(OutputScale::Margin), Scale::Margin, _)
            | (Some(OutputScale::Probability), Scale::Probability, _)
            | (Some(OutputScale::Value), Scale::Value, _) => {
                (model, trees.filter(|trees| trees.link() == TreeLink::Identity).cloned(), false)
            }
            (Some(scale), ..) => {
                return Err(usage(format_args!(
                    "--output {} does not apply: the model's output is a {own_scale}",
                    spelling(&scale)
                )));
            }
        };
        Ok(Self { model, trees, log_odds, own_outputs })
    }

    pub fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    pub fn scale(&self) -> Scale {
        if self.log_odds { Scale::LogOdds } else { self.outputs().scale() }
    }

    pub fn link(&self) -> Link {
        if self.log_odds { Link::Logit } else { Link::Identity }
    }

    /// What explanations call the output that the user calls `name`.
    pub fn output_named(&self, name: &str) -> Result<&str> {
        let index = self.outputs().index_of(name).or_else(|_| self.own_outputs.index_of(name));
        Ok(&self.outputs().names()[index.map_err(in_flag("--class"))?])
    }

    /// Why `method` cannot explain this, if it cannot.
    pub fn obstacle_to(&self, method: Method) -> Option<&'static str> {
        match method {
            Method::TreePath if self.trees.is_none() => {
                Some("it explains only the margin of an XGBoost or LightGBM model")
            }
            Method::Lime | Method::LimeTree if self.log_odds => {
                Some("this model returns no margin to fit; use --output probability")
            }
            Method::Anchors if !self.outputs().is_classifier() => {
                Some("it explains classes, and this model is a regression")
            }
            _ => None,
        }
    }
}
