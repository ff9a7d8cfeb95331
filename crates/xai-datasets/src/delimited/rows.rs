//! One pass over a file's rows.

use std::io::Read;

use xai_core::{Column, Schema, Table, internal::text::joined_id, ndarray::Array2};

use super::{
    CsvOption::{Ignore, MaxCells},
    CsvReader, Note, NoteKind, ReadError,
    column::{ColumnReader, Shared, column_readers},
    layout::Layout,
    limits,
    note::Notes,
    records::{Head, Record, RecordReader, Records, Stored, WholeFile},
    selection::{Selected, field, id_fields, select},
    spelling::quoted,
    totals::Totals,
};
use crate::{Error, Result};

pub type CsvRows<R> = Rows<Records<WholeFile<R>>>;

/// What the start of a file settles.
pub struct Plan {
    pub layout: Layout,
    /// The first rows, which decide the columns' kinds.
    pub sample: Vec<Record>,
    selected: Vec<Selected>,
    id_fields: Vec<usize>,
    notes: Notes,
}

/// What is known of some rows besides their cells. [`Batch`](crate::Batch) describes each field.
#[derive(Default)]
pub struct Origins {
    pub numbers: Vec<u64>,
    pub ids: Vec<String>,
    pub unknown_levels: Vec<(u64, usize)>,
    pub skipped: Vec<ReadError>,
}

pub struct Rows<S> {
    records: S,
    layout: Layout,
    columns: Vec<ColumnReader>,
    id_fields: Vec<usize>,
    shared: Shared,
    totals: Totals,
    notes: Notes,
    max_cells: usize,
    skips_bad_rows: bool,
    /// The number of the next row. Bad rows are counted too.
    next_number: u64,
}

impl Plan {
    pub fn new(
        (layout, sample): (Layout, Vec<Record>),
        options: &CsvReader,
        id_columns: &[String],
        mut notes: Notes,
    ) -> Result<Self> {
        if layout.stated_rows.map_or(sample.is_empty(), |rows| rows == 0) {
            notes.add(NoteKind::NoValues, None, || "there is no row below the header".into());
        }
        let selected = select(&layout, options, &mut notes)?;
        Ok(Self { id_fields: id_fields(&layout, id_columns)?, layout, sample, selected, notes })
    }

    /// The fields that are read.
    pub fn fields(&self) -> Vec<usize> {
        self.selected.iter().map(|column| column.field).chain(self.id_fields.clone()).collect()
    }
}

impl<R: Read> CsvRows<R> {
    pub fn open(mut source: R, options: &CsvReader) -> Result<Self> {
        options.check()?;
        let head = Head::read(&mut source)?;
        let mut notes = Notes::default();
        let plan = Plan::new(Layout::find(&head, options, &mut notes)?, options, &[], notes)?;
        let records = Records::below_header(head.followed_by(source), &plan.layout, options);
        Ok(Self::new(plan, records, options))
    }
}

impl<S: RecordReader> Rows<S> {
    pub fn new(plan: Plan, records: S, options: &CsvReader) -> Self {
        let Plan { layout, sample, selected, id_fields, notes } = plan;
        let (columns, shared) = column_readers(selected, &sample, layout.separator, options);
        Self {
            records,
            totals: Totals::new(columns.len()),
            max_cells: options.max_cells,
            skips_bad_rows: options.skips_bad_rows,
            next_number: 0,
            layout,
            columns,
            id_fields,
            shared,
            notes,
        }
    }

    /// The next `most_rows` rows, or as many as are left. Those that are skipped count among them.
    pub fn read(&mut self, most_rows: usize) -> Result<(Array2<f64>, Origins)> {
        let width = self.columns.len();
        let (mut cells, mut origins) = (Vec::new(), Origins::default());
        let mut record = Record::default();
        while origins.numbers.len() + origins.skipped.len() < most_rows
            && self.next_record(&mut record)?
        {
            if cells.len() + width > self.max_cells {
                return Err(self.too_many_cells().on_line(record.line()).into());
            }
            let number = self.next_number;
            self.next_number += 1;
            let Err(fault) = self.read_row(&record, number, &mut cells, &mut origins) else {
                continue;
            };
            let fault = fault.in_row(number, self.id_of(&record).ok().flatten());
            if !(self.skips_bad_rows && fault.is_bad_row()) {
                return Err(fault.into());
            }
            origins.skipped.push(fault);
            if most_rows == usize::MAX && origins.skipped.len() > limits::SKIPPED_ROWS {
                return Err(too_many_skipped(origins.skipped.swap_remove(0)));
            }
        }
        cells.shrink_to_fit();
        let values = Array2::from_shape_vec((origins.numbers.len(), width), cells);
        Ok((values.expect("each row has a cell per column"), origins))
    }

    /// Every row, under the kinds and levels that they turn out to have.
    pub fn read_table(&mut self) -> Result<(Table, Origins)> {
        // A small Parquet file can hold billions of equal rows, which need not be read to be refused.
        let stated_cells = self.layout.stated_rows.unwrap_or(0) as f64 * self.columns.len() as f64;
        if stated_cells > self.max_cells as f64 {
            return Err(self.too_many_cells().into());
        }
        self.read_as_table(usize::MAX)
    }

