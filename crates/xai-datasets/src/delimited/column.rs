//! Turning one column's cells into numbers.

use xai_core::{Column, ndarray::ArrayViewMut1};

use super::{
    CsvOption::{self, Ignore, SkipLines, UnknownLevelsAsMissing},
    CsvReader, Kind, Note, NoteKind, ReadError,
    decimal::Notation,
    inference::Tally,
    known_levels::KnownLevels,
    known_spellings::KnownSpellings,
    missing::MissingMarkers,
    note::Notes,
    number::{self, resembles_number, truth_value},
    records::{Record, Stored},
    seen_levels::SeenLevels,
    selection::Selected,
    spelling::{quoted, quoted_list, trimmed},
};

/// Above this, floats skip whole numbers.
const LARGEST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// What the columns of a file share.
pub struct Shared {
    markers: MissingMarkers,
    match_case: bool,
    unknown_levels_as_missing: bool,
    pub infinities: bool,
    level_bytes: usize,
    /// How many unknown levels have been read as missing.
    pub unknown_levels: u64,
}

enum Content {
    /// The sample held no value, so the first one decides.
    Undecided,
    Numbers,
    Seen(SeenLevels),
    Known(KnownLevels),
}

pub struct ColumnReader {
    name: String,
    field: usize,
    stated: Option<Kind>,
    content: Content,
    spellings: Option<KnownSpellings>,
    notation: Notation,
    notes: Notes,
}

/// A reader for each column, set up from the file's first rows.
pub fn column_readers(
    selected: Vec<Selected>,
    sample: &[Record],
    separator: Option<u8>,
    options: &CsvReader,
) -> (Vec<ColumnReader>, Shared) {
    let markers = MissingMarkers::new(options);
    let mut columns = Vec::new();
    for Selected { name, field, kind, spellings } in selected {
        let spellings = spellings.map(|known| KnownSpellings::new(known, options.match_case));
        let cells =
            || sample.iter().map(|row| row.cell(field)).filter(|cell| !markers.covers(cell));
        let content = match &kind {
            Some(Kind::Levels(names)) => {
                let names =
                    spellings.iter().fold(names.clone(), |n, known| known.with_lookalikes(n));
                Content::Known(KnownLevels::new(names, options.match_case))
            }
            Some(Kind::Categorical) => Content::Seen(SeenLevels::default()),
            Some(Kind::Numeric | Kind::Continuous | Kind::Integer) => Content::Numbers,
            None => Content::inferred(&Tally::of_cells(cells())),
        };
        let mut notation = options.decimal_mark.map(Notation::stated).unwrap_or_default();
        if let Content::Numbers = content {
            // A stored number says nothing of how the numbers in text are written.
            let texts = sample.iter().filter(|row| matches!(row.stored(field), Stored::Text));
            let texts = texts.map(|row| row.cell(field)).filter(|cell| !markers.covers(cell));
            let numbers = Vec::from_iter(texts.filter_map(number::parse));
            if options.skips_bad_rows {
                notation.learn_from_most(&numbers);
            } else {
                // A contradiction is reported when its line is read.
                numbers.into_iter().for_each(|number| _ = notation.learn(number));
            }
        }
        let notes = Notes::default();
        columns.push(ColumnReader {
            name,
            field,
            stated: kind,
            content,
            spellings,
            notation,
            notes,
        });
    }
    let mut notations = Vec::from_iter(columns.iter().map(|column| column.notation));
    Notation::share(&mut notations, separator);
    columns.iter_mut().zip(notations).for_each(|(column, notation)| column.notation = notation);

    let CsvReader { match_case, unknown_levels_as_missing, .. } = *options;
    (
        columns,
        Shared {
            markers,
            match_case,
            unknown_levels_as_missing,
            infinities: options.infinities,
            level_bytes: 0,
            unknown_levels: 0,
        },
    )
}

impl Content {
    fn inferred(tally: &Tally) -> Self {
        if tally.is_empty() {
            Self::Undecided
        } else if tally.is_numeric() {
            Self::Numbers
        } else {
            Self::Seen(SeenLevels::default())
        }
    }
}

