//! Matching a table's columns and levels to a model's.

use std::{collections::HashMap, sync::Arc};

use xai_core::{Column, ColumnKind, Error, Result, Schema};

use super::{
    Format, InputColumn,
    input::Takes,
    levels::{Levels, number},
    listed,
};

/// Where a table keeps one of a model's columns.
#[derive(Debug, Clone)]
pub(super) struct Source {
    pub column: usize,
    /// For each of the table's levels, what the model is to see. `None` if cells pass as they are.
    pub recoding: Option<Vec<f64>>,
    /// The same for a model that takes strings. Empty for any other.
    pub strings: Vec<Arc<str>>,
}

impl Source {
    pub fn unchanged(column: usize) -> Self {
        Self { column, recoding: None, strings: Vec::new() }
    }
}

/// For each of the model's columns, the position of the table's.
pub(super) fn positions(
    inputs: &[InputColumn],
    schema: &Schema,
    format: Format,
) -> Result<Vec<usize>> {
    let columns = schema.columns();
    let Some(names) = inputs.iter().map(InputColumn::name).collect::<Option<Vec<_>>>() else {
        let (expected, found) = (inputs.len(), columns.len());
        if expected != found {
            return Err(Error::Schema(format!(
                "the model has no column names, so the table must have just its {expected} \
                 columns, in their order in training, but it has {found}"
            )));
        }
        return Ok((0..expected).collect());
    };
    let mut spelt = HashMap::<String, Vec<usize>>::new();
    for (position, column) in columns.iter().enumerate() {
        spelt.entry(format.spelling(column.name())).or_default().push(position);
    }
    let mut taken = vec![false; columns.len()];
    let find = |name: &str| {
        let alike = spelt.get(&format.spelling(name)).map_or(&[][..], Vec::as_slice);
        let exact = alike.iter().find(|&&position| columns[position].name() == name);
        let position = match (exact, alike) {
            (Some(&position), _) | (None, &[position]) => position,
            (None, []) => return Err(Error::MissingColumn { name: name.into() }),
            (None, _) => {
                let alike = listed(&Vec::from_iter(alike.iter().map(|&p| columns[p].name())));
                return Err(Error::Schema(format!("the model's {name:?} may be any of {alike}")));
            }
        };
        if std::mem::replace(&mut taken[position], true) {
            let column = columns[position].name();
            return Err(Error::Schema(format!("column {column:?} fits two of the model's names")));
        }
        Ok(position)
    };
    names.into_iter().map(find).collect()
}

/// How the table's column at `position` gives the model what it `takes`.
pub(super) fn source(
    takes: &Takes,
    schema: &Schema,
    position: usize,
    notes: &mut Vec<String>,
) -> Result<Source> {
    let column = &schema.columns()[position];
    let recoding = recoding(takes, column, notes)?;
    let strings = match takes {
        Takes::Text(vocabulary) => vocabulary.spell(column, notes),
        _ => Vec::new(),
    };
    Ok(Source { column: position, recoding, strings })
}

fn recoding(takes: &Takes, column: &Column, notes: &mut Vec<String>) -> Result<Option<Vec<f64>>> {
    let refuse = |cause: &str| Err(Error::Schema(format!("column {:?} {cause}", column.name())));
    if matches!(takes, Takes::Codes) {
        notes.push(format!(
            "the model has no level names for column {:?}, so its numbers are taken to be the \
             codes used in training; a pandas category's codes count its levels from 0",
            column.name()
        ));
    }
    match (takes, column.levels()) {
        _ if column.time_kind().is_some() => {
            refuse("holds times, but a model file takes numbers; give those that it was trained on")
        }
        (Takes::Undecided, _) => refuse("may have been a pandas category; state its levels"),
        (Takes::Number, None) | (Takes::Text(_), Some(_)) => Ok(None),
        (Takes::Codes, None) if *column.kind() == ColumnKind::Integer => Ok(None),
        (Takes::Codes, None) => refuse(
            "is continuous, but the model takes category codes; make it whole or categorical",
        ),
        (Takes::Levels(_) | Takes::Text(_), None) => {
            refuse("holds numbers, but the model takes categories by name; make it categorical")
        }
        (Takes::Levels(levels), Some(names)) => {
            by_name(levels, column.name(), names, notes).map(Some)
        }
        (Takes::Number | Takes::Codes, Some(names)) => {
            let codes = matches!(takes, Takes::Codes);
            let cell = |name: &str| number(name).filter(|cell| !codes || cell.fract() == 0.0);
            match names.iter().find(|name| cell(name).is_none()) {
                None => Ok(names.iter().map(|name| cell(name)).collect()),
                Some(name) => refuse(&format!(
                    "holds {name:?}, but the model takes {} and its file has no names for them; \
                     give the numbers that it was trained on, or state the levels in their order",
                    if codes { "category codes" } else { "numbers" }
                )),
            }
        }
    }
}

fn by_name(
    levels: &Levels,
    column: &str,
    names: &[Arc<str>],
    notes: &mut Vec<String>,
) -> Result<Vec<f64>> {
    let unseen = Vec::from_iter(names.iter().filter(|name| levels.code(name).is_none()));
    if !unseen.is_empty() {
        let fact =
            format!("column {column:?} holds {}, which the model never saw", listed(&unseen));
        // A column with no known level at all is the wrong column, or is written another way.
        if !levels.unseen_is_missing || unseen.len() == names.len() {
            return Err(Error::Schema(format!("{fact}; it knows {}", listed(levels.names()))));
        }
        notes.push(format!("{fact} and takes to be missing"));
    }
    Ok(names.iter().map(|name| levels.code(name).map_or(f64::NAN, |code| code as f64)).collect())
}
