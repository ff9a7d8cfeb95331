//! CatBoost's JSON models.

mod binding;
mod columns;
mod document;
mod lost_counts;
mod objective;
mod questions;
mod spelling;
mod statistics;
mod trees;

use std::{collections::HashSet, sync::Arc};

use xai_core::{Error, Outputs, Result, Schema, TreeEnsemble, TreeLink};

use self::{
    columns::Columns,
    document::{Document, items},
    objective::Objective,
    questions::{Numbering, Question},
    statistics::Statistic,
    trees::FileTree,
};
use super::{
    MAX_OUTPUTS,
    contents::{Body, Contents},
    damaged,
    input::Takes,
    within_limit,
};

/// A CatBoost model over the file's own columns, with its categories known only by their hashes.
pub(super) struct Catboost {
    link: TreeLink,
    base: Vec<f64>,
    /// The margin above which the library predicts the second of two classes, if that is not 0.
    cut: Option<f64>,
    trees: Vec<FileTree>,
    /// What the trees ask.
    questions: Vec<Question>,
    /// What those questions look up.
    statistics: Vec<Statistic>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Contents> {
    let mut document: Document =
        serde_json::from_slice(bytes).map_err(|cause| match cause.is_eof() {
            true => damaged("it is cut short"),
            false => damaged(cause.to_string()),
        })?;
    let info = document.model_info.take().unwrap_or_default();
    let columns = Columns::new(&document.features_info)?;
    lost_counts::require_none(&info, items(&document.features_info.ctrs))?;
    let (scale, bias) = document.scale_and_bias;
    let tables = document.ctr_data.unwrap_or_default();
    let mut numbering = Numbering::new(&columns, items(&document.features_info.ctrs), &tables)?;
    let trees = trees::read(document.oblivious_trees, document.trees, scale, &mut numbering)?;

    let sums = within_limit(trees[0].sums(), MAX_OUTPUTS, "outputs")?;
    let base = match bias.map(|bias| bias.0).unwrap_or_default()[..] {
        [] | [0.0] => vec![0.0; sums],
        ref base if base.len() == sums => base.to_vec(),
        _ => return Err(damaged(format!("its bias is not {sums} numbers, as its leaves are"))),
    };
    let Objective { link, outputs, cut, note } = Objective::of(&info, sums)?;
    let (questions, statistics) = numbering.finish();
    let model = Catboost { link, base, cut, trees, questions, statistics };
    let mut inputs = columns.inputs;
    for (column, vocabulary) in spelling::known_markers(&model) {
        inputs[column].takes = Takes::Text(vocabulary?);
    }
    Ok(Contents::new(inputs, outputs, Body::Catboost(Arc::new(model)), note))
}

/// Refuses a model that would take too much time or memory, before it does.
fn require_at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::Unsupported(format!(
            "the model has more than the limit of {limit} {what}"
        )));
    }
    Ok(())
}

impl Catboost {
    /// The probability at the cut, rounded so that it is the threshold as the user gave it.
    pub fn cutoff(&self) -> Option<f64> {
        let probability = (1e12 / (1.0 + (-self.cut?).exp())).round() / 1e12;
        (probability > 0.0 && probability < 1.0).then_some(probability)
    }

    /// Fails unless the link can give these outputs.
    pub fn check(&self, outputs: &Outputs) -> Result<()> {
        let (schema, base) = (Schema::continuous(["any"])?, self.base.clone());
        TreeEnsemble::new(schema, outputs.clone(), self.link, base, Vec::new()).map(drop)
    }

    /// The columns that some tree depends on.
    pub fn used_columns(&self) -> HashSet<usize> {
        let looked_up = self.statistics.iter().flat_map(|statistic| &statistic.elements);
        let asked = self.questions.iter().filter_map(Question::test).map(|test| test.column());
        looked_up.map(|(element, _)| element.column()).chain(asked).collect()
    }
}
