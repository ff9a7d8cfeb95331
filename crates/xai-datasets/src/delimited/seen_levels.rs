//! Collecting a column's levels from the file.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use foldhash::HashMap;

use super::{
    CsvOption::{Ignore, Kind, MissingMarkers},
    NoteKind, ReadError,
    inference::Tally,
    known_spellings::KnownSpellings,
    limits,
    note::Notes,
    number::{resembles_number, truth_value},
    spelling::{canonical, folded, quoted},
};

/// About what the table spends on a spelling besides its text.
const BYTES_PER_ENTRY: usize = 64;

struct Spelling {
    code: usize,
    count: u64,
    first_line: u64,
}

/// Gives each spelling a provisional code, since the levels' order is known only at the end.
#[derive(Default)]
pub struct SeenLevels(HashMap<Box<str>, Spelling>);

impl SeenLevels {
    /// `bytes_used` counts the memory of all columns' levels.
    pub fn code(
        &mut self,
        cell: &str,
        line: u64,
        bytes_used: &mut usize,
    ) -> Result<usize, ReadError> {
        if let Some(spelling) = self.0.get_mut(cell) {
            spelling.count += 1;
            return Ok(spelling.code);
        }
        let code = self.0.len();
        *bytes_used += cell.len() + BYTES_PER_ENTRY;
        let excess = if cell.len() > limits::LEVEL_BYTES {
            format!("{} bytes for a level", limits::LEVEL_BYTES)
        } else if code == limits::LEVELS {
            format!("{} levels in a column", limits::LEVELS)
        } else if *bytes_used > limits::ALL_LEVELS_BYTES {
            format!("{} MiB for all levels", limits::ALL_LEVELS_BYTES >> 20)
        } else {
            self.0.insert(cell.into(), Spelling { code, count: 1, first_line: line });
            return Ok(code);
        };
        let cell = quoted(cell);
        let cause =
            format!("{cell} is past the limit of {excess}; is this free text or an identifier?");
        Err(ReadError::new(cause, &[Ignore]).past_limit())
    }

    /// Takes back the last cell, which got this `code`.
    pub fn forget(&mut self, code: usize) {
        self.0.retain(|_, spelling| {
            spelling.count -= u64::from(spelling.code == code);
            spelling.count > 0
        });
    }

    /// Checks, now that every cell is known, that the column was rightly taken for categories.
    pub fn review_inference(&self, notes: &mut Notes) -> Result<(), ReadError> {
        let tally = Tally::of_counts(self.0.iter().map(|(text, seen)| (&**text, seen.count)));
        let first = |wanted: &dyn Fn(&str) -> bool| {
            let matching = self.0.iter().filter(|(text, _)| wanted(text));
            let first = matching.min_by_key(|(_, seen)| seen.code);
            first.map(|(text, seen)| (quoted(text), seen.first_line))
        };
        if tally.is_numeric()
            && let Some((word, line)) = first(&|text| !resembles_number(text))
        {
            let cause = format!("{word} is not a number, in a column of numbers");
            return Err(ReadError::new(cause, &[MissingMarkers, Kind]).on_line(line));
        }
        let has_digit = |text: &str| text.contains(char::is_numeric);
        let cells: u64 = self.0.values().map(|seen| seen.count).sum();
        let levels = self.0.len();
        let with_digits = self.0.iter().filter(|(text, _)| has_digit(text));
        let with_digits = Vec::from_iter(with_digits.map(|(_, seen)| seen.count));
        let doubt = if tally.has_numbers() {
            first(&resembles_number).map(|cell| (cell, "it is a number".into()))
        } else if with_digits.len() > 2 && 2 * with_digits.iter().sum::<u64>() > cells {
            first(&has_digit).map(|cell| (cell, "most cells hold digits".into()))
        } else if levels > 20 && 2 * levels as u64 > cells {
            first(&|_| true).map(|cell| (cell, format!("{levels} of {cells} cells differ")))
        } else {
            None
        };
        if let Some(((cell, line), reason)) = doubt {
            let message = || format!("read {cell} as a category, although {reason}");
            notes.add(NoteKind::DoubtfulCategories, line, message);
        }
        Ok(())
    }

