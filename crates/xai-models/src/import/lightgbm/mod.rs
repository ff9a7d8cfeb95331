//! LightGBM's text files.

mod objective;
mod pandas;
mod sections;
mod tree;

use sections::Sections;
use xai_core::Result;

use super::{
    InputColumn, MAX_COLUMNS, MAX_OUTPUTS,
    booster::{Booster, in_tree},
    contents::{Body, Contents},
    damaged,
    placement::{Observed, Placements},
    unsupported, within_limit,
};

pub(super) fn read(bytes: &[u8]) -> Result<Contents> {
    let text =
        str::from_utf8(bytes).map_err(|cause| damaged(format!("it is not UTF-8: {cause}")))?;
    let sections = Sections::split(text)?;
    let header = &sections.header;
    let version = header.text("version")?;
    if !["v3", "v4"].contains(&version) {
        return Err(unsupported(format_args!("version {version:?} of LightGBM's format")));
    }
    let sums = within_limit(header.one("num_tree_per_iteration")?, MAX_OUTPUTS, "outputs")?;
    let objective = objective::Objective::described(header.get("objective"), sums)?;

    let count = sections.trees.len();
    // Only the number of sizes is used, as their bytes change with the line ends.
    let listed = header.get("tree_sizes").map_or(count, |sizes| sizes.split_whitespace().count());
    if count != listed || !count.is_multiple_of(sums) {
        return Err(damaged(format!(
            "it has {count} trees, but should have {listed}, {sums} a round"
        )));
    }
    let weight =
        if header.get("average_output").is_some() { sums as f64 / count as f64 } else { 1.0 };
    let trees = (sections.trees.iter().enumerate())
        .map(|(index, fields)| tree::convert(fields, index % sums, weight).map_err(in_tree(index)));
    let trees = trees.collect::<Result<_>>()?;
    let booster = Booster {
        link: objective.link,
        base: vec![0.0; sums],
        trees,
        best_trees: None,
        cut: None,
        marker: None,
    };
    let (columns, placements) = columns(&sections)?;
    let note = objective.note.map(String::from);
    let contents = Contents::new(columns, objective.outputs, Body::Trees(booster), note);
    Ok(Contents { placements: Some(placements.into()), ..contents })
}

fn columns(sections: &Sections<'_>) -> Result<(Vec<InputColumn>, Placements)> {
    let last: usize = sections.header.one("max_feature_idx")?;
    let width = within_limit(last.saturating_add(1), MAX_COLUMNS, "columns")?;
    let names: Vec<String> = sections.header.list("feature_names", width)?;
    let mut observed: Vec<Observed> = sections.header.list("feature_infos", width)?;
    for index in sections.declared_categorical() {
        if let Some(column) = observed.get_mut(index).filter(|column| column.range.is_none()) {
            column.is_categorical = true;
        }
    }
    let placements = pandas::placements(sections.pandas_categorical, observed)?;
    let named = names.iter().enumerate().any(|(index, name)| *name != format!("Column_{index}"));
    let column =
        |(name, takes): (String, _)| InputColumn { name: named.then(|| name.into()), takes };
    Ok((names.into_iter().zip(placements.presumed()).map(column).collect(), placements))
}
