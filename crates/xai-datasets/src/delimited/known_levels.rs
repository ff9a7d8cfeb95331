//! Matching cells to levels that were given in advance.

use super::{
    number::{self, Written},
    spelling::{Positions, canonical, folded, trimmed},
};

pub struct KnownLevels {
    pub names: Vec<String>,
    exact: Positions,
    loose: Positions,
    match_case: bool,
}

impl KnownLevels {
    pub fn new(names: Vec<String>, match_case: bool) -> Self {
        let exact = Positions::new(names.iter().map(|name| canonical(name)));
        let loose = Positions::new(names.iter().map(|name| loose_key(name, match_case)));
        Self { names, exact, loose, match_case }
    }

    /// The level that `padded` is, or else those that differ from it in nothing that can be seen.
    pub fn spelled(&self, padded: &str) -> &[usize] {
        let cell = trimmed(padded);
        let alike =
            if cell.is_ascii() { self.exact.of(cell) } else { self.exact.of(&canonical(cell)) };
        let written_as = |text: &str| alike.iter().find(|&&level| self.names[level] == text);
        match alike {
            [] | [_] => alike,
            _ => {
                written_as(padded).or_else(|| written_as(cell)).map_or(alike, std::slice::from_ref)
            }
        }
    }

    /// The levels that `cell` is another spelling of.
    pub fn resembling(&self, cell: &str) -> &[usize] {
        self.loose.of(&loose_key(cell, self.match_case))
    }
}

/// Numbers go by value, since a model may have stored the code `2` as `2.0`.
fn loose_key(text: &str, match_case: bool) -> String {
    const EXACT_BELOW: f64 = 1e15;
    match number::parse(trimmed(text)) {
        Some(Written::Neutral(number) | Written::Marked(_, number))
            if number.value.abs() < EXACT_BELOW && number.value.fract() == 0.0 =>
        {
            number.value.to_string()
        }
        _ if match_case => canonical(text),
        _ => folded(text),
    }
}
