//! Which columns of a table the model takes, and how each is read.

use std::{ops::Deref, str::FromStr};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use xai_core::{Schema, Table};
use xai_datasets::{CsvReader, Kind, Source};
use xai_models::{Format, InputColumn, InputKind, ModelFile};

use super::table_role::Role;
use crate::{
    failure::{in_flag, usage},
    flag_values::{List, Named},
};

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub struct ColumnFlags {
    /// Leave a column out, such as a label or an identifier; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub(super) ignore: Vec<String>,
    /// Explain columns as one feature, such as those of a one-hot encoding; may be repeated
    #[arg(long, value_name = "NAME=A,B")]
    group: Vec<Named<List>>,
    /// The categories that the model knows as 0, 1 and so on; may be repeated
    #[arg(long, value_name = "COLUMN=A,B")]
    levels: Vec<Named<List>>,
    /// Read a column as continuous, integer or categorical; may be repeated
    #[arg(long, value_name = "COLUMN=KIND")]
    kind: Vec<Named<StatedKind>>,
}

#[derive(Clone, Copy, ValueEnum)]
enum StatedKind {
    Continuous,
    Integer,
    Categorical,
}

impl FromStr for StatedKind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        ValueEnum::from_str(text, true).map_err(|_| "expected continuous, integer or categorical")
    }
}

/// The names to read the model's columns under, in the model's order.
pub struct InputNames {
    names: Vec<String>,
    /// The first rows of those columns, if they have to show which of them were categories.
    sample: Option<Table>,
}

impl Deref for InputNames {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.names
    }
}

impl ColumnFlags {
    fn ignoring(&self, reader: CsvReader) -> CsvReader {
        reader.ignore(&self.ignore)
    }

    /// Finds the model's columns in `source`, which messages call `table`.
    pub fn find_inputs(
        &self,
        model: &ModelFile,
        reader: &CsvReader,
        table: &str,
        source: &mut Source,
        role: Role,
    ) -> Result<InputNames> {
        let names = self.find_names(model, reader, table, source, role)?;
        let may_have_list = |column: &InputColumn| {
            matches!(column.kind(), InputKind::Levels | InputKind::Undecided)
        };
        let has_lists =
            model.format() == Format::Lightgbm && model.columns().iter().any(may_have_list);
        let sample = has_lists.then(|| self.sample(model, reader, &names, source)).flatten();
        Ok(InputNames { names, sample })
    }

    /// The first rows, read with no regard to where the model's lists of levels are presumed to
    /// go. A table that cannot be read gives none, and its fault is told when it is read in earnest.
    fn sample(
        &self,
        model: &ModelFile,
        reader: &CsvReader,
        names: &[String],
        source: &mut Source,
    ) -> Option<Table> {
        let mut read = |as_categories: &[InputKind]| {
            let mut reader = self.ignoring(reader.clone()).only(names);
            for (name, column) in names.iter().zip(model.columns()) {
                if as_categories.contains(&column.kind()) {
                    reader = reader.kind(name, Kind::Categorical);
                }
            }
            source.preview(&self.with_stated_kinds(reader)).ok()
        };
        // Levels such as 1, 2 and 3+ are refused unless they are known to be categories.
        read(&[InputKind::Levels]).or_else(|| read(&[InputKind::Levels, InputKind::Undecided]))
    }

    fn find_names(
        &self,
        model: &ModelFile,
        reader: &CsvReader,
        table: &str,
        source: &Source,
        role: Role,
    ) -> Result<Vec<String>> {
        let header = |reader: CsvReader| source.header(&reader).map_err(|error| role.worded(error));
        let own: Option<Vec<&str>> = model.columns().iter().map(InputColumn::name).collect();
        let Some(own) = own else {
            let names = header(self.ignoring(reader.clone()))?;
            let (found, expected) = (names.len(), model.columns().len());
            ensure!(
                found == expected,
                "the model has no column names, so {table} must have just its {expected} columns, \
                 in their order in training, but it has {found} (see --ignore, --model-columns)"
            );
            return Ok(names);
        };
        // LightGBM and ONNX exporters rewrite names, and people know the table's. If the model
        // cannot place them all, the reader matches its names more loosely or says what is absent.
        let in_table = Schema::continuous(header(reader.clone().only(&own))?)
            .and_then(|schema| model.select_columns(&schema));
        Ok(match in_table {
            Ok(schema) => schema.columns().iter().map(|column| column.name().into()).collect(),
            Err(_) => own.into_iter().map(Into::into).collect(),
        })
    }

