//! A model file that has been read, and not yet matched to a table.

use std::{collections::HashSet, fmt, fs::File, io::Read, path::Path, sync::Arc};

use xai_core::{Column, Error, Outputs, Result, Scale, Schema, internal::settings::require};

use super::{
    BoundModel, Format, InputColumn,
    booster::Booster,
    bound::Engine,
    damaged,
    input::Takes,
    levels::Levels,
    listed,
    matching::{Source, positions, recoding},
};

/// The size of the largest file that is read.
const MAX_BYTES: u64 = 1 << 30;

/// An XGBoost, LightGBM or ONNX model as its file describes it.
///
/// [`open`](Self::open) it, look at its [`columns`](Self::columns) to learn how to read the data,
/// add what the file does not say with the `with_` methods, and [`bind`](Self::bind) it to the
/// data's schema to get a [`Model`](crate::Model).
#[derive(Clone)]
pub struct ModelFile {
    format: Format,
    contents: Contents,
}

/// What a reader makes of a file.
#[derive(Clone)]
pub(super) struct Contents {
    /// All have names, or none has.
    pub columns: Vec<InputColumn>,
    pub outputs: Outputs,
    pub body: Body,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub(super) enum Body {
    Trees(Booster),
    #[cfg(feature = "onnx")]
    Onnx(super::onnx::Graph),
}

impl ModelFile {
    /// Reads a file of any [`Format`], which is told by its content and not by its name.
    ///
    /// # Errors
    /// If it cannot be read, and as [`ModelFile::from_bytes`]. Messages leave out the path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&read_bytes(path.as_ref())?)
    }

