//! A table with a class for each row.

use xai_core::{Table, internal::settings::require};

use crate::Result;

/// Labelled rows, and what is known about their columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    name: String,
    table: Table,
    labels: Vec<usize>,
    class_names: Vec<String>,
    true_importances: Option<Vec<f64>>,
    descriptions: Option<Vec<String>>,
}

impl Dataset {
    /// A data set in which `labels` holds, for each row, an index into `class_names`.
    ///
    /// # Errors
    /// If there is not one label for each row, or a label names no class.
    pub fn new(
        name: impl Into<String>,
        table: Table,
        labels: Vec<usize>,
        class_names: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Self> {
        let class_names: Vec<String> = class_names.into_iter().map(Into::into).collect();
        let (rows, classes) = (table.len(), class_names.len());
        let one_each = format_args!("{rows}, one for each row");
        require(labels.len() == rows, "the number of labels", labels.len(), one_each)?;
        for &label in &labels {
            let allowed = format_args!("below {classes}, the number of classes");
            require(label < classes, "a label", label, allowed)?;
        }
        let name = name.into();
        Ok(Self { name, table, labels, class_names, true_importances: None, descriptions: None })
    }

    /// States how much each column really bears on the class.
    ///
    /// # Errors
    /// Unless there is one finite number of at least 0 for each column.
    pub fn with_true_importances(mut self, values: impl IntoIterator<Item = f64>) -> Result<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        self.require_one_per_column("the number of importances", values.len())?;
        for &value in &values {
            let valid = value.is_finite() && value >= 0.0;
            require(valid, "an importance", value, "finite and at least 0")?;
        }
        self.true_importances = Some(values);
        Ok(self)
    }

    /// Says in a few words what each column means.
    ///
    /// # Errors
    /// Unless there is one description for each column.
    pub fn with_descriptions(
        mut self,
        descriptions: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Self> {
        let descriptions: Vec<String> = descriptions.into_iter().map(Into::into).collect();
        self.require_one_per_column("the number of descriptions", descriptions.len())?;
        self.descriptions = Some(descriptions);
        Ok(self)
    }

    /// The data set's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rows, without their labels.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Each row's class, as an index into [`Dataset::class_names`].
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// What the classes are called.
    pub fn class_names(&self) -> &[String] {
        &self.class_names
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

    fn require_one_per_column(&self, name: &'static str, found: usize) -> Result<()> {
        let columns = self.table.schema().columns().len();
        Ok(require(found == columns, name, found, format_args!("{columns}, one for each column"))?)
    }
}
