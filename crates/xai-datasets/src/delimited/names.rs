//! Finding a column by its name.

use super::spelling::{Positions, canonical, folded};

/// Looks names up as they are spelled, and failing that loosely.
pub struct NameIndex {
    exact: Positions,
    loose: Positions,
}

impl NameIndex {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let (exact, loose): (Vec<_>, Vec<_>) = names.map(|n| (canonical(n), loose(n))).unzip();
        Self { exact: Positions::new(exact), loose: Positions::new(loose) }
    }

    pub fn find(&self, name: &str) -> &[usize] {
        match self.exact.of(&canonical(name)) {
            [] => self.loose.of(&loose(name)),
            found => found,
        }
    }
}

/// LightGBM stores `a b` as `a_b`.
fn loose(name: &str) -> String {
    folded(name).replace('_', " ")
}
