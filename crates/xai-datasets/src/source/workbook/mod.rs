//! Excel workbooks. The chosen sheet is held in memory.

mod archive;
mod choice;
mod grid;
mod values;

use std::{fs::File, io::BufReader, sync::Arc};

use calamine::{Reader, Xlsx, XlsxError};
use xai_core::internal::text::printable;

use self::grid::Grid;
use super::{AnyRecords, Extent, Format, panics::refusing_on_panic};
use crate::{
    CsvReader, Error, ReadError, Result,
    delimited::{
        layout::Layout,
        note::Notes,
        records::{Record, RecordReader},
        rows::Plan,
    },
};

type Workbook = Xlsx<BufReader<File>>;

pub struct Sheet {
    grid: Arc<Grid>,
    /// What was decided while the workbook was opened.
    notes: Notes,
}

impl Sheet {
    pub fn open(file: File, name: Option<&str>) -> Result<Self> {
        refusing_on_panic("workbook", || {
            let mut workbook = Workbook::new(archive::checked(file)?).map_err(damaged)?;
            let mut notes = Notes::default();
            let name = choice::choose(&mut workbook, name, &mut notes)?;
            Ok(Self { grid: Arc::new(Grid::read(&mut workbook, &name, &mut notes)?), notes })
        })
    }

    fn records_from(&self, first_line: u64, options: &CsvReader) -> SheetRecords {
        let is_read = |line: u64| line >= first_line && !options.skip_lines.contains(&line);
        let lines = Vec::from_iter(self.grid.lines().filter(|&line| is_read(line)));
        SheetRecords { grid: self.grid.clone(), lines: lines.into_iter() }
    }
}

impl Format for Sheet {
    fn layout(&self, options: &CsvReader, notes: &mut Notes) -> Result<(Layout, Vec<Record>)> {
        notes.clone_from(&self.notes);
        let sample = self.records_from(options.header_line.unwrap_or(1), options).sample()?;
        Layout::among(sample, None, options, notes)
    }

    fn records(&mut self, plan: &Plan, options: &CsvReader, _: Extent) -> Result<AnyRecords> {
        Ok(Box::new(self.records_from(plan.layout.first_data_line, options)))
    }
}

struct SheetRecords {
    grid: Arc<Grid>,
    lines: std::vec::IntoIter<u64>,
}

impl RecordReader for SheetRecords {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        Ok(self.lines.next().map(|line| self.grid.fill(line, record)).is_some())
    }
}

fn damaged(error: XlsxError) -> Error {
    let cause = format!("the workbook is damaged: {}", printable(&error.to_string()));
    ReadError::new(cause, &[]).into()
}
