//! Results as Parquet, with the lines and columns of the CSV format.

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::Result;
use xai_core::{Record, Value};
use xai_datasets::internal::{ParquetCell, ParquetWriter};
use xai_report::{
    Reasons,
    internal::{Cell, Lines},
};

use super::Destination;
use crate::failure::require_usage;

pub struct Parquet {
    writer: ParquetWriter<Destination>,
    lines: Lines,
}

impl Parquet {
    /// `path` is the value of `--out`, which `out` was opened for.
    pub fn new(out: Destination, path: Option<&Path>) -> Result<Self> {
        let is_shown = path.is_none_or(|path| path == Path::new("-")) && io::stdout().is_terminal();
        require_usage(!is_shown, "Parquet is not text for a terminal; give --out FILE")?;
        Ok(Self { writer: ParquetWriter::new(out), lines: Lines::default() })
    }

    pub fn write(&mut self, record: &Record, reasons: Option<&Reasons>) -> Result<()> {
        let lines = match reasons {
            Some(reasons) => self.lines.of_reasons(record.row, reasons, record.id.as_deref())?,
            None => self.lines.of_record(record, None)?,
        };
        for line in &lines {
            let mut row = Vec::with_capacity(line.len() + 1);
            line.iter().for_each(|(name, cell)| push(&mut row, name, cell));
            self.writer.write(&row)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Destination> {
        Ok(self.writer.finish()?)
    }
}

fn push<'a>(row: &mut Vec<(&'a str, ParquetCell<'a>)>, name: &'a str, cell: &'a Cell) {
    match cell {
        Cell::Count(count) => row.push((name, ParquetCell::Integer(count.map(u64::cast_signed)))),
        Cell::Number(number) => row.push((name, ParquetCell::Number(*number))),
        Cell::Text(text) => row.push((name, ParquetCell::Text(Some(text)))),
        // A column has one type, so levels get their own, as they do in Python's frames.
        Cell::Value(value) => {
            let number = if let Value::Number(number) = value { Some(*number) } else { None };
            let level = if let Value::Text(level) = value { Some(&**level) } else { None };
            let of_levels = if name == "new_value" { "new_level" } else { "level" };
            row.extend([
                (name, ParquetCell::Number(number)),
                (of_levels, ParquetCell::Text(level)),
            ]);
        }
    }
}
