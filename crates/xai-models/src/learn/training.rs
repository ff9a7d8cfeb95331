//! What every classifier requires of its training data.

use xai_core::{
    Error, Outputs, Result, Table,
    internal::settings::{out_of_range, require},
};

use super::signature::Signature;

/// Rows with a label each, in which every class occurs.
pub(super) struct Training<'a> {
    pub table: &'a Table,
    pub labels: &'a [usize],
    pub outputs: Outputs,
}

impl<'a> Training<'a> {
    pub fn new(
        table: &'a Table,
        labels: &'a [usize],
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        require_a_label_each(table, labels)?;
        let outputs = Outputs::probabilities(classes);
        let names = outputs.names();
        require(names.len() >= 2, "the number of classes", names.len(), "at least 2")?;
        let mut seen = vec![false; names.len()];
        for &label in labels {
            let allowed = || format!("below {}, the number of classes", names.len());
            *seen.get_mut(label).ok_or_else(|| out_of_range("a label", label, allowed()))? = true;
        }
        for (index, name) in names.iter().enumerate() {
            if names[..index].contains(name) {
                return Err(Error::Schema(format!("two classes are named {name:?}")));
            }
            if !seen[index] {
                return Err(Error::Unsupported(format!("no training row is of class {name:?}")));
            }
        }
        Ok(Self { table, labels, outputs })
    }

    pub fn classes(&self) -> usize {
        self.outputs.names().len()
    }

    pub fn width(&self) -> usize {
        self.table.schema().columns().len()
    }

    /// The signature of a model that does arithmetic on cells, if these rows allow one.
    pub fn numeric_signature(&self, model: &'static str) -> Result<Signature> {
        let schema = self.table.schema();
        // Two levels are a 0 and a 1. More would be given an order and distances by accident.
        let unordered = schema.columns().iter().find(|c| c.levels().is_some_and(|l| l.len() > 2));
        if let Some(column) = unordered {
            return Err(Error::Unsupported(format!(
                "{model} takes numbers, but column {:?} has more than two categories; give each a \
                 column of 0 and 1",
                column.name()
            )));
        }
        let signature = Signature { model, schema: schema.clone(), outputs: self.outputs.clone() };
        signature.check_rows(self.table.values())?;
        Ok(signature)
    }
}

pub(super) fn require_a_label_each(table: &Table, labels: &[usize]) -> Result<()> {
    if table.is_empty() {
        return Err(Error::NoRows { what: "the training data" });
    }
    let allowed = format_args!("{}, the number of rows", table.len());
    require(labels.len() == table.len(), "the number of labels", labels.len(), allowed)
}
