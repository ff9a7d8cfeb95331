//! A table with a class for each row.

use xai_core::{Table, internal::settings::require};

use crate::Result;

/// Labelled rows, and what is known about their columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    name: String,
    table: Table,
    labels: Vec<usize>,
    classes: Vec<String>,
    true_importances: Option<Vec<f64>>,
    descriptions: Option<Vec<String>>,
}

impl Dataset {
    /// A data set in which `labels` holds, for each row, an index into `classes`.
    ///
    /// # Errors
    /// If there is not one label for each row, or a label names no class.
    pub fn new(
        name: impl AsRef<str>,
        table: Table,
        labels: Vec<usize>,
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        let classes = Vec::from_iter(classes.into_iter().map(|name| name.as_ref().into()));
        let (rows, count) = (table.len(), classes.len());
        let one_each = format_args!("{rows}, one for each row");
        require(labels.len() == rows, "the number of labels", labels.len(), one_each)?;
        for &label in &labels {
            let allowed = format_args!("below {count}, the number of classes");
            require(label < count, "a label", label, allowed)?;
        }
        let name = name.as_ref().into();
        Ok(Self { name, table, labels, classes, true_importances: None, descriptions: None })
    }

    pub(crate) fn with_true_importances(self, importances: Vec<f64>) -> Self {
        Self { true_importances: Some(importances), ..self }
    }

    pub(crate) fn with_descriptions(self, descriptions: Vec<String>) -> Self {
        Self { descriptions: Some(descriptions), ..self }
    }

    /// The data set's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rows, without their labels.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Each row's class, as an index into [`Dataset::classes`].
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// What the classes are called.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// How much each column really bears on the class, where that is known.
    pub fn true_importances(&self) -> Option<&[f64]> {
        self.true_importances.as_deref()
    }

    /// What each column means, where its name does not say.
    pub fn descriptions(&self) -> Option<&[String]> {
        self.descriptions.as_deref()
    }

    /// The rows at these positions, in this order.
    ///
    /// # Errors
    /// If a position is past the last row.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Result<Self> {
        let rows: Vec<usize> = rows.into_iter().collect();
        let table = self.table.select(rows.iter().copied())?;
        let labels = rows.iter().map(|&row| self.labels[row]).collect();
        Ok(Self { table, labels, ..self.clone() })
    }
}
