//! Recognising missing values.

use super::{
    CsvReader,
    spelling::{folded, trimmed},
};

pub struct MissingMarkers {
    texts: Vec<String>,
    /// The markers that are numbers, so that `-999` also stands for `-999.0`.
    numbers: Vec<f64>,
    match_case: bool,
    /// By byte, whether a marker may start with it.
    may_start: [bool; 256],
}

impl MissingMarkers {
    pub fn new(options: &CsvReader) -> Self {
        let texts = Vec::from_iter(options.missing_markers.iter().map(|m| trimmed(m).to_owned()));
        let numbers = texts.iter().filter_map(|text| text.parse().ok()).collect();
        let firsts = Vec::from_iter(texts.iter().filter_map(|text| text.bytes().next()));
        let starts = |byte: u8| firsts.iter().any(|first| first.eq_ignore_ascii_case(&byte));
        let may_start = std::array::from_fn(|byte| starts(byte as u8));
        Self { texts, numbers, match_case: options.match_case, may_start }
    }

    pub fn covers(&self, cell: &str) -> bool {
        let Some(first) = cell.bytes().next() else { return true };
        if !self.may_start[usize::from(first)] && cell.is_ascii() {
            return false;
        }
        if self.match_case {
            self.texts.iter().any(|marker| marker == cell)
        } else if cell.is_ascii() {
            self.texts.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
        } else {
            let cell = folded(cell);
            self.texts.iter().any(|marker| folded(marker) == cell)
        }
    }

    pub fn covers_number(&self, number: f64) -> bool {
        self.numbers.contains(&number)
    }
}
