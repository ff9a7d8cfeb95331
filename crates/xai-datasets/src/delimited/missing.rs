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
}

impl MissingMarkers {
    pub fn new(options: &CsvReader) -> Self {
        let texts = Vec::from_iter(options.missing_markers.iter().map(|m| trimmed(m).to_owned()));
        let numbers = texts.iter().filter_map(|text| text.parse().ok()).collect();
        Self { texts, numbers, match_case: options.match_case }
    }

    pub fn covers(&self, cell: &str) -> bool {
        cell.is_empty()
            || if self.match_case {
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
