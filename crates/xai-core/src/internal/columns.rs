//! The check that a model is given the columns it was made for.

use crate::{Error, Result, Schema};

/// Fails unless `given` has these names in this order, with these levels in this order. Groups,
/// and whether numbers are whole, make no difference to a model.
pub fn require_same_columns(model: &Schema, given: &Schema) -> Result<()> {
    let (expected, found) = (model.columns().len(), given.columns().len());
    if expected != found {
        return Err(Error::WrongWidth { expected, found });
    }
    for (index, (own, other)) in model.columns().iter().zip(given.columns()).enumerate() {
        let name = own.name();
        let cause = match (own.levels(), other.levels()) {
            _ if name != other.name() => format!(
                "column {index} is {:?} in the table, but {name:?} in the model",
                other.name()
            ),
            (ours, theirs) if ours == theirs => continue,
            (None, _) => {
                format!("column {name:?} holds categories, but the model takes numbers")
            }
            (_, None) => {
                format!("column {name:?} holds numbers, but the model takes categories")
            }
            _ => {
                format!("column {name:?} does not have the model's levels in the model's order")
            }
        };
        return Err(Error::Schema(cause));
    }
    Ok(())
}
