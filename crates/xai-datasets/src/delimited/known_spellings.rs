//! Keeping apart the strings that a model tells apart, in a column whose levels come from the file.

use std::collections::{BTreeSet, HashSet};

use super::{
    ReadError,
    known_levels::KnownLevels,
    spelling::{Positions, canonical, folded, quoted, quoted_list},
};

pub struct KnownSpellings {
    known: KnownLevels,
    /// The spellings by their text without differences of letter case, width and spacing.
    lookalikes: Positions,
    match_case: bool,
}

impl KnownSpellings {
    pub fn new(spellings: Vec<String>, match_case: bool) -> Self {
        let spellings = Vec::from_iter(BTreeSet::from_iter(spellings));
        let lookalikes = Positions::new(spellings.iter().map(|spelling| folded(spelling)));
        Self { known: KnownLevels::new(spellings, match_case), lookalikes, match_case }
    }

    /// The spelling that `padded` is, or the only one that differs from it in nothing visible.
    pub fn find(&self, padded: &str) -> Result<Option<&str>, ReadError> {
        match self.known.spelled(padded) {
            [] => Ok(None),
            &[only] => Ok(Some(&self.known.names[only])),
            several => {
                let names = quoted_list(several.iter().map(|&index| &self.known.names[index]));
                Err(ReadError::new(format!("{} could be any of {names}", quoted(padded)), &[]))
            }
        }
    }

    /// The one spelling that `text` resembles without being it.
    pub fn usual(&self, text: &str) -> Option<&str> {
        match self.lookalikes.of(&folded(text)) {
            &[only] if !self.match_case => Some(&*self.known.names[only]).filter(|&s| s != text),
            _ => None,
        }
    }

    /// What a table calls `spelling`. It keeps its padding only if another spelling needs that.
    pub fn level_name<'a>(&self, spelling: &'a str) -> &'a str {
        let lookalikes = self.lookalikes.of(&folded(spelling)).iter();
        let twins = lookalikes.filter(|&&i| canonical(&self.known.names[i]) == canonical(spelling));
        if twins.count() > 1 { spelling } else { spelling.trim() }
    }

    /// `levels`, followed by the spellings that could be mistaken for one of them. A later file
    /// that is read under these levels may hold such a spelling.
    pub fn with_lookalikes(&self, mut levels: Vec<String>) -> Vec<String> {
        let groups = levels.iter().map(|level| self.lookalikes.of(&folded(level)));
        let lookalikes = BTreeSet::from_iter(groups.filter(|group| group.len() > 1).flatten());
        let present: HashSet<String> = levels.iter().cloned().collect();
        let names = lookalikes.into_iter().map(|&index| self.level_name(&self.known.names[index]));
        levels.extend(names.filter(|&name| !present.contains(name)).map(String::from));
        levels
    }
}
