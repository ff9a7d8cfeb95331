//! From a model file and tables to a model, its reference data and the rows to explain.

mod chunk;
mod columns;
mod ids;
#[cfg(feature = "onnx")]
mod image;
mod model;
mod reference;
mod rows;
pub mod source;
mod table_flags;
mod table_role;
mod weights;

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Error, Result, ensure};
use clap::Args;
use xai_core::{Schema, Table, Value};
use xai_methods::{OnError, Reference, Subject};
use xai_models::{BoundModel, Format};

#[cfg(feature = "onnx")]
pub use self::image::ImageFlags;
pub use self::{chunk::Chunk, reference::rows_predicted, rows::Rows, table_role::without_options};
use self::{
    columns::ColumnFlags, ids::identified, model::ModelFlags, reference::ReferenceFlags,
    rows::RowsFile, source::open_table, table_flags::TableFlags, table_role::Role,
};
use crate::{console::Console, failure::require_usage};

#[derive(Args)]
pub struct InputFlags {
    /// An XGBoost (JSON or UBJSON), LightGBM (text), CatBoost (JSON) or ONNX file
    #[arg(long, value_name = "FILE", display_order = 0)]
    pub model: PathBuf,
    /// The table that rows are compared with, such as the training data: CSV, TSV, Parquet or .xlsx
    #[arg(long, value_name = "TABLE", required = true, display_order = 0)]
    data: Option<PathBuf>,
    /// The rows to explain, a file of any length, or - for standard input [default: --data]
    #[arg(long, value_name = "TABLE", display_order = 0)]
    pub rows: Option<PathBuf>,
    #[command(flatten)]
    pub reference: ReferenceFlags,
    #[command(flatten)]
    model_flags: ModelFlags,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    tables: TableFlags,
}

pub struct Inputs {
    pub model: BoundModel,
    /// The same model with the way that it decides: at `--cutoff`, or by its own labels.
    pub shipped: Subject,
    pub format: Format,
    /// The rows of `--data` that are in the reference group.
    pub reference: Table,
    pub reference_name: String,
    /// All of `--data`.
    data: Rc<Chunk>,
    /// The same rows with the further columns that were read.
    read: Table,
    pub rows: Rows,
}

/// What a command reads beside, or in place of, what the flags name.
#[derive(Default)]
pub struct Reading<'a> {
    /// Another model file.
    pub model: Option<&'a Path>,
    /// That model's cut-off.
    pub cutoff: Option<f64>,
    /// The column of true labels, which a model without column names is taken not to read.
    pub labels: Option<&'a str>,
    /// Columns that divide the rows into groups, and may or may not be the model's.
    pub groupings: &'a [String],
}

impl Inputs {
    pub fn population(&self) -> Reference<'_> {
        Reference { rows: &self.reference, source: &self.data.table }
    }

    /// Each row's value in a column that was [read](Reading).
    pub fn column(&self, name: &str) -> xai_core::Result<Vec<Value>> {
        let index = self.read.schema().index_of(name)?;
        let column = &self.read.schema().columns()[index];
        Ok(self.read.rows().map(|row| column.value(row[index])).collect())
    }

    /// The position in the file of each row of `--data` that was not skipped.
    pub fn row_numbers(&self) -> &[u64] {
        &self.data.numbers
    }

    /// `error`, or if the model fails on a row of `--data`, an error that names that row.
    pub fn blame(&self, error: Error) -> Error {
        self.data.blame(&self.model, error)
    }
}