    /// Reads a file's content.
    ///
    /// # Errors
    /// [`Error::Format`] if it is damaged or of another kind. [`Error::Unsupported`] if it is
    /// larger than 1 GiB or uses something that cannot be read exactly, which the message names.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        require_size(bytes.len() as u64)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let format = Format::of(bytes)?;
        let file = read(format, bytes).and_then(|contents| Self { format, contents }.checked());
        file.map_err(|error| match error {
            Error::Unsupported(_) => error,
            _ => damaged(format!("the file is not a sound {format} model: {error}")),
        })
    }

    /// The kind of file that it was.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The columns that it takes, in their order in training.
    pub fn columns(&self) -> &[InputColumn] {
        &self.contents.columns
    }

    /// What it predicts. Classes that the file does not name are `"0"`, `"1"` and so on.
    pub fn outputs(&self) -> &Outputs {
        &self.contents.outputs
    }

    /// Names its columns, in their order in training, in place of any names in the file.
    ///
    /// # Errors
    /// Unless there is one name for each column, and all differ.
    pub fn with_column_names(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let (names, count) = (Vec::from_iter(names), self.columns().len());
        require(names.len() == count, "the number of column names", names.len(), count)?;
        for (column, name) in self.contents.columns.iter_mut().zip(names) {
            column.name = Some(name.as_ref().into());
        }
        self.checked()
    }

    /// States that the model was trained on 0 for the first of `levels`, 1 for the second and so
    /// on, in the column at index `column` of [`ModelFile::columns`]. Other levels are refused.
    ///
    /// # Errors
    /// If there is no such column, it takes strings, a level is repeated, or the model uses a code
    /// beyond the last level.
    pub fn with_levels(
        mut self,
        column: usize,
        levels: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        let count = self.columns().len();
        require(column < count, "column", column, format_args!("below {count}"))?;
        let takes = &mut self.contents.columns[column].takes;
        require(!matches!(takes, Takes::Text), "column", column, "one that does not take strings")?;
        let names = levels.into_iter().map(|level| level.as_ref().into()).collect();
        *takes = Takes::Levels(Arc::new(Levels::new(names, false)?));
        self.checked()
    }

    /// Names a classifier's classes, in the order of [`ModelFile::outputs`].
    ///
    /// # Errors
    /// If it is not a classifier, or there is not one distinct name for each class.
    pub fn with_classes(self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        match self.outputs().scale() {
            Scale::Probability => self.with_outputs(Outputs::probabilities(names)),
            Scale::Margin => self.with_outputs(Outputs::margins(names)),
            _ => Err(Error::Unsupported("the model is a regression, and has no classes".into())),
        }
    }

    /// Names the outputs, and states their scale where the file cannot: for an ONNX graph, or for
    /// trees that were trained with an objective of the user's own.
    ///
    /// # Errors
    /// If the number of outputs is not the model's, or the file rules the scale out.
    pub fn with_outputs(mut self, outputs: Outputs) -> Result<Self> {
        let (old, scale, count) = (self.outputs(), outputs.scale(), outputs.names().len());
        let settled = old.is_classifier() && self.format != Format::Onnx;
        require(!settled || scale == old.scale(), "the outputs' scale", scale, old.scale())?;
        require(scale != Scale::Label, "the outputs' scale", scale, "one of numbers")?;
        // A lone number may be the second of two classes.
        let expected = old.names().len().max(if outputs.is_classifier() { 2 } else { 1 });
        require(count == expected, "the number of output names", count, expected)?;
        self.contents.outputs = outputs;
        self.checked()
    }

    /// Uses every round of an XGBoost model that was stopped early, as `Booster.predict` does. By
    /// default the rounds after the best are left out, as `XGBClassifier.predict` does.
    #[must_use]
    pub fn with_all_rounds(mut self) -> Self {
        match &mut self.contents.body {
            Body::Trees(booster) => booster.best_trees = None,
            #[cfg(feature = "onnx")]
            Body::Onnx(_) => {}
        }
        self
    }

    /// The schema of the model's own columns and codes, for a caller that has no table yet. Columns
    /// without names are `x0`, `x1` and so on.
    ///
    /// # Errors
    /// If a column's kind is [`Text`](crate::InputKind::Text) or
    /// [`Undecided`](crate::InputKind::Undecided), as only data can give its levels.
    pub fn schema(&self) -> Result<Schema> {
        let column = |(index, input): (usize, &InputColumn)| {
            let name = input.name().map_or_else(|| format!("x{index}"), Into::into);
            match &input.takes {
                Takes::Number => Ok(Column::continuous(name)),
                Takes::Codes => Ok(Column::integer(name)),
                Takes::Levels(levels) => Ok(Column::categorical(name, levels.names())),
                Takes::Text | Takes::OneOf { .. } => {
                    Err(Error::Schema(format!("the file does not give the levels of {name:?}")))
                }
            }
        };
        Schema::new(self.columns().iter().enumerate().map(column).collect::<Result<Vec<_>>>()?)
    }

    /// Those of a table's columns that the model takes, in the model's order and without groups.
    /// Pass it to [`Table::aligned_to`](crate::Table::aligned_to) to drop the others.
    ///
    /// # Errors
    /// If a column is absent, or the model has no names and the table has another width.
    pub fn select_columns(&self, schema: &Schema) -> Result<Schema> {
        let positions = positions(self.columns(), schema, self.format)?;
        Schema::new(positions.into_iter().map(|position| schema.columns()[position].clone()))
    }

    /// The model over tables of this schema. Columns and levels are matched by name, and other
    /// columns have no effect. If the file has no column names, they are taken in order.
    ///
    /// # Errors
    /// As [`ModelFile::select_columns`]; if a column is not of the [kind](crate::InputKind) that
    /// the model takes, or has a level that the source library would refuse; and if ONNX Runtime
    /// is needed and is absent or refuses the graph.
    pub fn bind(&self, schema: &Schema) -> Result<BoundModel> {
        let mut notes = self.contents.notes.clone();
        let sources = self.sources(schema, &mut notes)?;
        let engine = match &self.contents.body {
            Body::Trees(booster) => {
                notes.extend(booster.best_trees.map(|best| {
                    format!(
                        "training stopped early, so the first {best} of {} trees are used, as in \
                         XGBoost's scikit-learn interface; Booster.predict uses them all",
                        booster.trees.len()
                    )
                }));
                Engine::Trees(booster.bind(schema, &sources, self.outputs())?)
            }
            #[cfg(feature = "onnx")]
            Body::Onnx(graph) => {
                let runner = super::onnx::Runner::new(graph, schema, sources, self.outputs())?;
                Engine::Onnx(Arc::new(runner))
            }
        };
        Ok(BoundModel { engine, notes })
    }

    fn sources(&self, schema: &Schema, notes: &mut Vec<String>) -> Result<Vec<Source>> {
        let positions = positions(self.columns(), schema, self.format)?;
        if self.columns()[0].name.is_none() {
            let names = listed(&Vec::from_iter(schema.columns().iter().map(Column::name)));
            notes.push(format!(
                "the model has no column names, so it is given {names}, in that order"
            ));
        }
        let read: Option<HashSet<usize>> =
            self.booster().map(|booster| booster.splits().map(|split| split.column()).collect());
        let source = |(index, column): (usize, usize)| {
            if read.as_ref().is_some_and(|read| !read.contains(&index)) {
                return Ok(Source { column, recoding: None });
            }
            let recoding =
                recoding(&self.columns()[index].takes, &schema.columns()[column], notes)?;
            Ok(Source { column, recoding })
        };
        positions.into_iter().enumerate().map(source).collect()
    }

    fn booster(&self) -> Option<&Booster> {
        match &self.contents.body {
            Body::Trees(booster) => Some(booster),
            #[cfg(feature = "onnx")]
            Body::Onnx(_) => None,
        }
    }

    /// Fails if the columns, the outputs and the trees contradict each other.
    fn checked(self) -> Result<Self> {
        require_distinct("columns", self.columns().iter().filter_map(InputColumn::name))?;
        require_distinct("outputs", self.outputs().names().iter().map(|name| &**name))?;
        let Some(booster) = self.booster() else { return Ok(self) };
        booster.check(self.columns().len(), self.outputs())?;
        for (column, code) in booster.largest_codes() {
            if let Some(count) = self.columns()[column].levels().map(<[_]>::len)
                && code >= count
            {
                return Err(Error::Schema(format!(
                    "column {column} has {count} levels, but the model uses the code {code}"
                )));
            }
        }
        Ok(self)
    }
}

