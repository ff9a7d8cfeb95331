//! The list of methods. A new method is registered here, and the compiler then leads to `dispatch`.

use std::{fmt, str::FromStr};

use xai_anchors::AnchorsBuilder;
use xai_core::{
    Error, Result,
    internal::{
        catalogue::{Setting, Settings, Value},
        settings::out_of_range,
    },
};
use xai_counterfactuals::CounterfactualsBuilder;
use xai_lime::LimeBuilder;
use xai_shap::ShapBuilder;

/// What kind of answer a method gives, which decides what can be asked of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// Shapley values against the reference rows.
    Shapley,
    /// An approximation of those, whose error only an audit shows.
    Approximation,
    /// Contributions against the training rows, as the model's trees record them.
    Contributions,
    /// A simple model that is fitted near the row.
    Surrogate,
    /// A rule for the predicted class.
    Rule,
    /// A change to the row that gets another decision.
    Change,
}

/// Declares [`Method`] from one entry for each method: its help, its name, its kind of answer, its
/// builder with the settings that the name implies, and the settings that have flags.
macro_rules! methods {
    ($(
        #[doc = $help:literal]
        $variant:ident = $name:literal, $answer:ident,
            $builder:ident { $($implied:ident: $value:literal),* }, [$($flag:ident),*];
    )+) => {
        /// A method, as the command line's `--method` names it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Method {
            $(#[doc = $help] $variant,)+
        }

        impl Method {
            /// Every method.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its name.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// What it gives, in one line.
            pub fn help(self) -> &'static str {
                match self { $(Self::$variant => $help.trim(),)+ }
            }

            /// What kind of answer it gives.
            pub fn answer(self) -> Answer {
                match self { $(Self::$variant => Answer::$answer,)+ }
            }

            /// Every setting of its builder.
            pub fn settings(self) -> Vec<Setting> {
                match self { $(Self::$variant => $builder::catalogue(),)+ }
            }

            /// The names of the settings that the command line offers for it.
            pub fn flags(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$(stringify!($flag)),*],)+ }
            }

            pub(crate) fn implied_settings(self) -> &'static [(&'static str, &'static str)] {
                match self { $(Self::$variant => &[$((stringify!($implied), $value)),*],)+ }
            }

            /// Fails unless its builder has this setting, and `value` is of the setting's type.
            pub(crate) fn require_setting(self, name: &str, value: &Value) -> Result<()> {
                match self { $(Self::$variant => $builder::default().set(name, value),)+ }
            }
        }
    };
}

methods! {
    /// Shapley values: exact where the model and scale allow, else sampled with error bars
    Shap = "shap", Shapley, ShapBuilder {}, [seed, budget, target_error];
    /// The contributions that XGBoost and LightGBM report; uses no reference data
    TreePath = "tree-path", Contributions, ShapBuilder {}, [];
    /// Shapley values by weighted regression
    KernelShap = "kernel-shap", Shapley, ShapBuilder { estimator: "kernel" },
        [seed, budget, target_error];
    /// Shapley values by sampling one feature at a time
    SamplingShap = "sampling-shap", Shapley, ShapBuilder { estimator: "sampling" },
        [seed, budget, target_error];
    /// An approximation of Shapley values from a dense network's weights
    DeepShap = "deep-shap", Approximation, ShapBuilder {}, [];
    /// A line fitted to the model near the row
    Lime = "lime", Surrogate, LimeBuilder {},
        [seed, budget, sampling, max_features, kernel_width, fresh_samples];
    /// A small tree fitted to the model near the row
    LimeTree = "lime-tree", Surrogate, LimeBuilder { surrogate: "tree" },
        [seed, budget, max_leaves, kernel_width, fresh_samples];
    /// A curve for each feature, fitted to the model near the row
    LimeAdditive = "lime-additive", Surrogate, LimeBuilder { surrogate: "additive" },
        [seed, budget, fresh_samples];
    /// An if-then rule under which the predicted class stays
    Anchors = "anchors", Rule, AnchorsBuilder {},
        [seed, budget, precision, delta, beam_width, sampling, max_conditions, min_coverage, exclude, level_sets];
    /// The least change to the row that gets another decision
    Counterfactuals = "counterfactuals", Change, CounterfactualsBuilder {},
        [seed, budget, target_range, safety_margin, fixed, increase_only, decrease_only, ranges,
         allowed_levels, level_order, steps, scales, max_changes, answers, proof_budget];
}

impl Method {
    /// Whether its results are compared with the reference rows.
    pub fn uses_reference(self) -> bool {
        match self.answer() {
            Answer::Shapley
            | Answer::Approximation
            | Answer::Surrogate
            | Answer::Rule
            | Answer::Change => true,
            Answer::Contributions => false,
        }
    }

    /// Whether it explains the predicted class itself, and not a score that the user may choose.
    pub fn explains_decision(self) -> bool {
        match self.answer() {
            Answer::Rule => true,
            Answer::Shapley
            | Answer::Approximation
            | Answer::Contributions
            | Answer::Surrogate
            | Answer::Change => false,
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = Self::ALL.iter().map(|method| method.name());
        let unknown =
            || out_of_range("method", name, format!("one of {:?}", Vec::from_iter(names)));
        Self::ALL.iter().copied().find(|method| method.name() == name).ok_or_else(unknown)
    }
}