impl ColumnReader {
    pub fn holds_numbers(&self) -> bool {
        matches!(self.content, Content::Numbers)
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.notes.list(Some(&self.name))
    }

    /// This column's cell of `record`: a number, a level's code, or NaN.
    pub fn read(&mut self, record: &Record, shared: &mut Shared) -> Result<f64, ReadError> {
        let line = record.line();
        let padded = record.padded_cell(self.field);
        let cell = match record.stored(self.field) {
            Stored::Text => self.read_cell(padded, None, line, shared),
            Stored::Number(number) => self.read_cell(padded, Some(number), line, shared),
            Stored::Missing => Ok(f64::NAN),
            Stored::Unusable(cause) if padded.is_empty() => Err(ReadError::new(cause, &[])),
            Stored::Unusable(_) if shared.markers.covers(padded) => Ok(self.missing(padded, line)),
            Stored::Unusable(cause) => {
                let cause = format!("{} {cause}", quoted(padded));
                Err(ReadError::new(cause, &[CsvOption::MissingMarkers]))
            }
        };
        cell.map_err(|error| error.on_line(line).in_column(&self.name))
    }

    /// Takes back the last `cell` that was read, so that a skipped row leaves no level behind.
    pub fn forget(&mut self, cell: f64) {
        if let Content::Seen(seen) = &mut self.content
            && !cell.is_nan()
        {
            seen.forget(cell as usize);
        }
    }

    /// The column's final kind. Provisional codes in `cells` become indices of its levels.
    pub fn finish(
        &mut self,
        mut cells: ArrayViewMut1<f64>,
        shared: &Shared,
    ) -> Result<Column, ReadError> {
        let is_empty = cells.iter().all(|cell| cell.is_nan());
        if is_empty {
            self.notes.add(NoteKind::NoValues, None, || "every cell is missing".into());
        }
        Ok(match (&self.content, &self.stated) {
            (Content::Known(known), _) => Column::categorical(&self.name, &known.names),
            (Content::Seen(seen), stated) => {
                if stated.is_none() {
                    seen.review_inference(&mut self.notes).map_err(|e| e.in_column(&self.name))?;
                }
                let (levels, indices) = match &self.spellings {
                    Some(known) => seen.finish_with(known, &mut self.notes),
                    None => seen.finish(shared.match_case, &mut self.notes),
                };
                for cell in cells.iter_mut().filter(|cell| !cell.is_nan()) {
                    *cell = indices[*cell as usize] as f64;
                }
                Column::categorical(&self.name, levels)
            }
            (_, Some(Kind::Integer)) => Column::integer(&self.name),
            (_, Some(Kind::Continuous)) => Column::continuous(&self.name),
            _ if is_empty || cells.iter().any(|cell| cell.fract().abs() > 0.0) => {
                Column::continuous(&self.name)
            }
            _ => Column::integer(&self.name),
        })
    }

