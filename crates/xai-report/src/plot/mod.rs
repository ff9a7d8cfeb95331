//! The plots.

mod bars;
mod beeswarm;
mod dependence;
mod scatter;
mod sheet;
mod swarm;

use xai_core::{Explanation, Result};

pub use self::scatter::Scatter;
use crate::{
    Summary, Svg,
    card::{self, Card, View},
};

/// Draws explanations as SVG.
///
/// Every method fails with a typed error if the explanation is of a kind that the plot cannot
/// show, holds a number that is not finite or is out of range, or if a summary has no rows.
#[derive(Debug, Clone)]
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

    /// The plot that suits the explanation: a waterfall, weights or an anchor card.
    pub fn explanation(&self, explanation: &Explanation) -> Result<Svg> {
        self.card(explanation, View::Natural)
    }

    /// The way from the base value to the prediction. A surrogate's shares lead to its own value,
    /// and the model's prediction is marked apart.
    pub fn waterfall(&self, explanation: &Explanation) -> Result<Svg> {
        self.card(explanation, View::Waterfall)
    }

    /// A linear surrogate's weights, or a tree surrogate's path and importances.
    pub fn weights(&self, explanation: &Explanation) -> Result<Svg> {
        self.card(explanation, View::Weights)
    }

    /// An anchor's status, rule, precision and coverage.
    pub fn anchor_card(&self, explanation: &Explanation) -> Result<Svg> {
        self.card(explanation, View::Anchor)
    }

    /// Each feature's mean absolute attribution.
    pub fn bar(&self, summary: &Summary) -> Result<Svg> {
        Ok(sheet::draw(&card::importance(summary, self.top)?))
    }

    /// Each feature's attributions, a point per sampled row, coloured by the feature's value.
    pub fn beeswarm(&self, summary: &Summary) -> Result<Svg> {
        card::require_top(self.top)?;
        beeswarm::draw(summary, self.top)
    }

    /// One feature's attribution against its value, or by level if it is a category or a group.
    pub fn dependence(&self, summary: &Summary, feature: &str) -> Result<Svg> {
        card::require_top(self.top)?;
        dependence::draw(summary, feature, self.top)
    }

    fn card(&self, explanation: &Explanation, view: View) -> Result<Svg> {
        Ok(sheet::draw(&Card::of(explanation, view, self.top)?))
    }
}
