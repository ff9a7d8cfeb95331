//! What a table's columns are called, what they hold, and which act as one feature.

use std::{collections::HashSet, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Error, Result, TimeKind, Value};

/// What a column holds. Any column may have missing values, which are NaN.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ColumnKind {
    /// Any finite number.
    Continuous,
    /// Whole numbers.
    Integer,
    /// One of these levels. A cell holds the level's index, and that is what a model receives.
    Categorical(Vec<Arc<str>>),
    /// Dates, times or durations, in their order. A cell holds a whole number of microseconds, and
    /// that is what a model receives.
    Time(TimeKind),
}

/// A named column.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    name: Arc<str>,
    kind: ColumnKind,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    infinities: bool,
}

impl Column {
    /// A column of the given kind.
    pub fn new(name: impl AsRef<str>, kind: ColumnKind) -> Self {
        Self { name: name.as_ref().into(), kind, infinities: false }
    }

    /// A column of any finite numbers.
    pub fn continuous(name: impl AsRef<str>) -> Self {
        Self::new(name, ColumnKind::Continuous)
    }

    /// A column of whole numbers.
    pub fn integer(name: impl AsRef<str>) -> Self {
        Self::new(name, ColumnKind::Integer)
    }

    /// A column whose cells are indices into `levels`.
    pub fn categorical(name: impl AsRef<str>, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let levels = levels.into_iter().map(|level| level.as_ref().into()).collect();
        Self::new(name, ColumnKind::Categorical(levels))
    }

    /// A column of dates, times or durations.
    pub fn time(name: impl AsRef<str>, kind: TimeKind) -> Self {
        Self::new(name, ColumnKind::Time(kind))
    }

    /// Lets a column of numbers hold ∞ and −∞ too, for a model that takes them. An explanation shows
    /// them as the texts `inf` and `-inf`.
    #[must_use]
    pub fn with_infinities(self) -> Self {
        Self {
            infinities: matches!(self.kind, ColumnKind::Continuous | ColumnKind::Integer),
            ..self
        }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its times are counted from, if it holds times.
    pub fn time_kind(&self) -> Option<TimeKind> {
        if let ColumnKind::Time(kind) = self.kind { Some(kind) } else { None }
    }

    /// What the column holds.
    pub fn kind(&self) -> &ColumnKind {
        &self.kind
    }

    /// The level names, if the column is categorical.
    pub fn levels(&self) -> Option<&[Arc<str>]> {
        match &self.kind {
            ColumnKind::Categorical(levels) => Some(levels),
            _ => None,
        }
    }

    /// A cell of this column as people read it: a level by its name, and a time as text.
    pub fn value(&self, cell: f64) -> Value {
        if let Some(kind) = self.time_kind().filter(|_| cell.is_finite()) {
            return kind.write(cell as i64).map_or(cell.into(), |time| time.as_str().into());
        }
        let level = self.levels().filter(|_| cell >= 0.0).and_then(|all| all.get(cell as usize));
        level.map_or_else(|| cell.into(), |name| Value::Text(name.clone()))
    }

    #[inline]
    fn fault(&self, cell: f64) -> Option<String> {
        match &self.kind {
            _ if cell.is_nan() => None,
            _ if cell.is_infinite() => {
                (!self.infinities).then(|| format!("{cell} is not finite; write NaN for missing"))
            }
            ColumnKind::Integer | ColumnKind::Time(_) if has_fraction(cell) => {
                Some(format!("{cell} is not a whole number"))
            }
            ColumnKind::Categorical(levels)
                if has_fraction(cell) || cell < 0.0 || cell >= levels.len() as f64 =>
            {
                Some(format!("{cell} is not the index of one of its {} levels", levels.len()))
            }
            _ => None,
        }
    }
}

/// Every cell of a table is asked, and `fract` is a library call on older processors' baseline.
fn has_fraction(cell: f64) -> bool {
    // Larger numbers are all whole.
    cell.abs() < 2_f64.powi(52) && cell as i64 as f64 != cell
}

/// What an explanation speaks of: one column, or a group of columns that change together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Feature {
    pub(crate) name: Arc<str>,
    columns: Vec<usize>,
}

impl Feature {
    /// The column's or the group's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The indices of its columns, in ascending order.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }
}

/// A table's columns and their grouping into features. Cheap to clone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "StoredSchema", into = "StoredSchema")]
pub struct Schema {
    columns: Arc<[Column]>,
    features: Arc<[Feature]>,
}

