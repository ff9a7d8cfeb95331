//! Checking the strings that an ONNX graph is given against those that it responds to.
//!
//! The reader trims cells and pandas does not, so a graph may know only `" Private"`. It would
//! take `"Private"` for an unknown category without complaint, and the file does not list its own.

use std::sync::Arc;

use anyhow::Result;
use xai_core::{Column, Schema, Table, predict};
use xai_models::{InputKind, ModelFile};

use crate::console::Console;

const PROBED_ROWS: usize = 32;
const UNKNOWN_LEVEL: &str = "a category that no model was trained on";
const PADDINGS: [(&str, &str); 4] = [("", ""), (" ", ""), ("", " "), (" ", " ")];
const LEVELS_NAMED: usize = 5;

/// `data`, whose columns are the model's, with levels padded as the model knows them.
pub fn respelled(model: &ModelFile, mut data: Table, console: &mut Console) -> Result<Table> {
    for (index, input) in model.columns().iter().enumerate() {
        let column = data.schema().columns()[index].clone();
        let Some(levels) = column.levels().filter(|_| input.kind() == InputKind::Text) else {
            continue;
        };
        // A graph that refuses unknown strings cannot mistake a level for one.
        let Ok(known) = known_spellings(model, &data, index, levels) else { continue };
        let (mut padded, mut unknown, mut spellings) = (Vec::new(), Vec::new(), Vec::new());
        for (level, known) in levels.iter().map(ToString::to_string).zip(known) {
            match &known {
                Some(spelling) if *spelling != level => padded.push(spelling.clone()),
                Some(_) => {}
                None => unknown.push(level.clone()),
            }
            spellings.push(known.unwrap_or(level));
        }
        let name = column.name();
        if !padded.is_empty() {
            console.note(format_args!(
                "column {name:?}: the model knows {} with padding, and is given that",
                some_of(&padded)
            ));
        }
        if !unknown.is_empty() {
            console.note(format_args!(
                "column {name:?}: the model treats {} as it treats an unknown category; check that it was trained on this spelling",
                some_of(&unknown)
            ));
        }
        let schema = with_levels(data.schema(), index, &spellings)?;
        data = Table::new(schema, data.values().to_owned())?;
    }
    Ok(data)
}

/// For each level, its first padding that the model tells from an unknown category.
fn known_spellings(
    model: &ModelFile,
    data: &Table,
    index: usize,
    levels: &[Arc<str>],
) -> Result<Vec<Option<String>>> {
    let paddings = |level| PADDINGS.map(|(before, after)| format!("{before}{level}{after}"));
    let mut spellings =
        Vec::from_iter(levels.iter().flat_map(paddings).chain([UNKNOWN_LEVEL.into()]));
    spellings.sort();
    spellings.dedup();
    let schema = with_levels(data.schema(), index, &spellings)?;
    let bound = model.bind(&schema)?;
    let rows = data.select((0..data.len()).step_by(data.len().div_ceil(PROBED_ROWS)))?;
    let answers = |spelling: &str| {
        let mut cells = rows.values().to_owned();
        cells.column_mut(index).fill(spellings.partition_point(|other| **other < *spelling) as f64);
        predict(&bound, &Table::new(schema.clone(), cells)?)
    };
    let of_unknown = answers(UNKNOWN_LEVEL)?;
    let first_known = |level| {
        for spelling in paddings(level) {
            if answers(&spelling)? != of_unknown {
                return Ok(Some(spelling));
            }
        }
        Ok(None)
    };
    levels.iter().map(first_known).collect()
}

fn with_levels(schema: &Schema, index: usize, levels: &[String]) -> xai_core::Result<Schema> {
    let mut columns = schema.columns().to_vec();
    columns[index] = Column::categorical(columns[index].name(), levels);
    Schema::new(columns)
}

fn some_of(levels: &[String]) -> String {
    let named = &levels[..levels.len().min(LEVELS_NAMED)];
    let more = Some(levels.len() - named.len()).filter(|&more| more > 0);
    format!("{named:?}") + &more.map(|more| format!(" and {more} more")).unwrap_or_default()
}
