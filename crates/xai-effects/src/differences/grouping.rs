//! Which rows are compared with which.

use std::{collections::HashMap, sync::Arc};

use xai_core::{Error, Result, Table, Value};

use crate::study::Shared;

/// The most groups that are all compared at once.
const MOST_GROUPS: usize = 20;
/// The most names that an error lists.
const NAMES_LISTED: usize = 10;

/// Divides the rows into groups by a value, which need not be one of the model's features.
///
/// By default each group is compared with the largest one. The rows whose value is missing are a group
/// called `(missing)`.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct Grouping {
    pub(super) name: Arc<str>,
    values: Vec<Value>,
    group: Option<Value>,
    against: Option<Value>,
}

/// The rows that have one value.
pub(super) struct Members {
    pub name: Arc<str>,
    pub rows: Vec<usize>,
}

impl Grouping {
    /// A grouping by something of this `name`, of which each row of the data has one of the `values`.
    pub fn new(name: &str, values: impl IntoIterator<Item: Into<Value>>) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        Self { name: name.into(), values, group: None, against: None }
    }

    /// A grouping by one `column` of a table that has the same rows as the data.
    ///
    /// # Errors
    /// If the table has no such column.
    pub fn of_column(table: &Table, column: &str) -> Result<Self> {
        let index = table.schema().index_of(column)?;
        let values = table.rows().map(|row| table.schema().columns()[index].value(row[index]));
        Ok(Self::new(column, values))
    }

    /// Compares only the rows that have this value.
    pub fn group(self, value: impl Into<Value>) -> Self {
        Self { group: Some(value.into()), ..self }
    }

    /// Compares with the rows that have this value.
    pub fn against(self, value: impl Into<Value>) -> Self {
        Self { against: Some(value.into()), ..self }
    }

    /// The group to compare with, followed by the others from the largest down.
    pub(super) fn members(&self, shared: &Shared) -> Result<Vec<Members>> {
        let mut groups = self.all_members(shared)?;
        let names = Vec::from_iter(groups.iter().take(NAMES_LISTED).map(|own| own.name.clone()));
        let (by, count) = (&self.name, groups.len());
        if count < 2 {
            let cause = format!("every row has the same {by:?}, so there are no groups to compare");
            return Err(Error::Schema(cause));
        }
        if self.group.is_some() && self.group == self.against {
            return Err(Error::Schema("a group cannot be compared with itself".into()));
        }
        let mut take = |value: &Value| {
            let place = groups.iter().position(|own| *own.name == *name_of(value));
            place.map(|place| groups.remove(place)).ok_or_else(|| {
                Error::Schema(format!("no row has {by:?} = {value}; its values include {names:?}"))
            })
        };
        let against = self.against.as_ref().map(&mut take).transpose()?;
        let group = self.group.as_ref().map(&mut take).transpose()?;
        let against = against.unwrap_or_else(|| groups.remove(0));
        let others = group.map_or(groups, |group| vec![group]);
        if others.len() >= MOST_GROUPS {
            return Err(Error::Unsupported(format!(
                "{by:?} has {count} values, and at most {MOST_GROUPS} groups are compared at once; \
                 name the group to compare, or put the values into a few bands"
            )));
        }
        Ok([against].into_iter().chain(others).collect())
    }

    fn all_members(&self, shared: &Shared) -> Result<Vec<Members>> {
        let mut groups: HashMap<Arc<str>, (f64, Vec<usize>)> = HashMap::new();
        let values = shared.counted("the number of values to group by", &self.values)?;
        for (row, value) in values.into_iter().enumerate() {
            let (weight, rows) = groups.entry(name_of(value)).or_default();
            *weight += shared.weights[row];
            rows.push(row);
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by(|(a, own), (b, other)| other.0.total_cmp(&own.0).then(a.cmp(b)));
        Ok(groups.into_iter().map(|(name, (_, rows))| Members { name, rows }).collect())
    }
}

fn name_of(value: &Value) -> Arc<str> {
    match value {
        Value::Text(text) => text.clone(),
        // Data often has a level that is spelt "missing".
        Value::Missing => "(missing)".into(),
        other => other.to_string().into(),
    }
}