    /// As [`SeenLevels::finish`], with each spelling merged only as the `known` ones allow.
    pub fn finish_with(
        &self,
        known: &KnownSpellings,
        notes: &mut Notes,
    ) -> (Vec<String>, Vec<usize>) {
        let mut seen = Vec::from_iter(self.0.iter().map(|(text, seen)| (&**text, seen)));
        seen.sort_by_key(|(_, seen)| seen.code);
        let name = |(text, seen): (&str, &Spelling)| {
            let Some(usual) = known.usual(text).filter(|&usual| self.0.contains_key(usual)) else {
                return known.level_name(text).to_owned();
            };
            let message = || format!("read {} as {}", quoted(text), quoted(usual));
            notes.add(NoteKind::LevelSpelling, seen.first_line, message);
            known.level_name(usual).to_owned()
        };
        let names = Vec::from_iter(seen.into_iter().map(name));
        let mut levels = known.with_lookalikes(Vec::from_iter(BTreeSet::from_iter(names.clone())));
        sort_levels(&mut levels, |name| name);
        let indices: HashMap<&String, usize> = levels.iter().zip(0..).collect();
        let indices = names.iter().map(|name| indices[name]).collect();
        (levels, indices)
    }

    /// The levels in order, and for each provisional code the index of its level.
    pub fn finish(&self, match_case: bool, notes: &mut Notes) -> (Vec<String>, Vec<usize>) {
        let key = if match_case { canonical } else { folded };
        let mut groups: BTreeMap<String, Vec<(String, &Spelling)>> = BTreeMap::new();
        for (text, seen) in &self.0 {
            groups.entry(key(text)).or_default().push((canonical(text), seen));
        }
        let is_boolean = !match_case && groups.keys().all(|key| truth_value(key).is_some());
        let mut levels = Vec::new();
        for (key, spellings) in &groups {
            let name = usual_spelling(spellings);
            let mut others = Vec::from_iter(spellings.iter().filter(|(text, _)| text != name));
            others.sort_by_key(|(_, seen)| seen.code);
            for (text, seen) in others {
                let message = || format!("read {} as {}", quoted(text), quoted(name));
                notes.add(NoteKind::LevelSpelling, seen.first_line, message);
            }
            if let Some(twin) = key.strip_suffix('.').and_then(|short| groups.get(short)) {
                let line = spellings.iter().map(|(_, seen)| seen.first_line).min();
                let (name, twin) = (quoted(name), quoted(usual_spelling(twin)));
                notes.add(NoteKind::SimilarLevels, line, || {
                    format!("{name} and {twin} are two levels")
                });
            }
            levels.push((if is_boolean { key.as_str() } else { name }, spellings));
        }

        sort_levels(&mut levels, |(name, _)| name);
        let mut indices = vec![0; self.0.len()];
        for (index, (_, spellings)) in levels.iter().enumerate() {
            spellings.iter().for_each(|(_, seen)| indices[seen.code] = index);
        }
        (levels.into_iter().map(|(name, _)| name.into()).collect(), indices)
    }
}

/// The order that pandas gives, so that codes agree with a model trained from it.
fn sort_levels<T>(levels: &mut [T], name: impl Fn(&T) -> &str) {
    levels.sort_by(|a, b| name(a).cmp(name(b)));
    let number = |level: &T| name(level).parse::<f64>().unwrap_or(f64::NAN);
    if levels.iter().all(|level| number(level).is_finite()) {
        levels.sort_by(|a, b| number(a).total_cmp(&number(b)));
    }
}

/// The commonest spelling. A tie goes to `Oslo`, then `oslo`, then `OSLO`, never to row order.
fn usual_spelling<'a>(spellings: &'a [(String, &Spelling)]) -> &'a str {
    let usual = spellings
        .iter()
        .max_by_key(|(text, seen)| (seen.count, text.contains(char::is_lowercase), Reverse(text)));
    usual.map_or("", |(text, _)| text)
}
