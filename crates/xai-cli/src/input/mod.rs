//! From a model file and tables to a model, its reference data and the rows to explain.

mod columns;
mod csv_flags;
mod ids;
#[cfg(feature = "onnx")]
mod image;
mod model;
mod reference;
mod rows;
pub mod source;
mod unknown_levels;

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use xai_core::{Schema, Table};
use xai_methods::{Reference, Subject};
use xai_models::{BoundModel, Format};

#[cfg(feature = "onnx")]
pub use self::image::ImageFlags;
use self::{
    columns::ColumnFlags,
    csv_flags::{CsvFlags, worded},
    ids::Ids,
    model::ModelFlags,
    reference::ReferenceFlags,
    rows::RowsFile,
    unknown_levels::RowWarnings,
};
pub use self::{
    csv_flags::without_options,
    reference::rows_predicted,
    rows::{Chunk, Rows},
};
use crate::{console::Console, failure::require_usage};

/// More than the reader looks at to find a header.
const HEAD_BYTES: u64 = 8 << 20;

#[derive(Args)]
pub struct InputFlags {
    /// An XGBoost (JSON or UBJSON), LightGBM (text), CatBoost (JSON) or ONNX file
    #[arg(long, value_name = "FILE", display_order = 0)]
    pub model: PathBuf,
    /// The CSV or TSV file that rows are compared with, such as the training data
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
    csv: CsvFlags,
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
    data: Table,
    pub rows: Rows,
}

impl Inputs {
    pub fn population(&self) -> Reference<'_> {
        Reference { rows: &self.reference, source: &self.data }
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

    pub fn ids(&self, column: &str, inputs: &Schema) -> Result<Ids> {
        match &self.rows {
            Some(rows) => Ids::open(rows, column, self.csv.rows_reader(), "--rows-", inputs),
            None => Ids::open(self.data(), column, self.csv.data_reader(), "--", inputs),
        }
    }

    fn require_rows_to_be_a_file(&self) -> Result<()> {
        let are_numbers = |rows: &Path| {
            !rows.exists() && rows.to_string_lossy().split(',').all(|n| n.parse::<u64>().is_ok())
        };
        let fault = "--rows takes a file; to choose rows by number, give --row or --first";
        require_usage(!self.rows.as_deref().is_some_and(are_numbers), fault)
    }

    pub fn load(&self, console: &mut Console) -> Result<Inputs> {
        self.require_rows_to_be_a_file()?;
        let file = self.model_flags.open(&self.model)?;
        let (name, reader) = (self.data().display().to_string(), self.csv.data_reader());

        // What is read twice is kept, so that a pipe, which can be read only once, will do.
        let takes_unknown_levels = self.csv.unknown_levels_as_missing;
        let is_read_twice = takes_unknown_levels && self.rows.is_none();
        let kept = if is_read_twice { u64::MAX } else { HEAD_BYTES };
        let mut source = File::open(self.data()).context(name.clone())?;
        let mut head = Vec::new();
        source.by_ref().take(kept).read_to_end(&mut head).context(name.clone())?;
        let names = self.columns.find_inputs(&file, &reader, &name, &head)?;
        let file = self.columns.with_levels(file, &names)?;
        let reader = self.columns.reading(reader, &file, &names, self.reference.column());
        let read = reader.read_from(&name, head.chain(source)).map_err(worded("--"))?;
        read.notes.iter().for_each(|note| console.note(format_args!("{name}: {note}")));

        let taken = Schema::new(read.table.schema().columns()[..names.len()].iter().cloned())?;
        let data = self.columns.grouped(read.table.aligned_to(&taken)?)?;
        let format = file.format();
        let model = file
            .with_levels_placed_by(&data)
            .and_then(|file| file.bind(data.schema()))
            .with_context(|| format!("{} cannot be used on {name}", self.model.display()))?;
        model.notes().iter().for_each(|note| console.note(note));
        let shipped = self.model_flags.shipped(&model)?;
        let (reference, reference_name) = self.reference.select(&read.table, &data, &shipped)?;
        let rows = match &self.rows {
            Some(path) => Rows::File(Box::new(RowsFile {
                path: path.clone(),
                reader: self.columns.ignoring(self.csv.rows_reader()),
                data: data.clone(),
                takes_unknown_levels,
            })),
            None if is_read_twice => {
                let found = reader.stream_from(&name, &head[..], &taken, 1);
                Rows::Table(
                    data.clone(),
                    found.and_then(unknown_levels::in_all).map_err(worded("--"))?,
                )
            }
            None => Rows::Table(data.clone(), RowWarnings::new()),
        };
        Ok(Inputs { model, shipped, format, reference, reference_name, data, rows })
    }
}
