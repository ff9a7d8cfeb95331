//! What the `objective=` line says about outputs.

use xai_core::{Outputs, Result, TreeLink};

use crate::import::{damaged, numbered, unnamed_values, unsupported};

pub(super) struct Objective {
    pub link: TreeLink,
    pub outputs: Outputs,
    pub note: Option<&'static str>,
}

impl Objective {
    /// `line` is a name and its options, such as `binary sigmoid:1`.
    pub fn described(line: Option<&str>, sums: usize) -> Result<Self> {
        let words = Vec::from_iter(line.unwrap_or("custom").split_ascii_whitespace());
        let (name, options) = words.split_first().ok_or_else(|| damaged("objective is empty"))?;
        let number = |option: &str, key: &str| option.strip_prefix(key)?.parse::<f64>().ok();
        let all_classes = |option: &str| number(option, "num_class:") == Some(sums as f64);
        let (values, mut note) = (unnamed_values(sums), None);
        let (link, outputs) = match (*name, options) {
            ("binary", [scale]) if sums == 1 => {
                let scale = number(scale, "sigmoid:").unwrap_or(f64::NAN);
                (TreeLink::Sigmoid { scale }, Outputs::probabilities(numbered(2)))
            }
            ("cross_entropy", []) if sums == 1 => {
                (TreeLink::Sigmoid { scale: 1.0 }, Outputs::probabilities(numbered(2)))
            }
            ("multiclass", [classes]) if all_classes(classes) => {
                (TreeLink::Softmax, Outputs::probabilities(numbered(sums)))
            }
            ("multiclassova", [classes, _]) if all_classes(classes) && sums > 1 => {
                note = Some(
                    "one-against-all probabilities do not add up to 1, so the outputs are margins",
                );
                (TreeLink::Identity, Outputs::margins(numbered(sums)))
            }
            ("cross_entropy_lambda", []) => (TreeLink::Softplus, values),
            ("poisson" | "gamma" | "tweedie", []) => (TreeLink::Exp, values),
            ("regression" | "regression_l1" | "fair" | "quantile" | "mape", ["sqrt"]) => {
                (TreeLink::SignedSquare, values)
            }
            ("regression" | "regression_l1" | "fair" | "quantile" | "mape" | "huber", [])
            | ("lambdarank" | "rank_xendcg", []) => (TreeLink::Identity, values),
            ("custom", []) => {
                note = Some("the objective was the user's own, so the outputs are raw scores");
                (TreeLink::Identity, values)
            }
            _ => {
                return Err(unsupported(format_args!(
                    "the LightGBM objective {:?}",
                    words.join(" ")
                )));
            }
        };
        Ok(Self { link, outputs, note })
    }
}
