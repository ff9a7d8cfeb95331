//! Every method under comparison, behind one call.

use anyhow::Result;
use xai_anchors::{AnchorsBuilder, Sampling};
use xai_core::{Explanation, Model, Monitor, Table, Target, internal::kind::Kind};
use xai_eval::{Agreement, TestSet};
use xai_lime::{LimeBuilder, SurrogateKind};
use xai_shap::ShapBuilder;

use super::{lab::Lab, subjects::Subject};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    ThesisLime,
    Lime,
    TreeLime,
    AdditiveLime,
    ThesisAnchors,
    Anchors,
    RealisticAnchors,
    ThesisShap,
    Shap,
}

/// What a method is asked for beyond its settings.
#[derive(Clone)]
pub struct Request {
    pub target: Target,
    /// The length of a linear surrogate.
    pub features: usize,
}

impl Default for Request {
    fn default() -> Self {
        Self { target: Target::Auto, features: 10 }
    }
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::ThesisLime => "LIME, thesis",
            Self::Lime => "LIME",
            Self::TreeLime => "tree LIME",
            Self::AdditiveLime => "additive LIME",
            Self::ThesisAnchors => "Anchors, thesis",
            Self::Anchors => "Anchors",
            Self::RealisticAnchors => "realistic Anchors",
            Self::ThesisShap => "SHAP, thesis",
            Self::Shap => "SHAP",
        }
    }

    /// Explains rows of a subject, showing progress.
    pub fn run(
        self,
        lab: &Lab,
        subject: &Subject,
        rows: &Table,
        request: &Request,
    ) -> Result<Vec<Explanation>> {
        lab.step(&format!("{}: {}", subject.name(), self.name()), rows.len(), |monitor| {
            self.explain(&subject.model, subject.train(), rows, request, lab.seed, monitor)
        })
    }

    pub fn explain(
        self,
        model: &dyn Model,
        data: &Table,
        rows: &Table,
        request: &Request,
        seed: u64,
        monitor: Monitor,
    ) -> xai_core::Result<Vec<Explanation>> {
        let Request { target, features } = request.clone();
        let lime = |settings: LimeBuilder| {
            let settings = settings.target(target.clone());
            settings
                .seed(seed)
                .monitor(monitor.clone())
                .build(model, data)?
                .explain_batch(rows)
                .map(wrap)
        };
        let anchors = |settings: AnchorsBuilder| {
            settings
                .seed(seed)
                .monitor(monitor.clone())
                .build(model, data)?
                .explain_batch(rows)
                .map(wrap)
        };
        let shap = |settings: ShapBuilder| {
            let settings = settings.target(target.clone());
            settings
                .seed(seed)
                .monitor(monitor.clone())
                .build(model, data)?
                .explain_batch(rows)
                .map(wrap)
        };
        match self {
            Self::ThesisLime => lime(LimeBuilder::thesis().max_features(features)),
            Self::Lime => lime(LimeBuilder::default().max_features(features)),
            Self::TreeLime => lime(LimeBuilder::default().surrogate(SurrogateKind::Tree)),
            Self::AdditiveLime => lime(LimeBuilder::default().surrogate(SurrogateKind::Additive)),
            Self::ThesisAnchors => anchors(AnchorsBuilder::thesis()),
            Self::Anchors => anchors(AnchorsBuilder::default()),
            Self::RealisticAnchors => {
                anchors(AnchorsBuilder::default().sampling(Sampling::Realistic))
            }
            Self::ThesisShap => shap(ShapBuilder::thesis()),
            Self::Shap => shap(ShapBuilder::default()),
        }
    }
}

fn wrap(explanations: Vec<impl Into<Explanation>>) -> Vec<Explanation> {
    explanations.into_iter().map(Into::into).collect()
}

/// Each rule's or surrogate's agreement with the model. Attributions have none.
pub fn agreements(
    test: &TestSet,
    explanations: &[Explanation],
    confidence: f64,
) -> Result<Vec<Agreement>> {
    let score = |explanation: &Explanation| match Kind::of(explanation) {
        Kind::Anchor(anchor) => Some(test.score_anchor(anchor)),
        Kind::Surrogate(surrogate) => Some(test.score_surrogate(surrogate, confidence)),
        Kind::Attribution(_) | Kind::Counterfactual(_) => None,
    };
    Ok(explanations.iter().filter_map(score).collect::<Result<_, _>>()?)
}
