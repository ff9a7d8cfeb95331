//! The one place where a method's name becomes an explainer.

use xai_anchors::AnchorsBuilder;
use xai_core::{
    Error, Explanation, InputModel, Link, Masker, Monitor, Result, Scale, Table, Target,
    TreeEnsemble,
    internal::{construct, weights::counted},
};
use xai_counterfactuals::CounterfactualsBuilder;
use xai_lime::LimeBuilder;
use xai_shap::{DeepShap, Estimator, ShapBuilder, TreeShap};

use crate::{
    Answer, Method, Prepared, Reference, Request, Subject, exact::LineShap, prepared::Engine,
};

impl Request {
    /// Why the method cannot explain `subject`, if it cannot.
    pub fn obstacle<'a>(&self, subject: &'a Subject) -> Option<&'a str> {
        match self.method.answer() {
            Answer::Shapley | Answer::Change => None,
            Answer::Approximation => subject.network().err(),
            Answer::Contributions if subject.combinations().is_some() => Some(
                "this CatBoost model splits on combinations of columns, or on very many levels; \
                 the default SHAP method explains it against reference data",
            ),
            Answer::Contributions if self.trees_to_read(subject).is_none() => Some(
                "it explains only a sum of trees that could be read, such as the margin of an \
                 XGBoost or LightGBM model",
            ),
            Answer::Contributions => (!subject.has_covers()).then_some(
                "the trees split on a prepared column that never varies in the data, so its input \
                 column is not known; give the training data",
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
                Engine::exact(trees.build_path_dependent(ensemble, rows.schema())?)
            }
            Method::Shap | Method::KernelShap | Method::SamplingShap => {
                if let Some(ensemble) = self.trees_to_read(subject) {
                    let exact = trees.build(ensemble, rows)?;
                    // Exact values meet any target, so they are given up only where they are slow.
                    match self.get::<Option<f64>>("target_error").filter(|_| exact.is_costly()) {
                        Some(target) => Engine::calling(exact.sampled(target, self.get("seed"))?),
                        None => Engine::exact(exact),
                    }
                } else if let Some(own) =
                    subject.combinations().filter(|_| self.reads_values() && subject.is_exact())
                {
                    own.explainer(trees, rows)?
                } else if let Some(line) = subject.line().filter(|_| self.reads_values()) {
                    Engine::exact(LineShap::new(line, &counted(rows)?, self.get("target"))?)
                } else {
                    let shap = self.builder::<ShapBuilder>()?.link(self.link(subject));
                    Engine::calling(
                        shap.monitor(monitor).build(model, rows)?.with_trees(subject.trees()),
                    )
                }
            }
            Method::DeepShap => {
                let shap = DeepShap::builder().target(self.get::<Target>("target"));
                let shap = shap.link(self.link(subject)).monitor(monitor);
                subject.network().expect("no obstacle was found").engine(shap, rows)?
            }
            Method::Lime | Method::LimeTree | Method::LimeAdditive => {
                Engine::calling(self.builder::<LimeBuilder>()?.monitor(monitor).build(model, rows)?)
            }
            Method::Anchors => {
                let anchors = self.builder::<AnchorsBuilder>()?.monitor(monitor);
                Engine::Rules(Box::new(match subject.cutoff() {
                    // A model of labels has applied its own cut-off already.
                    _ if subject.scale() == Scale::Label => anchors.build(model, rows)?,
                    Some(at) => anchors.cutoff(at.value).build(at.probabilities.clone(), rows)?,
                    None => anchors.build(subject.decision().unwrap_or(model), rows)?,
                }))
            }
            Method::Counterfactuals => {
                // The whole data shows which values occur, as a group such as the approved would not.
                let (search, data) =
                    (self.builder::<CounterfactualsBuilder>()?.monitor(monitor), reference.source);
                Engine::calling(match subject.cutoff() {
                    Some(at) => search.cutoff(at.value).build(at.probabilities.clone(), data)?,
                    None => search.build_with_labels(model, subject.decision(), data)?,
                })
            }
        };
        let follows_decision = !self.method.explains_decision()
            && self.method.answer() != Answer::Change
            && construct::target_index(&self.get("target"), subject.outputs())?.is_none();
        let decision = subject.decision().filter(|_| follows_decision);
        let prepared =
            Prepared::new(engine, self.method, reference, decision, subject.cutoff().cloned());
        let is_log_odds =
            !self.method.explains_decision() && subject.is_log_odds(self.link(subject));
        Ok(prepared.with_log_odds(is_log_odds))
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
            Method::TreePath | Method::DeepShap | Method::Counterfactuals => {
                return Err(self.does_not_apply("it explains only tables"));
            }
            Method::Shap | Method::KernelShap | Method::SamplingShap => self
                .builder::<ShapBuilder>()?
                .monitor(monitor)
                .explain_masked(model, masker)?
                .into(),
            Method::Lime | Method::LimeTree | Method::LimeAdditive => self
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

    /// Whether it asks for Shapley values that may be read from a model's structure. It does not if
    /// it names an estimator, or asks for log-odds.
    pub fn reads_values(&self) -> bool {
        matches!(self.method.answer(), Answer::Shapley | Answer::Contributions)
            && self.get::<Estimator>("estimator") == Estimator::Auto
            && self.get::<Link>("link") == Link::Identity
    }

    /// Rows with the values that the method may make up, beyond those of the reference `data`.
    ///
    /// # Errors
    /// If a setting does not fit the data.
    pub fn values_to_try(&self, data: &Table) -> Result<Option<Table>> {
        let rows = || self.builder::<CounterfactualsBuilder>()?.values_to_try(data);
        (self.method.answer() == Answer::Change).then(rows).transpose()
    }

    /// Whether it needs a network's weights, so that calling the model is no substitute.
    pub fn reads_network(&self) -> bool {
        self.method.answer() == Answer::Approximation
    }

    pub(crate) fn trees_to_read<'a>(&self, subject: &'a Subject) -> Option<&'a TreeEnsemble> {
        subject.sum_of_trees().filter(|_| self.reads_values() && subject.is_exact())
    }

    pub(crate) fn link(&self, subject: &Subject) -> Link {
        if subject.link() == Link::Logit { Link::Logit } else { self.get("link") }
    }

    pub(crate) fn does_not_apply(&self, obstacle: &str) -> Error {
        Error::Unsupported(format!("{} does not apply: {obstacle}", self.method))
    }
}
