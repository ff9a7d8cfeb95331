//! The stored form of an explainer: its inputs and settings, and nothing derived from them.

use std::io::{self, BufWriter, Read, Write};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::weights::counted;
use crate::{Error, Model, Outputs, Result, Table, predict};

/// Raise this, and migrate older files in [`load`], when a field changes meaning.
const NEWEST_FORMAT: u32 = 2;
/// The model's answers for this many reference rows are kept, to notice another model.
const WITNESS_ROWS: usize = 64;
/// How far they may move, relative to the largest. The same model may run on other hardware.
const WITNESS_SLACK: f64 = 1e-4;

#[derive(Serialize, Deserialize)]
struct File<T> {
    format_version: u32,
    explainer: String,
    contents: T,
}

/// Writes the `contents` of one kind of `explainer`, which include any reference `data`.
pub fn save(
    writer: impl Write,
    explainer: &str,
    contents: &impl Serialize,
    data: Option<&Table>,
) -> Result<()> {
    // A reader of version 1 would pass over the weights, and give other results without a word.
    let format_version = if data.and_then(Table::weights).is_some() { 2 } else { 1 };
    let file = File { format_version, explainer: explainer.into(), contents };
    let mut writer = BufWriter::new(writer);
    serde_json::to_writer(&mut writer, &file).map_err(io::Error::from)?;
    Ok(writer.flush()?)
}

/// Reads what [`save`] wrote for this kind of `explainer`.
pub fn load<T: DeserializeOwned>(mut reader: impl Read, explainer: &str) -> Result<T> {
    let unreadable = |cause| Error::Format(format!("not a saved explainer: {cause}"));
    let mut json = Vec::new();
    reader.read_to_end(&mut json)?;
    let head: File<serde::de::IgnoredAny> = serde_json::from_slice(&json).map_err(unreadable)?;
    if !(1..=NEWEST_FORMAT).contains(&head.format_version) {
        return Err(Error::Format(format!(
            "the explainer has format version {}; this release reads versions 1 to \
             {NEWEST_FORMAT}",
            head.format_version
        )));
    }
    if head.explainer != explainer {
        return Err(Error::Format(format!(
            "the saved explainer is {:?}, not {explainer:?}",
            head.explainer
        )));
    }
    Ok(serde_json::from_slice::<File<T>>(&json).map_err(unreadable)?.contents)
}

#[derive(Serialize, Deserialize)]
struct AroundModel<S> {
    settings: S,
    outputs: Outputs,
    first_scores: Vec<f64>,
    data: Table,
}

/// Saves an explainer whose model cannot be stored.
pub fn save_with_model(
    writer: impl Write,
    explainer: &str,
    settings: &impl Serialize,
    model: &dyn Model,
    data: &Table,
) -> Result<()> {
    let (outputs, first_scores) = (model.outputs().clone(), first_scores(model, data)?);
    let contents = AroundModel { settings, outputs, first_scores, data: data.clone() };
    save(writer, explainer, &contents, Some(data))
}

/// The settings and reference data, once `model` has answered as the saved one did.
pub fn load_with_model<S: DeserializeOwned>(
    reader: impl Read,
    explainer: &str,
    model: &dyn Model,
) -> Result<(S, Table)> {
    let saved: AroundModel<S> = load(reader, explainer)?;
    let another = |cause: &str| {
        Err(Error::Format(format!("the explainer was saved with another model: {cause}")))
    };
    if saved.outputs != *model.outputs() {
        return another(&format!(
            "it had the {} outputs {:?}",
            saved.outputs.scale(),
            saved.outputs.names()
        ));
    }
    let (then, now) = (&saved.first_scores, first_scores(model, &saved.data)?);
    let slack =
        WITNESS_SLACK * now.iter().fold(0.0, |largest: f64, score| largest.max(score.abs()));
    if then.len() != now.len() || then.iter().zip(now).any(|(then, now)| (then - now).abs() > slack)
    {
        return another("it predicted otherwise for the first reference rows");
    }
    Ok((saved.settings, saved.data))
}

fn first_scores(model: &dyn Model, data: &Table) -> Result<Vec<f64>> {
    let data = counted(data)?;
    let rows = data.select(0..data.len().min(WITNESS_ROWS))?;
    Ok(predict(model, &rows)?.scores().iter().copied().collect())
}