impl Schema {
    /// A schema in which each column is a feature of its own.
    ///
    /// # Errors
    /// If there is no column, or a column's name or one of its levels occurs twice.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        let columns: Arc<[Column]> = columns.into_iter().collect();
        if columns.is_empty() {
            return Err(Error::Schema("a table needs at least one column".into()));
        }
        if let Some(name) = first_repeat(columns.iter().map(Column::name)) {
            return Err(Error::Schema(format!("two columns are named {name:?}")));
        }
        for column in columns.iter() {
            if let Some(level) = first_repeat(column.levels().into_iter().flatten().map(|l| &**l)) {
                let name = column.name();
                return Err(Error::Schema(format!("column {name:?} lists level {level:?} twice")));
            }
        }
        let features = (columns.iter().enumerate())
            .map(|(index, column)| Feature { name: column.name.clone(), columns: vec![index] })
            .collect();
        Ok(Self { columns, features })
    }

    /// Continuous columns with these names.
    ///
    /// # Errors
    /// As [`Schema::new`].
    pub fn continuous(names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        Self::new(names.into_iter().map(Column::continuous))
    }

    /// Makes `columns` one feature, such as the columns of a one-hot encoding. The group takes the
    /// place of its first column among the features.
    ///
    /// # Errors
    /// If a column is unknown or already in a group, or another feature has this name.
    pub fn with_group(
        self,
        name: impl AsRef<str>,
        columns: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        self.grouped(name.as_ref(), columns)?.with_distinct_features()
    }

    fn with_distinct_features(self) -> Result<Self> {
        match first_repeat(self.features.iter().map(Feature::name)) {
            Some(name) => Err(Error::Schema(format!("two features are named {name:?}"))),
            None => Ok(self),
        }
    }

    fn grouped(self, name: &str, columns: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let mut features = self.features.to_vec();
        let mut members = Vec::new();
        for column in columns {
            let column = column.as_ref();
            let index = self.index_of(column)?;
            let alone = features.iter().position(|f| f.columns == [index] && f.name() == column);
            let alone = alone
                .ok_or_else(|| Error::Schema(format!("column {column:?} is already in a group")))?;
            features.remove(alone);
            members.push(index);
        }
        if members.is_empty() {
            return Err(Error::Schema(format!("group {name:?} has no columns")));
        }
        members.sort_unstable();
        features.push(Feature { name: name.into(), columns: members });
        features.sort_by_key(|feature| feature.columns[0]);
        Ok(Self { columns: self.columns, features: features.into() })
    }

    /// The columns, in the order that a model receives them.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The features, in the order that explanations list them.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The position of the column with this name.
    ///
    /// # Errors
    /// [`Error::MissingColumn`] if there is none.
    pub fn index_of(&self, name: &str) -> Result<usize> {
        let index = self.columns.iter().position(|column| column.name() == name);
        index.ok_or_else(|| Error::MissingColumn { name: name.into() })
    }

    /// For each column, the index of the feature that it belongs to.
    pub(crate) fn feature_of_columns(&self) -> Vec<usize> {
        let mut owners = vec![0; self.columns.len()];
        for (index, feature) in self.features.iter().enumerate() {
            feature.columns.iter().for_each(|&column| owners[column] = index);
        }
        owners
    }

    /// A feature's value in a row. A one-hot group reads as the name of the column that is set.
    pub(crate) fn feature_value(&self, feature: &Feature, row: &[f64]) -> Value {
        if let [column] = feature.columns[..] {
            return self.columns[column].value(row[column]);
        }
        let is = |column: usize, number: f64, word: &str| match self.columns[column]
            .value(row[column])
        {
            Value::Text(level) => level.eq_ignore_ascii_case(word),
            value => value == Value::Number(number),
        };
        let mut set = feature.columns.iter().filter(|&&column| !is(column, 0.0, "false"));
        match (set.next(), set.next()) {
            (Some(&only), None) if is(only, 1.0, "true") => {
                Value::Text(self.columns[only].name.clone())
            }
            _ => {
                let cells = feature.columns.iter().map(|&c| self.columns[c].value(row[c]));
                cells.map(|cell| cell.to_string()).collect::<Vec<_>>().join(", ").as_str().into()
            }
        }
    }

    pub(crate) fn check_row(&self, index: usize, row: &[f64]) -> Result<()> {
        for (column, &cell) in self.columns.iter().zip(row) {
            if let Some(cause) = column.fault(cell) {
                return Err(Error::Cell { row: index, column: column.name().into(), cause });
            }
        }
        Ok(())
    }
}

pub(crate) fn first_repeat<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(*name))
}

/// The stored form, which goes through the constructors' checks when it is read.
#[derive(Serialize, Deserialize)]
struct StoredSchema {
    columns: Vec<Column>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    groups: Vec<StoredGroup>,
}

#[derive(Serialize, Deserialize)]
struct StoredGroup {
    name: Arc<str>,
    columns: Vec<Arc<str>>,
}

impl From<Schema> for StoredSchema {
    fn from(schema: Schema) -> Self {
        let groups = schema.features.iter().map(|feature| StoredGroup {
            name: feature.name.clone(),
            columns: feature.columns.iter().map(|&c| schema.columns[c].name.clone()).collect(),
        });
        let groups = groups.filter(|group| group.columns != [group.name.clone()]).collect();
        Self { columns: schema.columns.to_vec(), groups }
    }
}

impl TryFrom<StoredSchema> for Schema {
    type Error = Error;

    fn try_from(stored: StoredSchema) -> Result<Self> {
        // A group may bear the name of a column in a later one, so names are checked at the end.
        let mut schema = Self::new(stored.columns)?;
        for group in stored.groups {
            schema = schema.grouped(&group.name, group.columns)?;
        }
        schema.with_distinct_features()
    }
}