    /// As [`Rows::read_table`], for the first `most_rows` rows.
    pub fn read_as_table(&mut self, most_rows: usize) -> Result<(Table, Origins)> {
        let (mut values, origins) = self.read(most_rows)?;
        if values.is_empty() {
            let no_rows = ReadError::new("there is no row below the header", &[]);
            let error = match origins.skipped.into_iter().next() {
                Some(first) => with_remark(first, "every other row is bad too"),
                None => no_rows.on_header(self.layout.header_line).into(),
            };
            return Err(error);
        }
        let columns = self.columns.iter_mut().zip(values.columns_mut());
        let columns = columns.map(|(column, cells)| column.finish(cells, &self.shared));
        let widened =
            |own: Column| if self.shared.infinities { own.with_infinities() } else { own };
        let columns = columns.map(|column| column.map(widened));
        Ok((Table::new(Schema::new(columns.collect::<Result<Vec<_>, _>>()?)?, values)?, origins))
    }

    /// Each row's cell in the column `name`, which need not be one of those that are read.
    pub fn into_texts(
        mut self,
        name: &str,
    ) -> Result<impl Iterator<Item = Result<String>> + use<S>> {
        let (field, mut record) = (field(&self.layout, name)?, Record::default());
        let mut ended = false;
        Ok(std::iter::from_fn(move || {
            let found = if ended { Ok(false) } else { self.next_record(&mut record) };
            let found = found.and_then(|found| {
                found.then(|| self.layout.check(&record)).transpose()?;
                Ok(found)
            });
            ended = !matches!(found, Ok(true));
            found.map(|found| found.then(|| record.cell(field).into())).transpose()
        }))
    }

    /// Adds the row to `cells` and `origins`, or leaves them as they were.
    fn read_row(
        &mut self,
        record: &Record,
        number: u64,
        cells: &mut Vec<f64>,
        origins: &mut Origins,
    ) -> Result<(), ReadError> {
        self.layout.check(record)?;
        let id = self.id_of(record)?;
        let (start, unknown_before) = (cells.len(), origins.unknown_levels.len());
        let mut read_cells = || {
            for (index, column) in self.columns.iter_mut().enumerate() {
                let unknown_levels = self.shared.unknown_levels;
                cells.push(column.read(record, &mut self.shared)?);
                if self.shared.unknown_levels > unknown_levels {
                    origins.unknown_levels.push((number, index));
                }
            }
            let row = self.columns.iter().zip(&cells[start..]);
            let numbers = row.map(|(column, &x)| if column.holds_numbers() { x } else { f64::NAN });
            self.totals.check(record, numbers, &mut self.notes)
        };
        if let Err(fault) = read_cells() {
            let taken_back = self.columns.iter_mut().zip(cells.drain(start..));
            taken_back.for_each(|(column, cell)| column.forget(cell));
            origins.unknown_levels.truncate(unknown_before);
            return Err(fault);
        }
        if cells[start..].iter().all(|cell| cell.is_nan()) {
            self.note_if_remark(record);
        }
        origins.numbers.push(number);
        origins.ids.extend(id);
        Ok(())
    }

    /// In text, a remark below the table has too few fields, and is refused. In a workbook it has the
    /// shape of a row in which everything is missing.
    fn note_if_remark(&mut self, record: &Record) {
        let is_workbook = self.layout.separator.is_none() && self.layout.stated_rows.is_none();
        if is_workbook && let [remark] = Vec::from_iter(record.filled())[..] {
            self.notes.add(NoteKind::PossibleRemark, record.line(), || {
                format!("read {} as a row with no values; is it a remark?", quoted(remark))
            });
        }
    }

    /// The row's identifier, unless none is asked for or the record is too ragged to show it.
    fn id_of(&self, record: &Record) -> Result<Option<String>, ReadError> {
        let mut values = Vec::new();
        for &field in &self.id_fields {
            if !self.layout.is_in_place(record, field) {
                return Ok(None);
            }
            if let (Stored::Unusable(cause), "") = (record.stored(field), record.cell(field)) {
                let fault = ReadError::new(cause, &[]).on_line(record.line());
                return Err(fault.in_column(&self.layout.names[field]));
            }
            values.push(record.cell(field));
        }
        Ok((!values.is_empty()).then(|| joined_id(&values)))
    }

    /// Overwrites `record` with the next one that counts as a row. False at the end.
    fn next_record(&mut self, record: &mut Record) -> Result<bool> {
        // In a file of one column, `""` is how pandas writes a missing value.
        let skips_blanks = self.layout.names.len() > 1 && self.layout.stated_rows.is_none();
        while self.records.read(record)? {
            if skips_blanks && record.is_blank() {
                let message = || "skipped a row whose cells are all empty".into();
                self.notes.add(NoteKind::EmptyRows, record.line(), message);
                continue;
            }
            if record.lines.last > record.line() {
                let message = || format!("a quoted cell runs on to line {}", record.lines.last);
                self.notes.add(NoteKind::MultilineCell, record.line(), message);
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn too_many_cells(&self) -> ReadError {
        let cause = format!("the table is past the limit of {} cells", self.max_cells);
        ReadError::new(cause, &[MaxCells, Ignore]).past_limit()
    }
}

impl<S> Rows<S> {
    pub fn notes(&self) -> Vec<Note> {
        self.notes.list(None).chain(self.columns.iter().flat_map(ColumnReader::notes)).collect()
    }
}

fn too_many_skipped(first: ReadError) -> Error {
    let most = limits::SKIPPED_ROWS;
    with_remark(first, &format!("more rows are bad than the limit of {most} that may be skipped"))
}

/// Ends the reading with the fault of the `first` bad row, which skipping can no longer settle.
fn with_remark(mut first: ReadError, remark: &str) -> Error {
    first.cause = format!("{}, and {remark}", first.cause);
    first.past_limit().into()
}