    pub fn with_levels(&self, mut model: ModelFile, inputs: &InputNames) -> Result<ModelFile> {
        for Named { name, value: List(levels) } in &self.levels {
            let unknown = || usage(format_args!("--levels: the model has no column {name:?}"));
            let index = inputs.iter().position(|input| input == name).ok_or_else(unknown)?;
            model = match model.columns()[index].kind() {
                InputKind::Text => model,
                // A LightGBM file's levels may be only presumed to be this column's.
                InputKind::Levels if model.format() != Format::Lightgbm => {
                    let cause = format_args!("--levels: the levels of {name:?} are known already");
                    return Err(usage(cause));
                }
                _ => model.with_levels(index, levels).map_err(in_flag("--levels"))?,
            };
        }
        match &inputs.sample {
            Some(sample) => Ok(model.with_levels_placed_by(sample)?),
            None => Ok(model),
        }
    }

    /// A reader of the model's `inputs` as the model takes them, followed by `others`, such as
    /// the column that chooses the reference group, and by the column of `weights`.
    pub fn reading<'a>(
        &self,
        reader: CsvReader,
        model: &ModelFile,
        inputs: &[String],
        others: impl Iterator<Item = &'a str>,
        weights: Option<&'a str>,
    ) -> CsvReader {
        let is_extra = |name: &&str| inputs.iter().all(|input| input != name);
        let mut extra = Vec::from_iter(others.chain(weights).filter(is_extra));
        extra.sort_unstable();
        extra.dedup();
        let mut reader = reader
            .only(inputs.iter().map(String::as_str).chain(extra.iter().copied()))
            .ignore(self.ignore.iter().filter(|name| !extra.contains(&name.as_str())));
        if let Some(weights) = weights.filter(is_extra) {
            reader = reader.kind(weights, Kind::Continuous);
        }
        for (name, column) in inputs.iter().zip(model.columns()) {
            if let Some(kind) = kind_of(column) {
                reader = reader.kind(name, kind);
            }
            if column.kind() == InputKind::Text {
                reader = reader.known_spellings(name, column.known_strings());
            }
        }
        self.with_stated_kinds(reader)
    }

    fn with_stated_kinds(&self, mut reader: CsvReader) -> CsvReader {
        for Named { name, value } in &self.kind {
            let kind = match value {
                StatedKind::Continuous => Kind::Continuous,
                StatedKind::Integer => Kind::Integer,
                StatedKind::Categorical => Kind::Categorical,
            };
            reader = reader.kind(name, kind);
        }
        self.levels.iter().fold(reader, |reader, Named { name, value }| {
            reader.kind(name, Kind::Levels(value.0.clone()))
        })
    }

    pub fn grouped(&self, table: Table) -> Result<Table> {
        self.group.iter().try_fold(table, |table, Named { name, value }| {
            table.with_group(name, value.trimmed()).map_err(in_flag("--group"))
        })
    }
}

/// Taken from the model and not from `--data`, so that `--rows` may hold a fraction or a level
/// that `--data` happens to lack.
fn kind_of(column: &InputColumn) -> Option<Kind> {
    match (column.kind(), column.levels()) {
        (_, Some(levels)) => Some(Kind::Levels(levels.iter().map(ToString::to_string).collect())),
        (InputKind::Number, _) => Some(Kind::Continuous),
        (InputKind::Codes, _) => Some(Kind::Integer),
        (InputKind::Text, _) => Some(Kind::Categorical),
        _ => None,
    }
}
