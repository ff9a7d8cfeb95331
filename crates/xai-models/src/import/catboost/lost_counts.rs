//! Telling when CatBoost's JSON is not the model that was saved.
//!
//! The format has room for one table of counts for each type of statistic of the same columns. A model
//! may have several, and then CatBoost silently writes only the last. Its own predictions change when it
//! loads such a file. The file does not say which table each split used, so nothing can be put right.

use std::collections::HashMap;

use xai_core::{Error, Result};

use super::{
    document::{Ctr, CtrSetting, CtrSettings, CtrType, ModelInfo, items},
    objective::loss_name,
};

/// The loss functions of several targets, for each of which CatBoost keeps its own counts.
const OF_SEVERAL_TARGETS: [&str; 6] = [
    "MultiRMSE",
    "MultiRMSEWithMissingValues",
    "MultiLogloss",
    "MultiCrossEntropy",
    "SurvivalAft",
    "PythonUserDefinedMultiTarget",
];

/// Refuses a model whose statistics, the `ctrs`, may have lost some of their counts.
pub(super) fn require_none(info: &ModelInfo, ctrs: &[Ctr]) -> Result<()> {
    let settings = info.params.as_ref().and_then(|params| params.cat_feature_params.as_ref());
    let has_several_targets =
        loss_name(info)?.is_some_and(|loss| OF_SEVERAL_TARGETS.contains(&&*loss));
    let kind = match settings {
        _ if ctrs.is_empty() => return Ok(()),
        None => "a sum of models",
        Some(_)
            if has_several_targets && ctrs.iter().any(|ctr| ctr.ctr_type != CtrType::Counter) =>
        {
            "a model of several targets"
        }
        Some(settings) if cuts_differently(settings) => {
            "a model whose statistics cut the target differently"
        }
        Some(_) if !ctrs.is_sorted_by(may_follow) => "a model with two tables for one statistic",
        Some(_) => return Ok(()),
    };
    Err(Error::Unsupported(format!(
        "CatBoost's JSON may lose counts of the target statistics of {kind}, so the model cannot be \
         read exactly; one that is trained with one_hot_max_size above its numbers of levels can"
    )))
}

/// Whether some columns have two statistics of one type that make other classes of the target.
fn cuts_differently(settings: &CtrSettings) -> bool {
    let per_feature = settings.per_feature_ctrs.iter().flat_map(HashMap::values);
    [&settings.simple_ctrs, &settings.combinations_ctrs].into_iter().chain(per_feature).any(
        |list| {
            let mut first = HashMap::new();
            items(list).iter().any(|CtrSetting { ctr_type, target_binarization }| {
                *first.entry(ctr_type).or_insert(target_binarization) != target_binarization
            })
        },
    )
}

/// CatBoost lists the statistics of each table in ascending order, so a step back starts another table.
fn may_follow(before: &Ctr, after: &Ctr) -> bool {
    let order = |ctr: &Ctr| {
        (ctr.target_border_idx, ctr.prior_numerator, ctr.prior_denominator, ctr.shift, ctr.scale)
    };
    before.identifier != after.identifier || order(before) < order(after)
}
