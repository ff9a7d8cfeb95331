//! The plots.

mod bars;
mod beeswarm;
mod coefficients;
mod dependence;
mod scatter;
mod sheet;
mod staircase;
mod swarm;
mod tree;

use xai_core::{Coefficients, Explanation, Pick, Result, TreeEnsemble, TreeSurrogate};

pub use self::scatter::Scatter;
use crate::{
    Summary, Svg,
    card::{self, Card},
    check,
};

/// Draws explanations as SVG.
///
/// Every method fails with a typed error if the explanation is of a kind that the plot cannot
/// show, holds a number that is not finite or is out of range, or if a summary has no rows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Plot {
    top: usize,
}

impl Default for Plot {
    fn default() -> Self {
        Self::new()
    }
}

impl Plot {
    /// Plots with the default settings.
    pub fn new() -> Self {
        Self { top: 10 }
    }

    /// How many features, or levels of a category, get a line of their own. Default 10; at least 1.
    pub fn top(mut self, top: usize) -> Self {
        self.top = top;
        self
    }

    /// The plot that suits the explanation: an attribution's waterfall, a line's weights, a tree's
    /// path and importances, an additive surrogate's waterfall and first four curves, or an anchor's
    /// status, rule, precision and coverage.
    pub fn explanation(&self, explanation: &Explanation) -> Result<Svg> {
        Ok(sheet::draw(&Card::with_curves(explanation, self.top)?))
    }

    /// The way from the base value to the prediction. A surrogate's shares lead to its own value,
    /// and the model's prediction is marked apart.
    pub fn waterfall(&self, explanation: &Explanation) -> Result<Svg> {
        Ok(sheet::draw(&Card::waterfall(explanation, self.top)?))
    }

    /// Each feature's mean absolute attribution, as bars.
    pub fn summary(&self, summary: &Summary) -> Result<Svg> {
        Ok(sheet::draw(&card::importance(summary, self.top)?))
    }

    /// Each feature's attributions, a point per sampled row, coloured by the feature's value.
    pub fn beeswarm(&self, summary: &Summary) -> Result<Svg> {
        check::top(self.top)?;
        beeswarm::draw(summary, self.top)
    }

    /// One feature's attribution against its value, or by level if it is a category or a group.
    pub fn dependence(&self, summary: &Summary, feature: &str) -> Result<Svg> {
        check::top(self.top)?;
        dependence::draw(summary, feature, self.top)
    }

    /// A picture of what a pick covers, then one of each of its rows' leading features.
    pub fn pick(&self, pick: &Pick) -> Result<Vec<Svg>> {
        Ok(card::pick(pick, self.top)?.iter().map(sheet::draw).collect())
    }

    /// A regression's weights with their intervals, the most important first.
    pub fn coefficients(&self, coefficients: &Coefficients) -> Result<Svg> {
        coefficients::draw(coefficients, coefficients::Reading::Weights, self.top)
    }

    /// A logistic regression's odds ratios with their intervals, on a logarithmic axis.
    pub fn odds_ratios(&self, coefficients: &Coefficients) -> Result<Svg> {
        coefficients::draw(coefficients, coefficients::Reading::OddsRatios, self.top)
    }

    /// The tree at `index` in a model. One of over 40 nodes or 8 splits in depth is cut at the
    /// depth that fits, and the drawing says so.
    pub fn tree(&self, model: impl AsRef<TreeEnsemble>, index: usize) -> Result<Svg> {
        tree::of_ensemble(model.as_ref(), index)
    }

    /// A tree surrogate with its row's path marked, cut as by [`Plot::tree`].
    pub fn surrogate_tree(&self, explanation: &Explanation) -> Result<Svg> {
        tree::of_surrogate(explanation)
    }

    /// A global surrogate's tree for the output of this name, cut as by [`Plot::tree`].
    pub fn global_tree(&self, tree: &TreeSurrogate, output: &str) -> Result<Svg> {
        tree::of_global_surrogate(tree, output)
    }
}
