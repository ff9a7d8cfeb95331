//! The methods' settings as flags.

use anyhow::Result;
use clap::{Args, ValueEnum};
use xai_anchors::AnchorsBuilder;
use xai_lime::{LimeBuilder, Sampling};
use xai_shap::ShapBuilder;

use super::Method::{self, *};
use crate::{failure::require_usage, flag_values::With};

#[derive(Args, Default)]
#[command(next_help_heading = "Method settings")]
pub struct Settings {
    /// The seed of all sampling [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The most rows that the model is asked about for one explanation
    #[arg(long, value_name = "MODEL_ROWS")]
    pub budget: Option<u64>,
    /// Sampled SHAP: stop once every standard error is at most this
    #[arg(long, value_name = "ERROR", value_parser = positive)]
    pub target_error: Option<f64>,
    /// lime: how numbers are drawn and described [default: quartiles]
    #[arg(long, value_name = "HOW")]
    pub sampling: Option<Drawing>,
    /// lime: the most features in the line [default: 10]
    #[arg(long, value_name = "N")]
    pub max_features: Option<usize>,
    /// lime-tree: the most leaves in the tree [default: 16]
    #[arg(long, value_name = "N")]
    pub max_leaves: Option<usize>,
    /// lime, lime-tree: how far "near the row" reaches [default: 0.75 √features]
    #[arg(long, value_name = "WIDTH")]
    pub kernel_width: Option<f64>,
    /// lime, lime-tree: draw new samples for each row, instead of one set for all
    #[arg(long)]
    pub fresh_samples: bool,
    /// anchors: the share of cases in which a rule must be right [default: 0.95]
    #[arg(long, value_name = "SHARE")]
    pub precision: Option<f64>,
    /// anchors: the greatest chance of certifying a rule that is less precise [default: 0.05]
    #[arg(long, value_name = "CHANCE")]
    pub delta: Option<f64>,
    /// anchors: how many rules the search extends at each step [default: 2]
    #[arg(long, value_name = "N")]
    pub beam_width: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Drawing {
    Quartiles,
    Deciles,
    Entropy,
    Gaussian,
}

impl Settings {
    /// Refuses a setting that none of `methods` has.
    pub fn require_use_by(&self, methods: &[Method]) -> Result<()> {
        let sampled = &[Shap, KernelShap, SamplingShap, Lime, LimeTree, Anchors][..];
        let flags = [
            ("--seed", self.seed.is_some(), sampled),
            ("--budget", self.budget.is_some(), sampled),
            ("--target-error", self.target_error.is_some(), Method::SHAPLEY),
            ("--sampling", self.sampling.is_some(), &[Lime]),
            ("--max-features", self.max_features.is_some(), &[Lime]),
            ("--max-leaves", self.max_leaves.is_some(), &[LimeTree]),
            ("--kernel-width", self.kernel_width.is_some(), Method::SURROGATES),
            ("--fresh-samples", self.fresh_samples, Method::SURROGATES),
            ("--precision", self.precision.is_some(), &[Anchors]),
            ("--delta", self.delta.is_some(), &[Anchors]),
            ("--beam-width", self.beam_width.is_some(), &[Anchors]),
        ];
        for (flag, _, users) in flags.into_iter().filter(|(_, given, _)| *given) {
            let fault =
                format!("{flag} does not apply to {}; it is for {}", list(methods), list(users));
            require_usage(methods.iter().any(|method| users.contains(method)), fault)?;
        }
        Ok(())
    }

    pub(super) fn shap(&self) -> ShapBuilder {
        ShapBuilder::default()
            .with(self.seed, ShapBuilder::seed)
            .with(self.budget, ShapBuilder::budget)
            .with(self.target_error, ShapBuilder::target_error)
    }

    pub(super) fn lime(&self, method: Method) -> LimeBuilder {
        let sampling = self.sampling.filter(|_| method == Lime).map(|drawing| match drawing {
            Drawing::Quartiles => Sampling::Quartiles,
            Drawing::Deciles => Sampling::Deciles,
            Drawing::Entropy => Sampling::Entropy,
            Drawing::Gaussian => Sampling::Gaussian,
        });
        LimeBuilder::default()
            .with(self.seed, LimeBuilder::seed)
            .with(self.budget, LimeBuilder::budget)
            .with(sampling, LimeBuilder::sampling)
            .with(self.max_features, LimeBuilder::max_features)
            .with(self.max_leaves, LimeBuilder::max_leaves)
            .with(self.kernel_width, LimeBuilder::kernel_width)
            .fresh_samples(self.fresh_samples)
    }

    pub(super) fn anchors(&self) -> AnchorsBuilder {
        AnchorsBuilder::default()
            .with(self.seed, AnchorsBuilder::seed)
            .with(self.budget, AnchorsBuilder::budget)
            .with(self.precision, AnchorsBuilder::precision)
            .with(self.delta, AnchorsBuilder::delta)
            .with(self.beam_width, AnchorsBuilder::beam_width)
    }
}

/// Checked here because exact values never pass a target error to a library.
fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("expected a number above 0")
}

fn list(methods: &[Method]) -> String {
    Vec::from_iter(methods.iter().map(Method::to_string)).join(", ")
}
