//! One pass over a file's rows.

use std::io::Read;

use xai_core::{Schema, Table, ndarray::Array2};

use super::{
    CsvOption::{Ignore, MaxCells},
    CsvReader, Note, NoteKind, ReadError,
    column::{ColumnReader, Shared, column_readers},
    layout::Layout,
    note::Notes,
    records::{Head, Record, Records, WholeFile},
    selection::{field, select},
    totals::Totals,
};
use crate::Result;

pub struct Rows<R> {
    records: Records<WholeFile<R>>,
    layout: Layout,
    columns: Vec<ColumnReader>,
    shared: Shared,
    totals: Totals,
    notes: Notes,
    max_cells: usize,
}

impl<R: Read> Rows<R> {
    pub fn open(mut source: R, options: &CsvReader) -> Result<Self> {
        options.check()?;
        let head = Head::read(&mut source)?;
        let mut notes = Notes::default();
        let (layout, sample) = Layout::find(&head, options, &mut notes)?;
        if sample.is_empty() {
            notes.add(NoteKind::NoValues, None, || "there is no row below the header".into());
        }
        let selected = select(&layout, options, &mut notes)?;
        let (columns, shared) = column_readers(selected, &sample, layout.separator, options);
        let file = head.followed_by(source);
        Ok(Self {
            records: Records::new(file, layout.separator, layout.first_data_line, options),
            totals: Totals::new(columns.len()),
            max_cells: options.max_cells,
            layout,
            columns,
            shared,
            notes,
        })
    }

    /// The next `most_rows` rows, or as many as are left.
    pub fn read(&mut self, most_rows: usize) -> Result<Array2<f64>> {
        let width = self.columns.len();
        let (mut cells, mut rows, mut record) = (Vec::new(), 0, Record::default());
        while rows < most_rows && self.next_row(&mut record)? {
            if cells.len() + width > self.max_cells {
                let cause = format!("the table is past the limit of {} cells", self.max_cells);
                return Err(ReadError::new(cause, &[MaxCells, Ignore])
                    .on_line(record.line())
                    .into());
            }
            for column in &mut self.columns {
                cells.push(column.read(&record, &mut self.shared)?);
            }
            let row = self.columns.iter().zip(&cells[rows * width..]);
            let numbers = row.map(|(column, &x)| if column.holds_numbers() { x } else { f64::NAN });
            self.totals.check(&record, numbers, &mut self.notes)?;
            rows += 1;
        }
        cells.shrink_to_fit();
        Ok(Array2::from_shape_vec((rows, width), cells).expect("each row has a cell per column"))
    }

    /// Every row, under the kinds and levels that they turn out to have.
    pub fn read_table(&mut self) -> Result<Table> {
        let mut values = self.read(usize::MAX)?;
        if values.is_empty() {
            let error = ReadError::new("there is no row below the header", &[]);
            return Err(ReadError { line: self.layout.header_line, ..error }.into());
        }
        let columns = self.columns.iter_mut().zip(values.columns_mut());
        let columns = columns.map(|(column, cells)| column.finish(cells, &self.shared));
        Ok(Table::new(Schema::new(columns.collect::<Result<Vec<_>, _>>()?)?, values)?)
    }

    /// Each row's cell in the column `name`, which need not be one of those that are read.
    pub fn into_texts(
        mut self,
        name: &str,
    ) -> Result<impl Iterator<Item = Result<String>> + use<R>> {
        let (field, mut record) = (field(&self.layout, name)?, Record::default());
        let mut ended = false;
        Ok(std::iter::from_fn(move || {
            let found = if ended { Ok(false) } else { self.next_row(&mut record) };
            ended = !matches!(found, Ok(true));
            found.map(|found| found.then(|| record.cell(field).into())).transpose()
        }))
    }

    fn next_row(&mut self, record: &mut Record) -> Result<bool> {
        while self.records.read(record)? {
            // In a file of one column, `""` is how pandas writes a missing value.
            if record.filled().next().is_none() && self.layout.names.len() > 1 {
                let message = || "skipped a row whose cells are all empty".into();
                self.notes.add(NoteKind::EmptyRows, record.line(), message);
                continue;
            }
            self.layout.check(record)?;
            if record.lines.last > record.line() {
                let message = || format!("a quoted cell runs on to line {}", record.lines.last);
                self.notes.add(NoteKind::MultilineCell, record.line(), message);
            }
            return Ok(true);
        }
        Ok(false)
    }
}

impl<R> Rows<R> {
    pub fn notes(&self) -> Vec<Note> {
        self.notes.list(None).chain(self.columns.iter().flat_map(ColumnReader::notes)).collect()
    }
}
