//! Any method, built and ready for rows.

use std::sync::Arc;

use anyhow::Result;
use xai_anchors::Anchors;
use xai_core::{Error, Explanation, Monitor, Table, Target};
use xai_lime::{Lime, SurrogateKind};
use xai_shap::{Estimator, Shap, TreeShap};

use super::{Method, Settings, Subject, subject::SharedModel};
use crate::failure::usage;

/// The outputs of each row that are explained.
pub enum Wanted {
    One(Target),
    All,
}

pub struct Explainer {
    engine: Engine,
    all_outputs: bool,
}

enum Engine {
    Trees(TreeShap),
    Shap(Shap<SharedModel>),
    Lime(Lime<SharedModel>),
    Anchors(Anchors<SharedModel>),
}

impl Explainer {
    pub fn new(
        method: Method,
        settings: &Settings,
        subject: &Subject,
        wanted: Wanted,
        reference: &Table,
        monitor: Monitor,
    ) -> Result<Self> {
        if let Some(obstacle) = subject.obstacle_to(method) {
            return Err(usage(format_args!("--method {method} does not apply: {obstacle}")));
        }
        let all_outputs = matches!(wanted, Wanted::All);
        let target = if let Wanted::One(target) = wanted { target } else { Target::Auto };
        let model = || Arc::clone(&subject.model);
        let trees = || TreeShap::builder().target(target.clone()).monitor(monitor.clone());
        let shap = |estimator| {
            let link = subject.link();
            let builder = settings.shap().estimator(estimator).link(link).target(target.clone());
            builder.monitor(monitor.clone()).build(model(), reference).map(Engine::Shap)
        };
        let lime = |kind| {
            let builder = settings.lime(method).surrogate(kind).target(target.clone());
            builder.monitor(monitor.clone()).build(model(), reference).map(Engine::Lime)
        };
        let engine = match (method, &subject.trees) {
            (Method::TreePath, Some(ensemble)) => {
                trees().build_path_dependent(ensemble, reference.schema()).map(Engine::Trees)
            }
            (Method::Shap, Some(ensemble)) => trees().build(ensemble, reference).map(Engine::Trees),
            (Method::Shap | Method::TreePath, None) => shap(Estimator::Auto),
            (Method::KernelShap, _) => shap(Estimator::Kernel),
            (Method::SamplingShap, _) => shap(Estimator::Sampling),
            (Method::Lime, _) => lime(SurrogateKind::Linear),
            (Method::LimeTree, _) => lime(SurrogateKind::Tree),
            (Method::Anchors, _) => settings
                .anchors()
                .monitor(monitor.clone())
                .build(model(), reference)
                .map(Engine::Anchors),
        };
        Ok(Self { engine: engine.map_err(with_flag_named)?, all_outputs })
    }

    /// Whether values are read from the trees, with no sampling.
    pub fn reads_trees(&self) -> bool {
        matches!(self.engine, Engine::Trees(_))
    }

    /// Each row's explanations, one for each wanted output.
    pub fn explain(&self, rows: &Table) -> Result<Vec<Vec<Explanation>>> {
        Ok(match (&self.engine, self.all_outputs) {
            (Engine::Trees(trees), false) => one_each(trees.explain_batch(rows)?),
            (Engine::Trees(trees), true) => many_each(trees.explain_all_outputs(rows)?),
            (Engine::Shap(shap), false) => one_each(shap.explain_batch(rows)?),
            (Engine::Shap(shap), true) => many_each(shap.explain_all_outputs(rows)?),
            (Engine::Lime(lime), false) => one_each(lime.explain_batch(rows)?),
            (Engine::Lime(lime), true) => many_each(lime.explain_all_outputs(rows)?),
            (Engine::Anchors(anchors), _) => one_each(anchors.explain_batch(rows)?),
        })
    }
}

fn one_each(rows: Vec<impl Into<Explanation>>) -> Vec<Vec<Explanation>> {
    rows.into_iter().map(|row| vec![row.into()]).collect()
}

fn many_each(rows: Vec<Vec<impl Into<Explanation>>>) -> Vec<Vec<Explanation>> {
    rows.into_iter().map(|row| row.into_iter().map(Into::into).collect()).collect()
}

/// Each flag is named after the library's setting.
pub fn with_flag_named(error: Error) -> anyhow::Error {
    match error {
        Error::Setting { name, value, allowed } if !name.contains(' ') && name != "samples" => {
            usage(format_args!("--{} is {value}, but must be {allowed}", name.replace('_', "-")))
        }
        other => other.into(),
    }
}
