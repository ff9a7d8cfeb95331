//! Choosing the sheet to read.

use std::collections::BTreeMap;

use calamine::{DataRef, Reader, SheetType, SheetVisible};

use super::{Workbook, damaged};
use crate::{
    CsvOption, NoteKind, ReadError, Result,
    delimited::{
        note::Notes,
        spelling::{folded, quoted, quoted_list},
    },
};

/// How many of a sheet's rows with cells are looked at to see whether it holds a table.
const ROWS_LOOKED_AT: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holding {
    Nothing,
    /// Single cells, such as the lines of a cover sheet.
    Remarks,
    Table,
}

/// The name of the sheet that is `wanted`, or else of the only visible one that holds a table.
pub fn choose(workbook: &mut Workbook, wanted: Option<&str>, notes: &mut Notes) -> Result<String> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let names = Vec::from_iter(sheets.iter().map(|sheet| &sheet.name));
    let refusal = |cause: String| ReadError::new(cause, &[CsvOption::Sheet]).into();
    if let Some(wanted) = wanted {
        let exact = names.iter().find(|name| **name == wanted);
        let found = exact.or_else(|| names.iter().find(|name| folded(name) == folded(wanted)));
        return found.map(|&name| name.clone()).ok_or_else(|| {
            refusal(format!("no sheet is named {}; it has {}", quoted(wanted), quoted_list(&names)))
        });
    }
    if let [only] = names[..] {
        return Ok(only.clone());
    }
    let mut by_holding: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        by_holding.entry(holding(workbook, &sheet.name)?).or_default().push(&sheet.name);
    }
    match by_holding.pop_last().filter(|(holding, _)| *holding > Holding::Nothing) {
        Some((_, fullest)) if fullest.len() == 1 => {
            let (name, others) = (fullest[0], names.iter().filter(|&&name| name != fullest[0]));
            let message =
                || format!("read the sheet {}, and not {}", quoted(name), quoted_list(others));
            notes.add(NoteKind::Sheet, None, message);
            Ok(name.clone())
        }
        Some((_, fullest)) => {
            Err(refusal(format!("any of the sheets {} could be the table", quoted_list(fullest))))
        }
        None => Err(refusal("every sheet is empty or hidden".into())),
    }
}

fn holding(workbook: &mut Workbook, name: &str) -> Result<Holding> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut cells_by_row = BTreeMap::new();
    while cells_by_row.len() <= ROWS_LOOKED_AT
        && let Some(cell) = cells.next_cell().map_err(damaged)?
    {
        if *cell.get_value() != DataRef::Empty {
            *cells_by_row.entry(cell.get_position().0).or_insert(0_u64) += 1;
        }
    }
    Ok(match cells_by_row.values().filter(|&&cells| cells > 1).count() {
        _ if cells_by_row.is_empty() => Holding::Nothing,
        0 | 1 => Holding::Remarks,
        _ => Holding::Table,
    })
}
