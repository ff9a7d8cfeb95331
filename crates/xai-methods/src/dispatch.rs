//! The one place where a method's name becomes an explainer.

use xai_anchors::AnchorsBuilder;
use xai_core::{
    Error, Explanation, InputModel, Link, Masker, Monitor, Result, Target, TreeEnsemble,
    internal::construct,
};
use xai_lime::LimeBuilder;
use xai_shap::{Estimator, ShapBuilder, TreeShap};

use crate::{Answer, Method, Prepared, Reference, Request, Subject, prepared::Engine};

impl Request {
    /// Why the method cannot explain `subject`, if it cannot.
    pub fn obstacle(&self, subject: &Subject) -> Option<&'static str> {
        match self.method.answer() {
            Answer::Shapley => None,
            Answer::Contributions => self.trees_to_read(subject).is_none().then_some(
                "it explains only a sum of trees that could be read, such as the margin of an \
                 XGBoost or LightGBM model",
            ),
            Answer::Surrogate => (subject.link() == Link::Logit)
                .then_some("this model returns no margin to fit; explain its probability"),
            Answer::Rule => (!subject.outputs().is_classifier())
                .then_some("it explains classifiers, and this model is a regression"),
        }
    }

    /// Builds the explainer of a table's rows.
    ///
    /// # Errors
    /// If the method does not apply, a setting is out of range, or the model fails.
    pub fn prepare(
        &self,
        subject: &Subject,
        reference: Reference<'_>,
        monitor: Monitor,
    ) -> Result<Prepared> {
        if let Some(obstacle) = self.obstacle(subject) {
            return Err(self.does_not_apply(obstacle));
        }
        let (model, rows) = (subject.model(), reference.rows);
        let trees = TreeShap::builder().always_tables(self.always_tables).monitor(monitor.clone());
        let trees = trees.target(self.get::<Target>("target"));
        let engine = match self.method {
            Method::TreePath => {
                let ensemble = self.trees_to_read(subject).expect("no obstacle was found");
                Engine::Trees(trees.build_path_dependent(ensemble, rows.schema())?.into())
            }
            Method::Shap | Method::KernelShap | Method::SamplingShap => {
                if let Some(ensemble) = self.trees_to_read(subject) {
                    Engine::Trees(trees.build(ensemble, rows)?.into())
                } else {
                    let shap = self.builder::<ShapBuilder>()?.link(self.link(subject));
                    Engine::calling(shap.monitor(monitor).build(model, rows)?)
                }
            }
            Method::Lime | Method::LimeTree => {
                Engine::calling(self.builder::<LimeBuilder>()?.monitor(monitor).build(model, rows)?)
            }
            Method::Anchors => {
                let anchors = self.builder::<AnchorsBuilder>()?.monitor(monitor);
                Engine::calling(anchors.build(subject.decision().unwrap_or(model), rows)?)
            }
        };
        let follows_decision = !self.method.explains_decision()
            && construct::target_index(&self.get("target"), subject.outputs())?.is_none();
        let decision = subject.decision().filter(|_| follows_decision);
        Ok(Prepared::new(engine, self.method, reference, decision))
    }

    /// Explains one text or image.
    ///
    /// # Errors
    /// As [`Request::prepare`].
    pub fn explain_masked<K: Masker>(
        &self,
        model: &impl InputModel<K::Input>,
        masker: &K,
        monitor: Monitor,
    ) -> Result<Explanation> {
        Ok(match self.method {
            Method::TreePath => return Err(self.does_not_apply("it explains only tables")),
            Method::Shap | Method::KernelShap | Method::SamplingShap => self
                .builder::<ShapBuilder>()?
                .monitor(monitor)
                .explain_masked(model, masker)?
                .into(),
            Method::Lime | Method::LimeTree => self
                .builder::<LimeBuilder>()?
                .monitor(monitor)
                .explain_masked(model, masker)?
                .into(),
            Method::Anchors => {
                let anchors = self.builder::<AnchorsBuilder>()?;
                anchors.monitor(monitor).explain_masked(model, masker)?.into()
            }
        })
    }

    /// The trees that give exact values, unless the settings ask for an estimator or for log-odds.
    fn trees_to_read<'a>(&self, subject: &'a Subject) -> Option<&'a TreeEnsemble> {
        let is_left_open = self.get::<Estimator>("estimator") == Estimator::Auto;
        subject.sum_of_trees().filter(|_| is_left_open && self.link(subject) == Link::Identity)
    }

    fn link(&self, subject: &Subject) -> Link {
        if subject.link() == Link::Logit { Link::Logit } else { self.get("link") }
    }

    fn does_not_apply(&self, obstacle: &str) -> Error {
        Error::Unsupported(format!("{} does not apply: {obstacle}", self.method))
    }
}