fn read(format: Format, bytes: &[u8]) -> Result<Contents> {
    match format {
        #[cfg(feature = "xgboost")]
        Format::XgboostJson => super::xgboost::read_json(bytes),
        #[cfg(feature = "xgboost")]
        Format::XgboostUbjson => super::xgboost::read_ubjson(bytes),
        #[cfg(feature = "lightgbm")]
        Format::Lightgbm => super::lightgbm::read(bytes),
        #[cfg(feature = "onnx")]
        Format::Onnx => super::onnx::read(bytes),
        #[cfg(not(all(feature = "xgboost", feature = "lightgbm", feature = "onnx")))]
        _ => {
            let feature = match format {
                Format::XgboostJson | Format::XgboostUbjson => "xgboost",
                Format::Lightgbm => "lightgbm",
                Format::Onnx => "onnx",
            };
            Err(Error::Unsupported(format!(
                "the file looks like {format}, which needs a build with the cargo feature `{feature}`"
            )))
        }
    }
}

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::Format(format!("the model file cannot be read: {cause}"));
    let file = File::open(path).map_err(unreadable)?;
    require_size(file.metadata().map_err(unreadable)?.len())?;
    let mut bytes = Vec::new();
    // A pipe has no length to go by.
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub(super) fn require_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Error::Unsupported("the model file is larger than the limit of 1 GiB".into()));
    }
    Ok(())
}

fn require_distinct<'a>(what: &str, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::Schema(format!("two {what} are named {name:?}"))),
        None => Ok(()),
    }
}

impl fmt::Debug for ModelFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelFile")
            .field("format", &self.format)
            .field("columns", &self.columns().len())
            .field("outputs", self.outputs())
            .finish_non_exhaustive()
    }
}
