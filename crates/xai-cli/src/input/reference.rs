//! The part of `--data` that rows are compared with.

use anyhow::{Result, ensure};
use clap::Args;
use xai_core::{Table, Value, internal::weights::counted_positions, predict};
use xai_methods::Subject;

use crate::{
    failure::{in_flag, require_usage},
    flag_values::Named,
};

#[derive(Args)]
#[command(next_help_heading = "Reference group (all of --data unless one is chosen)")]
pub struct ReferenceFlags {
    /// Compare with the rows of --data that have this value; the column need not be the model's
    #[arg(long, value_name = "COLUMN=VALUE")]
    reference_where: Option<Named<String>>,
    /// Compare with the rows of --data for which the model predicts this class
    #[arg(
        long,
        value_name = "CLASS",
        conflicts_with = "reference_where",
        allow_negative_numbers = true
    )]
    reference_predicted: Option<String>,
    /// What the results call the group, such as "approved applicants"
    #[arg(long, value_name = "TEXT")]
    reference_name: Option<String>,
    /// The column of --data that says how much each of its rows counts, as in a survey
    #[arg(long, value_name = "COLUMN")]
    pub(super) weights: Option<String>,
}

impl ReferenceFlags {
    pub fn column(&self) -> Option<&str> {
        self.reference_where.as_ref().map(|test| test.name.as_str())
    }

    pub fn chooses_a_group(&self) -> bool {
        self.reference_where.is_some() || self.reference_predicted.is_some()
    }

    /// The first of these flags that was given.
    pub fn given(&self) -> Option<&'static str> {
        (self.reference_where.as_ref().map(|_| "--reference-where"))
            .or(self.reference_predicted.as_ref().map(|_| "--reference-predicted"))
            .or(self.reference_name.as_ref().map(|_| "--reference-name"))
            .or(self.weights.as_ref().map(|_| "--weights"))
    }

    /// The group's rows of `data`, and its description. `read` is `data` with [`Self::column`].
    pub fn select(&self, read: &Table, data: &Table, model: &Subject) -> Result<(Table, String)> {
        let (group, which) = match (&self.reference_where, &self.reference_predicted) {
            (Some(Named { name, value }), _) => (
                data.select(rows_with(read, name, value.trim())?)?,
                format!(" where {name} is {value}"),
            ),
            (_, Some(class)) => (
                data.select(rows_predicted(data, model, class, "--reference-predicted")?)?,
                format!(" predicted to be {class}"),
            ),
            _ => (data.clone(), String::new()),
        };
        ensure!(
            !group.is_empty(),
            "--data has no row{which}{}",
            self.column().map_or(Ok(String::new()), |column| some_values(read, column))?
        );
        let count = counted_positions(&group).count();
        ensure!(count > 0, "every row of --data{which} has a weight of 0");
        let which = match &self.weights {
            Some(column) => format!("{which}, weighted by {column}"),
            None => which,
        };
        let rows = match count {
            1 => format!("the one reference row{which}"),
            count => format!("the {} reference rows{which}", indicatif::HumanCount(count as u64)),
        };
        Ok((
            group,
            self.reference_name.as_ref().map_or(rows.clone(), |name| format!("{name} ({rows})")),
        ))
    }
}

fn rows_with(table: &Table, column: &str, wanted: &str) -> Result<Vec<usize>> {
    let index = table.schema().index_of(column)?;
    let column = &table.schema().columns()[index];
    let matches = |&row: &usize| match column.value(table.row(row)[index]) {
        Value::Number(number) => wanted.parse() == Ok(number),
        Value::Text(level) => level.trim() == wanted,
        _ => false,
    };
    Ok((0..table.len()).filter(matches).collect())
}

/// The end of a message, with the first few distinct values of `column`.
fn some_values(table: &Table, column: &str) -> Result<String> {
    const NAMED: usize = 8;
    let index = table.schema().index_of(column)?;
    let column = &table.schema().columns()[index];
    let mut values = Vec::new();
    for cell in table.rows().map(|row| row[index]).filter(|cell| !cell.is_nan()) {
        let value = column.value(cell).to_string();
        if values.contains(&value) {
            continue;
        }
        if values.len() == NAMED {
            return Ok(format!("; its values include {values:?}"));
        }
        values.push(value);
    }
    Ok(format!("; its values are {values:?}"))
}

/// The positions of the rows for which the model predicts the class that `flag` names.
pub fn rows_predicted(
    table: &Table,
    model: &Subject,
    class: &str,
    flag: &str,
) -> Result<Vec<usize>> {
    require_usage(model.outputs().is_classifier(), format_args!("{flag} needs a classifier"))?;
    let class = model.outputs().index_of(class).map_err(in_flag(flag))?;
    let labels = predict(&model.labels(), table)?.labels();
    Ok((0..table.len()).filter(|&row| labels[row] == class).collect())
}
