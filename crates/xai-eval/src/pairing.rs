//! Checking that an explanation is about the row, model and features that it is scored against.

use xai_core::{
    Anchor, Attribution, Error, Result, Scale, Schema, Table,
    internal::{construct, settings::require},
};

pub(crate) fn require_one_each(explanations: usize, rows: usize) -> Result<()> {
    let allowed = format_args!("{rows}, one per row");
    require(explanations == rows, "the number of explanations", explanations, allowed)
}

/// The attribution's numbers in the schema's order, once its features and values are the row's.
pub(crate) fn values_for(
    attribution: &Attribution,
    schema: &Schema,
    row: &[f64],
) -> Result<Vec<f64>> {
    let own = construct::attribution(schema, row, "".into(), Scale::Value, attribution.run.clone());
    let (found, expected) = (attribution.features.len(), own.features.len());
    require(found == expected, "the number of attributed features", found, expected)?;
    let value_of = |(place, own): (usize, &xai_core::FeatureAttribution)| {
        let mut from_there = attribution.features.iter().cycle().skip(place).take(found);
        match from_there.find(|feature| feature.name == own.name) {
            Some(feature) if feature.value != own.value => Err(Error::Schema(format!(
                "the attribution is of another row: its {:?} is {}, not {}",
                own.name, feature.value, own.value
            ))),
            Some(feature) if feature.attribution.is_finite() => Ok(feature.attribution),
            _ => Err(Error::Schema(format!("there is no finite attribution for {:?}", own.name))),
        }
    };
    own.features.iter().enumerate().map(value_of).collect()
}

pub(crate) fn require_covered(anchor: &Anchor, schema: &Schema, row: &[f64]) -> Result<()> {
    if anchor.rule.covers(&Table::from_rows(schema.clone(), [row])?)? == [true] {
        return Ok(());
    }
    let rule = &anchor.rule;
    Err(Error::Schema(format!("the anchor is of another row: this one does not meet {rule}")))
}