    fn read_cell(
        &mut self,
        padded: &str,
        stored: Option<f64>,
        line: u64,
        shared: &mut Shared,
    ) -> Result<f64, ReadError> {
        let cell = trimmed(padded);
        if let Content::Known(known) = &self.content
            && let [level] = known.spelled(padded)
        {
            note_if_empty(cell, &known.names[*level], line, &mut self.notes);
            return Ok(*level as f64);
        }
        if let (Content::Seen(seen), Some(known)) = (&mut self.content, &self.spellings)
            && let Some(spelling) = known.find(padded)?
        {
            note_if_empty(cell, spelling, line, &mut self.notes);
            return Ok(seen.code(spelling, line, &mut shared.level_bytes)? as f64);
        }
        if shared.markers.covers(cell) {
            return Ok(self.missing(cell, line));
        }
        if let Content::Undecided = self.content {
            self.content = Content::inferred(&Tally::of_counts([(cell, 1)]));
        }
        match &mut self.content {
            Content::Undecided | Content::Numbers => self.read_number(cell, stored, line, shared),
            Content::Seen(seen) => Ok(seen.code(cell, line, &mut shared.level_bytes)? as f64),
            Content::Known(known) => match known.resembling(cell) {
                &[level] => {
                    let message =
                        || format!("read {} as {}", quoted(cell), quoted(&known.names[level]));
                    self.notes.add(NoteKind::LevelSpelling, line, message);
                    Ok(level as f64)
                }
                [] if shared.unknown_levels_as_missing => {
                    let message = || format!("read the unknown level {} as missing", quoted(cell));
                    self.notes.add(NoteKind::UnknownLevel, line, message);
                    shared.unknown_levels += 1;
                    Ok(f64::NAN)
                }
                [] => {
                    let (cell, levels) = (quoted(cell), quoted_list(&known.names));
                    let cause = format!("{cell} is not one of the known levels [{levels}]");
                    Err(ReadError::new(cause, &[CsvOption::MissingMarkers, UnknownLevelsAsMissing]))
                }
                several => {
                    let levels = quoted_list(several.iter().map(|&level| &known.names[level]));
                    Err(ReadError::new(format!("{} could be any of {levels}", quoted(cell)), &[]))
                }
            },
        }
    }

    /// `stored` is the cell's number, if the file holds it as one.
    fn read_number(
        &mut self,
        cell: &str,
        stored: Option<f64>,
        line: u64,
        shared: &Shared,
    ) -> Result<f64, ReadError> {
        let number::Reading { value, thousands } = if let Some(value) = stored {
            number::Reading { value, thousands: None }
        } else if let Some(written) = number::parse(cell) {
            self.notation.read(cell, written)?
        } else {
            let truth = truth_value(cell).filter(|_| self.stated.is_some());
            return truth.ok_or_else(|| not_a_number(cell));
        };
        if shared.markers.covers_number(value) {
            return Ok(self.missing(cell, line));
        }
        if value.is_infinite() && number::infinity(cell).is_some() {
            return if shared.infinities { Ok(value) } else { Err(not_a_number(cell)) };
        }
        if value.is_infinite() {
            let cause = format!("{} is too large for a 64-bit float", quoted(cell));
            return Err(ReadError::new(cause, &[CsvOption::Kind, CsvOption::MissingMarkers]));
        }
        if matches!(self.stated, Some(Kind::Integer)) && value.fract() != 0.0 {
            let cause = format!("{} is not a whole number, in a column of integers", quoted(cell));
            return Err(ReadError::new(cause, &[CsvOption::Kind]));
        }
        let message = || format!("read {} as the number {value}", quoted(cell));
        if thousands.is_some() {
            self.notes.add(NoteKind::ThousandsSeparators, line, message);
        }
        let is_padded = self.stated.is_none() && cell.len() > 1 && cell.starts_with('0');
        if (is_padded || value.abs() >= LARGEST_EXACT) && cell.bytes().all(|b| b.is_ascii_digit()) {
            self.notes.add(NoteKind::NumbersLikeCodes, line, || message() + "; is it a code?");
        }
        Ok(value)
    }

    fn missing(&mut self, cell: &str, line: u64) -> f64 {
        if !cell.is_empty() {
            self.notes
                .add(NoteKind::MissingMarker, line, || format!("read {} as missing", quoted(cell)));
        }
        f64::NAN
    }
}

fn note_if_empty(cell: &str, level: &str, line: u64, notes: &mut Notes) {
    if cell.is_empty() {
        let message = || format!("read an empty cell as {}, not as missing", quoted(level));
        notes.add(NoteKind::LevelSpelling, line, message);
    }
}

fn not_a_number(cell: &str) -> ReadError {
    let what = if resembles_number(cell) { "a plain, finite number" } else { "a number" };
    let cause = format!("{} is not {what}, in a column of numbers", quoted(cell));
    ReadError::new(cause, &[CsvOption::MissingMarkers, CsvOption::Kind, Ignore, SkipLines])
}