impl InputFlags {
    pub fn data(&self) -> &Path {
        self.data.as_deref().expect("only --image, which reads no table, waives --data")
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.model].into_iter().chain(&self.data).chain(&self.rows).map(PathBuf::as_path)
    }

    pub fn has_cutoff(&self) -> bool {
        self.model_flags.cutoff.is_some()
    }

    /// Whether the rows are compared with all of themselves.
    pub fn is_own_reference(&self) -> bool {
        let is_data = |rows: &Path| {
            rows.canonicalize().is_ok_and(|rows| self.data().canonicalize().ok() == Some(rows))
        };
        !self.reference.chooses_a_group() && self.rows.as_deref().is_none_or(is_data)
    }

    fn require_rows_to_be_a_file(&self) -> Result<()> {
        let are_numbers = |rows: &Path| {
            !rows.exists() && rows.to_string_lossy().split(',').all(|n| n.parse::<u64>().is_ok())
        };
        let fault = "--rows takes a file; to choose rows by number, give --row or --first";
        require_usage(!self.rows.as_deref().is_some_and(are_numbers), fault)
    }

    /// `id_flags` name the columns that identify the rows to explain.
    pub fn load(&self, id_flags: &[String], console: &mut Console) -> Result<Inputs> {
        self.load_with(id_flags, &Reading::default(), console)
    }

    pub fn load_with(
        &self,
        id_flags: &[String],
        further: &Reading<'_>,
        console: &mut Console,
    ) -> Result<Inputs> {
        self.require_rows_to_be_a_file()?;
        let path = further.model.unwrap_or(&self.model);
        let file = self.model_flags.open(path)?;
        let (role, on_error, data_ids) = match self.rows {
            Some(_) => (Role::Reference, OnError::Stop, &[][..]),
            None => (Role::ReferenceAndRows, self.tables.on_error(), id_flags),
        };
        let (worded, reader) = (|error| role.worded(error), self.tables.data_reader());

        let (name, source) = open_table(self.data(), &self.tables.data_source()).map_err(worded)?;
        let mut source = source.skip_bad_rows(on_error == OnError::Skip);
        // A model without column names takes every column that is not left out, so the weights are.
        let weights = self.reference.weights.as_deref();
        let has_names = file.columns().iter().all(|column| column.name().is_some());
        let finder =
            reader.clone().ignore(weights.into_iter().chain(further.labels).filter(|_| !has_names));
        let names = self.columns.find_inputs(&file, &finder, &name, &mut source, role)?;
        let file = self.columns.with_levels(file, &names)?;
        let source = identified(source, data_ids, &reader.clone().only(&*names)).map_err(worded)?;
        let others = self.reference.column().into_iter().chain(further.labels);
        let others = others.chain(further.groupings.iter().map(String::as_str));
        let reader = self.columns.reading(reader, &file, &names, others, weights);
        let (batch, notes) = source.read(&reader).map_err(worded)?;
        notes.iter().for_each(|note| console.note(format_args!("{name}: {note}")));

        // `read` keeps the columns that choose and weight the reference rows, which the model may not take.
        let mut data = Chunk::new(batch, role, on_error);
        let mut read = data.table.clone();
        let taken = Schema::new(read.schema().columns()[..names.len()].iter().cloned())?;
        data.table = self.columns.grouped(read.aligned_to(&taken)?)?;
        let (format, cutoff) = (file.format(), file.cutoff());
        let model = file
            .with_levels_placed_by(&data.table)
            .and_then(|file| file.bind(data.table.schema()))
            .with_context(|| format!("{} cannot be used on {name}", path.display()))?;
        model.notes().iter().for_each(|note| console.note(note));
        let shipped = self.model_flags.shipped(&model, further.cutoff, cutoff)?;
        let kept = data.screened_by(&model)?;
        if !data.skipped.is_empty() {
            data.skipped.iter().for_each(|bad| console.skip(bad));
            ensure!(!kept.is_empty(), "every row of {name} is bad");
            console.note("the rows that were skipped are left out of the reference rows too");
            read = read.select(kept.iter().copied())?;
            data = data.keeping(&kept)?;
        }

        if let Some(column) = weights {
            data.table = weights::weighted(&data, &read, column)?;
        }
        let group = self.reference.select(&read, &data.table, &shipped);
        let (reference, reference_name) = group.map_err(|error| data.blame(&model, error))?;
        let data = Rc::new(data);
        let unused_weights = self.reference.weights.clone().filter(|own| !names.contains(own));
        let rows = match &self.rows {
            Some(path) => Rows::File(Box::new(RowsFile {
                path: path.clone(),
                options: self.tables.rows_source(),
                reader: self.tables.rows_reader(),
                ignored: self.columns.ignore.iter().cloned().chain(unused_weights).collect(),
                id_flags: id_flags.into(),
                on_error: self.tables.on_error(),
                data: data.table.clone(),
            })),
            None => Rows::Held(data.clone()),
        };
        Ok(Inputs { model, shipped, format, reference, reference_name, data, read, rows })
    }
}
