//! What an objective's name says about outputs and the base score.

use serde::Deserialize;
use serde_json::Value;
use xai_core::{Outputs, Result, TreeLink};

use super::{document::Float, json};
use crate::import::{damaged, numbered, unnamed_values, unsupported};

/// Some releases move a base probability to at least this far from 0 and 1, and some do not.
const CLIPPED: f32 = 1e-6;

pub(super) struct Objective {
    pub link: TreeLink,
    pub outputs: Outputs,
    /// The margin above which the second of two classes is predicted, if that is not 0.
    pub cut: Option<f64>,
}

impl Objective {
    pub fn named(name: &str, sums: usize) -> Result<Self> {
        let sigmoid = TreeLink::Sigmoid { scale: 1.0 };
        let (link, outputs) = match name {
            "binary:logistic" if sums == 1 => (sigmoid, Outputs::probabilities(numbered(2))),
            "binary:logitraw" | "binary:hinge" if sums == 1 => {
                (TreeLink::Identity, Outputs::margins(numbered(2)))
            }
            "multi:softprob" | "multi:softmax" => {
                (TreeLink::Softmax, Outputs::probabilities(numbered(sums)))
            }
            "binary:logistic" | "reg:logistic" => (sigmoid, unnamed_values(sums)),
            "count:poisson" | "reg:gamma" | "reg:tweedie" | "survival:cox" | "survival:aft" => {
                (TreeLink::Exp, unnamed_values(sums))
            }
            // XGBoost reorders several quantiles or expectiles so that they do not cross.
            "reg:quantileerror" | "reg:expectileerror" | "binary:hinge" if sums > 1 => {
                return Err(unsupported(format_args!(
                    "the objective {name:?} with several outputs"
                )));
            }
            "reg:squarederror"
            | "reg:linear"
            | "reg:squaredlogerror"
            | "reg:pseudohubererror"
            | "reg:absoluteerror"
            | "reg:quantileerror"
            | "reg:expectileerror"
            | "binary:logitraw"
            | "rank:pairwise"
            | "rank:ndcg"
            | "rank:map" => (TreeLink::Identity, unnamed_values(sums)),
            _ => return Err(unsupported(format_args!("the XGBoost objective {name:?}"))),
        };
        // XGBClassifier cuts whatever its booster returns at 0.5, even when that is a margin.
        let cut = (name == "binary:logitraw" && sums == 1).then_some(0.5);
        Ok(Self { link, outputs, cut })
    }

    /// The margins that `score` stands for. It is a number or a list, bare or inside a string.
    pub fn base(&self, score: &Value, sums: usize) -> Result<Vec<f64>> {
        let unreadable = || damaged(format!("its base_score is not 1 or {sums} numbers"));
        let score = match score {
            Value::String(text) => json::parse(text.as_bytes()).map_err(|_| unreadable())?,
            bare => bare.clone(),
        };
        let scores = score.as_array().map_or(std::slice::from_ref(&score), Vec::as_slice);
        if scores.len() != 1 && scores.len() != sums {
            return Err(unreadable());
        }
        let margin = |score| self.margin(Float::deserialize(score).map_err(|_| unreadable())?.0);
        scores.iter().cycle().take(sums).map(margin).collect()
    }

    /// In 32 bits, as XGBoost does it. A softmax's score is stored as a margin already.
    fn margin(&self, score: f32) -> Result<f64> {
        let margin = match self.link {
            TreeLink::Sigmoid { .. } if !(CLIPPED..=1.0 - CLIPPED).contains(&score) => {
                return Err(unsupported(format_args!("a base probability of {score}")));
            }
            TreeLink::Sigmoid { .. } => -f64::from(1.0 / score - 1.0).ln(),
            TreeLink::Exp => f64::from(score).ln(),
            _ => score.into(),
        };
        Ok(f64::from(margin as f32))
    }
}
