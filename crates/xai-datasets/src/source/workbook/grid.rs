//! A sheet's cells in memory.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use calamine::{DataRef, Dimensions};

use super::{Workbook, damaged, values::spelled};
use crate::{
    NoteKind, ReadError, Result,
    delimited::{
        note::Notes,
        records::{Record, Stored},
        spelling::trimmed,
    },
};

/// The most cells in the rectangle of rows and columns that have any.
const MOST_CELLS: usize = 20_000_000;
/// The most text in all cells. A workbook stores a string once, however many cells show it.
const MOST_TEXT_BYTES: usize = 512 << 20;

const MERGED: &str = "the cell is merged with the one to its left, so it has no value of its own";

#[derive(Clone)]
struct Cell {
    text: Arc<str>,
    stored: Stored,
}

#[derive(Default)]
pub struct Grid {
    /// The rows that are not empty, by their position from 0. Each runs from column A.
    rows: BTreeMap<u32, Vec<Option<Cell>>>,
    /// The columns from the first that has a cell to the last.
    columns: Option<Range<usize>>,
    text_bytes: usize,
}

impl Grid {
    pub fn read(workbook: &mut Workbook, name: &str, notes: &mut Notes) -> Result<Self> {
        let mut grid = Self::default();
        let (mut first_formula, mut has_result) = (None, false);
        let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            if cell.formula.is_some() && cell.value != DataRef::Empty {
                first_formula.get_or_insert(line_of(cell.pos.0));
                has_result |= cell.value != DataRef::Float(0.0);
            }
            let (text, stored) = spelled(&cell.value, cell.formula.is_some());
            if !trimmed(&text).is_empty() || matches!(stored, Stored::Unusable(_)) {
                grid.insert(cell.pos, Cell { text: text.into(), stored })?;
            }
        }
        drop(cells);
        // XlsxWriter, which pandas prefers, stores 0 as the result of every formula.
        if first_formula.is_some() && !has_result {
            notes.add(NoteKind::DoubtfulFormulas, first_formula, || {
                "every formula's stored result is 0; if a program wrote the workbook, recalculate \
                 and save it in a spreadsheet"
                    .into()
            });
        }
        grid.unmerge(&workbook.merge_cells_by_sheet_name(name).map_err(damaged)?, notes)?;
        Ok(grid)
    }

    /// The numbers that the sheet shows beside its rows that are not empty.
    pub fn lines(&self) -> impl Iterator<Item = u64> {
        self.rows.keys().map(|&row| line_of(row))
    }

    /// Overwrites `record` with one of [`Grid::lines`].
    pub fn fill(&self, line: u64, record: &mut Record) {
        let cells = &self.rows[&((line - 1) as u32)];
        record.start(line);
        for column in self.columns.clone().unwrap_or_default() {
            match cells.get(column).and_then(Option::as_ref) {
                Some(cell) => record.push(&cell.text, cell.stored),
                None => record.push("", Stored::Text),
            }
        }
    }

    fn insert(&mut self, (row, column): (u32, u32), cell: Cell) -> Result<(), ReadError> {
        let column = column as usize;
        let columns = self.columns.get_or_insert(column..column + 1);
        *columns = columns.start.min(column)..columns.end.max(column + 1);
        self.text_bytes += cell.text.len();
        let rows = self.rows.len() + usize::from(!self.rows.contains_key(&row));
        if rows.saturating_mul(columns.end) > MOST_CELLS || self.text_bytes > MOST_TEXT_BYTES {
            return Err(too_large());
        }
        let cells = self.rows.entry(row).or_default();
        cells.resize(cells.len().max(column + 1), None);
        cells[column] = Some(cell);
        Ok(())
    }

    /// A workbook stores the value of merged cells in the first alone, and the others would pass for
    /// missing. Those below it show that value. What those beside it mean cannot be told.
    fn unmerge(&mut self, regions: &[Dimensions], notes: &mut Notes) -> Result<(), ReadError> {
        let (width, mut visited) = (self.columns.as_ref().map_or(0, |all| all.end) as u32, 0);
        let beside = Cell { text: "".into(), stored: Stored::Unusable(MERGED) };
        for &Dimensions { start: (top, left), end: (bottom, right) } in regions {
            let first = self.rows.get(&top).and_then(|cells| cells.get(left as usize)?.clone());
            let Some(first) = first.filter(|_| top <= bottom) else { continue };
            for row in Vec::from_iter(self.rows.range(top..=bottom).map(|(&row, _)| row)) {
                let others = left + 1..right.saturating_add(1).min(width);
                visited += 1 + others.len();
                if visited > MOST_CELLS {
                    return Err(too_large());
                }
                if row > top {
                    let message = || "gave a merged cell's value to each row that it spans".into();
                    notes.add(NoteKind::MergedCells, line_of(row), message);
                    self.insert((row, left), first.clone())?;
                }
                for column in others {
                    self.insert((row, column), beside.clone())?;
                }
            }
        }
        Ok(())
    }
}

fn line_of(row: u32) -> u64 {
    u64::from(row) + 1
}

fn too_large() -> ReadError {
    let text = MOST_TEXT_BYTES >> 20;
    let cause = format!(
        "the sheet is past the limit of {MOST_CELLS} cells or {text} MiB of text; save it as CSV"
    );
    ReadError::new(cause, &[])
}
