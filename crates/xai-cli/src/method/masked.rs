//! Any method on one image.

use anyhow::Result;
use xai_core::{Explanation, InputModel, Masker, Monitor, Target};
use xai_lime::SurrogateKind;
use xai_shap::Estimator;

use super::{Method, Settings, with_flag_named};
use crate::failure::usage;

pub fn explain_masked<K: Masker>(
    method: Method,
    settings: &Settings,
    target: &Target,
    model: &impl InputModel<K::Input>,
    masker: &K,
    monitor: &Monitor,
) -> Result<Explanation> {
    let shap = |estimator| {
        let builder = settings.shap().estimator(estimator).target(target.clone());
        builder.monitor(monitor.clone()).explain_masked(model, masker).map(Into::into)
    };
    let lime = |kind| {
        let builder = settings.lime(method).surrogate(kind).target(target.clone());
        builder.monitor(monitor.clone()).explain_masked(model, masker).map(Into::into)
    };
    let explanation = match method {
        Method::TreePath => return Err(usage("--method tree-path does not apply to an image")),
        Method::Shap => shap(Estimator::Auto),
        Method::KernelShap => shap(Estimator::Kernel),
        Method::SamplingShap => shap(Estimator::Sampling),
        Method::Lime => lime(SurrogateKind::Linear),
        Method::LimeTree => lime(SurrogateKind::Tree),
        Method::Anchors => settings
            .anchors()
            .monitor(monitor.clone())
            .explain_masked(model, masker)
            .map(Into::into),
    };
    explanation.map_err(with_flag_named)
}
