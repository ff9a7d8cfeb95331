//! Finding a model's code for a category by its name.

use std::{collections::HashMap, sync::Arc};

use xai_core::{Error, Result};

/// The names of a column's categories, in the order of their codes.
#[derive(Debug, PartialEq)]
pub(super) struct Levels {
    names: Vec<Arc<str>>,
    /// Whether the names were numbers or truth values, which have several spellings.
    numeric: bool,
    /// Whether the source library reads a name that is not listed as a missing value.
    pub unseen_is_missing: bool,
    exact: HashMap<Arc<str>, usize>,
    /// `None` where two names differ in spelling alone.
    loose: HashMap<String, Option<usize>>,
}

impl Levels {
    pub fn new(names: Vec<Arc<str>>, numeric: bool) -> Result<Self> {
        let (mut exact, mut loose) = (HashMap::new(), HashMap::new());
        for (code, name) in names.iter().enumerate() {
            if exact.insert(name.clone(), code).is_some() {
                return Err(Error::Schema(format!("the level {name:?} is listed twice")));
            }
            loose.entry(loosely(name, numeric)).and_modify(|c| *c = None).or_insert(Some(code));
        }
        Ok(Self { names, numeric, unseen_is_missing: false, exact, loose })
    }

    pub fn names(&self) -> &[Arc<str>] {
        &self.names
    }

    /// Padding is ignored if need be, because pandas keeps what other readers of a CSV file trim.
    pub fn code(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| *self.loose.get(&loosely(name, self.numeric))?)
    }

    /// Whether the names are 0, 1, 2 and so on, or false and true.
    pub fn are_their_codes(&self) -> bool {
        self.names.iter().enumerate().all(|(code, name)| number(name) == Some(code as f64))
    }

    /// Whether a number in a table could be a name here, and stand for a code other than itself.
    pub fn renumbers(&self) -> bool {
        let renumbered = |(code, name): (usize, &Arc<str>)| {
            number(name).is_some_and(|number| number != code as f64)
        };
        self.names.iter().enumerate().any(renumbered)
    }
}

fn loosely(name: &str, numeric: bool) -> String {
    let name = name.trim();
    match (name.parse::<i128>(), number(name)) {
        (Ok(whole), _) if numeric => whole.to_string(),
        (_, Some(number)) if numeric => (number + 0.0).to_string(),
        _ => name.into(),
    }
}

/// The number that a level's name spells. True is 1 and false is 0.
pub(super) fn number(name: &str) -> Option<f64> {
    let name = name.trim();
    let truth = name.to_ascii_lowercase().parse::<bool>().map(f64::from);
    truth.or_else(|_| name.parse()).ok().filter(|number: &f64| number.is_finite())
}
