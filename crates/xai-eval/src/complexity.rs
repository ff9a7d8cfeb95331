//! How much of an explanation there is to read (section 1.5.2.3 of Skluzáček, 2020).

use serde::{Deserialize, Serialize};
use xai_core::{
    Curve, Explanation,
    internal::kind::{Family, Kind},
};

use crate::leading::changed_features;

/// An explanation's size. Only `features` can be compared between kinds of explanation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Complexity {
    /// The features that it uses.
    pub features: usize,
    /// A rule's conditions, a tree's splits, a counterfactual's changes, or
    /// the weights, steps or attributions that are not 0.
    pub parts: usize,
    /// The parts that bear on the explained row: for a tree, the length of its path.
    pub parts_for_row: usize,
}

impl Complexity {
    /// Counts an explanation's features and parts.
    pub fn of(explanation: &Explanation) -> Self {
        let flat = |features, parts| Self { features, parts, parts_for_row: parts };
        let numbers: Vec<f64> = match Kind::of(explanation) {
            Kind::Anchor(anchor) => {
                return flat(anchor.effects.len(), anchor.rule.conditions().len());
            }
            Kind::Counterfactual(found) => {
                let changes = found.best().map_or(0, |best| best.changes.len());
                return flat(changed_features(found).len(), changes);
            }
            Kind::Surrogate(surrogate) => match Family::of(surrogate) {
                Family::Linear(line) => line.terms.iter().map(|term| term.weight).collect(),
                Family::Additive(additive) => {
                    let used = |curve: &Curve| {
                        curve.steps.iter().chain([&curve.at_row]).filter(|s| s.value != 0.0).count()
                    };
                    let steps = additive.curves.iter().map(used);
                    let features = steps.clone().filter(|&steps| steps > 0).count();
                    return Self { features, parts: steps.sum(), parts_for_row: features };
                }
                Family::Tree(tree) => {
                    let parts = tree.nodes.iter().filter(|node| node.split.is_some()).count();
                    return Self {
                        features: tree.importances.len(),
                        parts,
                        parts_for_row: tree.path.len(),
                    };
                }
            },
            Kind::Attribution(shares) => shares.values(),
        };
        let used = numbers.iter().filter(|&&number| number != 0.0).count();
        flat(used, used)
    }
}
