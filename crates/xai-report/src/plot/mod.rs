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
    Summary, Svg, Theme,
    card::{self, Card},
    check,
};

/// Draws explanations as SVG.
///
/// Every method fails with a typed error if the explanation is of a kind that the plot cannot
/// show, holds a number that is not finite or is out of range, if a summary has no rows, or if the
/// plot cannot be read at its [size](Plot::size).
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Plot {
    pub(crate) top: usize,
    size: Option<(u32, u32)>,
    title: Option<String>,
    theme: Theme,
    /// What a front end has to say about the rows that it gave.
    pub(crate) footnote: Option<String>,
}

impl Default for Plot {
    fn default() -> Self {
        Self::new()
    }
}

impl Plot {
    /// Plots with the default settings.
    pub fn new() -> Self {
        Self { top: 10, size: None, title: None, theme: Theme::Auto, footnote: None }
    }

    /// How many features, or levels of a category, get a line of their own. Default 10; at least 1.
    pub fn top(mut self, top: usize) -> Self {
        self.top = top;
        self
    }

    /// Lays each plot out to fill this many pixels, from 200 to 8,000 each way. A slide is 1280 by
    /// 720. By default a plot is narrow enough for a phone, and as high as it needs to be.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.size = Some((width, height));
        self
    }

    /// The heading. The plot's own heading, which says what is shown, then becomes a line below it.
    pub fn title(mut self, title: &str) -> Self {
        self.title = Some(title.into());
        self
    }

    /// The colours. By default they follow the viewer's light or dark scheme.
    pub fn theme(mut self, theme: Theme) -> Self {
        self.theme = theme;
        self
    }

    /// The plot that suits the explanation: an attribution's waterfall, a line's weights, a tree's
    /// path and importances, an additive surrogate's waterfall and first four curves, or an anchor's
    /// status, rule, precision and coverage.
    pub fn explanation(&self, explanation: &Explanation) -> Result<Svg> {
        self.card(&Card::with_curves(explanation, self.top)?)
    }

    /// The way from the base value to the prediction. A surrogate's shares lead to its own value,
    /// and the model's prediction is marked apart.
    pub fn waterfall(&self, explanation: &Explanation) -> Result<Svg> {
        self.card(&Card::waterfall(explanation, self.top)?)
    }

    /// Each feature's mean absolute attribution, as bars.
    pub fn summary(&self, summary: &Summary) -> Result<Svg> {
        self.card(&card::importance(summary, self.top)?)
    }

    /// Each feature's attributions, a point per sampled row, coloured by the feature's value.
    pub fn beeswarm(&self, summary: &Summary) -> Result<Svg> {
        check::top(self.top)?;
        beeswarm::draw(self, summary)
    }

    /// One feature's attribution against its value, or by level if it is a category or a group.
    pub fn dependence(&self, summary: &Summary, feature: &str) -> Result<Svg> {
        check::top(self.top)?;
        dependence::draw(self, summary, feature)
    }

    /// A picture of what a pick covers, then one of each of its rows' leading features.
    pub fn pick(&self, pick: &Pick) -> Result<Vec<Svg>> {
        card::pick(pick, self.top)?.iter().map(|card| self.card(card)).collect()
    }

    /// A regression's weights with their intervals, the most important first.
    pub fn coefficients(&self, coefficients: &Coefficients) -> Result<Svg> {
        coefficients::draw(self, coefficients, coefficients::Reading::Weights)
    }

    /// A logistic regression's odds ratios with their intervals, on a logarithmic axis.
    pub fn odds_ratios(&self, coefficients: &Coefficients) -> Result<Svg> {
        coefficients::draw(self, coefficients, coefficients::Reading::OddsRatios)
    }

    /// The tree at `index` in a model. One of over 40 nodes or 8 splits in depth is cut at the
    /// depth that fits, and the drawing says so.
    pub fn tree(&self, model: impl AsRef<TreeEnsemble>, index: usize) -> Result<Svg> {
        tree::of_ensemble(self, model.as_ref(), index)
    }

    /// A tree surrogate with its row's path marked, cut as by [`Plot::tree`].
    pub fn surrogate_tree(&self, explanation: &Explanation) -> Result<Svg> {
        tree::of_surrogate(self, explanation)
    }

    /// A global surrogate's tree for the output of this name, cut as by [`Plot::tree`].
    pub fn global_tree(&self, tree: &TreeSurrogate, output: &str) -> Result<Svg> {
        tree::of_global_surrogate(self, tree, output)
    }
}
